//! The hooks by which Copilot asks before each tool call, and the report that shows them to be loaded.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::tools;
use crate::agents::mcp_scripts::ServerNames;
use crate::agents::{Answer, Hook, Launch, Output, Update};
use crate::model::Action;

pub(super) const PLUGIN: &str = "vcode";
pub(super) const HOOKS: &[&str] = &["preToolUse", "permissionRequest"];
/// How long a hook waits for the row of its call, which is sent first but comes by another way.
const TIME_FOR_ROW: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Gate {
    servers: ServerNames,
    /// For each hook that waits, the actions of its call that are yet to be asked about.
    open: BTreeMap<String, Vec<Action>>,
    /// A hook is not told its call's id, so the two are paired by their arguments. These are by hook.
    rows: BTreeMap<String, String>,
    /// The ids and arguments of hooks that have no row yet, and of rows that have no hook.
    lone_hooks: Vec<(String, Value)>,
    lone_rows: Vec<(String, Value)>,
}

impl Gate {
    pub fn new(launch: &Launch<'_>) -> Self {
        Self { servers: ServerNames::of(launch), ..Self::default() }
    }

    /// A hook that is not the gate's is left to Copilot.
    pub fn hook(&mut self, Hook { id, event, payload }: Hook, out: &mut Output) {
        match event.as_str() {
            "preToolUse" => self.call_hooked(id, &payload, out),
            // Copilot asks again about an edit outside the folder, which has just passed the gate.
            "permissionRequest" if payload["toolName"] == "edit" => {
                out.answer_hook(&id, json!({ "behavior": "allow" }));
            }
            _ => out.answer_hook(&id, Value::Null),
        }
    }

    pub fn row_started(&mut self, row: &str, arguments: &Value, out: &mut Output) {
        match take_match(&mut self.lone_hooks, arguments) {
            Some(hook) => self.pair(hook, row.into(), out),
            None => self.lone_rows.push((row.into(), arguments.clone())),
        }
    }

    pub fn row_ended(&mut self, row: &str) {
        self.lone_rows.retain(|(id, _)| id != row);
        self.rows.retain(|_, id| id != row);
    }

    /// Asks about the calls whose rows have not come.
    pub fn alarm(&mut self, out: &mut Output) {
        for (hook, _) in std::mem::take(&mut self.lone_hooks) {
            self.ask_next(&hook, out);
        }
    }

    pub fn answer(&mut self, id: &str, answer: &Answer, out: &mut Output) {
        let Answer::Denied(reason) = answer else { return self.ask_next(id, out) };
        if self.open.remove(id).is_some() {
            out.answer_hook(id, json!({ "permissionDecision": "deny", "permissionDecisionReason": reason }));
        }
    }

    pub fn withdraw(&mut self, id: &str, out: &mut Output) {
        self.lone_hooks.retain(|(hook, _)| hook != id);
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
        (self.rows, self.lone_hooks, self.lone_rows) = Default::default();
    }

    fn call_hooked(&mut self, hook: String, call: &Value, out: &mut Output) {
        let mut actions = tools::hooked_actions(call);
        if let [Action::Other { name, .. }] = &mut actions[..] {
            *name = self.servers.qualify(name, '-');
        }
        // Some of its own affairs get no row.
        let may_lack_row = actions == [Action::Internal];
        self.open.insert(hook.clone(), actions);
        match take_match(&mut self.lone_rows, &call["toolArgs"]) {
            Some(row) => self.pair(hook, row, out),
            None if may_lack_row => self.ask_next(&hook, out),
            None => {
                self.lone_hooks.push((hook, call["toolArgs"].clone()));
                out.set_alarm(TIME_FOR_ROW);
            }
        }
    }

    fn pair(&mut self, hook: String, row: String, out: &mut Output) {
        self.rows.insert(hook.clone(), row);
        self.ask_next(&hook, out);
    }

    fn ask_next(&mut self, id: &str, out: &mut Output) {
        let Some(actions) = self.open.get_mut(id) else { return };
        let Some(action) = actions.pop() else {
            self.open.remove(id);
            return out.answer_hook(id, json!({ "permissionDecision": "allow" }));
        };
        let call = self.rows.get(id).cloned().unwrap_or_default();
        out.update(Update::Ask { id: id.into(), call, action, insists: false });
    }
}

fn take_match(lone: &mut Vec<(String, Value)>, arguments: &Value) -> Option<String> {
    let at = lone.iter().position(|(_, theirs)| theirs == arguments)?;
    Some(lone.remove(at).0)
}

/// Whether the `report` of Copilot's `/env` lists our gate. If not, the process is given up.
pub(super) fn is_loaded(report: &str, out: &mut Output) -> bool {
    let is_loaded = hook_sources(report, "- preToolUse: ").any(|source| source == PLUGIN);
    if !is_loaded {
        out.give_up(
            "Copilot did not load VCode's permission gate, so it got no prompt. \
             `disableAllHooks` in a repository's settings turns it off, as can a managed setting. \
             Failing those, run `copilot update`.",
        );
    }
    is_loaded
}

/// Where in the repository Copilot has found hooks, if anywhere.
pub(super) fn repository_hooks(report: &str) -> Option<&str> {
    hook_sources(report, "- ").find(|source| source.contains(".github/hooks/") || source.starts_with("repo "))
}

/// Reads lines such as ``- preToolUse: 2 hooks (sources: `vcode`, `global settings`)``.
fn hook_sources<'a>(report: &'a str, start: &str) -> impl Iterator<Item = &'a str> {
    let lines = report.lines().filter(move |line| line.starts_with(start));
    lines
        .filter_map(|line| line.split_once(" (sources: "))
        .flat_map(|(_, list)| list.split('`').skip(1).step_by(2))
}
