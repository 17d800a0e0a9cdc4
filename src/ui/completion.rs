//! The menu above a message box: commands after `/`, and files after `@`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use super::errands::{Errands, Wakeup};
use super::fuzzy;
use crate::config::{Paths, commands};
use crate::model::{CommandOffer, Offers, slash};

const MOST_SUGGESTIONS: usize = 50;
const MOST_FILES: usize = 500_000;
/// Up to this many files are matched on the loop, in well under a millisecond.
const FEW_FILES: usize = 2_000;
/// A list of files older than this is made afresh when the next mention begins.
const FRESH: Duration = Duration::from_secs(3);

pub struct Completion {
    /// The word being completed, with its `/` or `@`. `None` when there is no menu.
    word: Option<String>,
    pub suggestions: Vec<Suggestion>,
    pub selected: usize,
    /// The word that the suggestions are for, which lags in a large project.
    suggested_for: Option<String>,
    files: Option<Files>,
    listing: Option<PathBuf>,
    custom_commands: Vec<CommandOffer>,
    matching: bool,
    errands: Errands<Done>,
}

#[derive(Clone)]
pub struct Suggestion {
    /// What replaces the word.
    pub text: String,
    pub note: String,
}

struct Files {
    folder: PathBuf,
    /// Shallow ones first. A folder ends in `/`.
    paths: Arc<[String]>,
    listed: Instant,
}

enum Done {
    Listed(Files),
    Commands(Vec<CommandOffer>),
    Matched(String, Vec<Suggestion>),
}

impl Completion {
    pub fn new(wake_loop: Wakeup) -> Self {
        let errands = Errands::new(wake_loop);
        Self {
            word: None,
            suggestions: Vec::new(),
            selected: 0,
            suggested_for: None,
            files: None,
            listing: None,
            custom_commands: Vec::new(),
            matching: false,
            errands,
        }
    }

    pub fn is_open(&self) -> bool {
        self.word.is_some() && !self.suggestions.is_empty()
    }

    pub fn word(&self) -> Option<&str> {
        self.word.as_deref()
    }

    pub fn close(&mut self) {
        (self.word, self.suggested_for) = (None, None);
        self.suggestions.clear();
    }

    pub fn select_by(&mut self, step: isize) {
        self.selected = (self.selected.cast_signed() + step)
            .rem_euclid(self.suggestions.len().max(1).cast_signed())
            .cast_unsigned();
    }

    fn suggest(&mut self, word: String, suggestions: Vec<Suggestion>) {
        let is_new = self.suggested_for.replace(word) != self.suggested_for;
        self.selected = if is_new { 0 } else { self.selected.min(suggestions.len().saturating_sub(1)) };
        self.suggestions = suggestions;
    }

    /// Looks once each time that the menu opens.
    pub fn find_custom_commands(&mut self, root: &Path, paths: &Paths) {
        if self.word.is_none() {
            let (root, paths) = (root.to_owned(), paths.clone());
            self.errands.run(move || Done::Commands(commands::list(&root, &paths)));
        }
    }

    pub fn offer_commands(&mut self, word: &str, agents: Option<&Offers>) {
        let ours = slash::TABLE.iter().map(|(_, name, note)| (*name, *note));
        let others =
            self.custom_commands.iter().chain(agents.into_iter().flat_map(|offers| &offers.commands));
        let mut named = HashSet::new();
        let all = ours.chain(others.map(|command| (&*command.name, &*command.note)));
        let all: Vec<_> = all.filter(|(name, _)| named.insert(*name)).collect();
        let mut best = fuzzy::best(&word[1..], all.iter().map(|(name, _)| *name), MOST_SUGGESTIONS);
        best.sort_by_key(|&at| all[at].0 != &word[1..]);
        let suggestion = |at: usize| Suggestion { text: format!("/{}", all[at].0), note: all[at].1.into() };
        let suggestions = best.into_iter().map(suggestion).collect();
        self.word = Some(word.into());
        self.suggest(word.into(), suggestions);
    }

    pub fn offer_files(&mut self, word: &str, folder: &Path) {
        let begins = self.word.replace(word.into()).is_none();
        self.files.take_if(|files| files.folder != folder);
        let is_stale = self.files.as_ref().is_none_or(|files| begins && files.listed.elapsed() > FRESH);
        if is_stale && self.listing.as_deref() != Some(folder) {
            let folder = self.listing.insert(folder.into()).clone();
            self.errands
                .run(move || Done::Listed(Files { paths: list(&folder), folder, listed: Instant::now() }));
        }
        self.match_files();
    }

    fn match_files(&mut self) {
        let Some((word, paths)) = self.outstanding() else { return };
        if paths.len() <= FEW_FILES {
            self.catch_up();
        } else if !std::mem::replace(&mut self.matching, true) {
            self.errands.run(move || Done::Matched(word.clone(), matches(&word, &paths)));
        }
    }

    /// The mention that has no suggestions of its own yet, and the files to find them in.
    fn outstanding(&self) -> Option<(String, Arc<[String]>)> {
        let word =
            self.word.clone().filter(|word| word.starts_with('@') && self.word != self.suggested_for)?;
        Some((word, self.files.as_ref()?.paths.clone()))
    }

    /// Has the suggestions fit the word now, for a key that chooses among them.
    pub fn catch_up(&mut self) {
        if let Some((word, paths)) = self.outstanding() {
            self.suggest(word.clone(), matches(&word, &paths));
        }
    }

    /// Says whether anything has arrived.
    pub fn collect(&mut self) -> bool {
        let arrived = self.errands.collect();
        let any = !arrived.is_empty();
        for done in arrived {
            match done {
                Done::Listed(files) if self.listing.take_if(|wanted| *wanted == files.folder).is_some() => {
                    (self.files, self.suggested_for) = (Some(files), None);
                }
                Done::Listed(_) => {}
                Done::Commands(commands) => self.custom_commands = commands,
                Done::Matched(word, suggestions) => {
                    self.matching = false;
                    if self.outstanding().is_some() {
                        self.suggest(word, suggestions);
                    }
                }
            }
            self.match_files();
        }
        any
    }
}

fn list(folder: &Path) -> Arc<[String]> {
    let walk = ignore::WalkBuilder::new(folder)
        .hidden(false)
        .filter_entry(|entry| entry.file_name() != ".git")
        .build();
    let name = |entry: ignore::DirEntry| {
        let path =
            entry.path().strip_prefix(folder).ok()?.to_str().filter(|path| !path.contains(['\n', '"']))?;
        Some((entry.depth(), if entry.file_type()?.is_dir() { format!("{path}/") } else { path.into() }))
    };
    let mut paths: Vec<_> = walk.flatten().skip(1).filter_map(name).take(MOST_FILES).collect();
    paths.sort_unstable();
    paths.into_iter().map(|(_, path)| path).collect()
}

fn matches(word: &str, paths: &[String]) -> Vec<Suggestion> {
    let mention = |path: &str| if path.contains(' ') { format!("@\"{path}\"") } else { format!("@{path}") };
    let best = best_of_many(&word[1..], paths);
    best.into_iter().map(|path| Suggestion { text: mention(path), note: String::new() }).collect()
}

/// Each core finds the best of its share, and then those compete.
fn best_of_many<'a>(query: &str, paths: &'a [String]) -> Vec<&'a str> {
    let best = |paths: Vec<&'a str>| -> Vec<_> {
        fuzzy::best(query, paths.iter().copied(), MOST_SUGGESTIONS).into_iter().map(|at| paths[at]).collect()
    };
    let best_of = |share: &'a [String]| best(share.iter().map(String::as_str).collect());
    if paths.len() <= FEW_FILES {
        return best_of(paths);
    }
    let shares = paths.chunks(paths.len().div_ceil(thread::available_parallelism().map_or(1, usize::from)));
    thread::scope(|scope| {
        let heats: Vec<_> = shares.map(|share| scope.spawn(move || best_of(share))).collect();
        best(heats.into_iter().flat_map(|heat| heat.join().unwrap_or_default()).collect())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn in_a_large_project_the_best_fit_leads_and_ties_keep_their_order() {
        let mut paths: Vec<_> = (0..2 * FEW_FILES).map(|number| format!("a{number}.rs")).collect();
        paths.push("ar".into());
        assert_eq!(best_of_many("ar", &paths)[..3], ["ar", "a0.rs", "a1.rs"]);
    }
}
