//! The reasons why an action may not be free. An action with none is allowed in every mode.

use std::path::PathBuf;

use super::paths::{Access, Scope};
use super::rules::Rulebook;
use super::steps::{FileUse, Step};

#[derive(Debug, PartialEq, Eq)]
pub enum Concern {
    Private(PathBuf),
    /// A search would read this file, which is private or denied.
    SearchReaches(PathBuf),
    ListingReachesPrivate,
    ReadOutside,
    EditInside,
    EditOutside,
    /// An edit to settings or hooks, through which an agent could raise its own rights.
    EditOfPower,
    /// A command that is not known to be harmless.
    Run,
    /// A fetch, another tool, or leaving the plan.
    Other,
}

impl Concern {
    pub fn all_in(step: &Step<'_>, scope: &Scope, book: &Rulebook) -> Vec<Self> {
        let own = match step {
            Step::File(_) => None,
            Step::Command(command, _) => (!command.harmless).then_some(Self::Run),
            Step::UnknownEdit => Some(Self::EditOfPower),
            Step::Fetch(_) | Step::Tool(_) | Step::LeavePlan => Some(Self::Other),
        };
        let names =
            if let Step::Command(command, _) = step { command.searched_names.as_deref() } else { None };
        own.into_iter()
            .chain(step.files().iter().filter_map(|file| Self::of_file(file, names, scope, book)))
            .collect()
    }

    fn of_file(file: &FileUse, names: Option<&[String]>, scope: &Scope, book: &Rulebook) -> Option<Self> {
        let is_powerful = |real: &PathBuf| {
            scope.grants_power(real) || (*real != file.spelled && scope.grants_power(&file.spelled))
        };
        let is_search = matches!(file.access, Access::Search | Access::SearchUnignored);
        match (file.access, file.real.as_ref()) {
            (_, Some(real)) if scope.is_private(real) => Some(Self::Private(real.clone())),
            // To git, `HEAD` is no file.
            (Access::Mention, Some(real)) if !real.ends_with("HEAD") && is_powerful(real) => {
                Some(Self::EditOfPower)
            }
            (Access::Guess | Access::Mention, _) => None,
            (_, Some(real)) if file.is_change() && is_powerful(real) => Some(Self::EditOfPower),
            (_, Some(real)) if file.is_change() && scope.contains(real) => Some(Self::EditInside),
            _ if file.is_change() => Some(Self::EditOutside),
            (Access::List, Some(real)) if scope.private_within(real).is_some() => {
                Some(Self::ListingReachesPrivate)
            }
            (_, Some(real)) => is_search
                .then(|| scope.private_within(real).or_else(|| book.denied_within(real, file.access, names)))
                .flatten()
                .map(Self::SearchReaches)
                .or((!scope.contains(real)).then_some(Self::ReadOutside)),
            (_, None) => Some(Self::ReadOutside),
        }
    }

    /// Whether even an allow rule leaves this open.
    pub fn always_asks(&self) -> bool {
        matches!(
            self,
            Self::Private(_) | Self::SearchReaches(_) | Self::ListingReachesPrivate | Self::EditOfPower
        )
    }
}
