//! Our end of `plugin.js`, in both faces: the gate, opencode's own questions, and what ACP does not tell.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::tools;
use crate::agents::mcp_scripts::ServerNames;
use crate::agents::wire::{self, list, string};
use crate::agents::{Answer, Hook, Output, Sign, Update, todos};
use crate::model::{Action, Event, Face, TOOL_OUTPUT_BYTES, ToolState, text};

pub(super) const SLOW_START: Duration = Duration::from_secs(25);
const STOPPED: &str = "The turn was stopped.";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Plugin {
    face: Face,
    servers: ServerNames,
    is_loaded: bool,
    /// opencode carries out a call that is allowed after a stop, so only these sessions may have one allowed.
    busy: BTreeSet<String>,
    /// By the id of the hook that waits.
    open: BTreeMap<String, Waiting>,
    /// The calls that are under way, about which opencode's own rules may ask again.
    calls: BTreeMap<String, Call>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Call {
    session: String,
    action: Action,
    /// It has had its card, and needs no second one.
    is_approved: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Waiting {
    kind: Kind,
    /// opencode's id of the call or the request.
    id: String,
    session: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Kind {
    Call,
    Permission,
    Question,
}

impl Plugin {
    pub fn new(face: Face, servers: ServerNames) -> Self {
        Self { face, servers, ..Self::default() }
    }

    /// Without its plug-in opencode runs ungated, and does not say so.
    pub fn check_loaded(&self) -> Result<(), String> {
        let why = "opencode did not load VCode's permission gate, so it was ended. \
                   `--pure` and OPENCODE_PURE turn plug-ins off; opencode's log tells of any other cause.";
        if self.is_loaded { Ok(()) } else { Err(why.into()) }
    }

    /// Whether opencode's own permission request needs a person. Our gate has allowed the call already,
    /// and has its own rule for what lies outside the project.
    pub fn needs_card(&self, call: &str, request: &Value) -> bool {
        let is_about_place = request["parentDir"].is_string() || request["directories"].is_array();
        !is_about_place && !self.calls.get(call).is_some_and(|call| call.is_approved)
    }

    /// opencode's requests say little of what their call does.
    pub fn action_of(&self, call: &str) -> Option<Action> {
        self.calls.get(call).map(|call| call.action.clone())
    }

    pub fn hook(&mut self, Hook { id: hook, event, payload: facts }: Hook, out: &mut Output) {
        let (session, is_shown) = (string(&facts["sessionID"]), self.shows(&facts));
        let waiting =
            |kind, id: &str| Waiting { kind, id: string(&facts[id]).into(), session: session.into() };
        let (waiting, update) = match event.as_str() {
            "tool" if !self.busy.contains(session) => {
                return out.answer_hook(&hook, json!({ "reason": STOPPED }));
            }
            "tool" => {
                let (tool, folder) = (string(&facts["tool"]), Path::new(string(&facts["directory"])));
                if is_shown {
                    let mut call = tools::row(tool, &facts["args"], folder);
                    call.nested = facts["nested"] == true;
                    out.event(Event::ToolStarted { id: string(&facts["callID"]).into(), call });
                }
                let (call, mut action) =
                    (string(&facts["callID"]), tools::action(tool, &facts["args"], folder));
                if let Action::Other { name, .. } = &mut action {
                    *name = self.servers.qualify(name, '_');
                }
                self.calls.insert(
                    call.into(),
                    Call { session: session.into(), action: action.clone(), is_approved: false },
                );
                (
                    waiting(Kind::Call, "callID"),
                    Update::Ask { id: hook.clone(), call: call.into(), action, insists: false },
                )
            }
            "permission.asked" if is_shown => {
                let (waiting, call) = (waiting(Kind::Permission, "id"), string(&facts["tool"]["callID"]));
                if !self.needs_card(call, &facts["metadata"]) {
                    return out.answer_hook(&hook, waiting.reply(&Answer::Allowed));
                }
                let action = self.action_of(call).unwrap_or_else(|| requested_action(&facts));
                (waiting, Update::Ask { id: hook.clone(), call: call.into(), action, insists: true })
            }
            "question.asked" => {
                let queries = wire::queries(&facts["questions"]);
                (waiting(Kind::Question, "id"), Update::Question { id: hook.clone(), queries })
            }
            _ => {
                self.take_news(&event, &facts, out);
                return out.answer_hook(&hook, Value::Null);
            }
        };
        self.open.insert(hook, waiting);
        out.update(update);
    }

    pub fn answer(&mut self, hook: &str, answer: &Answer, out: &mut Output) {
        let Some(waiting) = self.open.remove(hook) else { return };
        out.answer_hook(hook, waiting.reply(answer));
        if let Some(call) = self.calls.get_mut(&waiting.id) {
            call.is_approved = *answer == Answer::Approved;
        }
    }

    pub fn notice(&mut self, sign: Sign<'_>, out: &mut Output) {
        match sign {
            Sign::HookGone(hook) if self.open.remove(hook).is_some() => {
                out.update(Update::Withdrawn(hook.into()))
            }
            Sign::Alarm if !self.is_loaded => out.event(Event::info(
                "opencode is slow to start. Before it loads a plug-in, it installs a package in its settings \
                 folder, which takes over a minute without a network.",
            )),
            _ => {}
        }
    }

    /// Ends every wait, and allows nothing more until opencode is at work again.
    pub fn turn_ended(&mut self, out: &mut Output) {
        self.withdraw(|_| true, out);
        self.busy.clear();
        self.calls.clear();
    }

    /// ACP tells of the main session, and of no other.
    fn shows(&self, facts: &Value) -> bool {
        self.face == Face::Terminal || facts["nested"] == true
    }

    fn take_news(&mut self, event: &str, facts: &Value, out: &mut Output) {
        let (session, status) = (string(&facts["sessionID"]), &facts["status"]);
        match (event, string(&status["type"]), string(&facts["type"])) {
            ("loaded", ..) => self.is_loaded = true,
            ("session.status", "idle", _) => {
                self.busy.remove(session);
                self.withdraw(|waiting| waiting.session == session, out);
            }
            ("session.status", "retry", _) => {
                let (cause, attempt) = (string(&status["message"]), &status["attempt"]);
                out.update(Update::Retrying(format!("The request failed ({cause}); retry {attempt}")));
            }
            ("session.status", ..) => _ = self.busy.insert(session.into()),
            ("session.compacted", ..) => out.compacted(),
            ("permission.replied" | "question.replied" | "question.rejected", ..) => {
                self.withdraw(|waiting| facts["requestID"] == waiting.id, out);
            }
            ("todo.updated", ..) if facts["nested"] != true => out.update(todos::plan(&facts["todos"])),
            ("part", _, "tool") => out.event(tool_ended(facts)),
            ("part", _, "step-finish") => {
                self.calls.retain(|_, call| call.session != session);
                count_tokens(facts, out);
            }
            _ => {}
        }
    }

    fn withdraw(&mut self, is_over: impl Fn(&Waiting) -> bool, out: &mut Output) {
        for (hook, waiting) in self.open.extract_if(.., |_, waiting| is_over(waiting)) {
            out.answer_hook(&hook, waiting.reply(&Answer::Denied(STOPPED.into())));
            out.update(Update::Withdrawn(hook));
        }
    }
}

impl Waiting {
    /// A verdict for a call. For the others, the request that the plug-in is to make of opencode.
    fn reply(&self, answer: &Answer) -> Value {
        let post = |kind, verb, body| json!({ "path": format!("/{kind}/{}/{verb}", self.id), "body": body });
        match (self.kind, answer) {
            (Kind::Call, Answer::Denied(reason)) => json!({ "reason": reason }),
            (Kind::Call, _) => json!({ "allow": true }),
            (Kind::Permission, Answer::Denied(reason)) => {
                post("permission", "reply", json!({ "reply": "reject", "message": reason }))
            }
            (Kind::Permission, _) => post("permission", "reply", json!({ "reply": "once" })),
            (Kind::Question, Answer::Chosen(answers)) => {
                post("question", "reply", json!({ "answers": answers }))
            }
            (Kind::Question, _) => post("question", "reject", json!({})),
        }
    }
}

fn requested_action(request: &Value) -> Action {
    let subjects: Vec<_> = list(&request["patterns"]).iter().map(string).collect();
    Action::Other { name: string(&request["permission"]).into(), input: subjects.join("\n") }
}

fn tool_ended(part: &Value) -> Event {
    let state = &part["state"];
    let ending = tools::ending(string(&part["tool"]), &state["metadata"]);
    Event::ToolEnded {
        id: string(&part["callID"]).into(),
        state: if state["status"] == "error" { ToolState::Failed } else { ending },
        output: text::abridged(
            state["error"].as_str().unwrap_or(string(&state["output"])),
            TOOL_OUTPUT_BYTES,
        ),
    }
}

fn count_tokens(step: &Value, out: &mut Output) {
    let sum = |names: &[&str]| names.iter().filter_map(|name| step["tokens"].pointer(name)?.as_u64()).sum();
    let (input, output) = (sum(&["/input", "/cache/read", "/cache/write"]), sum(&["/output", "/reasoning"]));
    out.update(Update::Tokens { input, output });
    if step["nested"] != true {
        out.update(Update::Context { tokens: input });
    }
}
