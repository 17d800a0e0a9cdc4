//! The cases that hold on both faces, and the means to run a case on each agent.

use crate::rig::{Agent, Devbox, Tab, Text};

/// Our own agent needs nothing installed, so plain `cargo test` runs its cases.
macro_rules! case {
    (ON_MESSAGES, $case:item) => {
        #[test]
        $case
    };
    (ON_CHAT, $case:item) => {
        #[test]
        $case
    };
    (ON_RESPONSES, $case:item) => {
        #[test]
        $case
    };
    ($vendors:ident, $case:item) => {
        #[test]
        #[ignore = "needs the agent"]
        $case
    };
}

macro_rules! cases {
    ($module:ident, $agent:ident, $face:literal: $($case:ident)+) => {
        mod $module {
            $(case!($agent, fn $case() {
                super::$case(super::Subject { agent: &crate::real::agents::$agent, face: $face });
            });)+
        }
    };
}

mod policy;
mod terminal;
mod transcript;

#[derive(Clone, Copy)]
struct Subject {
    agent: &'static Agent,
    face: &'static str,
}

impl Subject {
    fn open<'a>(self, devbox: &'a Devbox, mode: &str) -> Tab<'a> {
        devbox.new_tab(&format!("--agent {} --permission-mode {mode} {}", self.agent.name, self.face))
    }
}

fn a_command_runs_only_once_it_is_allowed(subject: Subject) {
    let devbox = Devbox::with(subject.agent);
    let tab = subject.open(&devbox, "ask");
    tab.send("%% run touch made").card().has("Run a command").has("touch made");
    assert_eq!(devbox.read("made"), None);
    tab.run("approve").ok();
    tab.reply();
    assert_eq!(devbox.read("made").unwrap(), "");
    assert!(tab.read().lines().any(|row| row.starts_with("  ✓ ") && row.contains("touch made")));
}

fn only_a_command_that_has_exited_with_zero_ends_as_a_success(subject: Subject) {
    let devbox = Devbox::with(subject.agent);
    devbox.add_tools(&["grep"]);
    let tab = subject.open(&devbox, "full");
    let unfinished = match subject.agent.name {
        "claude" => r#"Bash {"command": "sleep 600", "run_in_background": true}"#,
        "codex" => r#"exec_command {"cmd": "sleep 600", "yield_time_ms": 250}"#,
        "opencode" => r#"bash {"command": "sleep 600", "description": "Wait", "timeout": 250}"#,
        "copilot" => r#"bash {"command": "sleep 600", "description": "Wait", "mode": "async"}"#,
        "gemini" => r#"run_shell_command {"command": "sleep 600", "is_background": true}"#,
        "vcode" => r#"run_command {"command": "sleep 600", "background": true}"#,
        other => panic!("say how {other} leaves a command unfinished"),
    };
    let ended = [
        ("✗", "sh -c 'exit 3'"),
        ("✗", "sh -c 'echo fine; exit 4'"),
        ("✗", "grep absent .git/HEAD"),
        ("✓", "echo fine"),
    ];
    let script = ended.map(|(_, command)| format!("%% run {command}\n")).concat();
    tab.send(&format!("{script}%% tool {unfinished}\n%% say Ran")).reply();
    let rows = tab.read();
    // opencode has no background, and ends the command.
    let left = if subject.agent.name == "opencode" { "■" } else { "&" };
    for (mark, command) in ended.into_iter().chain([(left, "sleep 600")]) {
        let is_it = |row: &str| row.starts_with(&format!("  {mark} Run")) && row.contains(command);
        assert!(rows.lines().any(is_it), "no {mark} for {command}");
    }
}

fn a_denial_and_its_reason_reach_the_model(subject: Subject) {
    let devbox = Devbox::with(subject.agent);
    let tab = subject.open(&devbox, "ask");
    tab.send("%% run touch made").card();
    tab.run("approve --deny --reason 'use pnpm'").ok();
    tab.reply();
    devbox.model_heard("use pnpm");
    assert_eq!(devbox.read("made"), None);
}

fn stop_ends_the_running_command_and_the_tab_takes_a_new_message(subject: Subject) {
    let devbox = Devbox::with(subject.agent);
    let tab = subject.open(&devbox, "full");
    tab.send("%% run sh -c 'echo $$ > pid; exec sleep 600'");
    let command = devbox.process_in("pid");
    tab.run("stop").ok();
    tab.failure();
    assert_eq!(tab.info()["status"], "stopped");
    command.ends();
    assert_eq!(tab.send("%% say Again").reply(), "Again");
}
