//! An agent that misbehaves costs its own turn and nothing more.

use std::time::{Duration, Instant};

use crate::rig::{Devbox, FAKE, Text, eventually};

#[test]
fn one_that_dies_mid_turn_fails_with_its_last_words_and_the_next_message_starts_it_again() {
    let devbox = Devbox::with(&FAKE);
    let tab = devbox.new_tab("--prompt please-die");
    tab.failure().has("exited with code 7").has("out of memory");
    tab.read().has("Half a");
    assert_eq!(tab.info()["status"], "failed");
    assert_eq!(tab.send("hello").reply(), "Fine");
}

#[test]
fn one_that_ignores_the_interrupt_is_ended_within_ten_seconds_while_others_work() {
    let devbox = Devbox::with(&FAKE);
    let tab = devbox.new_tab("--prompt please-hang");
    tab.prints("Hanging");
    let (agent, start) = (devbox.process_in("pid"), Instant::now());
    tab.run("stop").ok();
    assert_eq!(devbox.new_tab("--prompt hello").reply(), "Fine");
    tab.failure();
    assert!(start.elapsed() < Duration::from_secs(10));
    assert_eq!(tab.info()["status"], "stopped");
    agent.ends();
    assert_eq!(tab.send("hello").reply(), "Fine");
}

#[test]
fn what_is_not_its_protocol_is_shown_or_skipped() {
    let devbox = Devbox::with(&FAKE);
    let tab = devbox.new_tab("--prompt please-babble");
    assert_eq!(tab.reply(), "Fine");
    tab.read().has("printed: Update available!").lacks("novelty");
}

#[test]
fn a_request_of_an_unknown_kind_gets_an_answer() {
    let devbox = Devbox::with(&FAKE);
    assert_eq!(devbox.new_tab("--prompt please-riddle").reply(), "Fine");
    devbox.line_in("heard").has("VCode has no riddle");
}

#[test]
fn one_that_refuses_the_gate_gets_no_prompt() {
    let mut devbox = Devbox::with(&FAKE);
    devbox.set_env("GATE", "false");
    devbox.new_tab("--prompt secret").failure().has("did not accept VCode's permission gate");
    devbox.line_in("heard").lacks("secret");
}

#[test]
fn one_that_never_answers_the_gate_gets_no_prompt_and_can_be_stopped() {
    let mut devbox = Devbox::with(&FAKE);
    devbox.set_env("GATE", "silent");
    let tab = devbox.new_tab("--prompt secret");
    devbox.line_in("heard").has("initialize");
    tab.run("stop").ok();
    tab.failure();
    devbox.line_in("heard").lacks("secret");
}

#[test]
fn a_card_expires_with_its_agent_and_a_late_answer_is_told_so() {
    let devbox = Devbox::with(&FAKE);
    let (terminal, tab) = (devbox.attach("--prompt please-ask"), devbox.tab("please-ask"));
    tab.card().has("Use Teleport").has("Mars");
    terminal.sees("Allow once");
    devbox.process_in("pid").kill();
    terminal.sees("1 ✗ please-ask").loses("Allow once");
    tab.run("approve").refused().has("has expired");
}

#[test]
fn its_words_never_reach_the_terminal_as_escape_sequences() {
    let devbox = Devbox::with(&FAKE);
    let terminal = devbox.attach("--prompt please-escape");
    assert!(terminal.sees("1 ✓").sees("[2Jb").sees("◆ VCode").screen().alternate_screen());
    devbox.terminal("vcode tab read please-escape").sees("[2Jb").sees("You");
}

#[test]
fn a_hundred_messages_each_arrive_once_and_in_order_across_kills_of_the_server() {
    let devbox = Devbox::with(&FAKE);
    let (tab, sent) = (devbox.new_tab(""), Vec::from_iter((0..100).map(|number| format!("n{number}"))));
    for batch in sent.chunks(20) {
        let server = devbox.server();
        batch.iter().for_each(|text| _ = tab.send(text));
        server.kill();
    }
    tab.reply();
    let heard = devbox.line_in("heard");
    let prompts = heard.lines().filter_map(|line| line.split_once(r#""text":""#)?.1.split('"').next());
    assert_eq!(Vec::from_iter(prompts), sent);
    assert_eq!(tab.read().matches("Fine").count(), 100);
}

#[test]
fn one_that_dies_just_before_its_server_is_started_again_by_the_next() {
    let devbox = Devbox::with(&FAKE);
    let tab = devbox.new_tab("--prompt hello");
    tab.reply();
    let (agent, server) = (devbox.process_in("pid"), devbox.server());
    server.signal(rustix::process::Signal::STOP);
    agent.kill();
    server.kill();
    assert_eq!(tab.send("again").reply(), "Fine");
    assert_eq!(tab.read().matches("\nagain").count(), 1);
}

#[test]
fn an_own_interface_that_keeps_failing_can_be_left_for_the_transcript() {
    let devbox = Devbox::new();
    let fake = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/vcode/rig/fake_claude.sh");
    devbox.install("claude", &format!("[ -t 0 ] && echo >> starts && exit 7; exec {fake}"));
    let tab = devbox.new_tab("--terminal");
    let terminal = devbox.attach("");
    terminal.sees("exited with code 7").prefixed("t").sees("Start it again").enter("");
    eventually("a second failure", || tab.read().matches("exited with code 7").count() == 2);
    terminal.loses("Start it again").prefixed("t").sees("Go on in the transcript").enter("transcript");
    terminal.loses("Start it again").enter("hello").sees("Fine");
    assert_eq!(devbox.read("starts").unwrap(), "\n\n");
}
