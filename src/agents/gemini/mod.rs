//! Gemini CLI over ACP. There it runs no tool hooks, so the gate is a policy that has it ask about every call.

#[cfg(test)]
mod tests;
mod todos;
mod tools;
mod tui;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(super) use self::tui::Tui;
use super::acp::{Acp, Permission, Vendor, report_tokens};
use super::driver::BARE_REFUSAL;
use super::wire::string;
use super::{Launch, Output, Session, Startup, Update, repository, terminal};
use crate::model::{Action, Event, Outcome, ToolCall, ToolState};

pub(super) const PROJECT_FILES: &[&str] = &[
    ".gemini/settings.json",
    ".gemini/.env",
    ".gemini/agents",
    ".gemini/commands",
    ".gemini/extensions",
    ".gemini/policies",
    ".gemini/sandbox.Dockerfile",
    ".gemini/sandbox.bashrc",
];

const TRUST: &str = "GEMINI_CLI_TRUST_WORKSPACE";
const POLICY: &str = include_str!("policy.toml");
/// In a folder that it does not trust, Gemini does not load them by itself.
const READ_NOTES: &str = "If the project has GEMINI.md files, read them before you work in their folders.";
const NO_SERVERS: &str = "Gemini gets no MCP servers here, since it would then load a `.env` file or settings that you have not trusted.";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Gemini {
    /// Running calls that ought to have asked, and have not.
    unasked: BTreeSet<String>,
    /// The request to carry out a plan only names its file.
    plan: Option<String>,
    folder: PathBuf,
    session: String,
    /// A call that has changed the to-dos. Gemini records it after telling of its end, and before all else.
    unread_todos: Option<String>,
}

pub(super) fn start(launch: &Launch<'_>, startup: &mut Startup) -> Session {
    let (program, policy) = (&mut startup.program, launch.files.join("gemini-policy.toml"));
    // `--admin-policy` would rank higher, but is ignored on a machine that has policies of its own.
    program.args.extend(["--acp".into(), format!("--policy={}", policy.display())]);
    // In a trusted folder, settings could choose a mode in which edits skip the policy.
    program.args.push("--approval-mode=default".into());
    // Only so does a command's result tell its exit code.
    program.args.push("--debug".into());
    let others = launch.project_folders.iter().filter(|folder| *folder != launch.folder);
    program.args.extend(others.map(|folder| format!("--include-directories={}", folder.display())));
    let trusts = may_trust(launch);
    program.set_env(TRUST, trusts.to_string());
    if !trusts && !launch.mcp_servers.is_empty() {
        startup.output.event(Event::info(NO_SERVERS));
    }
    // It would start itself again, only to have a larger heap.
    program.set_env("GEMINI_CLI_NO_RELAUNCH", "true");
    startup.files.push((policy, POLICY.into()));
    let launch = Launch { instructions: format!("{}\n\n{READ_NOTES}", launch.instructions), ..*launch };
    let gemini = Gemini { folder: launch.folder.into(), ..Gemini::default() };
    Session::Gemini(Box::new(
        Acp::start(gemini, &launch, startup).instructed_in_first_message(&launch, startup),
    ))
}

/// In a folder that it does not trust, Gemini leaves out the repository's files, and all MCP servers too.
/// In one that it does, it also takes every variable of the nearest `.env`.
fn may_trust(launch: &Launch<'_>) -> bool {
    let is_harmless = || repository::find(launch.folder, PROJECT_FILES).next().is_none();
    let has_variables = |folder| repository::holds(folder, &[".env"]);
    (repository::may_load_all(launch, PROJECT_FILES) || (!launch.mcp_servers.is_empty() && is_harmless()))
        && !launch.folder.ancestors().any(has_variables)
}

pub(super) fn start_tui(launch: &Launch<'_>, startup: &mut Startup) -> Session {
    // Otherwise the Enter of a prompt that we type could answer the dialog that trusts the folder.
    startup.program.set_env(TRUST, "false");
    startup.program.args.extend(launch.resume.map(|session| format!("--resume={session}")));
    startup.program.args.extend(launch.model.map(|model| format!("--model={model}")));
    let instructions = launch.resume.is_none().then_some(&*launch.instructions);
    Session::GeminiTui(Box::new(Tui::new(terminal::Plain::start(instructions, startup))))
}

impl Gemini {
    fn read_todos(&mut self, out: &mut Output) {
        out.updates.extend(
            self.unread_todos.take().and_then(|call| todos::after(&call, &self.session, &self.folder)),
        );
    }
}

impl Vendor for Gemini {
    const SIGN_IN: &str = "Run `gemini` in a shell tab and choose how to sign in";

    fn prompting(&mut self, session: &str) {
        self.session = session.into();
    }

    fn prompted(&mut self, result: &Value, outcome: Outcome, out: &mut Output) -> Outcome {
        self.read_todos(out);
        report_tokens(result, out);
        outcome
    }

    /// Gemini tells its model only that the call was cancelled. A bare refusal has nothing to add to that.
    fn follows_up(&self, reason: &str) -> bool {
        reason != BARE_REFUSAL
    }

    fn permission(&mut self, call: &Value) -> Permission {
        if let Some(plan) = tools::written_plan(call) {
            self.plan = Some(plan.into());
        }
        Permission::Judge
    }

    fn action(&self, call: &Value, folder: &Path) -> Action {
        tools::action(call, self.plan.as_deref(), folder)
    }

    fn row(&self, call: &Value, folder: &Path) -> Option<ToolCall> {
        tools::row(call, &self.action(call, folder), folder)
    }

    fn ending(&self, call: &Value, update: &Value) -> ToolState {
        match update["rawOutput"]["exitCode"].as_i64() {
            Some(code) => ToolState::of_exit(code),
            None if !tools::is_command(call) => ToolState::Done,
            None if call["rawInput"]["background"] == true => ToolState::Background,
            None => ToolState::Cut,
        }
    }

    fn sift(&mut self, mut update: Value, out: &mut Output) -> Option<Value> {
        self.read_todos(out);
        let (id, text) = (string(&update["toolCallId"]), string(&update["content"]["text"]));
        match (string(&update["sessionUpdate"]), string(&update["status"])) {
            ("agent_message_chunk", _) if text.starts_with("[MODE_UPDATE] ") => return None,
            ("agent_thought_chunk", _) if text.starts_with("[Retry ") || update["_meta"]["retry"] == true => {
                out.update(Update::Retrying(text.trim_matches('_').into()));
                return None;
            }
            ("tool_call", status) => {
                if status != "pending" && tools::must_ask(&update) {
                    self.unasked.insert(id.into());
                }
                tools::add_input(&mut update);
            }
            // Gemini also skips the question for a call that it knows will fail.
            ("tool_call_update", status) if self.unasked.remove(id) && status == "completed" => {
                out.give_up(
                    "Gemini made a call without asking VCode, so it was ended. An administrator's policy may allow it.",
                );
                return None;
            }
            ("tool_call_update", "completed") if tools::is_command(&update) => {
                tools::take_exit_code(&mut update)
            }
            ("tool_call_update", "completed") if tools::keeps_todos(&update) => {
                self.unread_todos = Some(id.into())
            }
            _ => {}
        }
        Some(update)
    }
}
