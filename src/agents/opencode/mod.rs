//! opencode, over ACP or in its own interface. In both, a plug-in of ours is its gate.

mod launch;
mod plugin;
#[cfg(test)]
mod tests;
mod tools;
mod tui;

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub(super) use self::launch::{start, start_tui};
use self::plugin::Plugin;
pub(super) use self::tui::Tui;
use super::acp::{Permission, Vendor, calls};
use super::wire::string;
use super::{Answer, Hook, Output, Sign};
use crate::model::{Action, Outcome, ToolCall, ToolState};

/// Agents and modes can set permissions, and commands can hold shell lines.
pub(super) const PROJECT_FILES: &[&str] = &[
    "opencode.json",
    "opencode.jsonc",
    "tui.json",
    "tui.jsonc",
    ".opencode/opencode.json",
    ".opencode/opencode.jsonc",
    ".opencode/tui.json",
    ".opencode/tui.jsonc",
    ".opencode/agent",
    ".opencode/agents",
    ".opencode/command",
    ".opencode/commands",
    ".opencode/mode",
    ".opencode/modes",
    ".opencode/plugin",
    ".opencode/plugins",
    ".opencode/tool",
    ".opencode/tools",
];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Opencode {
    plugin: Plugin,
}

impl Vendor for Opencode {
    const STEERS: bool = true;
    const TAKES_SERVERS: bool = false;
    const COMPACT: Option<&str> = Some("compact");
    const SIGN_IN: &str = "Run `opencode auth login` in a shell tab";

    fn check_gate(&self) -> Result<(), String> {
        self.plugin.check_loaded()
    }

    fn hook(&mut self, hook: Hook, out: &mut Output) {
        self.plugin.hook(hook, out);
    }

    fn notice(&mut self, sign: Sign<'_>, out: &mut Output) {
        self.plugin.notice(sign, out);
    }

    fn answer(&mut self, ask: &str, answer: &Answer, out: &mut Output) {
        self.plugin.answer(ask, answer, out);
    }

    fn permission(&mut self, call: &Value) -> Permission {
        match self.plugin.needs_card(string(&call["toolCallId"]), &call["rawInput"]) {
            true => Permission::Insist,
            false => Permission::Grant,
        }
    }

    fn action(&self, call: &Value, folder: &Path) -> Action {
        self.plugin.action_of(string(&call["toolCallId"])).unwrap_or_else(|| calls::action(call, folder))
    }

    /// A call is announced before its arguments are known.
    fn row(&self, call: &Value, folder: &Path) -> Option<ToolCall> {
        let tool = string(&call["_meta"]["tool"]);
        (call["status"] != "pending").then(|| tools::row(tool, &call["rawInput"], folder))
    }

    fn ending(&self, call: &Value, update: &Value) -> ToolState {
        tools::ending(string(&call["_meta"]["tool"]), &update["rawOutput"]["metadata"])
    }

    fn sift(&mut self, mut update: Value, _: &mut Output) -> Option<Value> {
        // The plug-in tells of to-dos, in both faces.
        if update["sessionUpdate"] == "plan" {
            return None;
        }
        // Only a call's first title is the name of its tool.
        if update["sessionUpdate"] == "tool_call" {
            let tool = if update["kind"] == "execute" { "bash" } else { string(&update["title"]) };
            update["_meta"] = json!({ "tool": tool });
        }
        Some(update)
    }

    /// The result counts the last model call alone, so tokens come from the plug-in.
    fn prompted(&mut self, _: &Value, outcome: Outcome, out: &mut Output) -> Outcome {
        if outcome == Outcome::Stopped {
            self.plugin.turn_ended(out);
        }
        outcome
    }
}
