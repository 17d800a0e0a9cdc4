//! Replays of what Claude Code 2.1.358 sent, trimmed to the fields that matter.

mod stream;
mod tui;

use serde_json::{Value, json};

use super::{keys, start, start_tui, tools};
use crate::agents::{
    Answer, Author, Driver, Hook, Image, Launch, Op, Output, Session, Sign, Startup, Update,
};
use crate::model::{Action, Event, Level, Meter, Outcome, Reach, TOOL_OUTPUT_BYTES, ToolState, Voice};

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
        self.step(|driver, out| driver.notice(Sign::Drawn { title: "", screen, takes_pastes: true }, out))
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

#[test]
fn a_servers_secret_is_on_no_command_line() {
    let servers =
        serde_json::from_value(json!({ "db": { "command": "db", "env": { "KEY": "swordfish" } } })).unwrap();
    let mut startup = Startup::default();
    start(&Launch { mcp_servers: &servers, ..Launch::sample() }, &mut startup);
    assert!(!startup.program.args.concat().contains("swordfish"));
    assert!(startup.files.iter().any(|(_, text)| text.contains("swordfish")));
}

#[test]
fn only_a_search_with_a_glob_reaches_into_ignored_files() {
    for (tool, input, reach) in [
        ("Glob", json!({ "pattern": "*" }), Reach::Names),
        ("Grep", json!({ "pattern": "key" }), Reach::Unignored),
        ("Grep", json!({ "pattern": "key", "glob": ".env" }), Reach::Everything),
    ] {
        assert_eq!(tools::action(tool, &input, "/p".as_ref()), Action::Search { path: "/p".into(), reach });
    }
}

#[test]
fn trust_loads_the_tabs_own_files_and_those_of_no_other_folder() {
    let scratch = tempfile::tempdir().unwrap();
    let folders = ["own", "other", "plain"].map(|name| scratch.path().join(name));
    folders[..2].iter().for_each(|folder| std::fs::create_dir_all(folder.join(".claude/skills")).unwrap());
    let args = |folder, is_trusted| {
        let mut startup = Startup::default();
        start(&Launch { folder, project_folders: &folders, is_trusted, ..Launch::sample() }, &mut startup);
        startup.program.args
    };
    let loads = |args: Vec<String>| !args.contains(&"--setting-sources=user".into());
    assert!(
        loads(args(&folders[0], true)) && !loads(args(&folders[0], false)) && !loads(args(&folders[2], true))
    );
    let added =
        Vec::from_iter(args(&folders[0], true).into_iter().filter(|arg| arg.starts_with("--add-dir")));
    assert_eq!(added, [format!("--add-dir={}", folders[2].display())]);
}
