//! Follows `cd` through a script. Commands may fail or be skipped, so several folders may be possible.

use std::path::{Path, PathBuf};

use super::syntax::{Link, Step};
use super::word::Word;
use crate::policy::paths::{resolve, tidied};

const MAX_POSSIBLE: usize = 16;

/// Folders are spelled as in `$PWD`, with their links unresolved.
pub struct Folders {
    possible: Vec<PathBuf>,
    /// Where the shell is left if the current chain of `&&` has broken off.
    stranded: Vec<PathBuf>,
    last_link: Link,
}

impl Folders {
    pub fn starting_in(folder: &Path) -> Self {
        Self { possible: vec![folder.into()], stranded: Vec::new(), last_link: Link::Then }
    }

    pub fn for_subshell(&self) -> Self {
        Self { possible: self.possible.clone(), stranded: Vec::new(), last_link: Link::Then }
    }

    pub fn possible(&self) -> &[PathBuf] {
        &self.possible
    }

    /// Moves on to the step after this one, or loses track.
    pub fn advance(&mut self, step: &Step) -> Option<()> {
        let in_line = |link| matches!(link, Link::Then | Link::And);
        let surely_runs_here = in_line(self.last_link) && in_line(step.link) && step.redirects.is_empty();
        let mut next = Vec::new();
        for folder in &self.possible {
            let entered = match step.words.as_slice() {
                [Word::Text(name), target] if name == "cd" => Some(enter(folder, target)?),
                _ => None,
            };
            // Looking up `.` in a folder takes the same permission as entering it.
            if !(surely_runs_here && entered.as_ref().is_some_and(|target| target.join(".").is_dir())) {
                add(&mut next, folder.clone());
                add(&mut self.stranded, folder.clone());
            }
            entered.into_iter().for_each(|target| add(&mut next, target));
        }
        if step.link == Link::Or || (step.link == Link::Then && self.last_link != Link::Then) {
            self.stranded.iter().for_each(|folder| add(&mut next, folder.clone()));
        }
        if step.link == Link::Then {
            self.stranded.clear();
        }
        self.last_link = step.link;
        (next.len() <= MAX_POSSIBLE).then(|| self.possible = next)
    }
}

/// Shells drop `..` from the text before they follow links, or after, by their options. Both must agree.
fn enter(folder: &Path, target: &Word) -> Option<PathBuf> {
    let Word::Text(target) = target else { return None };
    let joined = folder.join(target);
    let textual = tidied(&joined);
    // `missing/..` fails in the shell, though both readings of it exist.
    let fails_on_the_way = textual.is_dir() && !joined.is_dir();
    (resolve(&textual)? == resolve(&joined)? && !fails_on_the_way).then_some(textual)
}

fn add(folders: &mut Vec<PathBuf>, folder: PathBuf) {
    if !folders.contains(&folder) {
        folders.push(folder);
    }
}
