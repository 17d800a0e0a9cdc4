//! A user's first day with the built-in agent, from `vcode` in a project to rules and hooks. The rest of it is in
//! `installing`, `login`, `doctor`, `sessions`, `composing`, `memory`, `mcp`, `real::undo` and `real::conformance`.

use serde_json::Value;

use crate::rig::builtin::ON_CHAT;
use crate::rig::{Devbox, Text, eventually};

#[test]
fn vcode_in_a_project_takes_a_task_and_asks_before_it_acts() {
    let devbox = Devbox::with(&ON_CHAT);
    let terminal = devbox.attach("");
    terminal.enter("add input validation to the signup form and write a test for it");
    devbox.model_heard("add input validation to the signup form");
    terminal.sees("✓").enter("%% write signup.js valid").sees("Allow once").sees("+valid");
    assert_eq!(devbox.read("signup.js"), None);
    terminal.prefixed("y").sees("done:");
    assert_eq!(devbox.read("signup.js").unwrap(), "valid");
}

#[test]
fn continue_brings_back_the_latest_conversation_though_it_was_closed() {
    let devbox = Devbox::with(&ON_CHAT);
    devbox.new_tab("--title Earlier");
    let latest = devbox.new_tab("--title Latest");
    latest.send("%% say Where we were").reply();
    let _another_client = devbox.attach("");
    for flag in ["-c", "--continue"] {
        latest.run("close").ok();
        devbox.attach(flag).sees("─ Latest ──").sees("Where we were");
    }
    latest.run("close").ok();
    devbox.attach("-c --yes --prompt '%% run touch made'").sees("─ Latest ──").sees("done:");
    assert_eq!(latest.info()["mode"], "full");
}

#[test]
fn accept_edits_frees_edits_and_yes_frees_commands_too() {
    let devbox = Devbox::with(&ON_CHAT);
    let terminal = devbox.attach("--permission-mode acceptEdits");
    terminal.enter("%% write edited text").sees("done:").enter("%% run touch ran").sees("Allow once");
    assert_eq!([devbox.read("edited"), devbox.read("ran")], [Some("text".into()), None]);
    let second = devbox.attach("--yes");
    second.enter("%% run touch ran");
    eventually("the command to run", || devbox.read("ran").is_some());
}

#[test]
fn default_and_bypass_name_modes_too() {
    let devbox = Devbox::with(&ON_CHAT);
    for (name, mode) in [("default", "ask"), ("bypass", "full")] {
        assert_eq!(devbox.new_tab(&format!("--permission-mode {name}")).info()["mode"], mode);
    }
}

#[test]
fn another_terminal_steers_and_stops_and_so_does_slash_stop() {
    let devbox = Devbox::with(&ON_CHAT);
    let (tab, latch) = (devbox.new_tab(""), devbox.latch("go"));
    tab.send(&format!("%% await {latch}\n%% run ls"));
    devbox.model_heard("%% await");
    devbox.vcode("steer 'use pnpm, not npm'").ok();
    latch.open();
    tab.reply();
    devbox.model_heard("use pnpm, not npm");
    tab.read().has("Steering the running turn");

    let hold = format!("%% await {}", devbox.latch("never"));
    tab.send(&hold);
    devbox.vcode("stop").ok();
    tab.failure();
    tab.send(&hold).send("/stop").failure();
}

#[test]
fn a_mention_attaches_four_hundred_lines_or_an_image() {
    let devbox = Devbox::with(&ON_CHAT);
    devbox.write("src/auth/login.js", &String::from_iter((1..=500).map(|n| format!("line{n};\n"))));
    image::RgbImage::new(4, 4).save(devbox.path("mockup.png")).unwrap();
    let tab = devbox.new_tab("");
    tab.send("refactor @src/auth/login.js to use async/await").reply();
    devbox.model_heard("async/await").has("line400;").lacks("line401;");
    tab.send("match @mockup.png").reply();
    devbox.model_heard("match @mockup.png").has("data:image/png;base64,");
}

#[test]
fn slash_commands_report_on_the_conversation() {
    let devbox = Devbox::with(&ON_CHAT);
    let tab = devbox.new_tab("--permission-mode full");
    tab.send(r#"%% tool run_command {"command": "sleep 600", "background": true}"#).reply();
    let report = |command: &str| {
        let before = tab.read().len();
        tab.send(command).read().split_off(before)
    };
    let help = report("/help");
    for name in
        "help status cost clear compact stop init memory model plan rewind mcp terminals doctor".split(' ')
    {
        help.has(&format!("/{name} "));
    }
    report("/status").has(&tab.name).has("scripted/").has("full");
    report("/cost").has(&format!("{} in", tab.info()["usage"]["input_tokens"])).has("cost");
    report("/terminals").has("sleep 600");
    report("/mcp").has("No MCP servers");
}

#[test]
fn plan_toggles_and_model_lists_and_switches() {
    let devbox = Devbox::with(&ON_CHAT);
    let tab = devbox.new_tab("");
    assert_eq!(tab.send("/plan").info()["mode"], "plan");
    tab.send("%% write touched text").reply();
    assert_eq!(devbox.read("touched"), None);
    assert_eq!(tab.send("/plan").info()["mode"], "ask");

    devbox.attach("-c").enter("/model").sees("│ deep").enter("deep").sees("· deep");
    eventually("the model to change", || tab.info()["model"] == "scripted/deep");
    tab.send("which now").reply();
    devbox.model_heard("which now").has(r#""model":"deep""#);
}

#[test]
fn compact_and_clear_free_the_context_and_memory_outlasts_them() {
    let devbox = Devbox::with(&ON_CHAT);
    devbox.write("~/.vcode/VCODE.md", "personal-note");
    devbox.write("VCODE.md", "project-note\n@docs/style.md\n");
    devbox.write("docs/style.md", "imported-note\n@docs/deeper.md\n");
    devbox.write("docs/deeper.md", "second-hop");
    devbox.write("VCODE.local.md", "local-note");
    let tab = devbox.new_tab("");
    for command in ["compact", "clear"] {
        tab.send("%% say wordy-reply").reply();
        tab.send(&format!("/{command}")).reply();
        tab.send(&format!("after {command}")).reply();
        let heard = devbox.model_heard(&format!("after {command}"));
        heard.has("personal-note").has("project-note").has("imported-note").has("local-note");
        heard.lacks("second-hop").lacks("wordy-reply");
    }
}

#[test]
fn the_example_rules_allow_and_deny_from_each_settings_file() {
    let rules = r#"{ "permissions": {
        "allow": ["run_command(npm test*)", "update_file(src/**)"],
        "deny":  ["run_command(rm -rf*)", "read_file(.env*)"] } }"#;
    for file in ["~/.vcode/settings.json", ".vcode/settings.json", ".vcode/settings.local.json"] {
        let devbox = Devbox::with(&ON_CHAT);
        devbox.install("npm", "echo tested > tested");
        devbox.write(file, rules);
        devbox.write(".env", "swordfish");
        devbox.write("src/app.js", "old");
        devbox.vcode("project trust").ok();
        let script =
            format!("%% run npm test\n%% read src/app.js\n{UPDATE}\n%% run rm -rf src\n%% read .env");
        devbox.new_tab("").send(&script).reply();
        assert_eq!([devbox.read("tested").unwrap(), devbox.read("src/app.js").unwrap()], ["tested\n", "new"]);
        devbox.model_heard("read_file(.env*)").has("run_command(rm -rf*)").lacks("swordfish");
    }
}

const UPDATE: &str = r#"%% tool update_file {"path": "src/app.js", "old": "old", "new": "new"}"#;

#[test]
fn the_example_hooks_audit_format_and_notify() {
    let devbox = Devbox::with(&ON_CHAT);
    let hooks = r#"{ "hooks": {
        "PreToolUse":  [{ "matcher": "run_command",             "command": "./scripts/audit.sh" }],
        "PostToolUse": [{ "matcher": "update_file|create_file", "command": "npx prettier --write ." }],
        "Stop":        [{ "matcher": "*",                       "command": "notify-send 'vCode done'" }] } }"#;
    devbox.write(".vcode/settings.json", hooks);
    devbox.install("audit", "cat > audited; exit 1");
    devbox.sh("mkdir scripts");
    std::os::unix::fs::symlink(devbox.sh("command -v audit"), devbox.path("scripts/audit.sh")).unwrap();
    ["npx", "notify-send"].into_iter().for_each(|name| devbox.install(name, "echo \"$*\" >> calls"));
    devbox.vcode("project trust").ok();
    let script = format!("%% write src/app.js old\n{UPDATE}\n%% run touch blocked");
    devbox.vcode(["--yes", "-p", &script]).ok();
    assert_eq!(devbox.read("calls").unwrap(), "prettier --write .\nprettier --write .\nvCode done\n");
    devbox.read("audited").unwrap().parse::<Value>().unwrap().to_string().has("touch blocked");
    assert_eq!(devbox.read("blocked"), None);
}

#[test]
fn config_sets_the_default_model_and_shows_it() {
    let devbox = Devbox::with(&ON_CHAT);
    devbox.vcode("config set model scripted/deep").ok();
    devbox.vcode("config show").ok().has("scripted/deep");
    devbox.vcode("-p hello").ok();
    devbox.model_heard("hello").has(r#""model":"deep""#);
}

#[test]
fn config_sets_a_providers_address() {
    let devbox = Devbox::new();
    let url = devbox.model.url();
    devbox.vcode(["config", "set", "providers.local.base_url", &url]).ok();
    devbox.vcode("config set providers.local.context_tokens 90000").ok();
    devbox.vcode("config set providers.local.base_ulr x").refused().has("base_url");
    let written = format!("[providers.local]\nbase_url = \"{url}\"\ncontext_tokens = 90000\n");
    assert_eq!(devbox.read("~/.vcode/config.toml").unwrap(), written);
    devbox.vcode("config show").ok().has(&url);
    assert_eq!(devbox.vcode(["--model", "local/plain", "-p", "%% say Reached"]).ok(), "Reached");
}
