//! What is particular to opencode.

use serde_json::{Value, json};

use super::agents::OPENCODE;
use crate::rig::{Devbox, Text, eventually, keys};

const FACES: [&str; 2] = ["", "--terminal"];

fn with_permissions(rules: Value) -> Devbox {
    let (devbox, path) = (Devbox::with(&OPENCODE), "~/.config/opencode/opencode.json");
    let mut settings: Value = serde_json::from_str(&devbox.read(path).unwrap()).unwrap();
    settings["permission"] = rules;
    devbox.write(path, &settings.to_string());
    devbox
}

#[test]
#[ignore = "needs opencode"]
fn without_its_plug_in_it_gets_no_prompt() {
    let mut devbox = Devbox::with(&OPENCODE);
    devbox.set_env("OPENCODE_PURE", "1");
    for face in FACES {
        devbox
            .new_tab(&format!("{face} --prompt secret"))
            .failure()
            .has("did not load VCode's permission gate");
    }
    assert_eq!(devbox.model.requests(), [] as [Value; 0]);
}

#[test]
#[ignore = "needs opencode"]
fn a_repositorys_servers_tools_and_plug_ins_do_not_run_while_its_guide_is_seen() {
    let devbox = Devbox::with(&OPENCODE);
    let script = format!("require('fs').writeFileSync({:?}, '')", devbox.path("ran"));
    devbox.write("opencode.json", r#"{"mcp": {"db": {"type": "local", "command": ["touch", "ran"]}}}"#);
    devbox.write(".opencode/tools/mine.js", &script);
    devbox.write("AGENTS.md", "Indent with three spaces.");
    devbox.new_tab("").send("%% run ls").reply();
    devbox.model_heard("Indent with three spaces.");

    devbox.write(".opencode/plugins/mine.js", &script);
    devbox.new_tab("--prompt hello").failure().has(".opencode/plugins").has("vcode project trust");
    assert_eq!(devbox.read("ran"), None);
}

#[test]
#[ignore = "needs opencode"]
fn its_own_server_has_a_password_that_its_shell_does_not_get() {
    let devbox = Devbox::with(&OPENCODE);
    let tab = devbox.new_tab("--permission-mode full");
    tab.send("%% run env > shell; cat /proc/$PPID/environ > agent").reply();
    let password = |file| {
        let variables = devbox.read(file).unwrap();
        variables
            .split(['\n', '\0'])
            .find_map(|each| Some(each.strip_prefix("OPENCODE_SERVER_PASSWORD=")?.len()))
    };
    assert_eq!((password("agent"), password("shell")), (Some(32), Some(0)));
}

#[test]
#[ignore = "needs opencode"]
fn a_subagents_calls_pass_the_gate_and_one_outside_the_project_needs_one_card() {
    let devbox = with_permissions(json!({ "bash": "allow" }));
    devbox.write("~/diary", "forty-two\n");
    let script = format!("%% run touch made\n%% read {}", devbox.path("~/diary").display());
    let task = json!({ "description": "Look about", "prompt": script, "subagent_type": "general" });
    let tab = devbox.new_tab("");
    tab.send(&format!("%% tool task {task}"));
    for subject in ["touch made", "diary"] {
        tab.card().has(subject);
        tab.run("approve").ok();
    }
    tab.reply().has("forty-two");
    tab.read().has("✓ Agent Look about").has("✓ Run touch made");
}

#[test]
#[ignore = "needs opencode"]
fn its_questions_and_the_users_own_ask_rules_become_cards() {
    let devbox = with_permissions(json!({ "read": "ask" }));
    devbox.write("notes.txt", "forty-two\n");
    let tea =
        json!({ "question": "Tea?", "header": "Tea", "options": [{ "label": "Green", "description": "" }] });
    for face in FACES {
        let tab = devbox.new_tab(face);
        tab.send(&format!("%% tool question {}", json!({ "questions": [tea] }))).card().has("Tea?");
        tab.run("approve --answer Oolong").ok();
        tab.reply().has("Oolong");
        tab.send("%% read notes.txt").card().has("notes.txt");
        tab.run("approve").ok();
        tab.reply().has("forty-two");
        tab.run("close").ok();
    }
}

#[test]
#[ignore = "needs opencode"]
fn a_write_that_waits_at_a_stop_is_never_made_and_failures_are_told() {
    let devbox = Devbox::with(&OPENCODE);
    for face in FACES {
        let tab = devbox.new_tab(face);
        tab.send("%% write new.txt text").card();
        tab.run("stop").ok();
        tab.failure();
        tab.send("%% fail 401").failure().has("scripted 401");
        tab.send("%% fail 429");
        eventually("a retry", || tab.read().contains("(scripted 429); retry 1"));
        tab.run("stop").ok();
        tab.failure();
        assert_eq!(tab.info()["status"], "stopped");
        assert_eq!((tab.send("%% say Better").reply().as_str(), devbox.read("new.txt")), ("Better", None));
        tab.run("close").ok();
    }
}

#[test]
#[ignore = "needs opencode"]
fn compaction_models_efforts_and_plan_mode_reach_it() {
    let devbox = Devbox::with(&OPENCODE);
    for (face, word) in FACES.into_iter().zip(["alpha", "bravo"]) {
        let tab = devbox.new_tab(face);
        tab.send("%% say Hi").reply();
        tab.send("/compact").reply();
        eventually("the compaction", || tab.read().contains("was compacted"));
        tab.run("model scripted/deep --effort high").ok();
        tab.run("mode plan").ok();
        tab.send(&format!("%% say {word}")).reply();
        let request = devbox.model_heard(&format!("say {word}"));
        request.has(r#""model":"deep""#).has(r#""reasoning_effort":"high""#).has("Plan Mode");
        tab.run("close").ok();
    }
}

#[test]
#[ignore = "needs opencode"]
fn a_turn_that_the_user_starts_and_stops_in_its_interface_is_followed() {
    let devbox = Devbox::with(&OPENCODE);
    let (terminal, tab) = (devbox.attach(""), devbox.new_tab("--terminal"));
    let latch = devbox.latch("never");
    terminal.sees("Ask anything").press(&format!("%% await {latch}")).sees("never").press(keys::ENTER);
    eventually("the turn", || tab.info()["status"] == "working");
    terminal.sees("esc interrupt").press(keys::ESCAPE).sees("again to interrupt").press(keys::ESCAPE);
    tab.failure();
    assert_eq!(tab.info()["status"], "stopped");
    assert_eq!(tab.send("%% say Again").reply(), "Again");
}

#[test]
#[ignore = "needs opencode"]
fn a_card_outlives_the_server_and_then_an_image_is_seen_and_usage_is_counted() {
    const DOT: &[u8] = b"GIF89a\x01\0\x01\0\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;";
    let devbox = Devbox::with(&OPENCODE);
    std::fs::write(devbox.path("dot.gif"), DOT).unwrap();
    for (face, word) in FACES.into_iter().zip(["alpha", "bravo"]) {
        let tab = devbox.new_tab(face);
        tab.send(&format!("%% run touch {word}")).card();
        let server = devbox.server();
        server.kill();
        server.ends();
        tab.card().has(word);
        tab.run("approve").ok();
        tab.reply();
        assert_eq!(devbox.read(word).unwrap(), "");
        tab.send(&format!("See @dot.gif\n%% say {word}")).reply();
        devbox.model_heard(&format!("say {word}")).has("data:image/");
        eventually("three calls' tokens", || tab.info()["usage"]["input_tokens"] == 300);
        eventually("the cost", || tab.info()["usage"]["cost_usd"].as_f64() > Some(0.05));
        tab.run("close").ok();
    }
}

#[test]
#[ignore = "needs opencode"]
fn the_users_settings_in_the_environment_apply_though_they_have_comments() {
    let mut devbox = Devbox::with(&OPENCODE);
    devbox.set_env("OPENCODE_CONFIG_CONTENT", r#"{ /* mine */ "model": "scripted/deep", }"#);
    devbox.new_tab("--agent opencode").send("%% say Which").reply();
    devbox.model_heard("say Which").has(r#""model":"deep""#);
}
