//! Finding the deny rule that an action runs into.

use std::path::{Path, PathBuf};

use super::paths::{Access, tidied};
use super::rules::Rulebook;
use super::rules::rule::{CREATE, DELETE, Effect, FETCH, FILE_TYPES, READ, RUN, Rule, UPDATE};
use super::shell::wrapped;
use super::steps::{FileUse, Step};
use crate::model::Action;

/// A larger folder is taken to hold a denied file, rather than keep the agent waiting.
const MOST_WALKED: usize = 500_000;

impl Rulebook {
    pub(super) fn denial(&self, action: &Action, steps: &[Step<'_>]) -> Option<&Rule> {
        let hidden = match action {
            Action::RunCommand { command, .. }
                if steps.iter().any(|step| matches!(step, Step::Command(each, _) if each.hides_others())) =>
            {
                wrapped::stretches(command)
            }
            _ => Vec::new(),
        };
        let by_name = |step: &Step<'_>| match step {
            Step::Command(command, _) => {
                let words = command.words.as_ref().filter(|words| !words.is_empty())?;
                let bare =
                    [wrapped::program(&words[0])].into_iter().chain(words[1..].iter().map(String::as_str));
                self.on_command(&command.text()?)
                    .or_else(|| self.on_command(&bare.collect::<Vec<_>>().join(" ")))
            }
            Step::Fetch(url) => self.first(&[FETCH], |rule| rule.matches_url(url)),
            Step::Tool(name) => self.first(&[step.action_type()?], |rule| rule.matches_text(name)),
            Step::UnknownEdit => self.first(&[CREATE, UPDATE, DELETE], |_| true),
            Step::File(_) | Step::LeavePlan => None,
        };
        (steps.iter().find_map(by_name))
            .or_else(|| {
                hidden.iter().flat_map(|each| wrapped::tails(each)).find_map(|each| self.on_command(each))
            })
            .or_else(|| steps.iter().flat_map(Step::files).find_map(|file| self.on_file(file)))
    }

    fn first(&self, types: &[&str], matches: impl Fn(&Rule) -> bool) -> Option<&Rule> {
        let is_for = |rule: &Rule| types.iter().any(|each| rule.is_for(each));
        self.rules.iter().find(|rule| rule.effect == Effect::Deny && is_for(rule) && matches(rule))
    }

    fn on_command(&self, text: &str) -> Option<&Rule> {
        let plain = wrapped::without_gits_options(text);
        self.first(&[RUN], |rule| {
            rule.matches_text(text) || plain.as_ref().is_some_and(|text| rule.matches_text(text))
        })
    }

    pub(super) fn on_file(&self, file: &FileUse) -> Option<&Rule> {
        let exists = || file.spelled.symlink_metadata().is_ok();
        // An edit shows what it replaces, and deleting a file is one way to change it.
        let types: &[_] = match (file.access, file.action_type()) {
            (Access::Guess | Access::Mention, _) => &FILE_TYPES,
            (_, UPDATE) => &[UPDATE, READ],
            (_, DELETE) => &[DELETE, UPDATE, READ],
            (_, own) => &[own],
        };
        let spelled = tidied(&file.spelled);
        self.first(types, |rule| {
            // With no path of its own, a rule says nothing about a command's words.
            let is_in_words = matches!(file.access, Access::Guess | Access::Mention);
            (rule.matches_path(&spelled) || file.real.as_ref().is_some_and(|real| rule.matches_path(real)))
                && !(is_in_words && rule.matches_text("") && !exists())
                && (file.access != Access::Guess || exists())
        })
    }

    /// A file that may not be read, and that this search would read.
    pub(super) fn denied_within(&self, folder: &Path, access: Access) -> Option<PathBuf> {
        let rules: Vec<_> = self.on(Effect::Deny, &[READ]).collect();
        if rules.is_empty() {
            return None;
        }
        let mut walk = ignore::WalkBuilder::new(folder);
        walk.standard_filters(access == Access::SearchUnignored).hidden(false);
        let mut entries = walk.filter_entry(|entry| entry.file_name() != ".git").build().flatten();
        let is_denied = |entry: &ignore::DirEntry| rules.iter().any(|rule| rule.matches_path(entry.path()));
        entries
            .by_ref()
            .take(MOST_WALKED)
            .find(is_denied)
            .or_else(|| entries.next())
            .map(ignore::DirEntry::into_path)
    }
}
