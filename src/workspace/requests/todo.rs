//! A tab's plan.

use super::invalid;
use crate::api::{Refusal, Reply, TodoRequest};
use crate::model::{LONGEST_STEP, MOST_STEPS, text};
use crate::workspace::{Caller, Urgency, Workspace};

impl Workspace {
    pub(super) fn todo_request(&mut self, caller: Caller, request: TodoRequest) -> Result<Reply, Refusal> {
        let id = caller.tab().ok_or_else(|| invalid("a plan belongs to a tab; run this inside one"))?;
        let plan = &mut self.tabs.find_mut(&id.into())?.plan;
        let tidy = |text: &String| text::one_line(text, LONGEST_STEP);
        match request {
            TodoRequest::List {} => return Ok(Reply::Plan(plan.clone())),
            TodoRequest::Add { steps } if steps.iter().any(|step| step.trim().is_empty()) => {
                return Err(invalid("a step needs some words"));
            }
            TodoRequest::Add { steps } if plan.steps().len() - plan.done() + steps.len() > MOST_STEPS => {
                return Err(invalid(format!("a plan can have at most {MOST_STEPS} open steps")));
            }
            TodoRequest::Add { steps } => plan.add(steps.iter().map(tidy)),
            TodoRequest::Next { .. } if plan.steps().is_empty() => {
                return Err(invalid("there is no plan yet; start one with `v-code todo add \"a step\"`"));
            }
            TodoRequest::Next { note } => plan.advance(note.as_ref().map(tidy)),
        }
        let reply = Reply::Plan(plan.clone());
        self.touch(id, Urgency::Now);
        Ok(reply)
    }
}
