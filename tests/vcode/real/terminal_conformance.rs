//! What must hold on every agent in its own interface. A new one gets a line at the end of this file,
//! and its `install` must leave no first-run dialog to answer.

use crate::rig::{Agent, Devbox, Tab, Text, eventually, keys};

fn open<'a>(devbox: &'a Devbox, agent: &Agent, mode: &str) -> Tab<'a> {
    devbox.new_tab(&format!("--agent {} --permission-mode {mode} --terminal", agent.name))
}

fn each_message_gets_its_reply_and_is_recorded_once(agent: &Agent) {
    let devbox = Devbox::with(agent);
    let tab = open(&devbox, agent, "ask");
    assert_eq!(tab.send("Good morning\n%% say Hello").reply(), "Hello");
    assert_eq!(tab.send("%% say Again").reply(), "Again");
    assert_eq!(tab.read().matches("Good morning").count(), 1);
    assert_eq!((&tab.info()["status"], &tab.info()["face"]), (&"done".into(), &"terminal".into()));
    devbox.model_heard("You are running in a tab of VCode");
}

fn a_command_runs_only_once_it_is_allowed(agent: &Agent) {
    let devbox = Devbox::with(agent);
    let tab = open(&devbox, agent, "ask");
    tab.send("%% run touch made").card().has("Run a command").has("touch made");
    assert_eq!(devbox.read("made"), None);
    tab.run("approve").ok();
    tab.reply();
    assert_eq!(devbox.read("made").unwrap(), "");
    assert!(tab.read().lines().any(|row| row.starts_with("  ✓ ") && row.contains("touch made")));
}

fn a_denial_and_its_reason_reach_the_model(agent: &Agent) {
    let devbox = Devbox::with(agent);
    let tab = open(&devbox, agent, "ask");
    tab.send("%% run touch made").card();
    tab.run("approve --deny --reason 'use pnpm'").ok();
    tab.reply();
    devbox.model_heard("use pnpm");
    assert_eq!(devbox.read("made"), None);
}

fn stop_ends_the_running_command_and_the_tab_takes_a_new_message(agent: &Agent) {
    let devbox = Devbox::with(agent);
    let tab = open(&devbox, agent, "full");
    tab.send("%% run sh -c 'echo $$ > pid; exec sleep 600'");
    let command = devbox.process_in("pid");
    tab.run("stop").ok();
    tab.failure();
    assert_eq!(tab.info()["status"], "stopped");
    command.ends();
    assert_eq!(tab.send("%% say Again").reply(), "Again");
}

fn the_conversation_resumes_after_the_server_is_stopped(agent: &Agent) {
    let devbox = Devbox::with(agent);
    let tab = open(&devbox, agent, "ask");
    tab.send("The password is swordfish.\n%% say Noted").reply();
    devbox.vcode("server stop").ok();
    assert_eq!(tab.send("%% say Recalled").reply(), "Recalled");
    assert_eq!(tab.info()["face"], "terminal");
    devbox.model_heard("say Recalled").has("swordfish");
}

fn one_conversation_moves_to_the_terminal_face_and_back(agent: &Agent) {
    let devbox = Devbox::with(agent);
    let tab = devbox.new_tab(&format!("--agent {}", agent.name));
    tab.send("The password is swordfish.\n%% say One").reply();
    tab.run("face terminal").ok();
    assert_eq!(tab.send("The code is marlin.\n%% say Two").reply(), "Two");
    tab.run("face transcript").ok();
    assert_eq!(tab.send("%% say Three").reply(), "Three");
    devbox.model_heard("say Three").has("swordfish").has("marlin");
}

/// Whether our message goes first or waits for the draft is up to the driver.
fn a_message_is_not_glued_to_the_users_draft_which_is_recorded_when_sent(agent: &Agent) {
    let devbox = Devbox::with(agent);
    let (terminal, tab) = (devbox.attach(""), open(&devbox, agent, "ask"));
    tab.send("%% say Ready").reply();
    terminal.sees("Ready").press("%% say Mine").sees("%% say Mine");
    tab.send("%% say Ours");
    let has_line = |line: &str| tab.read().lines().any(|each| each.trim() == line);
    eventually("ours to go or wait", || has_line("Ours") || tab.read().contains("waits until the draft"));
    terminal.sees("%% say Mine").press(keys::ENTER);
    tab.prints("Mine").prints("Ours");
    assert_eq!(tab.read().matches("%% say Mine").count(), 1);
}

macro_rules! conforms {
    ($module:ident, $agent:ident) => {
        conforms!($module, $agent:
            each_message_gets_its_reply_and_is_recorded_once
            a_command_runs_only_once_it_is_allowed
            a_denial_and_its_reason_reach_the_model
            stop_ends_the_running_command_and_the_tab_takes_a_new_message
            the_conversation_resumes_after_the_server_is_stopped
            one_conversation_moves_to_the_terminal_face_and_back
            a_message_is_not_glued_to_the_users_draft_which_is_recorded_when_sent
        );
    };
    ($module:ident, $agent:ident: $($case:ident)+) => {
        mod $module {
            $(
                #[test]
                #[ignore = "needs the agent"]
                fn $case() {
                    super::$case(&crate::real::agents::$agent);
                }
            )+
        }
    };
}

conforms!(claude, CLAUDE);
conforms!(codex, CODEX);
conforms!(opencode, OPENCODE);
conforms!(copilot, COPILOT);
