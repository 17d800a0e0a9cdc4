//! ACP agents that VCode has no gate of its own for: from `config.toml`, and the presets that nobody can run here.

use crate::rig::{Devbox, Text};

const FAKE_ACP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/vcode/rig/fake_acp.sh");

fn devbox_with(command: &str) -> Devbox {
    let devbox = Devbox::new();
    devbox.link("helper", FAKE_ACP);
    devbox.write("~/.vcode/config.toml", &format!("[agents.mine]\ncommand = '{command}'\nprotocol = 'acp'"));
    devbox
}

fn heard(devbox: &Devbox, text: &str) -> String {
    devbox.line_in("heard").lines().rfind(|line| line.contains(text)).unwrap().into()
}

#[test]
fn only_the_first_message_of_a_session_carries_the_instructions_and_a_replay_is_not_shown() {
    let devbox = devbox_with("helper --loads");
    let tab = devbox.new_tab("--agent mine");
    assert_eq!(tab.send("alpha").reply(), "Fine");
    heard(&devbox, "alpha").has(r#""<vcode-system>\n"#).has("v-code todo").has(r"</vcode-system>\n\nalpha");
    tab.send("bravo").reply();
    devbox.vcode("server stop").ok();
    tab.send("charlie").reply();
    assert_eq!(devbox.line_in("heard").has("session/load").matches("<vcode-system>").count(), 1);
    tab.read().lacks("Replayed").lacks("vcode-system");
}

#[test]
fn one_that_cannot_resume_says_so_and_is_instructed_again() {
    let devbox = devbox_with("helper");
    let tab = devbox.new_tab("--agent mine");
    tab.send("alpha").reply();
    devbox.vcode("server stop").ok();
    tab.send("bravo").reply();
    tab.read().has("cannot resume");
    heard(&devbox, "bravo").has("<vcode-system>");
}

#[test]
fn its_permission_requests_pass_the_gate_and_a_reason_follows_with_the_next_message() {
    let devbox = devbox_with("helper");
    let tab = devbox.new_tab("--agent mine");
    tab.send("please-run").card().has("Run a command").has("make");
    tab.run("approve --deny --reason 'use just'").ok();
    assert_eq!(tab.reply(), "failed");
    tab.send("please-run").card();
    heard(&devbox, "please-run").has("use just");
    tab.run("approve --always").ok();
    assert_eq!(tab.reply(), "completed");
    assert_eq!(tab.send("please-run").reply(), "completed");
    tab.read().has("✗ Run make").has("✓ Run make");
}

#[test]
fn a_stop_cancels_its_open_request() {
    let devbox = devbox_with("helper");
    let tab = devbox.new_tab("--agent mine");
    tab.send("please-run").card();
    tab.run("stop").ok();
    tab.failure();
    assert_eq!(tab.send("hello").reply(), "Fine");
    devbox.line_in("heard").has("session/cancel").has(r#""outcome":"cancelled""#);
}

#[test]
fn cursor_is_signed_in_gets_no_instructions_and_has_its_questions_answered() {
    let devbox = Devbox::new();
    devbox.link("cursor-agent", FAKE_ACP);
    let tab = devbox.new_tab("--agent cursor");
    tab.send("please-choose").card().has("Tea?");
    tab.run("approve --answer Yes").ok();
    tab.reply();
    devbox.line_in("heard").has("cursor_login").has(r#""selectedOptionIds":["y"]"#).lacks("vcode-system");
}
