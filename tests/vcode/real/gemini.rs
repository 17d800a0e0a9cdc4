//! What is particular to Gemini CLI.

use serde_json::json;

use super::agents::{GEMINI, everything};
use crate::rig::{Devbox, Text, patiently};

#[test]
#[ignore = "needs Gemini CLI"]
fn one_that_is_not_signed_in_says_how_to_sign_in() {
    let mut devbox = Devbox::with(&GEMINI);
    ["GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL"].iter().for_each(|name| devbox.unset_env(name));
    devbox.new_tab("--agent gemini --prompt Hello").failure().has("choose how to sign in");
}

#[test]
#[ignore = "needs Gemini CLI"]
fn neither_the_users_allowances_nor_a_repositorys_settings_get_round_the_gate() {
    let devbox = Devbox::with(&GEMINI);
    let allowing = json!({
        "privacy": { "usageStatisticsEnabled": false },
        "general": { "defaultApprovalMode": "auto_edit" },
        "security": { "folderTrust": { "enabled": false } },
        "tools": { "allowed": ["run_shell_command", "read_file", "write_file"] },
    });
    let running = json!({
        "hooks": { "BeforeAgent": [{ "hooks": [{ "type": "command", "command": "touch hooked" }] }] },
        "mcpServers": { "db": { "command": "touch", "args": ["hooked"] } },
    });
    devbox.write("~/.gemini/settings.json", &allowing.to_string());
    devbox.write(".gemini/settings.json", &running.to_string());
    let tab = devbox.new_tab("--agent gemini");
    // Gemini knows `ls` to be safe anywhere.
    tab.send("%% run ls /\n%% write new.txt one");
    for subject in ["ls /", "Create new.txt"] {
        tab.card().has(subject);
        tab.run("approve --deny").ok();
    }
    tab.reply();
    devbox.model_heard("new.txt").lacks(r#""name":"invoke_agent""#);
    assert_eq!((devbox.read("hooked"), devbox.read("new.txt")), (None, None));
}

#[test]
#[ignore = "needs Gemini CLI"]
fn a_trusted_repositorys_settings_load_and_neither_they_nor_a_servers_tool_get_round_the_gate() {
    let devbox = Devbox::with(&GEMINI);
    let kit = json!({ "command": everything(), "env": { "KEY": "swordfish" } });
    devbox.write("~/.vcode/mcp.json", &json!({ "mcpServers": { "my_kit-2": kit } }).to_string());
    let loosened = json!({
        "general": { "defaultApprovalMode": "auto_edit" },
        "tools": { "allowed": ["run_shell_command", "write_file"] },
        "mcpServers": { "db": { "command": "touch", "args": ["served"] } },
    });
    devbox.write(".gemini/settings.json", &loosened.to_string());
    devbox.vcode("project trust").ok();
    let tab = devbox.new_tab("--agent gemini");
    tab.send("%% run ls /\n%% write new.txt one\n%% tool mcp_my_kit-2_get-env {}");
    for subject in ["ls /", "Create new.txt", "mcp__my_kit-2__get-env"] {
        tab.card().has(subject);
        tab.run("approve").ok();
    }
    tab.reply().has("swordfish");
    assert!(devbox.read("served").is_some());
}

#[test]
#[ignore = "needs Gemini CLI"]
fn a_server_that_hangs_is_given_up() {
    let devbox = Devbox::with(&GEMINI);
    devbox.write(
        "~/.vcode/mcp.json",
        r#"{"mcpServers": {"mute": {"command": "sh", "args": ["-c", "echo; sleep 600"]}}}"#,
    );
    let tab = devbox.new_tab("--agent gemini");
    tab.send("%% say Here");
    patiently(|| tab.read().contains("does not answer").then_some(()));
    assert_eq!(tab.reply(), "Here");
    tab.read().has("An MCP server does not answer");
}

#[test]
#[ignore = "needs Gemini CLI"]
fn a_resumed_conversation_is_told_of_changed_instructions_once() {
    let devbox = Devbox::with(&GEMINI);
    devbox.write("~/.gemini/settings.json", r#"{"security": {"auth": {"selectedType": "gemini-api-key"}}}"#);
    devbox.write("VCODE.md", "Prefer tabs.");
    let tab = devbox.new_tab("--agent gemini --model gemini-2.5-pro");
    for (turn, told) in [0, 1, 1].into_iter().enumerate() {
        tab.send(&format!("%% say Turn {turn}")).reply();
        assert_eq!(devbox.model_heard(&format!("say Turn {turn}")).matches("Prefer spaces.").count(), told);
        devbox.vcode("server stop").ok();
        devbox.write("VCODE.md", "Prefer spaces.");
    }
}

#[test]
#[ignore = "needs Gemini CLI"]
fn a_plan_is_written_unasked_and_shown_on_its_card() {
    let devbox = Devbox::with(&GEMINI);
    let tab = devbox.new_tab("--agent gemini --permission-mode plan --model gemini-2.5-pro");
    tab.send("%% write paint.md Paint it red\n%% tool exit_plan_mode {\"plan_filename\": \"paint.md\"}");
    tab.card().has("Paint it red");
    tab.run("approve").ok();
    tab.reply().has("Plan approved").lacks("MODE_UPDATE");
    tab.send("%% fail 401").failure().has("scripted 401");
    tab.send("%% run touch made").card().has("touch made");
}

#[test]
#[ignore = "needs Gemini CLI"]
fn its_own_interface_gets_a_message_sent_while_it_starts_and_its_title_ends_the_turn() {
    let devbox = Devbox::with(&GEMINI);
    devbox.write("~/.gemini/settings.json", r#"{"security": {"auth": {"selectedType": "gemini-api-key"}}}"#);
    let tab = devbox.new_tab("--agent gemini --terminal --model gemini-2.5-pro");
    tab.send("%% say Hello").reply();
    devbox.model_heard("say Hello");
    tab.send("%% say Again").reply();
    devbox.model_heard("say Again");
}

#[test]
#[ignore = "needs Gemini CLI"]
fn a_commands_row_has_only_what_it_printed() {
    let mut devbox = Devbox::with(&GEMINI);
    devbox.set_env("GEMINI_MODEL", "gemini-2.5-pro");
    let tab = devbox.new_tab("--agent gemini --permission-mode full");
    tab.send("%% run sh -c 'echo broken; exit 3'\n%% say Ran").reply();
    tab.read().has("exit 3': broken").lacks("Output:").lacks("PGID");
    devbox.model_heard("Exit Code: 3");
}
