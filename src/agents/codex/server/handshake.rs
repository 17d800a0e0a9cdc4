//! From a new process to an open thread with our gate in it.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{AppServer, Purpose, reports};
use crate::agents::codex::gate::Gate;
use crate::agents::codex::launch::{self, GATE_HOOKS};
use crate::agents::codex::{checks, instructions};
use crate::agents::wire::string;
use crate::agents::{Launch, Output, Session, Startup, Update, rpc};
use crate::model::{Event, Mode};

/// In their order.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) enum Step {
    Initialize,
    Account,
    Sandbox,
    Hooks,
    Thread,
}

pub(in crate::agents) fn start(launch: &Launch<'_>, startup: &mut Startup) -> Session {
    startup.program.args.push("app-server".into());
    let flags = launch::flags(launch, &GATE_HOOKS, startup);
    startup.program.args.extend(flags);
    // With a `cwd` here, Codex would write in the user's settings that they trust the folder.
    let mut opening = json!({ "developerInstructions": instructions::text(launch), "model": launch.model });
    if let Some(thread) = launch.resume {
        (opening["threadId"], opening["excludeTurns"]) = (thread.into(), true.into());
    }
    let mut driver = AppServer {
        opening,
        mode: launch.mode,
        effort: launch.effort.map(Into::into),
        gate: Gate::new(launch),
        loads_project: launch::loads_project(launch),
        ..AppServer::default()
    };
    driver.peer.call(
        "initialize",
        checks::hello(),
        Purpose::Handshake(Step::Initialize),
        &mut startup.output,
    );
    Session::Codex(Box::new(driver))
}

impl AppServer {
    pub(super) fn shake(&mut self, step: Step, result: Result<Value, Value>, out: &mut Output) {
        if let Err(error) = &result
            && let cause = string(&error["message"])
            && cause.contains("no rollout found")
        {
            return out.update(Update::Unresumable(cause.into()));
        }
        match self.step_after(step, result, out) {
            Ok(Some((next, method, params))) => self.peer.call(method, params, Purpose::Handshake(next), out),
            Ok(None) => self.send_held(out),
            Err(why) => out.give_up(why),
        }
    }

    fn step_after(
        &mut self,
        step: Step,
        result: Result<Value, Value>,
        out: &mut Output,
    ) -> Result<Option<(Step, &'static str, Value)>, String> {
        Ok(Some(match (step, result) {
            (Step::Initialize, Ok(_)) => {
                rpc::notify("initialized", json!({}), out);
                self.peer.call("model/list", json!({}), Purpose::Models, out);
                self.peer.call("skills/list", json!({}), Purpose::Skills, out);
                (Step::Account, "account/read", json!({}))
            }
            (Step::Account, result) => {
                let account = result.unwrap_or_default();
                // Threads and turns would start all the same, and fail only after their retries.
                if account["account"].is_null() && account["requiresOpenaiAuth"] == true {
                    return Err(format!("Codex is not signed in.\n{}", reports::SIGN_IN));
                }
                self.peer.call("account/rateLimits/read", Value::Null, Purpose::Limits, out);
                (Step::Sandbox, "command/exec", checks::sandbox_probe())
            }
            (Step::Sandbox, result) => {
                let fault = checks::sandbox_fault(&result);
                self.unconfined = fault.is_some();
                if let Some(cause) = fault.filter(|_| self.mode != Mode::Full) {
                    out.event(Event::info(format!(
                        "Codex's sandbox cannot start here, so only VCode's gate holds its commands back: {cause}"
                    )));
                }
                (Step::Hooks, "hooks/list", json!({}))
            }
            (Step::Hooks, result) => {
                let mut opening = self.opening.take();
                opening["config"] =
                    json!({ "hooks.state": checks::trust_in_hooks(result, self.loads_project)? });
                opening["permissions"] = self.profile().into();
                let is_new = opening["threadId"].is_null();
                (Step::Thread, if is_new { "thread/start" } else { "thread/resume" }, opening)
            }
            (Step::Thread, Ok(opened)) => {
                self.thread = Some(string(&opened["thread"]["id"]).into());
                self.model = string(&opened["model"]).into();
                self.effort = self.effort.take().or(opened["reasoningEffort"].as_str().map(Into::into));
                out.update(Update::Model(self.model.clone()));
                return Ok(None);
            }
            (Step::Initialize | Step::Thread, Err(error)) => {
                return Err(format!("Codex cannot open the conversation: {}", string(&error["message"])));
            }
        }))
    }
}
