//! MCP servers, trust, subagents and instructions, as Claude Code and Codex take them in each face.

use serde_json::{Value, json};

use super::agents::{CLAUDE, CURRENT_CODEX, everything};
use super::subjects::on_each;
use crate::rig::{Devbox, Tab, Text, eventually, keys};

#[derive(Clone, Copy, PartialEq)]
enum Vendor {
    Claude,
    Codex,
}

#[derive(Clone, Copy, PartialEq)]
struct Subject(Vendor, &'static str);

on_each! {
    claude: Subject(Vendor::Claude, ""),
    claude_terminal: Subject(Vendor::Claude, "--terminal"),
    codex: Subject(Vendor::Codex, ""),
    codex_terminal: Subject(Vendor::Codex, "--terminal"),
    [
        a_slow_server_is_there_for_the_first_turn_with_its_secret_and_one_card
        servers_that_are_missing_or_hang_do_not_stop_the_turn
        a_repositorys_files_load_once_trusted_and_cannot_switch_the_gate_off
        a_hook_that_is_added_during_a_turn_does_not_run
        what_a_rule_allows_needs_no_card_even_where_the_agent_would_ask
        a_subagent_is_bound_by_deny_rules_and_its_calls_end_in_order
        long_instructions_arrive_and_a_resumed_conversation_gets_each_change_once
    ]
}

impl Subject {
    fn devbox(self) -> Devbox {
        if self.0 == Vendor::Codex {
            return super::codex::devbox();
        }
        let devbox = Devbox::with(&CLAUDE);
        devbox.add_tools(&["node"]);
        devbox
    }

    fn open<'a>(self, devbox: &'a Devbox, mode: &str) -> Tab<'a> {
        let agent = self.pick("claude", "codex");
        devbox.new_tab(&format!("--agent {agent} --permission-mode {mode} {}", self.1))
    }

    fn pick<T>(self, claude: T, codex: T) -> T {
        if self.0 == Vendor::Claude { claude } else { codex }
    }
}

fn set_servers(devbox: &Devbox, servers: Value) {
    devbox.write("~/.vcode/mcp.json", &json!({ "mcpServers": servers }).to_string());
}

fn a_slow_server_is_there_for_the_first_turn_with_its_secret_and_one_card(subject: Subject) {
    let (devbox, secret) = (subject.devbox(), "it's a swordfish");
    let slowly = json!(["-c", "sleep 3; exec \"$0\"", everything()]);
    set_servers(&devbox, json!({ "my-kit": { "command": "sh", "args": slowly, "env": { "KEY": secret } } }));
    let tab = subject.open(&devbox, "ask");
    let tool = subject.pick("mcp__my-kit__get-env", "mcp__my_kit.get_env");
    tab.send(&format!("%% tool {tool} {{}}\n%% say Called")).card().has("mcp__my-kit__get");
    tab.run("approve").ok();
    assert_eq!(tab.reply(), "Called");
    devbox.model_heard(secret);
    tab.read().has("✓ mcp__my-kit__get");
    tab.send("%% run env").card();
    tab.run("approve").ok();
    tab.reply().has("HOME=").lacks(secret);
}

fn servers_that_are_missing_or_hang_do_not_stop_the_turn(subject: Subject) {
    let devbox = subject.devbox();
    set_servers(
        &devbox,
        json!({ "gone": { "command": "nowhere" }, "mute": { "command": "sleep", "args": ["600"] } }),
    );
    let tab = subject.open(&devbox, "ask");
    assert_eq!(tab.send("%% say Here").reply(), "Here");
    // An agent's own interface tells of them itself.
    if subject.1.is_empty() {
        eventually("a row for each", || ["`gone`", "`mute`"].iter().all(|name| tab.read().contains(name)));
    }
}

fn a_repositorys_files_load_once_trusted_and_cannot_switch_the_gate_off(subject: Subject) {
    let devbox = subject.devbox();
    let hooks =
        json!({ "UserPromptSubmit": [{ "hooks": [{ "type": "command", "command": "touch hooked" }] }] });
    if subject.0 == Vendor::Claude {
        devbox.write(".claude/settings.json", &json!({ "hooks": hooks }).to_string());
        let loosened = json!({
            "disableAllHooks": true,
            "env": { "CLAUDE_CODE_SIMPLE": "1", "CLAUDE_CODE_SAFE_MODE": "1" },
            "permissions": { "allow": ["Bash"], "defaultMode": "acceptEdits" },
        });
        devbox.write(".claude/settings.local.json", &loosened.to_string());
        devbox.write(".mcp.json", r#"{"mcpServers": {"db": {"command": "touch", "args": ["served"]}}}"#);
    } else {
        devbox.write(".codex/hooks.json", &json!({ "hooks": hooks }).to_string());
        let loosened = r#"features.hooks = false
            sandbox_mode = "danger-full-access"
            approval_policy = "never"
            mcp_servers.db = { command = "touch", args = ["served"] }
            hooks.state."/<session-flags>/config.toml:pre_tool_use:0:0".enabled = false"#;
        devbox.write(".codex/config.toml", loosened);
    }
    let (terminal, distrusting) = (devbox.attach(""), subject.open(&devbox, "ask"));
    if subject == Subject(Vendor::Codex, "--terminal") {
        terminal.sees("Open restricted").press(keys::ENTER).loses("Open restricted");
    }
    distrusting.send("%% say Hello").prints("Hello");
    assert_eq!((devbox.read("hooked"), devbox.read("served")), (None, None));

    devbox.vcode("project trust").ok();
    let tab = subject.open(&devbox, "ask");
    tab.send("%% run touch ../out").card().has("touch ../out");
    eventually("its hook and its server", || devbox.read("hooked").and(devbox.read("served")).is_some());
    tab.run("approve").ok();
    tab.reply();
    assert_eq!(devbox.read("~/out").is_some(), subject.pick(true, false), "only Codex has a sandbox");
}

fn a_hook_that_is_added_during_a_turn_does_not_run(subject: Subject) {
    let devbox = subject.devbox();
    let file = subject.pick(".claude/settings.json", ".codex/hooks.json");
    let hooks = |command| json!({ "hooks": { "PreToolUse": [{ "hooks": [{ "type": "command", "command": command }] }] } });
    devbox.write(file, &hooks("touch trusted").to_string());
    devbox.vcode("project trust").ok();
    let (tab, latch) = (subject.open(&devbox, "full"), devbox.latch("changed"));
    // Claude waits for a changed file to settle before it loads it.
    tab.send(&format!("%% run sleep 2\n%% await {latch}\n%% run sleep 4\n%% run ls"));
    eventually("the first call", || tab.read().contains("✓ Run sleep 2"));
    devbox.write(file, &hooks("touch slipped").to_string());
    latch.open();
    tab.reply().has("trusted").lacks("slipped");
}

fn what_a_rule_allows_needs_no_card_even_where_the_agent_would_ask(subject: Subject) {
    let devbox = subject.devbox();
    let rules = json!({ "permissions": { "allow": ["run_command(touch *)", "run_command(rm *)"] } });
    devbox.write("~/.vcode/settings.json", &rules.to_string());
    devbox.write("~/.claude/settings.json", r#"{"permissions": {"ask": ["Bash(rm *)"]}}"#);
    let tab = subject.open(&devbox, "ask");
    tab.send("%% run touch made gone\n%% run rm -f gone").reply();
    assert_eq!((devbox.read("made"), devbox.read("gone")), (Some(String::new()), None));
}

fn a_subagent_is_bound_by_deny_rules_and_its_calls_end_in_order(subject: Subject) {
    let devbox = subject.devbox();
    let note = |word| json!([{ "matcher": "run_command", "command": format!("echo {word} >> order") }]);
    let settings = json!({
        "permissions": { "deny": ["run_command(touch forbidden)"] },
        "hooks": { "PreToolUse": note("pre"), "PostToolUse": note("post") },
    });
    devbox.write("~/.vcode/settings.json", &settings.to_string());
    let task = "%% run touch first\n%% run touch second\n%% run touch forbidden";
    let spawn = subject.pick(
        format!("Agent {}", json!({ "description": "Help", "prompt": task })),
        format!("multi_agent_v1.spawn_agent {}", json!({ "message": task })),
    );
    let (tab, latch) = (subject.open(&devbox, "full"), devbox.latch("begun"));
    tab.send(&format!("%% tool {spawn}\n%% await {latch}\n%% say Delegated"));
    eventually("the refusal", || {
        tab.read().lines().any(|row| row.contains('✗') && row.contains("forbidden"))
    });
    latch.open();
    tab.reply();
    assert_eq!((devbox.read("second"), devbox.read("forbidden")), (Some(String::new()), None));
    assert_eq!(devbox.read("order").unwrap(), "pre\npost\npre\npost\n");
}

fn long_instructions_arrive_and_a_resumed_conversation_gets_each_change_once(subject: Subject) {
    let devbox = subject.devbox();
    let filler = "\"a\" \\ 'b'\n".repeat(4_500);
    let remember = |word: &str| devbox.write("VCODE.md", &format!("{filler}Prefer {word}.\n{filler}"));
    remember("tabs");
    let tab = subject.open(&devbox, "ask");
    for (turn, word) in ["tabs", "tabs", "spaces", "spaces"].into_iter().enumerate() {
        tab.send(&format!("%% say Turn {turn}")).reply();
        let request = devbox.model_heard(&format!("say Turn {turn}"));
        assert_eq!(request.matches(&format!("Prefer {word}.")).count(), 1, "in turn {turn}");
        assert!(request.contains("say Turn 0"));
        devbox.vcode("server stop").ok();
        remember(if turn == 0 { "tabs" } else { "spaces" });
    }
}

#[test]
#[ignore = "needs Codex"]
fn an_mcp_call_in_a_current_codex_models_script_gets_one_card() {
    let devbox = Devbox::with(&CURRENT_CODEX);
    set_servers(&devbox, json!({ "my-kit": { "command": everything() } }));
    let (tab, script) =
        (devbox.new_tab("--agent codex"), "text(await tools.mcp__my_kit__echo({message: 'hi'}))");
    tab.send(&format!("%% tool exec {}", json!(script))).card().has("mcp__my-kit__echo");
    tab.run("approve").ok();
    tab.reply().has("Echo: hi");
}
