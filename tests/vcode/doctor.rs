//! `vcode doctor` and `/doctor`.

use crate::rig::builtin::ON_CHAT;
use crate::rig::issuer::Issuer;
use crate::rig::{Devbox, Text};

#[test]
fn with_nothing_set_up_it_fails_says_what_to_do_and_starts_no_server() {
    let devbox = Devbox::new();
    let report = devbox.vcode("doctor").exits(1);
    report.has("✗ agents").has("→ vcode login").has("→ npm install -g @openai/codex").has("true colour");
    devbox.vcode("server status").refused();
}

#[test]
fn each_vendor_is_asked_at_the_same_time_and_its_words_are_not_passed_on() {
    let devbox = Devbox::new();
    // Neither answers until the other has been asked.
    let meet =
        |me: &str, other: &str| format!("touch ~/{me}; until [ -e ~/{other} ]; do sleep 0.05 || exit; done");
    let claude = format!("{}; echo '{{\"loggedIn\":false}}'; exit 1", meet("a", "b"));
    devbox
        .install("claude", &format!("case $1 in --version) echo '2.1.0 (Claude Code)';; *) {claude};; esac"));
    let codex = format!(
        "login) {}; echo 'Logged in using sk-***ABCDE';; *) echo no namespaces >&2; exit 1",
        meet("b", "a")
    );
    devbox.install("codex", &format!("case $1 in --version) echo codex-cli 0.9.1;; {codex};; esac"));
    let report = devbox.vcode("doctor").ok();
    report.has("2.1.0, not signed in").has("→ claude auth login").has("0.9.1, signed in").lacks("ABCDE");
    report.has("! sandbox").has("no namespaces");
}

#[test]
fn an_agent_that_hangs_is_a_warning_and_one_that_does_not_start_a_problem() {
    let devbox = Devbox::new();
    devbox.install("claude", "sleep 600");
    devbox.install("gemini", "echo node is too old >&2; exit 1");
    devbox
        .vcode("doctor")
        .exits(1)
        .has("! claude")
        .has("`--version` gave no answer")
        .has("does not start: node is too old");
}

#[test]
fn bad_settings_a_refused_sign_in_and_a_poor_terminal_each_have_a_fix() {
    let issuer = Issuer::start();
    let mut devbox = issuer.devbox();
    devbox.set_env("LANG", "C");
    let config = devbox.read("~/.vcode/config.toml").unwrap();
    devbox.write("~/.vcode/config.toml", &format!("mouse = 7\nagent = 'codex'\n{config}"));
    let report = devbox.vcode("doctor").exits(1);
    report.has("config.toml:1").has("✗ codex").has("401").has("→ vcode login corp").has("→ export LANG");
    let json: serde_json::Value = serde_json::from_str(&devbox.vcode("doctor --json").exits(1)).unwrap();
    assert!(json.as_array().unwrap().iter().all(|it| it["state"] != "problem" || it["fix"].is_string()));
}

#[test]
fn the_slash_command_reports_in_the_transcript_and_notices_a_newer_binary() {
    let devbox = Devbox::with(&ON_CHAT);
    let tab = devbox.new_tab("--agent vcode");
    tab.send("/doctor")
        .read()
        .has("as is the server")
        .has("scripted, with the key in $SCRIPTED_KEY: 2 models");
    devbox.install("newer", "echo vcode 99.0.0");
    devbox.sh("/bin/ln -sf \"$(command -v newer)\" ~/.vcode/bin/whole/v-code");
    tab.send("/doctor").read().has("the binary is 99.0.0").has("→ vcode server restart");
}

#[test]
fn on_the_empty_page_it_runs_in_a_shell() {
    Devbox::new().attach("").enter("/doctor").sees("@google/gemini-cli");
}
