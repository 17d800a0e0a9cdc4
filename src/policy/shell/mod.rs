//! Turns a command line into its simple commands and the paths that each touches, without running it.
//!
//! Everything here fails closed: `None` means "not understood", and such a command is not harmless.

pub mod changes;
mod folders;
mod git;
mod glob;
mod options;
mod programs;
mod syntax;
mod word;
pub mod wrapped;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use self::folders::Folders;
use self::syntax::Step;
use self::word::Word;
use super::paths::{Access, Touch};

/// The `v-code` commands that act by themselves. For the others, the server checks the caller's rights.
const UNCHECKED: &[&str] = &["login", "logout", "whoami", "doctor", "install"];
/// The options of `git` and `gh` whose value is a message, and so names no file.
const PROSE_OPTIONS: &[&str] = &["-m", "-am", "--message", "--title", "--body"];
const STREAMS: &[&str] = &["/dev/null", "/dev/stdout", "/dev/stderr"];
/// Bounds the work spent on guessing at a huge command.
const MAX_GUESSES: usize = 1000;

/// Stands for a word whose value is not known. Only a rule's `*` matches it.
pub const UNKNOWN: char = '\u{1}';

#[derive(Default)]
pub struct SimpleCommand {
    /// Its words without their quotes, or `None` if it was not understood.
    pub words: Option<Vec<String>>,
    /// It has no effect beyond its `touches` and `redirects`.
    pub harmless: bool,
    /// A word that may be a path has no known value.
    pub has_unknown_operands: bool,
    /// If it searches only some files, globs for their names.
    pub searched_names: Option<Vec<String>>,
    pub touches: Vec<Touch>,
    pub redirects: Vec<Touch>,
}

impl SimpleCommand {
    /// As rules see it: a word that holds a space is quoted.
    pub fn text(&self) -> Option<String> {
        let spelled = |word: &String| match word.is_empty() || word.contains(char::is_whitespace) {
            true => format!("'{word}'"),
            false => word.clone(),
        };
        Some(self.words.as_ref()?.iter().map(spelled).collect::<Vec<_>>().join(" "))
    }

    pub fn may_hide_paths(&self) -> bool {
        self.words.is_none() || self.has_unknown_operands
    }

    /// Whether it may run commands that we have not found.
    pub fn hides_others(&self) -> bool {
        !self.harmless && self.words.as_deref().is_none_or(wrapped::runs_others)
    }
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
            found.push(SimpleCommand::default());
        }
    }
}

fn examine(step: &Step, folder: &Path, home: &Path) -> SimpleCommand {
    let operative = without_prose(&step.words);
    let mut command = if is_routine(&step.words) {
        let touches = operative[2..].iter().map(|word| (Access::Guess, spelled(word).into())).collect();
        SimpleCommand { harmless: true, touches, ..SimpleCommand::default() }
    } else {
        invocation(&operative, folder)
    };
    let mut is_understood = !step.obscure;
    for (access, target) in &step.redirects {
        is_understood &= redirect(*access, target, &mut command.redirects).is_some();
    }
    command.words = is_understood.then(|| step.words.iter().map(spelled).collect());
    command.harmless &= is_understood;
    command.has_unknown_operands = operative.iter().any(|word| matches!(word, Word::Unknown));
    if !command.harmless {
        let access = if command.hides_others() { Access::Mention } else { Access::Guess };
        let text = match is_understood && operative.len() < step.words.len() {
            true => operative.iter().map(|word| spelled(word) + " ").collect(),
            false => step.source.clone(),
        };
        command.touches.extend(guess_paths(&text, home).map(|path| (access, path)));
    }
    for (_, path) in command.touches.iter_mut().chain(&mut command.redirects) {
        *path = folder.join(&path);
    }
    let mut seen = HashSet::new();
    command.touches.retain(|touch| seen.insert(touch.clone()));
    command
}

fn spelled(word: &Word) -> String {
    match word {
        Word::Text(text) | Word::Pattern { text, .. } => text.clone(),
        Word::Unknown => UNKNOWN.into(),
    }
}

fn is_routine(words: &[Word]) -> bool {
    let [Word::Text(program), Word::Text(name), ..] = words else { return false };
    let is_checked = name.starts_with(|c: char| c.is_ascii_lowercase()) && !UNCHECKED.contains(&&**name);
    program == "v-code" && (is_checked || matches!(&**name, "--help" | "-h" | "--version"))
}

/// Leaves out the message of a commit or a pull request, which may well speak of a denied file.
fn without_prose(words: &[Word]) -> Vec<&Word> {
    let is_one_of = |at: usize, list: &[&str]| matches!(words.get(at), Some(Word::Text(text)) if list.contains(&text.as_str()));
    let takes_prose = (is_one_of(0, &["git"]) && is_one_of(1, &["commit"]))
        || (is_one_of(0, &["gh"]) && is_one_of(1, &["pr", "issue"]));
    let is_prose = |at: usize| takes_prose && at > 0 && is_one_of(at - 1, PROSE_OPTIONS);
    words.iter().enumerate().filter(|&(at, _)| !is_prose(at)).map(|(_, word)| word).collect()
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

/// What a program does with these words, with paths relative to `folder`.
fn invocation(words: &[&Word], folder: &Path) -> SimpleCommand {
    let mut touches = Vec::new();
    let arguments: Vec<_> = words.iter().map(|word| glob::expand(word, folder, &mut touches)).collect();
    let Some((program, arguments)) = arguments.split_first() else {
        return SimpleCommand { harmless: true, ..SimpleCommand::default() };
    };
    let program = program.text().unwrap_or_default();
    let looked_at = programs::looks_at(program, arguments, folder);
    let named =
        arguments.iter().filter_map(Argument::paths).flatten().map(|path| (Access::Mention, path.into()));
    let (harmless, searched_names) = (looked_at.is_some(), programs::searched_names(program, arguments));
    touches.extend(looked_at.unwrap_or_else(|| named.collect()));
    SimpleCommand { harmless, searched_names, touches, ..SimpleCommand::default() }
}

/// Whatever resembles a path in text that we cannot follow, such as the script of an `sh -c`.
pub fn guess_paths(source: &str, home: &Path) -> impl Iterator<Item = PathBuf> {
    let pieces = source.split(|c: char| c.is_whitespace() || ";&|<>()`=:,@".contains(c));
    pieces.filter(|piece| !piece.is_empty()).take(MAX_GUESSES).map(move |piece| {
        let bare = piece.replace(['"', '\'', '\\'], "");
        let in_home = ["~/", "$HOME/", "${HOME}/"].iter().find_map(|prefix| bare.strip_prefix(prefix));
        in_home.map_or_else(|| PathBuf::from(&bare), |rest| home.join(rest))
    })
}
