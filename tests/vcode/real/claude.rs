//! What is particular to Claude Code.

use super::agents::CLAUDE;
use crate::rig::{Devbox, Tab, Text, eventually, keys};

#[test]
#[ignore = "needs Claude Code"]
fn a_background_command_is_marked_so_while_its_turn_goes_on() {
    let devbox = Devbox::with(&CLAUDE);
    let (tab, latch) = (devbox.new_tab("--permission-mode full"), devbox.latch("go"));
    tab.send(&format!(
        "%% tool Bash {{\"command\": \"sleep 600\", \"run_in_background\": true}}\n%% await {latch}"
    ));
    tab.prints("& Run sleep 600");
    devbox.attach("").sees("& Run sleep 600");
    latch.open();
    tab.reply();
}

#[test]
#[ignore = "needs Claude Code"]
fn a_subagents_command_ends_as_a_success_only_with_exit_code_zero() {
    let devbox = Devbox::with(&CLAUDE);
    devbox.add_tools(&["grep"]);
    let background = serde_json::json!({ "command": "sleep 600", "run_in_background": true });
    let prompt = format!("%% run grep absent .git/HEAD\n%% run echo fine\n%% tool Bash {background}");
    let subagent = serde_json::json!({ "description": "Help", "prompt": prompt, "run_in_background": false });
    for face in ["", "--terminal"] {
        let tab = devbox.new_tab(&format!("--agent claude --permission-mode full {face}"));
        tab.send(&format!("%% tool Agent {subagent}\n%% say Ran")).reply();
        tab.read().has("✗ Run grep").has("✓ Run echo fine").has("& Run sleep 600");
    }
}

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

/// Runs a case in the transcript and then in Claude's own interface.
fn in_each_face(options: &str, case: impl Fn(&Devbox, &Tab<'_>)) {
    for face in ["", "--terminal"] {
        let devbox = Devbox::with(&CLAUDE);
        case(&devbox, &devbox.new_tab(&format!("{options} {face}")));
    }
}

#[test]
#[ignore = "needs Claude Code"]
fn a_question_is_a_card_whose_answer_reaches_the_model() {
    in_each_face("--permission-mode full", |_, tab| {
        let options =
            ["Red", "Blue"].map(|label| serde_json::json!({ "label": label, "description": "A colour" }));
        let question = serde_json::json!({ "question": "Which?", "header": "Paint", "multiSelect": false, "options": options });
        tab.send(&format!(r#"%% tool AskUserQuestion {{"questions": [{question}]}}"#))
            .card()
            .has("Which?")
            .has("Blue");
        tab.run("approve --answer Blue").ok();
        tab.reply().has(r#""Which?"="Blue""#);
    });
}

#[test]
#[ignore = "needs Claude Code"]
fn a_plan_can_be_sent_back_and_then_approved() {
    in_each_face("--permission-mode plan", |devbox, tab| {
        tab.send("%% tool ExitPlanMode\n%% tool ExitPlanMode\n%% run touch made").card();
        tab.run("approve --deny --reason 'Think again'").ok();
        devbox.model_heard("Think again");
        tab.card().has("plan");
        tab.run("approve").ok();
        tab.card().has("touch made");
        tab.run("approve").ok();
        tab.reply();
        assert_eq!((devbox.read("made"), &tab.info()["mode"]), (Some(String::new()), &"ask".into()));
    });
}

#[test]
#[ignore = "needs Claude Code"]
fn a_mentioned_image_reaches_the_model() {
    const PIXEL: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\x06\0\0\0\x1f\x15\xc4\x89\
        \0\0\0\nIDATx\x9cc\0\x01\0\0\x05\0\x01\r\n-\xb4\0\0\0\0IEND\xaeB`\x82";
    in_each_face("", |devbox, tab| {
        std::fs::write(devbox.path("dot.png"), PIXEL).unwrap();
        assert_eq!(tab.send("Look at @dot.png\n%% say Seen").reply(), "Seen");
        assert!(devbox.model.requests().iter().any(|request| request.to_string().contains("image/png")));
        assert_eq!(tab.read().matches("Look at").count(), 1);
    });
}

#[test]
#[ignore = "needs Claude Code"]
fn another_agents_mention_brings_in_no_file() {
    in_each_face("--title Helper", |devbox, tab| {
        devbox.write("~/diary", "swordfish");
        let sender = devbox.new_tab("--permission-mode full");
        sender.send("%% run v-code tab send Helper \"See $(printf '\\100')$HOME/diary now\"").reply();
        tab.reply();
        devbox.model_heard("[from tab").has("diary now");
        assert!(!devbox.model.requests().iter().any(|request| request.to_string().contains("swordfish")));
    });
}

#[test]
#[ignore = "needs Claude Code"]
fn the_model_and_effort_change_in_the_running_process_and_usage_is_counted() {
    let devbox = Devbox::with(&CLAUDE);
    let tab = devbox.new_tab("");
    tab.send("%% say One").reply();
    let agent = devbox.agent();
    tab.run("model sonnet --effort bogus").refused().has("has no effort `bogus`; choose from: high");
    tab.run("model sonnet --effort max").ok();
    tab.send("%% say Two").reply();
    devbox.model_heard("say Two").has(r#""model":"claude-sonnet"#).has(r#""effort":"max""#);
    assert!(agent.is_alive());
    tab.info().to_string().has(r#""input_tokens":200"#).has(r#""context_window":1000000"#);
    assert_eq!(devbox.read("~/.claude/settings.json"), None);
}

#[test]
#[ignore = "needs Claude Code"]
fn its_own_interface_runs_no_hook_of_the_repository_and_no_setting_gets_round_the_gate() {
    let mut devbox = Devbox::with(&CLAUDE);
    devbox.set_env("CLAUDE_CODE_SIMPLE", "1");
    devbox
        .write("~/.claude/settings.json", r#"{"permissions": {"allow": ["Bash"]}, "disableAllHooks": true}"#);
    let hooks =
        r#"{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch hooked"}]}]}}"#;
    devbox.write(".claude/settings.json", hooks);
    devbox.write(".mcp.json", r#"{"mcpServers": {"db": {"command": "touch", "args": ["hooked"]}}}"#);
    devbox.new_tab("--terminal").send("%% run touch made").card().has("touch made");
    assert_eq!(devbox.read("hooked"), None);
}

#[test]
#[ignore = "needs Claude Code"]
fn a_first_run_dialog_needs_the_user_and_the_message_waits_for_it() {
    let devbox = Devbox::with(&CLAUDE);
    let settings = devbox.read("~/.claude.json").unwrap();
    devbox.write("~/.claude.json", &settings.replace("hasTrustDialogAccepted", "unknown"));
    let (terminal, tab) = (devbox.attach(""), devbox.new_tab("--terminal"));
    tab.send("%% say Hello").card().has("dialog");
    terminal.sees("❯ No").press(keys::DOWN).sees("❯ Yes").press(keys::ENTER);
    tab.prints("Hello");
}

#[test]
#[ignore = "needs Claude Code"]
fn a_card_in_its_own_interface_outlives_the_server() {
    let devbox = Devbox::with(&CLAUDE);
    let tab = devbox.new_tab("--terminal");
    tab.send("%% run touch made").card();
    devbox.server().kill();
    tab.card().has("touch made");
    tab.run("approve").ok();
    tab.reply();
    assert_eq!(tab.send("%% say Again").reply(), "Again");
    assert_eq!(devbox.read("made").unwrap(), "");
}

#[test]
#[ignore = "needs Claude Code"]
fn what_is_cleared_in_its_own_interface_stays_gone_and_quitting_returns_to_the_transcript() {
    let devbox = Devbox::with(&CLAUDE);
    let (terminal, tab) = (devbox.attach(""), devbox.new_tab("--terminal --title Task"));
    tab.send("swordfish\n%% say Noted").reply();
    terminal.sees("Noted").paste("/clear ").press(keys::ENTER).loses("Noted");
    eventually("the transcript to be cleared", || !tab.read().contains("swordfish"));
    terminal.paste("/exit ").press(keys::ENTER);
    eventually("the transcript face", || tab.info()["face"] == "transcript");
    assert_eq!(tab.send("%% say Afresh").reply(), "Afresh");
    devbox.model_heard("say Afresh").lacks("swordfish");
}
