//! Replays of what Claude Code 2.1.358 sent, trimmed to the fields that matter.

mod stream;
mod tui;

use serde_json::{Value, json};

use super::{keys, start, start_tui};
use crate::agents::{
    Answer, Author, Driver, Hook, Image, Launch, Op, Output, Session, Sign, Startup, Update,
};
use crate::model::{Action, Event, Level, Meter, Outcome, TOOL_OUTPUT_BYTES, ToolState, Voice};

const HANDSHAKE: &str = r#"{"type":"control_response","response":{"subtype":"success","request_id":"initialize","response":{"hooks_applied":true,"models":[{"value":"opus","displayName":"Opus","description":"For complex work","supportedEffortLevels":["low","max"]}],"commands":[{"name":"usage","description":"Show the cost"},{"name":"__remote-workflow"}]}}}"#;
const RUNNING: &str = r#"{"type":"system","subtype":"session_state_changed","state":"running"}"#;
const IDLE: &str = r#"{"type":"system","subtype":"session_state_changed","state":"idle"}"#;
const COMPLETED: &str =
    r#"{"type":"result","subtype":"success","terminal_reason":"completed","is_error":false}"#;
const BOX: &str = "────\n❯ \n────";
const DIALOG: &str = "────\n Do you want to proceed?\n ❯ 1. Yes";

/// A driver that is stored and read back at every step, as if the server died each time.
struct Replay(Session);

impl Replay {
    fn new(start: fn(&Launch<'_>, &mut Startup) -> Session) -> Self {
        let launch = Launch::sample();
        Self(start(&launch, &mut Startup::default()))
    }

    fn stream() -> Self {
        let mut claude = Self::new(start);
        claude.hear(&[HANDSHAKE]);
        claude
    }

    fn tui() -> Self {
        let mut claude = Self::new(start_tui);
        claude.hook("", json!({ "hook_event_name": "SessionStart", "source": "startup" }));
        claude.draw(BOX);
        claude
    }

    fn step(&mut self, step: impl FnOnce(&mut dyn Driver, &mut Output)) -> Output {
        self.0 = serde_json::from_value(json!(self.0)).unwrap();
        let mut out = Output::default();
        step(self.0.driver(), &mut out);
        out
    }

    fn hear(&mut self, lines: &[&str]) -> Output {
        self.step(|driver, out| lines.iter().for_each(|line| driver.hear(line, out)))
    }

    fn perform(&mut self, op: Op) -> Output {
        self.step(|driver, out| driver.perform(op, out))
    }

    fn prompt(&mut self, text: &str) -> Output {
        self.perform(Op::Prompt { text: text.into(), images: Vec::new(), author: Author::User })
    }

    fn answer(&mut self, ask: &str, answer: Answer) -> Output {
        self.perform(Op::Answer { ask: ask.into(), answer })
    }

    fn hook(&mut self, id: &str, payload: Value) -> Output {
        self.step(|driver, out| driver.hook(Hook { id: id.into(), event: String::new(), payload }, out))
    }

    fn draw(&mut self, screen: &str) -> Output {
        self.step(|driver, out| driver.notice(Sign::Drawn { title: "", screen }, out))
    }
}

fn sent(out: &Output) -> Value {
    out.lines.iter().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect()
}

fn events(out: &Output) -> Vec<&Event> {
    out.updates
        .iter()
        .filter_map(|update| if let Update::Event(event) = update { Some(event) } else { None })
        .collect()
}

fn ending(out: &Output) -> Option<Outcome> {
    out.updates
        .iter()
        .find_map(|update| if let Update::Ended(outcome) = update { Some(*outcome) } else { None })
}

fn bash_hook(event: &str) -> Value {
    json!({ "hook_event_name": event, "tool_name": "Bash", "tool_input": { "command": "make" }, "tool_use_id": "t" })
}
