//! Claude's two ways of asking. The hook callback comes before every tool call; `can_use_tool`
//! follows it only when Claude's own rules want a person's word as well.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::tools;
use crate::agents::wire::string;
use crate::agents::{Answer, Output, Update};

const LEAVE_PLAN: &str = "ExitPlanMode";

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
    LeavePlan,
}

impl Gate {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.into(), ..Self::default() }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn asked(&mut self, message: &Value, out: &mut Output) {
        let (id, request) = (string(&message["request_id"]), &message["request"]);
        let (asked, action) = match string(&request["subtype"]) {
            // The plan itself comes only with the permission request.
            "hook_callback" if request["input"]["tool_name"] == LEAVE_PLAN => {
                return respond(id, json!({}), out);
            }
            "hook_callback" => {
                let hook = &request["input"];
                let asked = Asked::Hook {
                    event: string(&hook["hook_event_name"]).into(),
                    call: string(&hook["tool_use_id"]).into(),
                };
                (asked, tools::hooked_action(hook, &self.folder))
            }
            "can_use_tool" if self.approved.contains(string(&request["tool_use_id"])) => {
                return respond(id, json!({ "behavior": "allow" }), out);
            }
            "can_use_tool" => {
                let tool = string(&request["tool_name"]);
                let asked = if tool == LEAVE_PLAN { Asked::LeavePlan } else { Asked::Permission };
                (asked, tools::action(tool, &request["input"], &self.folder))
            }
            unknown => {
                let response = json!({ "subtype": "error", "request_id": id, "error": format!("VCode has no {unknown}") });
                return out.send(&json!({ "type": "control_response", "response": response }));
            }
        };
        out.update(Update::Ask { id: id.into(), action, insists: matches!(asked, Asked::Permission) });
        self.open.insert(id.into(), asked);
    }

    pub fn withdrawn(&mut self, id: &str, out: &mut Output) {
        self.open.remove(id);
        out.update(Update::Withdrawn(id.into()));
    }

    pub fn call_ended(&mut self, call: &str) {
        self.approved.remove(call);
    }

    pub fn answer(&mut self, id: &str, answer: &Answer, out: &mut Output) {
        let Some(asked) = self.open.remove(id) else { return };
        let response = match (asked, answer) {
            (Asked::Hook { event, call }, _) => {
                if *answer == Answer::Approved && !call.is_empty() {
                    self.approved.insert(call);
                }
                let (decision, reason) = match answer {
                    Answer::Denied(reason) => ("deny", reason.as_str()),
                    _ => ("allow", "allowed by VCode"),
                };
                let verdict = json!({ "hookEventName": event, "permissionDecision": decision, "permissionDecisionReason": reason });
                json!({ "hookSpecificOutput": verdict })
            }
            (_, Answer::Denied(reason)) => json!({ "behavior": "deny", "message": reason }),
            (Asked::Permission, _) => json!({ "behavior": "allow" }),
            (Asked::LeavePlan, _) => {
                let leave = json!({ "type": "setMode", "mode": "default", "destination": "session" });
                json!({ "behavior": "allow", "updatedPermissions": [leave] })
            }
        };
        respond(id, response, out);
    }
}

fn respond(id: &str, response: Value, out: &mut Output) {
    let response = json!({ "subtype": "success", "request_id": id, "response": response });
    out.send(&json!({ "type": "control_response", "response": response }));
}

/// Claude reports our refusal as a hook's error, which to the user it is not.
pub(super) fn without_hook_preamble(result: &str) -> &str {
    result
        .strip_prefix("PreToolUse:")
        .and_then(|rest| rest.split_once(" hook error: "))
        .map_or(result, |(_, why)| why)
}
