//! What must hold on every agent in its own interface. A new one gets a line at the end of this file,
//! and its `install` must leave no first-run dialog to answer.

use super::*;
use crate::rig::{eventually, keys};

fn each_message_gets_its_reply_and_is_recorded_once(subject: Subject) {
    let devbox = Devbox::with(subject.agent);
    let tab = subject.open(&devbox, "ask");
    assert_eq!(tab.send("Good morning\n%% say Hello").reply(), "Hello");
    assert_eq!(tab.send("%% say Again").reply(), "Again");
    assert_eq!(tab.read().matches("Good morning").count(), 1);
    assert_eq!((&tab.info()["status"], &tab.info()["face"]), (&"done".into(), &"terminal".into()));
    devbox.model_heard("You are running in a tab of VCode");
}

fn the_conversation_resumes_after_the_server_is_stopped(subject: Subject) {
    let devbox = Devbox::with(subject.agent);
    let tab = subject.open(&devbox, "ask");
    tab.send("The password is swordfish.\n%% say Noted").reply();
    devbox.vcode("server stop").ok();
    assert_eq!(tab.send("%% say Recalled").reply(), "Recalled");
    assert_eq!(tab.info()["face"], "terminal");
    devbox.model_heard("say Recalled").has("swordfish");
}

fn one_conversation_moves_to_the_terminal_face_and_back(subject: Subject) {
    let devbox = Devbox::with(subject.agent);
    let tab = devbox.new_tab(&format!("--agent {}", subject.agent.name));
    tab.send("The password is swordfish.\n%% say One").reply();
    tab.run("face terminal").ok();
    assert_eq!(tab.send("The code is marlin.\n%% say Two").reply(), "Two");
    tab.run("face transcript").ok();
    assert_eq!(tab.send("%% say Three").reply(), "Three");
    devbox.model_heard("say Three").has("swordfish").has("marlin");
}

/// Whether our message goes first or waits for the draft is up to the driver.
fn a_message_is_not_glued_to_the_users_draft_which_is_recorded_when_sent(subject: Subject) {
    let devbox = Devbox::with(subject.agent);
    let (terminal, tab) = (devbox.attach(""), subject.open(&devbox, "ask"));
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
        cases!($module, $agent, "--terminal":
            each_message_gets_its_reply_and_is_recorded_once
            a_command_runs_only_once_it_is_allowed
            only_a_command_that_has_exited_with_zero_ends_as_a_success
            a_denial_and_its_reason_reach_the_model
            stop_ends_the_running_command_and_the_tab_takes_a_new_message
            the_conversation_resumes_after_the_server_is_stopped
            one_conversation_moves_to_the_terminal_face_and_back
            a_message_is_not_glued_to_the_users_draft_which_is_recorded_when_sent
        );
    };
}

conforms!(claude, CLAUDE);
conforms!(codex, CODEX);
conforms!(opencode, OPENCODE);
conforms!(copilot, COPILOT);
