//! The steps that an agent says it will take.

use serde::{Deserialize, Serialize};

pub const MOST_STEPS: usize = 200;
pub const LONGEST_STEP: usize = 500;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Plan {
    steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    pub text: String,
    pub state: StepState,
    /// What came of it.
    pub note: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StepState {
    Waiting,
    Running,
    Done,
}

impl Plan {
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    pub fn done(&self) -> usize {
        self.steps.iter().filter(|step| step.state == StepState::Done).count()
    }

    /// The step to name in one line: the first that is not done, else the last.
    pub fn current(&self) -> Option<&Step> {
        self.steps.iter().find(|step| step.state != StepState::Done).or(self.steps.last())
    }

    /// Adds to an unfinished plan, or replaces a finished one.
    pub fn add(&mut self, steps: impl IntoIterator<Item = String>) {
        if self.done() == self.steps.len() {
            self.steps.clear();
        }
        self.steps.extend(steps.into_iter().map(|text| Step { text, state: StepState::Waiting, note: None }));
    }

    /// Takes the list of a vendor's own tool, which knows no outcomes. Steps that it has too keep theirs.
    pub fn adopt(&mut self, steps: &[Step]) {
        let known = std::mem::take(&mut self.steps);
        let tidied = |step: &Step| {
            let text = super::text::one_line(&step.text, LONGEST_STEP);
            Step {
                note: known.iter().find(|old| old.text == text).and_then(|old| old.note.clone()),
                text,
                state: step.state,
            }
        };
        self.steps = steps.iter().take(MOST_STEPS).map(tidied).collect();
    }

    /// Closes the running step and starts the next. With none running, the note goes on the next, or else the last.
    pub fn advance(&mut self, mut note: Option<String>) {
        for (from, to) in [(StepState::Running, StepState::Done), (StepState::Waiting, StepState::Running)] {
            if let Some(step) = self.first(from) {
                (step.state, step.note) = (to, note.take().or(step.note.take()));
            }
        }
        if let Some(last) = self.steps.last_mut().filter(|_| note.is_some()) {
            last.note = note;
        }
    }

    /// A final reply finishes the last step. With steps still waiting the work has only paused.
    pub fn close_last(&mut self) {
        if self.first(StepState::Waiting).is_none() {
            self.advance(None);
        }
    }

    fn first(&mut self, state: StepState) -> Option<&mut Step> {
        self.steps.iter_mut().find(|step| step.state == state)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn started() -> Plan {
        let mut plan = Plan::default();
        plan.add(["find".into(), "fix".into()]);
        plan.advance(None);
        plan
    }

    #[test]
    fn a_reply_closes_only_the_last_step() {
        let mut plan = started();
        plan.close_last();
        assert_eq!(plan.done(), 0);
        plan.advance(Some("in login.rs".into()));
        plan.close_last();
        assert_eq!((plan.done(), plan.steps()[0].note.as_deref()), (2, Some("in login.rs")));
    }

    #[test]
    fn a_note_is_kept_when_no_step_is_running() {
        let mut plan = Plan::default();
        plan.add(["find".into(), "fix".into()]);
        [Some("early"), None, None, Some("late")]
            .into_iter()
            .for_each(|note| plan.advance(note.map(Into::into)));
        assert_eq!(
            Vec::from_iter(plan.steps().iter().flat_map(|step| step.note.as_deref())),
            ["early", "late"]
        );
    }

    #[test]
    fn new_steps_extend_an_open_plan_and_replace_a_finished_one() {
        let mut plan = started();
        plan.add(["test".into()]);
        assert_eq!(plan.steps().len(), 3);
        (0..3).for_each(|_| plan.advance(None));
        plan.add(["ship".into()]);
        assert_eq!(plan.steps().len(), 1);
    }
}
