//! Finding the deny rule that an action runs into.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};

use super::paths::{Access, tidied};
use super::rules::Rulebook;
use super::rules::rule::{CREATE, DELETE, Effect, FETCH, FILE_TYPES, READ, RUN, Rule, UPDATE};
use super::shell::changes::Calls;
use super::shell::{SimpleCommand, wrapped};
use super::steps::{FileUse, Step};
use crate::model::Action;

/// A larger folder is taken to hold a denied file, rather than keep the agent waiting.
const MOST_WALKED: usize = 500_000;

impl Rulebook {
    pub(super) fn denial(&self, action: &Action, steps: &[Step<'_>]) -> Option<&Rule> {
        let by_name = |step: &Step<'_>| match step {
            Step::Fetch(url) => self.first(&[FETCH], |rule| rule.matches_url(url)),
            Step::Tool(name) => self.first(&[step.action_type()?], |rule| rule.matches_text(name)),
            Step::UnknownEdit => self.first(&[CREATE, UPDATE, DELETE], |_| true),
            Step::Command(..) | Step::File(_) | Step::LeavePlan => None,
        };
        let by_name = match action {
            Action::RunCommand { command, .. } => self.on_line(command, steps),
            _ => steps.iter().find_map(by_name),
        };
        by_name.or_else(|| {
            let calls = match action {
                Action::RunCommand { command, .. } => Calls::of(command, commands(steps)),
                _ => Calls::default(),
            };
            let (blanket, removed) = (blanket_types(&calls), calls.removed().collect::<HashSet<_>>());
            let mut seen = HashSet::new();
            let mut files =
                steps.iter().flat_map(Step::files).filter(|file| seen.insert((file.access, &file.spelled)));
            files.find_map(|file| self.on_use(file, blanket).or_else(|| self.on_removal(file, &removed)))
        })
    }

    fn first(&self, types: &[&str], matches: impl Fn(&Rule) -> bool) -> Option<&Rule> {
        self.on(Effect::Deny, types).find(|rule| matches(rule))
    }

    fn on_line(&self, line: &str, steps: &[Step<'_>]) -> Option<&Rule> {
        let seen = with_plain_git(commands(steps).flat_map(spellings));
        let hidden = commands(steps).any(SimpleCommand::hides_others).then(|| wrapped::stretches(line));
        let hidden = with_plain_git(hidden.into_iter().flatten());
        let all: String = seen.iter().chain(&hidden).map(String::as_str).collect();
        self.first(&[RUN], |rule| {
            // One pass over the line rules out most rules, however many commands it has.
            all.contains(rule.literal_start())
                && (seen.iter().any(|text| rule.matches_command(text))
                    || hidden.iter().any(|text| rule.matches_command_within(text)))
        })
    }

    pub(super) fn on_file(&self, file: &FileUse) -> Option<&Rule> {
        self.on_use(file, &[READ])
    }

    /// A rule for every path holds against a command's word only if it is of one of the `blanket` types.
    fn on_use(&self, file: &FileUse, blanket: &[&str]) -> Option<&Rule> {
        let is_word = matches!(file.access, Access::Guess | Access::Mention);
        let may_be_no_path = is_word && file.spelled.symlink_metadata().is_err();
        // An edit shows what it replaces, and deleting a file is one way to change it.
        let types: &[_] = match file.action_type() {
            _ if may_be_no_path && file.access == Access::Guess => return None,
            _ if is_word => &FILE_TYPES,
            UPDATE => &[UPDATE, READ],
            DELETE => &[DELETE, UPDATE, READ],
            own => &[own],
        };
        let mut names: Vec<_> = [tidied(&file.spelled)].into_iter().chain(file.real.clone()).collect();
        names.dedup();
        self.first(types, |rule| {
            let is_spared = || may_be_no_path || !blanket.iter().any(|each| rule.is_for(each));
            !(is_word && rule.matches_text("") && is_spared())
                && names.iter().any(|name| rule.matches_path(name))
        })
    }

    /// Deleting or moving a folder does so to all that is in it.
    fn on_removal(&self, file: &FileUse, removed: &HashSet<&str>) -> Option<&Rule> {
        const TYPES: &[&str] = &[DELETE, UPDATE, READ];
        let is_named = |word: &&str| {
            let (word, path) = (word.trim_start_matches(['~', '/']), file.spelled.to_string_lossy());
            path.ends_with(&format!("/{word}"))
                || fast_glob::glob_match(format!("/**/{word}"), path.as_bytes())
        };
        let is_removed = file.access == Access::Mention
            && !removed.is_empty()
            && file.spelled.symlink_metadata().is_ok_and(|metadata| metadata.is_dir())
            && removed.iter().any(is_named);
        let folder = file.real.as_ref().filter(|_| is_removed)?;
        let held = self.held_within(TYPES, folder, Access::Search, None)?;
        self.first(TYPES, |rule| rule.matches_path(&held))
            .or_else(|| self.first(TYPES, |rule| rule.paths().iter().any(|glob| glob.reaches_into(folder))))
    }

    /// A file that may not be read, and that this search would read, if it is held to files of these `names`.
    pub(super) fn denied_within(
        &self,
        folder: &Path,
        access: Access,
        names: Option<&[String]>,
    ) -> Option<PathBuf> {
        self.held_within(&[READ], folder, access, names)
    }

    fn held_within(
        &self,
        types: &[&str],
        folder: &Path,
        access: Access,
        names: Option<&[String]>,
    ) -> Option<PathBuf> {
        let rules = self.on(Effect::Deny, types);
        let globs: Vec<_> =
            rules.flat_map(Rule::paths).filter(|glob| glob.reaches_into(folder)).cloned().collect();
        if globs.is_empty() {
            return None;
        }
        let mut walk = WalkBuilder::new(folder);
        walk.standard_filters(access == Access::SearchUnignored).hidden(false);
        let wanted = globs.clone();
        walk.filter_entry(move |entry| {
            entry.file_name() != ".git" && wanted.iter().any(|glob| glob.reaches_into(entry.path()))
        });
        let is_chosen = |entry: &DirEntry| {
            let fits = |glob| fast_glob::glob_match(glob, entry.file_name().as_encoded_bytes());
            names.is_none_or(|names| {
                entry.file_type().is_some_and(|kind| kind.is_dir()) || names.iter().any(fits)
            })
        };
        // Folders come before what is in them, so each entry answers only for itself.
        let is_denied =
            |entry: &DirEntry| is_chosen(entry) && globs.iter().any(|glob| glob.names(entry.path()));
        let mut entries = walk.build().flatten();
        let denied = entries.by_ref().take(MOST_WALKED).find(is_denied);
        denied.or_else(|| entries.next()).map(DirEntry::into_path)
    }
}

fn commands<'a>(steps: &'a [Step<'_>]) -> impl Iterator<Item = &'a SimpleCommand> + Clone {
    steps.iter().filter_map(|step| if let Step::Command(command, _) = step { Some(command) } else { None })
}

/// Any program may read what it names, but few are known to change it.
fn blanket_types(calls: &Calls) -> &'static [&'static str] {
    match (calls.remove(), calls.write()) {
        (true, _) => &[READ, UPDATE, DELETE],
        (false, true) => &[READ, UPDATE],
        (false, false) => &[READ],
    }
}

/// As it was written, and with neither quotes nor its program's folder.
fn spellings(command: &SimpleCommand) -> impl Iterator<Item = String> {
    let bare = command.words.as_ref().and_then(|words| words.split_first()).map(|(program, arguments)| {
        arguments.iter().fold(wrapped::program(program).to_owned(), |text, word| text + " " + word)
    });
    bare.and_then(|bare| Some([command.text()?, bare])).into_iter().flatten()
}

fn with_plain_git(commands: impl Iterator<Item = String>) -> BTreeSet<String> {
    commands.flat_map(|text| [wrapped::without_gits_options(&text), text]).collect()
}
