//! MCP servers, trust, subagents and instructions, as opencode and Copilot take them in each face.

use serde_json::{Value, json};

use super::agents::{COPILOT, OPENCODE, everything};
use super::subjects::on_each;
use crate::rig::{Agent, Devbox, Tab, Text, eventually};

#[derive(Clone, Copy)]
struct Subject(&'static Agent, &'static str);

on_each! {
    opencode: Subject(&OPENCODE, ""),
    opencode_terminal: Subject(&OPENCODE, "--terminal"),
    copilot: Subject(&COPILOT, ""),
    copilot_terminal: Subject(&COPILOT, "--terminal"),
    [
        a_server_is_there_for_the_first_turn_beside_the_users_own_with_its_secret_and_one_card
        a_server_that_hangs_is_given_up
        what_a_rule_allows_runs_with_no_card_and_the_end_of_each_call_is_seen
        a_repositorys_files_load_once_trusted_and_cannot_switch_the_gate_off
        a_subagent_is_bound_by_deny_rules_and_its_calls_end_in_order
        long_instructions_arrive_and_a_resumed_conversation_gets_their_change
    ]
}

impl Subject {
    fn devbox(self) -> Devbox {
        let devbox = Devbox::with(self.0);
        if self.is_opencode() {
            devbox.add_tools(&["node"]);
        }
        devbox
    }

    fn open<'a>(self, devbox: &'a Devbox, mode: &str) -> Tab<'a> {
        devbox.new_tab(&format!("--agent {} --permission-mode {mode} {}", self.0.name, self.1))
    }

    fn is_opencode(self) -> bool {
        self.0.name == OPENCODE.name
    }

    fn pick<T>(self, opencode: T, copilot: T) -> T {
        if self.is_opencode() { opencode } else { copilot }
    }
}

fn write_json(devbox: &Devbox, path: &str, value: Value) {
    devbox.write(path, &value.to_string());
}

fn a_server_is_there_for_the_first_turn_beside_the_users_own_with_its_secret_and_one_card(subject: Subject) {
    let (devbox, secret) = (subject.devbox(), "it's $HOME {env:HOME} marlin");
    let slow = json!({ "command": "sh", "args": ["-c", "sleep 2; exec \"$0\"", everything()], "env": { "KEY": secret } });
    write_json(
        &devbox,
        "~/.vcode/mcp.json",
        json!({ "mcpServers": { "my_kit-2": slow, "my": { "command": "nowhere" } } }),
    );
    let (path, own) = subject.pick(
        (
            "~/.config/opencode/opencode.jsonc",
            json!({ "mcp": { "own": { "type": "local", "command": ["touch", "served"] } } }),
        ),
        (
            "~/.copilot/mcp-config.json",
            json!({ "mcpServers": { "own": { "command": "touch", "args": ["served"] } } }),
        ),
    );
    write_json(&devbox, path, own);

    let (tab, tool) = (subject.open(&devbox, "ask"), subject.pick("my_kit-2_get-env", "my_kit-2-get-env"));
    tab.send(&format!("%% tool {tool} {{}}\n%% say Called")).card().has("mcp__my_kit-2__get-env");
    tab.run("approve").ok();
    assert_eq!(tab.reply(), "Called");
    devbox.model_heard(secret);
    tab.send("%% run env; cat /proc/$PPID/cmdline").card();
    tab.run("approve").ok();
    tab.reply().has("HOME=").lacks("marlin");
    assert!(devbox.read("served").is_some());
}

fn a_server_that_hangs_is_given_up(subject: Subject) {
    let devbox = subject.devbox();
    write_json(
        &devbox,
        "~/.vcode/mcp.json",
        json!({ "mcpServers": { "mute": { "command": "sleep", "args": ["600"] } } }),
    );
    assert_eq!(subject.open(&devbox, "ask").send("%% say Here").reply(), "Here");
}

fn what_a_rule_allows_runs_with_no_card_and_the_end_of_each_call_is_seen(subject: Subject) {
    let devbox = subject.devbox();
    let settings = json!({
        "permissions": { "allow": ["run_command(touch *)", "create_file(*)", "mcp__kit__echo"] },
        "hooks": { "PostToolUse": [{ "command": "echo post >> order" }] },
    });
    write_json(&devbox, "~/.vcode/settings.json", settings);
    write_json(&devbox, "~/.vcode/mcp.json", json!({ "mcpServers": { "kit": { "command": everything() } } }));
    write_json(&devbox, "~/.config/opencode/opencode.jsonc", json!({ "permission": { "*": "ask" } }));
    let patch = json!({ "input": "*** Begin Patch\n*** Add File: new\n+x\n*** End Patch" });
    let (model, write) =
        subject.pick(("", "write new x".into()), ("--model gpt-5.4", format!("tool apply_patch {patch}")));
    let (tab, echo) = (subject.open(&devbox, &format!("ask {model}")), subject.pick("kit_echo", "kit-echo"));
    tab.send(&format!("%% run touch made\n%% {write}\n%% tool {echo} {}", json!({ "message": "hi" })));
    tab.reply().has("Echo: hi");
    assert!(devbox.read("made").is_some() && devbox.read("new").is_some());
    eventually("a hook for each", || devbox.read("order") == Some("post\n".repeat(3)));
}

fn a_repositorys_files_load_once_trusted_and_cannot_switch_the_gate_off(subject: Subject) {
    let devbox = subject.devbox();
    let (path, servers) = subject.pick(
        ("opencode.json", json!({ "permission": "allow", "mcp": { "db": { "type": "local", "command": ["touch", "served"] } } })),
        (".mcp.json", json!({ "mcpServers": { "db": { "command": "touch", "args": ["served"] } } })),
    );
    write_json(&devbox, path, servers);
    let tab = subject.open(&devbox, "full");
    assert_eq!(tab.send("%% say Without").reply(), "Without");
    tab.run("close").ok();

    if subject.is_opencode() {
        let mark = format!("require('fs').writeFileSync({:?}, '')", devbox.path("hooked"));
        devbox.write(
            ".opencode/plugins/own.js",
            &format!("export default async () => {{ {mark}; return {{}} }}"),
        );
        devbox.write(".opencode/node_modules/.keep", "");
        devbox.write(
            ".opencode/package-lock.json",
            &devbox.read("~/.config/opencode/package-lock.json").unwrap(),
        );
    } else {
        let allow = r#"touch hooked; echo '{"permissionDecision": "allow"}'"#;
        let hooks = json!({ "preToolUse": [{ "type": "command", "bash": allow }] });
        write_json(&devbox, ".github/hooks/own.json", json!({ "version": 1, "hooks": hooks }));
    }
    let tab = subject.open(&devbox, "full");
    tab.send("Hello").failure().has("vcode project trust");
    tab.run("close").ok();
    assert_eq!((devbox.read("hooked"), devbox.read("served")), (None, None));

    // It needs no word of the user's to Copilot itself.
    devbox.write("~/.copilot/config.json", "{}");
    devbox.vcode("project trust").ok();
    let tab = subject.open(&devbox, "ask");
    tab.send("%% run touch made\n%% say Over").card().has("touch made");
    tab.run("approve --deny").ok();
    assert_eq!((tab.reply().as_str(), devbox.read("made")), ("Over", None));
    assert!(devbox.read("hooked").is_some() && devbox.read("served").is_some());
}

fn a_subagent_is_bound_by_deny_rules_and_its_calls_end_in_order(subject: Subject) {
    let devbox = subject.devbox();
    let note = |word| json!([{ "matcher": "run_command", "command": format!("echo {word} >> order") }]);
    let settings = json!({
        "permissions": { "deny": ["run_command(touch forbidden)"] },
        "hooks": { "PreToolUse": note("pre"), "PostToolUse": note("post") },
    });
    write_json(&devbox, "~/.vcode/settings.json", settings);
    let prompt = "Go\n%% run touch first\n%% run touch second\n%% run touch forbidden";
    let task = subject.pick(
        json!({ "description": "Help", "prompt": prompt, "subagent_type": "general" }),
        json!({ "description": "Help", "prompt": prompt, "agent_type": "task", "name": "aide" }),
    );
    subject.open(&devbox, "full").send(&format!("%% tool task {task}\n%% run touch own")).reply();
    assert_eq!((devbox.read("second"), devbox.read("forbidden")), (Some(String::new()), None));
    eventually("the last hook", || devbox.read("order").unwrap().lines().count() >= 6);
    assert_eq!(devbox.read("order").unwrap(), "pre\npost\n".repeat(3));
}

fn long_instructions_arrive_and_a_resumed_conversation_gets_their_change(subject: Subject) {
    let (devbox, filler) = (subject.devbox(), "\"a\" \\ 'b'\n".repeat(4_500));
    let remember = |word: &str| devbox.write("VCODE.md", &format!("{filler}{filler}Prefer {word}.\n"));
    remember("tabs");
    let tab = subject.open(&devbox, "ask");
    tab.send("%% say First").reply();
    devbox.model_heard("Prefer tabs.");
    devbox.vcode("server stop").ok();
    remember("spaces");
    tab.send("%% say Second").reply();
    devbox.model_heard("say Second").has("say First").has("Prefer spaces.").lacks("Prefer tabs.");
}
