//! Claude's two ways of asking, in either face. A hook comes before every tool call; a permission
//! request follows it only when Claude's own rules want a person's word as well.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::tools::{self, ASK_USER, LEAVE_PLAN};
use crate::agents::wire::{list, queries, string};
use crate::agents::{Answer, Output, Update, verdicts};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Gate {
    folder: PathBuf,
    open: BTreeMap<String, Asked>,
    /// Calls whose card was approved, which need no second one.
    approved: BTreeSet<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Asked {
    Hook { event: String, call: String },
    Permission,
    LeavePlan { input: Value },
    Questions { input: Value },
}

impl Gate {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.into(), ..Self::default() }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Takes the hook before a call. Returns its answer, if that needs nobody's word.
    pub fn hooked(&mut self, id: &str, hook: &Value, out: &mut Output) -> Option<Value> {
        // These are answered in their permission request, which always follows.
        if [LEAVE_PLAN, ASK_USER].contains(&string(&hook["tool_name"])) {
            return Some(json!({}));
        }
        let (event, call) = (string(&hook["hook_event_name"]), string(&hook["tool_use_id"]));
        self.open.insert(id.into(), Asked::Hook { event: event.into(), call: call.into() });
        out.update(Update::Ask {
            id: id.into(),
            action: tools::hooked_action(hook, &self.folder),
            insists: false,
            // A shell line in a skill has no row.
            call: if event == "PreToolUse" { call.into() } else { String::new() },
        });
        None
    }

    /// Takes a permission request. Returns its answer, if that needs nobody's word.
    pub fn requested(
        &mut self,
        id: &str,
        call: &str,
        tool: &str,
        input: &Value,
        out: &mut Output,
    ) -> Option<Value> {
        let ask = |insists| Update::Ask {
            id: id.into(),
            action: tools::action(tool, input, &self.folder),
            insists,
            call: call.into(),
        };
        let (asked, update) = match tool {
            _ if self.approved.contains(call) => return Some(verdicts::allow()),
            ASK_USER => {
                let question = Update::Question { id: id.into(), queries: queries(&input["questions"]) };
                (Asked::Questions { input: input.clone() }, question)
            }
            LEAVE_PLAN => (Asked::LeavePlan { input: input.clone() }, ask(false)),
            _ => (Asked::Permission, ask(true)),
        };
        self.open.insert(id.into(), asked);
        out.update(update);
        None
    }

    pub fn withdrawn(&mut self, id: &str, out: &mut Output) {
        if self.open.remove(id).is_some() {
            out.update(Update::Withdrawn(id.into()));
        }
    }

    pub fn call_ended(&mut self, call: &str) {
        self.approved.remove(call);
    }

    /// The call that this ask holds back, if it is a hook's.
    pub fn call_of(&self, id: &str) -> Option<&str> {
        match self.open.get(id)? {
            Asked::Hook { call, .. } => Some(call),
            _ => None,
        }
    }

    pub fn is_asking(&self) -> bool {
        !self.open.is_empty()
    }

    pub fn is_about_plan(&self, id: &str) -> bool {
        matches!(self.open.get(id), Some(Asked::LeavePlan { .. }))
    }

    /// Our answer in Claude's words, unless it has stopped waiting for one.
    pub fn answer(&mut self, id: &str, answer: &Answer) -> Option<Value> {
        Some(match (self.open.remove(id)?, answer) {
            (Asked::Hook { event, call }, _) => {
                if *answer == Answer::Approved && !call.is_empty() {
                    self.approved.insert(call);
                }
                match answer {
                    Answer::Denied(reason) => verdicts::on_call(&event, "deny", reason),
                    _ => verdicts::on_call(&event, "allow", "allowed by VCode"),
                }
            }
            (_, Answer::Denied(reason)) => verdicts::deny(reason),
            (Asked::Permission, _) => verdicts::allow(),
            // Without `updatedInput`, Claude's own interface keeps its dialog up.
            (Asked::LeavePlan { input }, _) => {
                let leave = json!({ "type": "setMode", "mode": "default", "destination": "session" });
                json!({ "behavior": "allow", "updatedInput": input, "updatedPermissions": [leave] })
            }
            (Asked::Questions { input }, _) => {
                let chosen = if let Answer::Chosen(chosen) = answer { chosen.as_slice() } else { &[] };
                let questions = list(&input["questions"]);
                let answers: BTreeMap<_, _> = (questions.iter().zip(chosen))
                    .map(|(question, labels)| (string(&question["question"]), labels.join(", ")))
                    .collect();
                json!({ "behavior": "allow", "updatedInput": { "questions": questions, "answers": answers } })
            }
        })
    }
}
