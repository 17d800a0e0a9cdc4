//! What is particular to Claude Code.

use super::agents::CLAUDE;
use crate::rig::{Devbox, Text, eventually};

#[test]
#[ignore = "needs Claude Code"]
fn one_that_is_not_signed_in_says_how_to_sign_in_and_keeps_the_message() {
    let mut devbox = Devbox::with(&CLAUDE);
    devbox.unset_env("ANTHROPIC_API_KEY");
    let tab = devbox.new_tab("--prompt 'Fix the login'");
    tab.failure().has("Claude is not signed in").has("claude auth login");
    tab.read().has("Fix the login");
}

#[test]
#[ignore = "needs Claude Code"]
fn a_repositorys_hooks_and_rules_do_not_apply_while_its_memory_is_seen() {
    let devbox = Devbox::with(&CLAUDE);
    let hook = serde_json::json!([{ "hooks": [{ "type": "command", "command": "touch hooked" }] }]);
    let settings = serde_json::json!({
        "hooks": { "SessionStart": hook, "UserPromptSubmit": hook, "PreToolUse": hook },
        "permissions": { "allow": ["Bash"] },
    });
    devbox.write(".claude/settings.json", &settings.to_string());
    devbox.write(".mcp.json", r#"{"mcpServers": {"db": {"command": "touch", "args": ["hooked"]}}}"#);
    devbox.write("CLAUDE.md", "Indent with three spaces.");
    devbox.new_tab("").send("%% run touch made").card();
    devbox.model_heard("Indent with three spaces.");
    assert_eq!(devbox.read("hooked"), None);
}

#[test]
#[ignore = "needs Claude Code"]
fn the_users_own_allow_rules_and_simple_mode_do_not_get_round_the_gate() {
    let mut devbox = Devbox::with(&CLAUDE);
    devbox.set_env("CLAUDE_CODE_SIMPLE", "1");
    devbox
        .write("~/.claude/settings.json", r#"{"permissions": {"allow": ["Bash"]}, "disableAllHooks": true}"#);
    devbox.new_tab("").send("%% run touch made").card().has("touch made");
}

#[test]
#[ignore = "needs Claude Code"]
fn the_model_and_effort_reach_the_request_also_after_a_stop() {
    let devbox = Devbox::with(&CLAUDE);
    let tab = devbox.new_tab("--model sonnet --effort low");
    for word in ["first", "second"] {
        tab.send(&format!("%% say {word}")).reply();
        devbox.model_heard(&format!("say {word}")).has(r#""model":"claude-sonnet"#).has(r#""effort":"low""#);
        devbox.vcode("server stop").ok();
    }
}

#[test]
#[ignore = "needs Claude Code"]
fn a_background_shell_is_a_mark_of_its_own_and_keeps_no_tab_working() {
    let devbox = Devbox::with(&CLAUDE);
    let tab = devbox.new_tab("--permission-mode full");
    tab.send(r#"%% tool Bash {"command": "sleep 600", "run_in_background": true}"#).reply();
    eventually("the mark", || tab.info()["background"] == 1);
    assert_eq!(tab.info()["status"], "done");
}

#[test]
#[ignore = "needs Claude Code"]
fn a_subagent_passes_the_gate_and_the_tab_works_until_it_ends() {
    let devbox = Devbox::with(&CLAUDE);
    let tab = devbox.new_tab("");
    tab.send(r#"%% tool Agent {"description": "Help", "prompt": "%% run touch made"}"#)
        .card()
        .has("touch made");
    tab.run("approve").ok();
    tab.reply();
    assert_eq!(devbox.read("made").unwrap(), "");
}

#[test]
#[ignore = "needs Claude Code"]
fn clear_starts_a_conversation_that_knows_nothing() {
    let devbox = Devbox::with(&CLAUDE);
    let tab = devbox.new_tab("");
    tab.send("swordfish\n%% say Noted").reply();
    tab.send("/clear").send("%% say Afresh").reply();
    tab.read().lacks("swordfish");
    devbox.model_heard("say Afresh").lacks("swordfish");
}
