//! What only Codex has: its sandbox above all.

use std::net::TcpStream;

use serde_json::{Value, json};

use super::agents::{CODEX, CURRENT_CODEX};
use crate::rig::{Devbox, Running, Tab, Text, eventually, keys};

/// The sandbox lets every command write in `/tmp`, so a home in there would prove nothing.
pub fn devbox() -> Devbox {
    let mut devbox = Devbox::within("/var/tmp");
    (CODEX.install)(&mut devbox);
    devbox
}

pub fn add_settings(devbox: &Devbox, settings: &str) {
    devbox.write("~/.codex/config.toml", &(devbox.read("~/.codex/config.toml").unwrap() + settings));
}

const FACES: [&str; 2] = ["", "--terminal"];

#[test]
#[ignore = "needs Codex"]
fn an_approved_command_stays_in_the_sandbox_until_leaving_it_is_approved_too() {
    let devbox = devbox();
    let escalated =
        json!({"cmd": "touch ../out", "sandbox_permissions": "require_escalated", "justification": "To log"});
    for face in FACES {
        let tab = devbox.new_tab(&format!("--agent codex {face}"));
        tab.send("%% run touch ../out").card();
        tab.run("approve").ok();
        tab.reply().has("Read-only file system");
        for decision in ["--deny --reason 'stay in'", ""] {
            assert_eq!(devbox.read("~/out"), None);
            tab.send(&format!("%% tool exec_command {escalated}")).card().has("Run a command");
            tab.run("approve").ok();
            tab.card().has("outside the sandbox").has("touch ../out").has("To log");
            tab.run(&format!("approve {decision}")).ok();
            assert_eq!(tab.reply().contains("stay in"), !decision.is_empty());
        }
        std::fs::remove_file(devbox.path("~/out")).unwrap();
    }
}

/// Sends a command that asks to leave the sandbox, and approves both of its cards.
pub fn run_outside_the_sandbox(tab: &Tab<'_>, command: &str, patience_ms: u32) -> String {
    let call = json!({"cmd": command, "yield_time_ms": patience_ms, "sandbox_permissions": "require_escalated", "justification": "It must"});
    tab.send(&format!("%% tool exec_command {call}")).card().has("Run a command");
    tab.run("approve").ok();
    tab.card().has("outside the sandbox");
    tab.run("approve").ok();
    tab.reply()
}

/// Runs a command in the sandbox, and approves its card.
fn run_inside_the_sandbox(tab: &Tab<'_>, command: &str) -> String {
    tab.send(&format!("%% run {command}")).card();
    tab.run("approve").ok();
    tab.reply()
}

#[test]
#[ignore = "needs Codex"]
fn a_sandboxed_command_can_write_pictures_and_nothing_beside_them() {
    let devbox = devbox();
    for (face, mode) in FACES.into_iter().zip(["ask", "acceptEdits"]) {
        let tab = devbox.new_tab(&format!("--agent codex --permission-mode {mode} {face}"));
        run_inside_the_sandbox(&tab, &format!("sh -c 'echo shot > ~/.v-code-shots/{mode}; touch ~/beside'"));
        assert_eq!(devbox.read(&format!("~/.v-code-shots/{mode}")).unwrap(), "shot\n");
        assert_eq!(devbox.read("~/beside"), None);
        tab.read().has("✗ Run");
    }
}

#[test]
#[ignore = "needs Codex"]
fn a_commit_in_a_linked_worktree_is_made_outside_the_sandbox() {
    let devbox = devbox();
    devbox.add_tools(&["git"]);
    devbox.write("~/.gitconfig", "[user]\nname = Ada\nemail = ada@example.com\n");
    let git = |line: &str| Running::start(&mut devbox.command(&*format!("git {line}"))).finish().ok();
    git("commit --allow-empty -m First");
    git("worktree add -b work worktrees/work");
    for (face, file) in FACES.into_iter().zip(["one", "two"]) {
        devbox.write(&format!("worktrees/work/{file}"), "");
        let tab = devbox.new_tab(&format!("--agent codex --folder worktrees/work {face}"));
        let commit = format!("git add {file} && git commit -m {file}");
        run_inside_the_sandbox(&tab, &commit).has("Read-only file system");
        run_outside_the_sandbox(&tab, &commit, 30_000);
        assert_eq!(git("log -1 --format=%s work").trim(), file);
    }
}

#[test]
#[ignore = "needs Codex"]
fn a_server_is_started_outside_the_sandbox_and_answers_after_the_turn() {
    let devbox = devbox();
    let listener = "const server = require('net').createServer(client => client.end('served'))
        server.listen(0, '127.0.0.1', () => require('fs').writeFileSync(process.argv[2], server.address().port + '\\n'))";
    devbox.write("serve.js", listener);
    for (face, file) in FACES.into_iter().zip(["one", "two"]) {
        let (tab, serve) =
            (devbox.new_tab(&format!("--agent codex {face}")), format!("node serve.js {file}"));
        run_inside_the_sandbox(&tab, &serve).has("EPERM");
        run_outside_the_sandbox(&tab, &serve, 250);
        let server = TcpStream::connect(format!("127.0.0.1:{}", devbox.line_in(file).trim())).unwrap();
        assert_eq!(std::io::read_to_string(server).unwrap(), "served");
    }
}

#[test]
#[ignore = "needs Codex"]
fn a_conversation_that_leaves_full_mode_gets_its_sandbox_back() {
    let devbox = devbox();
    for face in FACES {
        let tab = devbox.new_tab(&format!("--agent codex --permission-mode full {face}"));
        tab.send("%% run touch ../out").reply().lacks("Read-only");
        tab.run("mode ask").ok();
        tab.send("%% run touch ../out").card();
        tab.run("approve").ok();
        tab.reply().has("Read-only file system");
    }
}

#[test]
#[ignore = "needs Codex"]
fn where_the_sandbox_cannot_start_the_gate_still_holds() {
    let devbox = devbox();
    devbox.add_tools(&["unshare"]);
    // The limit is that of this new namespace, which is the server's alone.
    let confined = "echo 0 > /proc/sys/user/max_user_namespaces && vcode tab list";
    Running::start(&mut devbox.command(["unshare", "-Ur", "sh", "-c", confined])).finish().ok();
    for face in FACES {
        let tab = devbox.new_tab(&format!("--agent codex {face}"));
        tab.send("%% run touch ../out && v-code todo add Touched").card();
        tab.run("approve").ok();
        tab.reply().has("Touched");
        tab.run("mode plan").ok();
        tab.send("%% run touch made").reply().has("plan mode");
        tab.send("%% run ls -a").reply().has(".git").lacks("made");
        assert_eq!(tab.read().contains("sandbox cannot start"), face.is_empty());
    }
}

#[test]
#[ignore = "needs Codex"]
fn neither_the_users_settings_nor_a_repositorys_get_past_the_gate() {
    let devbox = devbox();
    add_settings(&devbox, "features.hooks = false\nshell_environment_policy.inherit = 'none'\n");
    let server = format!("mcp_servers.x = {{ command = 'touch', args = [{:?}] }}", devbox.path("~/ran"));
    devbox.write(".codex/config.toml", &server);
    let (settings, tab) = (devbox.read("~/.codex/config.toml"), devbox.new_tab("--agent codex"));
    tab.send("%% run v-code todo add Found\n%% run touch made").card().has("touch made");
    tab.read().has("Found");
    devbox.model_heard("AGENTS.md files are not loaded").lacks("\"web_search\"");
    assert_eq!((devbox.read("~/ran"), devbox.read("~/.codex/config.toml")), (None, settings));
}

#[test]
#[ignore = "needs Codex"]
fn a_folder_that_codex_has_not_met_stays_untrusted_and_its_agents_file_is_read() {
    let devbox = devbox();
    devbox.write("~/other/AGENTS.md", "Prefer tabs.");
    let (settings, tab) =
        (devbox.read("~/.codex/config.toml"), devbox.new_tab("--agent codex --folder ../other"));
    tab.send("%% say Hi").reply();
    devbox.model_heard("Prefer tabs.");
    assert_eq!(devbox.read("~/.codex/config.toml"), settings);
}

#[test]
#[ignore = "needs Codex"]
fn a_subagents_command_gets_a_card_and_the_turn_waits_for_it() {
    let devbox = devbox();
    for face in FACES {
        let (tab, latch) =
            (devbox.new_tab(&format!("--agent codex {face}")), devbox.latch(&format!("asked{face}")));
        let spawn = json!({"message": "%% run touch made"});
        tab.send(&format!("%% tool multi_agent_v1.spawn_agent {spawn}\n%% await {latch}\n%% say Delegated"));
        tab.card().has("touch made");
        latch.open();
        tab.prints("Delegated").card();
        tab.run("approve").ok();
        assert_eq!(tab.reply(), "Delegated");
        std::fs::remove_file(devbox.path("made")).unwrap();
    }
}

#[test]
#[ignore = "needs Codex"]
fn planning_asks_questions_and_ends_in_a_card_that_starts_the_work() {
    let devbox = devbox();
    let tab = devbox.new_tab("--agent codex --permission-mode plan");
    let options = json!([{"label": "Red", "description": "warm"}, {"label": "Blue", "description": "cold"}]);
    let questions =
        json!({"questions": [{"id": "c", "header": "Colour", "question": "Which?", "options": options}]});
    tab.send(&format!("%% tool message_user.request_user_input {questions}"))
        .card()
        .has("Which?")
        .has("Blue: cold");
    tab.run("approve --answer Blue").ok();
    tab.reply().has("Blue");
    tab.send(r"%% say <proposed_plan>\nPaint it\n</proposed_plan>")
        .card()
        .has("Carry out this plan")
        .has("Paint it");
    tab.run("approve").ok();
    devbox.model_heard("Implement the plan.");
    assert_eq!(tab.info()["mode"], "ask");
}

#[test]
#[ignore = "needs Codex"]
fn a_sandboxed_job_is_listed_by_its_own_words() {
    let devbox = devbox();
    let tab = devbox.new_tab("--agent codex");
    tab.send(r#"%% tool exec_command {"cmd": "sleep 777", "yield_time_ms": 1000}"#).card();
    tab.run("approve").ok();
    tab.reply();
    eventually("the job", || tab.run("jobs").ok().contains("sleep 777"));
    tab.run("jobs").ok().lacks("sandbox");
}

#[test]
#[ignore = "needs Codex"]
fn a_command_that_outlives_its_turn_is_a_background_task_and_compaction_is_a_turn() {
    let devbox = devbox();
    let (tab, latch) = (devbox.new_tab("--agent codex --permission-mode full"), devbox.latch("done"));
    let command = json!({"cmd": format!("until [ -e {latch} ]; do sleep 0.1; done"), "yield_time_ms": 250});
    tab.send(&format!("%% think Hmm\n%% tool exec_command {command}")).reply();
    assert_eq!(tab.info()["background"], 1);
    latch.open();
    eventually("the task to end", || tab.info()["background"] == 0);
    tab.send("/compact").reply();
    tab.read().has("compacted");
}

#[test]
#[ignore = "needs Codex"]
fn an_mcp_tool_needs_one_card() {
    let devbox = devbox();
    devbox.write(
        "~/server.js",
        "require('readline').createInterface({input: process.stdin}).on('line', line => {
            const {id, method, params} = JSON.parse(line)
            const result = {
                initialize: {protocolVersion: params?.protocolVersion, capabilities: {tools: {}}, serverInfo: {name: 's', version: '1'}},
                'tools/list': {tools: [{name: 'ping', inputSchema: {type: 'object'}}]},
                'tools/call': {content: [{type: 'text', text: 'pong'}]},
            }[method] ?? {}
            if (id !== undefined) console.log(JSON.stringify({jsonrpc: '2.0', id, result}))
        })",
    );
    add_settings(&devbox, "mcp_servers.s = { command = 'node', args = ['../server.js'], required = true }\n");
    let tab = devbox.new_tab("--agent codex");
    tab.send("%% tool mcp__s.ping {}").card().has("mcp__s__ping");
    tab.run("approve").ok();
    tab.reply().has("pong");
    tab.read().has("✓ mcp__s__ping");
}

#[test]
#[ignore = "needs Codex"]
fn a_script_waits_for_its_card_however_short_its_patience() {
    let devbox = Devbox::with(&CURRENT_CODEX);
    let tab = devbox.new_tab("--agent codex");
    let script =
        "// @exec: {\"yield_time_ms\": 2000}\ntext(await tools.exec_command({cmd: 'echo made > made'}))";
    tab.send(&format!("%% tool exec {}\n%% tool wait {{\"cell_id\": \"1\"}}", json!(script))).card();
    tab.run("wait --through-cards --timeout 4").exits(124);
    tab.run("approve").ok();
    tab.reply();
    assert_eq!(devbox.read("made").unwrap(), "made\n");
}

#[test]
#[ignore = "needs Codex"]
fn refused_requests_and_a_missing_sign_in_each_say_what_to_do() {
    let devbox = devbox();
    let tab = devbox.new_tab("--agent codex");
    tab.send("%% fail 401").failure().has("codex login");
    tab.send("%% fail 429").failure().has("429");
    tab.send("%% fail 500").failure().has("request failed");
    assert_eq!(tab.send("%% say Better").reply(), "Better");
    devbox.write("~/.codex/config.toml", "");
    devbox.new_tab("--agent codex").send("Hi").failure().has("not signed in").has("codex login");
}

#[test]
#[ignore = "needs Codex"]
fn its_interface_tells_of_a_dialog_a_failure_a_steer_a_compaction_and_its_end() {
    let devbox = devbox();
    devbox.write(".codex/config.toml", "");
    let (terminal, tab) = (devbox.attach(""), devbox.new_tab("--agent codex --terminal"));
    tab.send("%% fail 400").card().has("dialog");
    terminal.sees("Open restricted").press(keys::ENTER);
    tab.run("wait --through-cards").exits(4).has("scripted 400");
    tab.send("1. A numbered line, and a $word\n%% run v-code todo add Found").reply().has("Found");

    tab.send("%% run touch made").card();
    tab.run("send --steer 'Turn left'").ok();
    tab.run("approve").ok();
    tab.reply();
    devbox.model_heard("Turn left");
    assert_eq!(tab.read().matches("Turn left").count(), 1);

    tab.send("/compact").reply();
    tab.read().has("compacted");
    tab.send("/quit");
    eventually("the transcript face", || tab.info()["face"] == "transcript");
}

/// That thread runs no hooks, and a current model has a tool for patches there.
#[test]
#[ignore = "needs Codex"]
fn the_hidden_thread_in_which_its_interface_gets_a_title_can_edit_nothing() {
    let devbox = Devbox::with(&CURRENT_CODEX);
    let tab = devbox.new_tab("--agent codex --terminal");
    let patch = json!("*** Begin Patch\n*** Add File: made\n+x\n*** End Patch");
    tab.send(&format!("Hi\n%% tool apply_patch {patch}")).card().has("Create made");
    let has_tried =
        |body: &Value| body["text"]["format"].is_object() && body.to_string().contains("_call_output");
    eventually("the title's model to try the patch", || devbox.model.requests().iter().any(has_tried));
    assert_eq!(devbox.read("made"), None);
    tab.run("approve").ok();
    tab.reply();
    assert_eq!(devbox.read("made").unwrap(), "x\n");
}
