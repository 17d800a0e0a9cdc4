//! Turns a command line into its simple commands and the paths that each touches, without running it.
//!
//! Everything here fails closed: `None` means "not understood", and such a command is not harmless.

mod folders;
mod git;
mod glob;
mod options;
mod programs;
mod syntax;
mod tree;
mod word;

use std::path::{Path, PathBuf};

use self::folders::Folders;
use self::syntax::Step;
use self::word::Word;
use super::paths::{Access, Touch};

/// The `v-code` commands for which the server checks the caller's rights and raises its own cards.
const ROUTINE: &[&str] = &["todo", "tab", "view", "server", "help", "--help", "-h", "--version"];
const STREAMS: &[&str] = &["/dev/null", "/dev/stdout", "/dev/stderr"];
/// Bounds the work spent on guessing at a huge command.
const MAX_GUESSES: usize = 1000;

pub struct SimpleCommand {
    /// It has no effect beyond its `touches`.
    pub harmless: bool,
    pub touches: Vec<Touch>,
}

/// An argument, as the program will get it.
enum Argument {
    Text(String),
    /// Some of these paths, in any order. None looks like an option.
    Paths(Vec<String>),
    Unknown,
}

impl Argument {
    fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Paths(_) | Self::Unknown => None,
        }
    }

    fn paths(&self) -> Option<&[String]> {
        match self {
            Self::Text(text) => Some(std::slice::from_ref(text)),
            Self::Paths(paths) => Some(paths),
            Self::Unknown => None,
        }
    }
}

/// A command appears once for each folder that it might run in.
pub fn commands(line: &str, folder: &Path, home: &Path) -> Vec<SimpleCommand> {
    let mut found = Vec::new();
    collect(&syntax::parse(line, home), Folders::starting_in(folder), home, &mut found);
    found
}

fn collect(script: &[Step], mut folders: Folders, home: &Path, found: &mut Vec<SimpleCommand>) {
    for step in script {
        for subshell in &step.subshells {
            collect(subshell, folders.for_subshell(), home, found);
        }
        found.extend(folders.possible().iter().map(|folder| examine(step, folder, home)));
        if folders.advance(step).is_none() {
            found.push(SimpleCommand { harmless: false, touches: Vec::new() });
        }
    }
}

fn examine(step: &Step, folder: &Path, home: &Path) -> SimpleCommand {
    let mut touches = Vec::new();
    let mut harmless = !step.obscure;
    for (access, target) in &step.redirects {
        harmless &= redirect(*access, target, &mut touches).is_some();
    }
    if !is_routine(&step.words) {
        harmless &= invoke(&step.words, folder, &mut touches).is_some();
    }
    if !harmless {
        touches.extend(guess_paths(&step.source, home).map(|path| (Access::Mention, path)));
    }
    let touches = touches.into_iter().map(|(access, path)| (access, folder.join(path))).collect();
    SimpleCommand { harmless, touches }
}

fn is_routine(words: &[Word]) -> bool {
    matches!(words, [Word::Text(name), Word::Text(group), ..] if name == "v-code" && ROUTINE.contains(&&**group))
}

fn redirect(access: Access, target: &Word, touches: &mut Vec<Touch>) -> Option<()> {
    let Word::Text(path) = target else { return None };
    if !STREAMS.contains(&path.as_str()) {
        touches.push((access, path.into()));
    }
    // zsh reads `>!` as one operator, and a later glob would pass a new `-name` as an option.
    let misleading = path.starts_with('!') || path.split('/').any(|name| name.starts_with('-'));
    (!misleading).then_some(())
}

fn invoke(words: &[Word], folder: &Path, touches: &mut Vec<Touch>) -> Option<()> {
    let arguments: Vec<_> = words.iter().map(|word| glob::expand(word, folder, touches)).collect();
    let Some((name, arguments)) = arguments.split_first() else { return Some(()) };
    let named = arguments.iter().filter_map(Argument::paths).flatten();
    touches.extend(named.map(|path| (Access::Mention, path.into())));
    touches.extend(programs::looks_at(name.text()?, arguments, folder)?);
    Some(())
}

/// Whatever resembles a path in text that we cannot follow, such as the script of an `sh -c`.
fn guess_paths(source: &str, home: &Path) -> impl Iterator<Item = PathBuf> {
    let pieces = source.split(|c: char| c.is_whitespace() || ";&|<>()`=:,@".contains(c));
    pieces.filter(|piece| piece.contains(['/', '.'])).take(MAX_GUESSES).map(move |piece| {
        let bare = piece.replace(['"', '\'', '\\'], "");
        let in_home = ["~/", "$HOME/", "${HOME}/"].iter().find_map(|prefix| bare.strip_prefix(prefix));
        in_home.map_or_else(|| PathBuf::from(&bare), |rest| home.join(rest))
    })
}
