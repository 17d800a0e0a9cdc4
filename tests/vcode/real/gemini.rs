//! What is particular to Gemini CLI.

use serde_json::json;

use super::agents::GEMINI;
use crate::rig::{Devbox, Text};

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
