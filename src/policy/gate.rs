//! The gate that every action of every agent passes: allow it, deny it, or ask the user.
//!
//! An action is taken apart into steps, each with its concerns, which do not depend on the mode. Deny rules come
//! first, then the mode settles what it can, then allow rules.

use super::concern::Concern;
use super::paths::{Access, Scope};
use super::rules::Rulebook;
use super::steps::{FileUse, Step};
use super::{Place, allowance, card};
use crate::model::{Action, CardKind, Mode, Question};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Allow,
    /// Tells the agent why, and what to do instead.
    Deny(String),
    Ask(Question),
}

/// A step that the mode has not settled, and why.
type Open<'a> = (&'a Step<'a>, Vec<Concern>);

pub struct Gate<'a> {
    place: &'a Place,
    pub(super) book: Rulebook,
    pub(super) scope: Scope<'a>,
}

impl<'a> Gate<'a> {
    pub fn at(place: &'a Place) -> Self {
        let book = place.rulebook();
        Self { place, scope: Scope::of(place, &book.hooks), book }
    }

    /// Why no agent may be given this file, if that is so.
    pub fn forbids_reading(&self, path: &std::path::Path) -> Option<String> {
        let file = FileUse::from((Access::Read, path.into()));
        if file.real.as_ref().is_some_and(|real| self.scope.is_private(real)) {
            return Some("it is VCode's own state".into());
        }
        let denial =
            self.book.on_file(&file).map(|rule| format!("the rule {rule} denies it ({})", rule.place));
        denial.or_else(|| Some(format!("the rules cannot be read ({})", self.book.unreadable.first()?)))
    }

    /// The verdict, and its reason for the user. If the agent `insists` on a person's word, being free is not enough.
    pub(super) fn judge(
        &self,
        action: &Action,
        steps: &[Step<'_>],
        mode: Mode,
        insists: bool,
    ) -> (Verdict, String) {
        if let Some(rule) = self.book.denial(action, steps) {
            let advice =
                format!("The user's rule {rule} forbids this. Do not try to reach the same end another way.");
            return (Verdict::Deny(advice), format!("denied by {rule} in {}", rule.place));
        }
        let mut open = match self.unsettled(steps, mode) {
            Ok(open) => open,
            Err(reason) => return (Verdict::Deny(reason.clone()), format!("denied: {reason}")),
        };
        if let Some(problem) = self.book.unreadable.first().filter(|_| !steps.is_empty()) {
            let why = format!("the rules cannot be read: {problem}");
            let question = Question { remark: why.clone(), ..card::question(action, &self.scope) };
            return (Verdict::Ask(question), format!("asked, since {why}"));
        }
        if mode == Mode::Full {
            return (Verdict::Allow, "allowed by full mode".into());
        }
        let rules = self.settle_by_rules(&mut open);
        if !open.is_empty() || (insists && rules.is_empty()) {
            let why = format!("asked: neither {mode} mode nor a rule allows it");
            return (Verdict::Ask(self.question(action, &open, mode)), why);
        }
        let why = if !rules.is_empty() {
            format!("allowed by {}", rules.join(" and "))
        } else if steps.iter().flat_map(Step::files).any(FileUse::is_change) {
            "allowed by acceptEdits mode".into()
        } else {
            "free: it only looks".into()
        };
        (Verdict::Allow, why)
    }

    /// Fails with the reason if the mode refuses a step.
    fn unsettled<'s>(&self, steps: &'s [Step<'s>], mode: Mode) -> Result<Vec<Open<'s>>, String> {
        let mut open = Vec::new();
        for step in steps {
            let mut concerns = Concern::all_in(step, &self.scope, &self.book);
            if let Some(reason) = concerns.iter().find_map(|concern| refusal(concern, mode)) {
                return Err(reason);
            }
            concerns.retain(|concern| mode != Mode::AcceptEdits || *concern != Concern::EditInside);
            open.extend((!concerns.is_empty()).then_some((step, concerns)));
        }
        Ok(open)
    }

    /// Takes out the steps that allow rules cover, and names those rules.
    fn settle_by_rules(&self, open: &mut Vec<Open<'_>>) -> Vec<String> {
        let mut used = Vec::new();
        open.retain(|(step, concerns)| {
            let rule =
                self.book.allowance(step, &self.scope).filter(|_| !concerns.iter().any(Concern::always_asks));
            used.extend(rule.map(|rule| format!("{rule} in {}", rule.place)));
            rule.is_none()
        });
        used.dedup();
        used
    }

    /// The card, with the choices that would settle what is open.
    fn question(&self, action: &Action, open: &[Open<'_>], mode: Mode) -> Question {
        let concerns = || open.iter().flat_map(|(_, concerns)| concerns);
        let mut question = card::question(action, &self.scope);
        question.offers_edits = question.kind == CardKind::Plan;
        if let Some(concern) = concerns().find(|concern| concern.always_asks()) {
            return Question { remark: self.remark(concern), ..question };
        }
        let rules = open.iter().map(|(step, _)| allowance::proposal(step, &self.place.root));
        question.always = rules.collect::<Option<_>>().unwrap_or_default();
        question.always.dedup();
        question.offers_edits |= mode == Mode::Ask
            && !matches!(action, Action::RunCommand { .. })
            && !open.is_empty()
            && concerns().all(|concern| *concern == Concern::EditInside);
        question
    }

    fn remark(&self, concern: &Concern) -> String {
        match concern {
            Concern::SearchReaches(path) => {
                format!("it would read {}, which is denied", self.scope.label(path))
            }
            Concern::EditOfPower => "it may change what agents are allowed to do".into(),
            _ => "it would list VCode's own state".into(),
        }
    }
}

fn refusal(concern: &Concern, mode: Mode) -> Option<String> {
    match (concern, mode) {
        (Concern::Private(path), _) => Some(format!(
            "{} is VCode's own state, which agents may not touch. Use the `v-code` command instead.",
            path.display()
        )),
        // Lower modes put this to the user, but `full` never asks.
        (Concern::SearchReaches(path), Mode::Full) => Some(format!(
            "This search would read {}, which is denied. Search narrower folders, or name the files.",
            path.display()
        )),
        (Concern::Run, Mode::Plan) => Some(
            "This tab is in plan mode, so only commands that plainly just read may run, such as ls, cat, \
             rg and git diff with literal paths. Use those, or finish the plan and present it."
                .into(),
        ),
        (Concern::EditInside | Concern::EditOutside | Concern::EditOfPower, Mode::Plan) => Some(
            "This tab is in plan mode, so files cannot be changed. Finish the plan and present it.".into(),
        ),
        _ => None,
    }
}
