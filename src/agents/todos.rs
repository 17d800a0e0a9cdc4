//! The lists of the vendors' own to-do tools, as the steps of a plan.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Update;
use super::wire::{list, string};
use crate::model::{LONGEST_STEP, MOST_STEPS, Step, StepState, text};

/// What vendors call an item's words.
const TEXT_NAMES: [&str; 4] = ["content", "step", "subject", "title"];

/// For a tool that gives its whole list each time.
pub(super) fn plan(items: &Value) -> Update {
    let step = |item: &Value| Some(Step { text: words(item)?, state: state(&item["status"])?, note: None });
    Update::Plan(list(items).iter().filter_map(step).take(MOST_STEPS).collect())
}

/// For a tool that tells only what has changed. Each step comes with the vendor's id.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Todos(Vec<(String, Step)>);

impl Todos {
    /// Adds the item, or changes as much of it as `item` tells. Says whether the list has or had it.
    pub fn merge(&mut self, id: &str, item: &Value) -> bool {
        let (at, status) = (self.0.iter().position(|(known, _)| known == id), &item["status"]);
        match (at, words(item), state(status)) {
            (Some(at), _, None) => _ = self.0.remove(at),
            (Some(at), text, Some(state)) => {
                let (_, step) = &mut self.0[at];
                step.text = text.unwrap_or_else(|| step.text.clone());
                step.state = if status.is_null() { step.state } else { state };
            }
            (None, Some(text), Some(state)) if self.0.len() < MOST_STEPS => {
                self.0.push((id.into(), Step { text, state, note: None }));
            }
            (None, ..) => return false,
        }
        true
    }

    pub fn merge_all(&mut self, items: &Value) {
        list(items).iter().for_each(|item| _ = self.merge(string(&item["id"]), item));
    }

    pub fn is_finished(&self) -> bool {
        self.0.iter().all(|(_, step)| step.state == StepState::Done)
    }

    pub fn plan(&self) -> Update {
        Update::Plan(self.0.iter().map(|(_, step)| step.clone()).collect())
    }
}

fn words(item: &Value) -> Option<String> {
    let words = TEXT_NAMES.iter().map(|name| string(&item[name])).find(|words| !words.trim().is_empty())?;
    Some(text::one_line(words, LONGEST_STEP))
}

/// `None` for an item that has been given up.
fn state(status: &Value) -> Option<StepState> {
    match string(status) {
        "cancelled" | "deleted" => None,
        "completed" | "done" => Some(StepState::Done),
        "in_progress" => Some(StepState::Running),
        _ => Some(StepState::Waiting),
    }
}

#[cfg(test)]
pub(super) mod tests {
    use serde_json::json;

    use super::StepState::{Done, Running, Waiting};
    use super::*;

    pub fn steps(steps: &[(&str, StepState)]) -> Update {
        Update::Plan(
            steps.iter().map(|&(text, state)| Step { text: text.into(), state, note: None }).collect(),
        )
    }

    #[test]
    fn items_that_are_cancelled_or_have_no_words_are_no_steps() {
        let items = json!([
            { "content": "Find", "status": "completed" },
            { "content": "Guess", "status": "cancelled" },
            { "content": " " },
            7,
            { "title": "Fix", "status": "blocked" },
        ]);
        assert_eq!(plan(&items), steps(&[("Find", Done), ("Fix", Waiting)]));
    }

    #[test]
    fn a_change_keeps_what_it_does_not_name_and_an_unknown_id_changes_nothing() {
        let mut todos = Todos::default();
        todos.merge_all(&json!([{ "id": "1", "content": "Find" }, { "id": "2", "content": "Guess" }]));
        assert!(todos.merge("1", &json!({ "status": "in_progress" })));
        assert!(todos.merge("1", &json!({ "subject": "Look" })));
        assert!(todos.merge("2", &json!({ "status": "deleted" })));
        assert!(!todos.merge("3", &json!({ "status": "completed" })));
        assert_eq!(todos.plan(), steps(&[("Look", Running)]));
    }
}
