//! The gate that every action of every agent passes: allow it, deny it, or ask the user.
//!
//! An action is reduced to its [`Concern`]s, which do not depend on the mode. The mode and the tab's
//! grants then settle each one. Judging reads the file system, so it belongs on a worker thread.

mod card;
pub mod checkpoints;
mod concern;
mod diff;
mod paths;
mod shell;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

use self::concern::Concern;
use self::paths::Scope;
use crate::model::{Action, Grant, Mode, Question};

#[derive(Clone, Debug)]
pub struct Gate {
    pub mode: Mode,
    /// The project's folders. The first is the tab's own, and titles show paths relative to it.
    pub folders: Vec<PathBuf>,
    /// What the user has allowed for this tab.
    pub grants: Vec<Grant>,
    /// What `~` stands for.
    pub home: PathBuf,
    /// VCode's own state and tokens, which no mode or grant opens.
    pub private: Vec<PathBuf>,
    /// The names under which agents keep their permissions and hooks.
    pub agents_settings: &'static [&'static str],
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Allow,
    /// Tells the agent why, and what to do instead.
    Deny(String),
    Ask(Question),
}

impl Gate {
    pub fn judge(&self, action: &Action) -> Verdict {
        let scope = Scope::of(self);
        let concerns = Concern::all_in(action, &scope);
        if let Some(reason) = concerns.iter().find_map(|concern| self.refusal(concern)) {
            return Verdict::Deny(reason);
        }
        let offer = offer(action, &concerns);
        let granted = matches!(&offer, Some(grant @ Grant::Command(_)) if self.grants.contains(grant));
        if self.mode == Mode::Full || granted || concerns.iter().all(|concern| self.permits(concern)) {
            return Verdict::Allow;
        }
        Verdict::Ask(card::question(action, &scope, offer))
    }

    /// The card for an action, even one that `judge` allows: some vendors insist on asking.
    pub fn question(&self, action: &Action) -> Question {
        let scope = Scope::of(self);
        card::question(action, &scope, offer(action, &Concern::all_in(action, &scope)))
    }

    fn refusal(&self, concern: &Concern) -> Option<String> {
        match (concern, self.mode) {
            (Concern::Private(path), _) => Some(format!(
                "{} is VCode's own state, which agents may not touch. Use the `v-code` command instead.",
                path.display()
            )),
            // Lower modes put this to the user, but `full` never asks.
            (Concern::SearchReachesPrivate(path), Mode::Full) => Some(format!(
                "Searching {} would read VCode's own state. Search a narrower folder.",
                path.display()
            )),
            (Concern::EditInside | Concern::EditOutside | Concern::EditOfPower, Mode::Plan) => Some(
                "This tab is in plan mode, so files cannot be changed. Finish the plan and present it."
                    .into(),
            ),
            (Concern::Run, Mode::Plan) => Some(
                "This tab is in plan mode, so only commands that plainly just read may run, such as ls, cat, \
                 rg and git diff with literal paths. Use those, or finish the plan and present it."
                    .into(),
            ),
            _ => None,
        }
    }

    fn permits(&self, concern: &Concern) -> bool {
        let granted = self.grants.iter().any(|grant| concern.is_settled_by(grant));
        granted || (self.mode == Mode::AcceptEdits && *concern == Concern::EditInside)
    }
}

/// The grant that would let this action through from now on.
fn offer(action: &Action, concerns: &[Concern]) -> Option<Grant> {
    match (action, concerns) {
        (_, []) => None,
        _ if concerns.iter().any(Concern::always_asks) => None,
        (Action::RunCommand { command, .. }, _) => Some(Grant::Command(command.clone())),
        (_, [concern]) => concern.grant(),
        _ => None,
    }
}
