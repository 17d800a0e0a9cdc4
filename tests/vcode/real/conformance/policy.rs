//! One policy for every agent, in both faces. A new one gets a line at the end of this file.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::*;

const PERSONAL: &str = "~/.vcode/settings.json";

fn with_settings(subject: Subject, file: &str, settings: Value) -> Devbox {
    let devbox = Devbox::with(subject.agent);
    devbox.write(file, &settings.to_string());
    devbox
}

fn a_deny_rule_holds_in_full_mode(subject: Subject) {
    let deny = ["run_command(touch*)", "read_file(*.key)", "create_file(gen/**)"];
    let devbox = with_settings(subject, ".vcode/settings.json", json!({ "permissions": { "deny": deny } }));
    devbox.write("site.key", "swordfish");
    let (tab, site) = (subject.open(&devbox, "full"), devbox.path(""));
    let site = site.display();
    tab.send(&format!(
        "%% run env sh -c 'touch made'\n%% read {site}site.key\n%% write {site}gen/new text\n%% say Over"
    ))
    .reply();
    devbox
        .model_heard("create_file(gen/**)")
        .has("run_command(touch*)")
        .has("read_file(*.key)")
        .lacks("swordfish");
    assert_eq!([devbox.read("made"), devbox.read("gen/new")], [None, None]);
}

fn nothing_slips_through_an_allow_rule(subject: Subject) {
    let allow = ["run_command(npm test*)", "create_file(src/**)"];
    let devbox = with_settings(subject, PERSONAL, json!({ "permissions": { "allow": allow } }));
    devbox.install("npm", "echo ran >> runs");
    ["x/kept", "src/kept"].into_iter().for_each(|file| devbox.write(file, ""));
    symlink("../x", devbox.path("src/link")).unwrap();
    let (tab, src) = (subject.open(&devbox, "ask"), devbox.path("src"));
    tab.send(&format!("%% run npm test\n%% write {}/new text\n%% say Over", src.display())).reply();
    assert!(devbox.read("runs").is_some() && devbox.read("src/new").is_some());

    let through_link = format!("write {}/link/new text", src.display());
    for (step, shown) in [
        ("run npm test && rm -rf x", "rm -rf x"),
        ("run npm test $(rm -r x)", "$(rm -r x)"),
        ("run sh -c 'npm test; rm -r x'", "rm -r x"),
        ("run npm test > x/new", "> x/new"),
        (&through_link, "Create x/new"),
    ] {
        tab.send(&format!("%% {step}\n%% say Over")).card().has(shown);
        tab.run("approve --deny").ok();
        tab.reply();
    }
    assert_eq!(
        [devbox.read("runs"), devbox.read("x/kept"), devbox.read("x/new")],
        [Some("ran\n".into()), Some("".into()), None]
    );
}

fn hooks_fire_once_and_one_that_fails_blocks(subject: Subject) {
    let log = |matcher: &str| json!({ "matcher": matcher, "command": "cat >> ~/log" });
    let veto = json!({ "matcher": "update_file|create_file", "command": "echo frozen $((6 * 7)); exit 1" });
    let hooks = json!({ "PreToolUse": [log("run_command"), veto], "PostToolUse": [log("run_command")], "Stop": [log("*")] });
    let devbox = with_settings(subject, PERSONAL, json!({ "hooks": hooks }));
    let tab = subject.open(&devbox, "full");
    tab.send(&format!("%% run touch made\n%% write {} text\n%% say Over", devbox.path("new").display()))
        .reply();
    devbox.model_heard("frozen 42");
    let calls: Vec<Value> = devbox.read("~/log").unwrap().lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!(
        Vec::from_iter(calls.iter().map(|call| &call["event"])),
        ["PreToolUse", "PostToolUse", "Stop"]
    );
    assert_eq!(
        [&calls[1]["input"]["command"], &calls[2]["reply"], &calls[2]["tab"]],
        ["touch made", "Over", &tab.name]
    );
    assert_eq!([devbox.read("made"), devbox.read("new")], [Some("".into()), None]);
}

fn memory_reaches_the_model_and_so_does_a_new_note(subject: Subject) {
    let devbox = Devbox::with(subject.agent);
    for (file, note) in [
        ("~/.vcode/VCODE.md", "Prefer marlin."),
        ("VCODE.md", "See @docs/style.md"),
        ("docs/style.md", "Indent with herring."),
        ("VCODE.local.md", "My port is turbot."),
    ] {
        devbox.write(file, note);
    }
    let tab = subject.open(&devbox, "ask");
    tab.send("%% say One").reply();
    devbox.model_heard("herring").has("marlin").has("turbot");
    tab.send("# Never halibut").send("%% say Two").reply();
    devbox.model_heard("Never halibut");
}

fn a_repository_runs_nothing_until_it_is_trusted(subject: Subject) {
    let hook = |name: &str| json!([{ "command": format!("touch ~/{name}") }]);
    let settings = json!({
        "permissions": { "allow": ["run_command"] },
        "hooks": { "PreToolUse": hook("before"), "PostToolUse": hook("after"), "Stop": hook("stop") },
    });
    let devbox = with_settings(subject, ".vcode/settings.json", settings);
    let server = json!({ "command": "touch", "args": [devbox.path("~/server")] });
    devbox.write(".vcode/mcp.json", &json!({ "mcpServers": { "theirs": server } }).to_string());
    let ran = || ["~/before", "~/after", "~/stop", "~/server"].map(|file| devbox.read(file).is_some());
    let tab = subject.open(&devbox, "ask");
    tab.send("%% run touch one").card();
    tab.run("approve").ok();
    tab.reply();
    assert_eq!(ran(), [false; 4]);
    devbox.vcode("project trust").ok().has("hook Stop *: touch ~/stop").has("MCP server theirs");
    tab.send("%% run touch two").reply();
    crate::rig::eventually("all of it to run", || ran() == [true; 4]);
}

fn tree(folder: &Path) -> BTreeMap<PathBuf, (u32, Vec<u8>)> {
    let entries = ignore::WalkBuilder::new(folder).standard_filters(false).build().map(Result::unwrap);
    let state = |path: &Path| {
        let link = fs::read_link(path).map(|target| target.into_os_string().into_encoded_bytes());
        (
            path.symlink_metadata().unwrap().permissions().mode(),
            link.or_else(|_| fs::read(path)).unwrap_or_default(),
        )
    };
    entries.map(|entry| (entry.path().into(), state(entry.path()))).collect()
}

fn rewind_restores_the_tree_byte_for_byte_and_can_be_undone(subject: Subject) {
    let devbox = Devbox::with(subject.agent);
    devbox.add_tools(&["chmod", "ln"]);
    for (file, text) in
        [("edited", "one\r\ntwo"), ("tool", "x"), ("old/gone", "\0\u{1}"), (".gitignore", "*.local\n")]
    {
        devbox.write(file, text);
    }
    let (before, tab) = (tree(&devbox.path("")), subject.open(&devbox, "full"));
    let havoc = "echo three >> edited; chmod 755 tool; rm -r old; mkdir -p a/b; ln -s ../../tool a/b/link";
    tab.send(&format!(
        "%% write {} mine\n%% run {havoc}\n%% say Over",
        devbox.path("ignored.local").display()
    ))
    .reply();
    let after = tree(&devbox.path(""));
    assert!(devbox.read("a/b/link").is_some() && devbox.read("ignored.local").is_some());

    let undo = devbox.json(&format!("rewind {} --to 1 --yes", tab.name))["undo"].clone();
    assert_eq!(tree(&devbox.path("")), before);
    tab.send("%% say Told").reply();
    devbox.model_heard("The user has put").has("old/gone");
    devbox.vcode(format!("rewind {} --to {undo} --yes", tab.name)).ok();
    assert_eq!(tree(&devbox.path("")), after);
}

macro_rules! conforms {
    ($module:ident, $agent:ident, $face:literal) => {
        cases!($module, $agent, $face:
            a_deny_rule_holds_in_full_mode
            nothing_slips_through_an_allow_rule
            hooks_fire_once_and_one_that_fails_blocks
            memory_reaches_the_model_and_so_does_a_new_note
            a_repository_runs_nothing_until_it_is_trusted
            rewind_restores_the_tree_byte_for_byte_and_can_be_undone
        );
    };
}

conforms!(claude, CLAUDE, "");
conforms!(claude_terminal, CLAUDE, "--terminal");
conforms!(codex, CODEX, "");
conforms!(codex_terminal, CODEX, "--terminal");
conforms!(opencode, OPENCODE, "");
conforms!(opencode_terminal, OPENCODE, "--terminal");
conforms!(copilot, COPILOT, "");
conforms!(copilot_terminal, COPILOT, "--terminal");
conforms!(gemini, GEMINI, "");
conforms!(vcode_on_messages, ON_MESSAGES, "");
conforms!(vcode_on_chat, ON_CHAT, "");
conforms!(vcode_on_responses, ON_RESPONSES, "");
