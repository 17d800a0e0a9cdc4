//! What must hold on every agent behind our transcript. A new one gets a line at the end of this file.

use super::*;
use crate::rig::eventually;

fn a_reply_streams_in_and_ends_the_turn(subject: Subject) {
    let devbox = Devbox::with(subject.agent);
    let (tab, latch) = (subject.open(&devbox, "ask"), devbox.latch("reply"));
    tab.send(&format!("%% say Hello\n%% await {latch}\n%% say  there")).prints("Hello");
    assert_eq!(tab.info()["status"], "working");
    latch.open();
    assert_eq!(tab.reply(), "Hello there");
    assert_eq!(tab.info()["status"], "done");
}

fn a_read_in_the_project_needs_no_card_and_gets_a_row(subject: Subject) {
    let devbox = Devbox::with(subject.agent);
    devbox.write("notes.txt", "forty-two\n");
    let tab = subject.open(&devbox, "ask");
    tab.send(&format!("%% read {}", devbox.path("notes.txt").display())).reply().has("forty-two");
    assert!(tab.read().lines().any(|row| row.starts_with("  ✓ ") && row.contains("notes.txt")));
}

fn an_edit_shows_its_lines_and_is_made_once_it_is_allowed(subject: Subject) {
    let devbox = Devbox::with(subject.agent);
    let tab = subject.open(&devbox, "ask");
    tab.send(&format!(r"%% write {} one\ntwo\n", devbox.path("new.txt").display()));
    tab.card().has("Create new.txt").has("+one\n+two");
    assert_eq!(devbox.read("new.txt"), None);
    tab.run("approve").ok();
    tab.reply();
    assert_eq!(devbox.read("new.txt").unwrap(), "one\ntwo\n");
}

fn a_steering_message_joins_the_running_turn(subject: Subject) {
    let devbox = Devbox::with(subject.agent);
    let tab = subject.open(&devbox, "ask");
    tab.send("%% run touch made\n%% say Unsteered").card();
    tab.run("send --steer 'Turn left'").ok();
    assert_eq!(tab.info()["queued"], 0);
    tab.run("approve").ok();
    tab.reply();
    devbox.model_heard("Turn left");
    assert_eq!(tab.read().matches("Turn left").count(), 1);
}

fn its_shell_reaches_its_own_tab_through_v_code(subject: Subject) {
    let devbox = Devbox::with(subject.agent);
    let (terminal, tab) = (devbox.attach(""), subject.open(&devbox, "ask"));
    tab.send("%% run v-code todo add Find Fix Ship && v-code todo next").reply().has("Plan 0/3 ● Find");
    terminal.sees(" Plan 0/3 ● Find");
}

fn the_model_sees_our_instructions(subject: Subject) {
    let devbox = Devbox::with(subject.agent);
    subject.open(&devbox, "ask").send("%% say Hi").reply();
    devbox.model_heard("You are running in a tab of VCode").has("v-code todo add").lacks("Agent Commander");
}

fn the_conversation_resumes_after_the_agent_is_killed(subject: Subject) {
    let devbox = Devbox::with(subject.agent);
    let (tab, latch) = (subject.open(&devbox, "ask"), devbox.latch("never"));
    tab.send("The password is swordfish.\n%% say Noted").reply();
    tab.send(&format!("%% say Working\n%% await {latch}")).prints("Working");
    devbox.agent().kill();
    tab.failure().has("exited");
    assert_eq!(tab.send("%% say Recalled").reply(), "Recalled");
    devbox.model_heard("say Recalled").has("swordfish");
}

fn the_conversation_resumes_after_the_server_is_stopped(subject: Subject) {
    let devbox = Devbox::with(subject.agent);
    let tab = subject.open(&devbox, "acceptEdits");
    tab.send("The password is swordfish.\n%% say Noted").reply();
    let state = || (["title", "mode", "model", "status"].map(|fact| tab.info()[fact].clone()), tab.read());
    let before = state();
    devbox.vcode("server stop").ok();
    assert_eq!(state(), before);
    assert_eq!(tab.send("%% say Recalled").reply(), "Recalled");
    devbox.model_heard("say Recalled").has("swordfish");
}

fn a_failed_request_fails_the_turn_and_not_the_tab(subject: Subject) {
    let devbox = Devbox::with(subject.agent);
    let tab = subject.open(&devbox, "ask");
    tab.send("%% fail 400").failure().has("scripted 400");
    assert_eq!(tab.info()["status"], "failed");
    assert_eq!(tab.send("%% say Better").reply(), "Better");
}

/// Some vendors retry for minutes, so the row must not wait for the end of the turn.
fn a_limit_or_an_outage_gets_a_row_and_can_be_stopped(subject: Subject) {
    let devbox = Devbox::with(subject.agent);
    for status in [429, 500] {
        let tab = subject.open(&devbox, "ask");
        tab.send(&format!("%% fail {status}"));
        let tells =
            |rows: String| rows.matches(&status.to_string()).count() > 1 || rows.contains("request failed");
        eventually("a row about it", || tells(tab.read()));
        tab.run("stop").ok();
        tab.failure();
        assert_eq!(tab.send("%% say Better").reply(), "Better");
        tab.run("close").ok();
    }
}

fn closing_the_tab_leaves_no_descendant(subject: Subject) {
    let devbox = Devbox::with(subject.agent);
    devbox.write("daemon", "trap '' TERM HUP; echo $$ > pid; exec sleep 600");
    let tab = subject.open(&devbox, "full");
    tab.send("%% say Hi").reply();
    let agent = devbox.agent();
    tab.send("%% run setsid -f sh daemon >/dev/null 2>&1").reply();
    let daemon = devbox.process_in("pid");
    assert!(daemon.is_alive());
    tab.run("close").ok();
    agent.ends();
    daemon.ends();
}

macro_rules! conforms {
    ($module:ident, $agent:ident) => {
        cases!($module, $agent, "":
            a_reply_streams_in_and_ends_the_turn
            a_read_in_the_project_needs_no_card_and_gets_a_row
            a_command_runs_only_once_it_is_allowed
            an_edit_shows_its_lines_and_is_made_once_it_is_allowed
            only_a_command_that_has_exited_with_zero_ends_as_a_success
            a_denial_and_its_reason_reach_the_model
            stop_ends_the_running_command_and_the_tab_takes_a_new_message
            a_steering_message_joins_the_running_turn
            its_shell_reaches_its_own_tab_through_v_code
            the_model_sees_our_instructions
            the_conversation_resumes_after_the_agent_is_killed
            the_conversation_resumes_after_the_server_is_stopped
            a_failed_request_fails_the_turn_and_not_the_tab
            a_limit_or_an_outage_gets_a_row_and_can_be_stopped
            closing_the_tab_leaves_no_descendant
        );
    };
}

conforms!(claude, CLAUDE);
conforms!(codex, CODEX);
cases!(codex_with_a_current_model, CURRENT_CODEX, "":
    a_command_runs_only_once_it_is_allowed
    an_edit_shows_its_lines_and_is_made_once_it_is_allowed
    only_a_command_that_has_exited_with_zero_ends_as_a_success
    a_denial_and_its_reason_reach_the_model
    stop_ends_the_running_command_and_the_tab_takes_a_new_message
);
conforms!(opencode, OPENCODE);
conforms!(copilot, COPILOT);
conforms!(gemini, GEMINI);
conforms!(vcode_on_messages, ON_MESSAGES);
conforms!(vcode_on_chat, ON_CHAT);
conforms!(vcode_on_responses, ON_RESPONSES);
