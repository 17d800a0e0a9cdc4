//! The hooks by which Copilot asks before each tool call, and the report that shows them to be loaded.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::tools;
use crate::agents::{Answer, Hook, Output, Update};
use crate::model::{Action, Event};

pub(super) const PLUGIN: &str = "vcode";
pub(super) const HOOKS: &[&str] = &["preToolUse", "permissionRequest"];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Gate {
    /// For each hook that waits, the actions of its call that are yet to be asked about.
    open: BTreeMap<String, Vec<Action>>,
}

impl Gate {
    /// A hook that is not the gate's is left to Copilot.
    pub fn hook(&mut self, Hook { id, event, payload }: Hook, out: &mut Output) {
        match event.as_str() {
            "preToolUse" => self.ask_next(&id, tools::hooked_actions(&payload), out),
            // Copilot asks again about an edit outside the folder, which has just passed the gate.
            "permissionRequest" if payload["toolName"] == "edit" => {
                out.answer_hook(&id, json!({ "behavior": "allow" }));
            }
            _ => out.answer_hook(&id, Value::Null),
        }
    }

    pub fn answer(&mut self, id: &str, answer: &Answer, out: &mut Output) {
        match (self.open.remove(id), answer) {
            (None, _) => {}
            (Some(_), Answer::Denied(reason)) => {
                out.answer_hook(
                    id,
                    json!({ "permissionDecision": "deny", "permissionDecisionReason": reason }),
                );
            }
            (Some(actions), _) => self.ask_next(id, actions, out),
        }
    }

    pub fn withdraw(&mut self, id: &str, out: &mut Output) {
        if self.open.remove(id).is_some() {
            out.update(Update::Withdrawn(id.into()));
        }
    }

    /// The end of a turn takes its cards away, and would leave their hooks waiting.
    pub fn refuse_all(&mut self, out: &mut Output) {
        while let Some(id) = self.open.keys().next().cloned() {
            self.answer(&id, &Answer::Denied("The turn has ended.".into()), out);
            out.update(Update::Withdrawn(id));
        }
    }

    fn ask_next(&mut self, id: &str, mut actions: Vec<Action>, out: &mut Output) {
        let Some(action) = actions.pop() else {
            return out.answer_hook(id, json!({ "permissionDecision": "allow" }));
        };
        out.update(Update::Ask { id: id.into(), action, insists: false, call: String::new() });
        self.open.insert(id.into(), actions);
    }
}

/// Whether the `report` of Copilot's `/env` lists our gate. If not, the process is given up.
pub(super) fn is_loaded(report: &str, out: &mut Output) -> bool {
    let is_loaded = hook_sources(report, "- preToolUse: ").any(|source| source == PLUGIN);
    if !is_loaded {
        out.event(Event::error(
            "Copilot did not load VCode's permission gate, so it got no prompt. \
             Run `copilot update`; a managed setting may also forbid plug-ins' hooks.",
        ));
        out.update(Update::Spent);
    }
    is_loaded
}

/// The files from which Copilot has loaded a repository's own hooks.
pub(super) fn repository_hooks(report: &str) -> Vec<&str> {
    let mut files: Vec<_> =
        hook_sources(report, "- ").filter(|file| file.contains(".github/hooks/")).collect();
    files.sort_unstable();
    files.dedup();
    files
}

/// Reads lines such as ``- preToolUse: 2 hooks (sources: `vcode`, `global settings`)``.
fn hook_sources<'a>(report: &'a str, start: &str) -> impl Iterator<Item = &'a str> {
    let lines = report.lines().filter(move |line| line.starts_with(start));
    lines
        .filter_map(|line| line.split_once(" (sources: "))
        .flat_map(|(_, list)| list.split('`').skip(1).step_by(2))
}
