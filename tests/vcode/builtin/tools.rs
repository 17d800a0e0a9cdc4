//! Its tools.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::thread;

use serde_json::json;
use tiny_http::{Header, Response, Server};

use super::{call, unasking};
use crate::model::Mishap;
use crate::rig::builtin::{KEY, ON_CHAT};
use crate::rig::{Devbox, Text, found};

#[test]
fn a_call_that_makes_no_sense_is_told_why() {
    let devbox = Devbox::with(&ON_CHAT);
    let tab = unasking(&devbox);
    call(&tab, "teleport", json!({})).has("no tool `teleport`").has("read_file");
    call(&tab, "read_file", json!({ "path": 3 })).has("do not fit read_file").has("expected a string");
    call(&tab, "update_file", json!({ "path": "a" })).has("missing field `old`");
    call(&tab, "read_file", json!({ "path": "absent" })).has("does not exist");
    call(&tab, "run_command", json!({ "command": "echo fine", "background": null })).has("fine");
    call(&tab, "search", json!({ "pattern": "(" })).has("unclosed group");
}

#[test]
fn a_huge_or_binary_file_is_read_in_part_or_not_at_all() {
    let devbox = Devbox::with(&ON_CHAT);
    devbox.write("long", &String::from_iter((1..=300_000).map(|n| format!("line {n}\r\n"))));
    devbox.write("wide", &"x".repeat(5_000_000));
    devbox.write("binary", "\0\u{1}");
    let tab = unasking(&devbox);
    call(&tab, "read_file", json!({ "path": "long" })).has("2000\tline 2000\n").has("offset 2001");
    assert_eq!(call(&tab, "read_file", json!({ "path": "long", "offset": 300_000 })), "300000\tline 300000");
    assert!(call(&tab, "read_file", json!({ "path": "wide" })).has("[cut]").len() < 3_000);
    call(&tab, "read_file", json!({ "path": "binary" })).has("not text");
    call(&tab, "read_file", json!({ "path": "/dev/zero" })).has("not a plain file");
}

#[test]
fn listing_and_searching_leave_out_what_is_ignored_or_denied() {
    let devbox = Devbox::with(&ON_CHAT);
    devbox.write("~/.vcode/settings.json", r#"{"permissions": {"deny": ["read_file(*.key)"]}}"#);
    for (file, text) in [("src/a.rs", "x\nneedle"), ("out/b.rs", "needle"), (".gitignore", "out\n")] {
        devbox.write(file, text);
    }
    let tab = unasking(&devbox);
    call(&tab, "list_files", json!({ "glob": "*.rs" })).has("src/a.rs").lacks("b.rs");
    call(&tab, "search", json!({ "pattern": "ne+dle" })).has("src/a.rs:2").lacks("b.rs");
}

#[test]
fn a_denied_file_is_left_out_of_a_search_with_no_card_and_by_whatever_way_it_is_reached() {
    let devbox = Devbox::with(&ON_CHAT);
    devbox.write(
        ".vcode/settings.json",
        r#"{"permissions": {"deny": ["read_file(*.key)", "read_file(src/vault/**)"]}}"#,
    );
    devbox.write("src/a.rs", "needle");
    devbox.write("src/site.key", "needle swordfish");
    devbox.write("src/vault/plans", "needle swordfish");
    symlink("src", devbox.path("shortcut")).unwrap();
    symlink("site.key", devbox.path("src/innocent")).unwrap();
    let tab = devbox.new_tab("--folder src");
    for path in [".", "..", "../shortcut"] {
        call(&tab, "search", json!({ "pattern": "needle", "path": path }))
            .has("a.rs:1")
            .has("left out")
            .lacks("swordfish");
    }
    call(&tab, "search", json!({ "pattern": "needle", "glob": "*.rs" })).has("a.rs:1").lacks("left out");
    call(&tab, "search", json!({ "pattern": "needle", "glob": "*.key" }))
        .has("read_file(*.key)")
        .lacks("swordfish");
    for path in ["site.key", "innocent", "vault"] {
        call(&tab, "search", json!({ "pattern": "needle", "path": path })).has("forbids").lacks("swordfish");
    }
    call(&tab, "list_files", json!({})).has("a.rs").lacks("plans");
}

#[test]
fn an_approved_search_reads_neither_vcodes_state_nor_what_was_denied_meanwhile() {
    let devbox = Devbox::with(&ON_CHAT);
    let tab = devbox.new_tab("");
    devbox.write("~/notes", "needle");
    devbox.write("~/diary", "needle swordfish");
    devbox.write("~/.vcode/state/private", "needle swordfish");
    tab.send(&format!("%% tool search {}", json!({ "pattern": "^needle", "path": "~" }))).card();
    devbox.write("~/.vcode/settings.json", r#"{"permissions": {"deny": ["read_file(diary)"]}}"#);
    tab.run("approve").ok();
    tab.reply().has("notes:1").lacks("swordfish");
}

#[test]
fn an_update_keeps_line_ends_and_permissions_and_refuses_a_file_that_has_changed() {
    let devbox = Devbox::with(&ON_CHAT);
    let (tab, path) = (devbox.new_tab(""), devbox.path("tool"));
    devbox.write("tool", "one\r\ntwo\r\n");
    fs::set_permissions(&path, PermissionsExt::from_mode(0o751)).unwrap();
    let update =
        |old: &str| format!("%% tool update_file {}", json!({ "path": "tool", "old": old, "new": "a\nb" }));
    tab.send(&format!("%% read tool\n{}", update("one"))).card().has("Edit tool");
    tab.run("approve").ok();
    tab.reply();
    assert_eq!(devbox.read("tool").unwrap(), "a\r\nb\r\ntwo\r\n");
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o751);

    tab.send(&update("two")).card();
    devbox.write("tool", "two, by the user");
    tab.run("approve").ok();
    tab.reply().has("has changed since you read it");
    assert_eq!(devbox.read("tool").unwrap(), "two, by the user");
}

#[test]
fn a_change_is_made_only_at_the_place_that_the_gate_judged() {
    let devbox = Devbox::with(&ON_CHAT);
    let tab = unasking(&devbox);
    call(&tab, "create_file", json!({ "path": "detour/../made", "content": "text" })).has("Wrote");
    assert!(devbox.path("made").exists() && !devbox.path("detour").exists());
    symlink("target", devbox.path("link")).unwrap();
    call(&tab, "create_file", json!({ "path": "link", "content": "text" })).has("Wrote");
    assert_eq!(devbox.read("target").unwrap(), "text");
    call(&tab, "delete_file", json!({ "path": "link" })).has("is a link");
    assert!(devbox.path("link").is_symlink());
}

#[test]
fn a_subagents_change_is_not_overwritten_unseen() {
    let devbox = Devbox::with(&ON_CHAT);
    devbox.write("notes", "first");
    let (tab, task) = (unasking(&devbox), json!({ "task": "Go\n%% read notes\n%% write notes second" }));
    tab.send(&format!("%% read notes\n%% tool subagent {task}\n%% write notes third"))
        .reply()
        .has("has changed");
    devbox.read("notes").unwrap().has("second");
}

#[test]
fn a_search_shows_the_match_in_a_long_line_and_names_what_it_left_out() {
    let devbox = Devbox::with(&ON_CHAT);
    devbox.write("src/wide.js", &format!("{0}needle{0}\n", "x".repeat(1_000)));
    devbox.write("huge.log", &"x".repeat(17 << 20));
    let tab = unasking(&devbox);
    call(&tab, "search", json!({ "pattern": "needle" })).has("xneedlex").has("can: huge.log");
    call(&tab, "search", json!({ "pattern": "^$", "path": "src" })).has("No line matches");
    call(&tab, "list_files", json!({ "path": "src", "glob": "./src/*.js" })).has("wide.js");
}

#[test]
fn a_line_typed_in_pieces_is_judged_whole() {
    let devbox = Devbox::with(&ON_CHAT);
    devbox.write("~/.vcode/settings.json", r#"{"permissions": {"deny": ["run_command(touch *)"]}}"#);
    let tab = unasking(&devbox);
    call(&tab, "run_command", json!({ "command": "sh", "background": true })).has("terminal 1");
    call(&tab, "terminal", json!({ "id": 1, "input": "tou" }));
    call(&tab, "terminal", json!({ "id": 1, "input": "ch made\n" })).has("forbids");
    assert_eq!(devbox.read("made"), None);
}

#[test]
fn a_file_is_written_over_only_once_it_has_been_read() {
    let devbox = Devbox::with(&ON_CHAT);
    devbox.write("old", "mine");
    let tab = unasking(&devbox);
    tab.send("%% write old theirs").reply().has("Read it before");
    assert_eq!(devbox.read("old").unwrap(), "mine");
    tab.send("%% read old\n%% write old theirs").reply();
    assert_eq!(devbox.read("old").unwrap(), "theirs");
}

#[test]
fn a_deleted_file_comes_back_with_a_rewind() {
    let devbox = Devbox::with(&ON_CHAT);
    devbox.write("old", "text");
    let tab = unasking(&devbox);
    call(&tab, "delete_file", json!({ "path": "old" })).has("Deleted");
    assert_eq!(devbox.read("old"), None);
    devbox.vcode(format!("rewind {} --to 1 --yes", tab.name)).ok();
    assert_eq!(devbox.read("old").unwrap(), "text");
}

#[test]
fn a_command_is_ended_at_its_timeout_and_long_output_stays_within_reach() {
    let devbox = Devbox::with(&ON_CHAT);
    let tab = unasking(&devbox);
    let slow = json!({ "command": "echo begun; sleep 600 & echo $! > pid; wait", "timeout_seconds": 1 });
    call(&tab, "run_command", slow).has("begun").has("ended after 1 second");
    devbox.process_in("pid").ends();
    let told = call(&tab, "run_command", json!({ "command": "seq 100000" }));
    told.has("\n100000").has("`terminal` with id 2 and from_byte 10000").lacks("\n3000\n");
    call(&tab, "terminal", json!({ "id": 2, "from_byte": 10_000 })).has("\n3000\n");
}

#[test]
fn a_background_terminal_takes_input_is_listed_and_can_be_stopped() {
    let devbox = Devbox::with(&ON_CHAT);
    let (terminal, tab) = (devbox.attach(""), unasking(&devbox));
    let echo = "echo $$ > pid; while read word; do echo got $word; done";
    call(&tab, "run_command", json!({ "command": echo, "background": true })).has("runs on as terminal 1");
    call(&tab, "terminal", json!({ "id": 1, "input": "fish\n" })).has("got fish");
    terminal.sees("& 1 running").enter("/terminals").sees(&devbox.line_in("pid"));
    call(&tab, "terminal", json!({ "id": 1, "stop": true }));
    devbox.process_in("pid").ends();
}

#[test]
fn the_key_reaches_no_command_and_no_transcript() {
    let devbox = Devbox::with(&ON_CHAT);
    devbox.write(".env", &format!("KEY={KEY}"));
    let tab = unasking(&devbox);
    tab.send("%% run env > seen\n%% read .env").reply().has("KEY=");
    devbox.read("seen").unwrap().has("PATH=").lacks(KEY);
    tab.run("read --json").ok().lacks(KEY);
}

#[test]
fn a_key_that_a_later_setting_or_login_names_is_hidden_too() {
    let mut devbox = Devbox::with(&ON_CHAT);
    let (named, stored) = ("sk-named-0123456789", "sk-stored-0123456789");
    devbox.set_env("LATER_KEY", named);
    devbox.write(".env", &format!("KEYS={named} {stored}"));
    let tab = unasking(&devbox);
    tab.send("Hi").reply();
    devbox.vcode("config set providers.later.api_key_env LATER_KEY").ok();
    devbox.write(
        "~/.vcode/state/credentials.json",
        &json!({ "other": { "kind": "key", "key": stored } }).to_string(),
    );
    tab.send("%% run env > seen\n%% read .env").reply().has("KEYS=").lacks(named).lacks(stored);
    devbox.read("seen").unwrap().has("PATH=").lacks(named);
}

#[test]
fn an_image_goes_as_what_it_is_and_one_that_is_none_fails_no_turn() {
    let devbox = Devbox::with(&ON_CHAT);
    image::RgbImage::new(4, 4).save_with_format(devbox.path("photo.png"), image::ImageFormat::Jpeg).unwrap();
    devbox.write("broken.png", "<html>");
    let tab = unasking(&devbox);
    tab.send("match @photo.png and @broken.png").reply();
    devbox.model_heard("match @photo").has("data:image/jpeg").lacks("data:image/png");
    tab.read().has("broken.png is not attached");
    call(&tab, "read_file", json!({ "path": "photo.png" })).has("It is an image");
}

#[test]
fn a_page_is_fetched_as_text_and_each_redirect_passes_the_gate() {
    let (devbox, server) = (Devbox::with(&ON_CHAT), Server::http("127.0.0.1:0").unwrap());
    let site = format!("http://{}", server.server_addr());
    thread::spawn(move || {
        for (status, header) in [(302, "Location: /there"), (200, "Content-Type: text/html")] {
            let page = Response::from_string("<h1>Fish &amp; chips</h1><script>junk</script>");
            let page = page.with_status_code(status).with_header(header.parse::<Header>().unwrap());
            server.recv().unwrap().respond(page).unwrap();
        }
    });
    let tab = devbox.new_tab("");
    tab.send(&format!("%% tool fetch_url {}", json!({ "url": format!("{site}/here") })));
    for path in ["/here", "/there"] {
        tab.card().has(path);
        tab.run("approve").ok();
    }
    tab.reply().has("# Fish & chips").lacks("junk");
    call(&tab, "fetch_url", json!({ "url": "file:///absent" })).has("Only http and https");
}

#[test]
fn reads_that_come_together_run_together() {
    let (devbox, server) = (Devbox::with(&ON_CHAT), Server::http("127.0.0.1:0").unwrap());
    let arguments = json!({ "url": format!("http://{}", server.server_addr()) });
    let second = json!({ "index": 1, "id": "b", "function": { "name": "fetch_url", "arguments": arguments.to_string() } });
    devbox.model.suffer(Mishap::Garble(r#"}"}}]"#, format!(r#"}}"}}}},{second}]"#).leak()));
    let tab = unasking(&devbox);
    tab.send(&format!("%% tool fetch_url {arguments}"));
    let both = [(); 2].map(|()| found("a request", || server.try_recv().unwrap()));
    both.into_iter().for_each(|request| request.respond(Response::from_string("page")).unwrap());
    tab.reply();
    assert_eq!(tab.read().matches("✓ Fetch").count(), 2);
}

#[test]
fn a_question_is_a_card() {
    let devbox = Devbox::with(&ON_CHAT);
    let (terminal, tab) = (devbox.attach(""), unasking(&devbox));
    tab.send(r#"%% tool ask_user {"question": "Which fish?", "options": ["Cod", "Hake"]}"#).card();
    terminal.sees("Which fish?").sees("Other…").click("Hake  ").sees("The user answers: Hake");
}

#[test]
fn plan_mode_changes_nothing_and_ends_in_a_plan_card() {
    let devbox = Devbox::with(&ON_CHAT);
    let tab = devbox.new_tab("--permission-mode plan");
    tab.send("%% write early text\n%% tool present_plan {\"plan\": \"Write it\"}\n%% say Begun")
        .card()
        .has("Write it");
    assert_eq!(devbox.read("early"), None);
    tab.run("approve").ok();
    assert_eq!(tab.reply(), "Begun");
    assert_ne!(tab.info()["mode"], "plan");
}

#[test]
fn a_subagent_passes_the_gate_and_only_its_last_words_come_back() {
    let devbox = Devbox::with(&ON_CHAT);
    let tab = devbox.new_tab("");
    let task = json!({ "task": "Look\n%% run touch made; echo $((6 * 7))private\n%% say Found" });
    tab.send(&format!("%% tool subagent {task}")).card().has("touch made");
    tab.run("approve").ok();
    assert_eq!(tab.reply(), "done: Found");
    devbox.model.requests().pop().unwrap().to_string().lacks("42private");
}

#[test]
fn a_subagent_is_told_of_plan_mode_and_of_no_tool_that_it_lacks() {
    let devbox = Devbox::with(&ON_CHAT);
    let tab = devbox.new_tab("--permission-mode plan");
    call(&tab, "subagent", json!({ "task": "Look" }));
    devbox.model_heard("You are a subagent").has("Plan mode is on").lacks("present_plan");
}

#[test]
fn agents_md_brings_in_no_file_that_is_denied() {
    let devbox = Devbox::with(&ON_CHAT);
    devbox.write("~/.vcode/settings.json", r#"{"permissions": {"deny": ["read_file(vault/**)"]}}"#);
    devbox.write("vault/plans.md", "swordfish");
    symlink("vault/plans.md", devbox.path("AGENTS.md")).unwrap();
    unasking(&devbox).send("Good day").reply();
    devbox.model_heard("Good day").lacks("swordfish");
}

#[test]
fn it_reads_agents_md_and_can_be_the_commander() {
    let devbox = Devbox::with(&ON_CHAT);
    devbox.write("AGENTS.md", "\u{feff}Indent with herring.\r\n");
    unasking(&devbox).send("Hi").reply();
    devbox.model_heard("Indent with herring.");
    let terminal = devbox.attach("");
    terminal.prefixed(" ").enter("%% run v-code tab new --title Errand --prompt Fetch").sees("done: ");
    devbox.model_heard(r"the Agent Commander]\nFetch");
}

/// Enough of an MCP server for one tool, which can be asked to hang or to leave.
const SERVER: &str = r#"while read -r line; do
    id=${line#*\"id\":}; id=${id%%[!0-9]*}
    case $line in
    *'"initialize"'*) result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}';;
    *tools/list*) result='{"tools":[{"name":"ping","inputSchema":{"type":"object"}}]}';;
    *leave*) exit;;
    *hang*) echo $$ > hung; continue;;
    *tools/call*) result='{"content":[{"type":"text","text":"pong"}]}';;
    *'"id"'*) echo "{\"jsonrpc\":\"2.0\",\"id\":$id,\"error\":{\"code\":-32601,\"message\":\"No\"}}"; continue;;
    *) continue;;
    esac
    echo "{\"jsonrpc\":\"2.0\",\"id\":$id,\"result\":$result}"
done"#;

#[test]
fn an_mcp_server_that_hangs_holds_up_neither_the_others_nor_a_stop() {
    let devbox = Devbox::with(&ON_CHAT);
    devbox.install("server", SERVER);
    let servers = json!({ "good": { "command": "server" }, "mute": { "command": "sleep", "args": ["600"] } });
    devbox.write("~/.vcode/mcp.json", &json!({ "mcpServers": servers }).to_string());
    let tab = unasking(&devbox);
    assert_eq!(call(&tab, "mcp__good__ping", json!({})), "pong");
    tab.read().has("MCP server");
    let offered = devbox.model.requests().pop().unwrap()["tools"].as_array().unwrap().clone();
    assert!(offered.iter().all(|tool| tool["function"]["parameters"]["properties"].is_object()));
    tab.send(r#"%% tool mcp__good__ping {"please": "hang"}"#);
    devbox.process_in("hung");
    tab.run("stop").ok();
    tab.failure();
    assert_eq!(call(&tab, "mcp__good__ping", json!({})), "pong");
}

#[test]
fn an_mcp_server_that_has_died_is_back_for_the_next_turn() {
    let devbox = Devbox::with(&ON_CHAT);
    devbox.install("server", SERVER);
    devbox.write("~/.vcode/mcp.json", r#"{"mcpServers": {"frail": {"command": "server"}}}"#);
    let tab = unasking(&devbox);
    call(&tab, "mcp__frail__ping", json!({ "please": "leave" })).has("Its server failed");
    assert_eq!(call(&tab, "mcp__frail__ping", json!({})), "pong");
    tab.read().has("frail has ended");
}

#[test]
fn an_opened_edit_has_the_files_own_line_numbers_and_no_credential() {
    let devbox = Devbox::with(&ON_CHAT);
    devbox.write("list", &format!("1\n2\n3\n4\n5\n6\nseven\n{KEY}\n"));
    let tab = unasking(&devbox);
    call(&tab, "update_file", json!({ "path": "list", "old": "seven", "new": "seven\nand a half" }));
    let terminal = devbox.attach("");
    terminal.click("Edit list  +1").sees("@@ -5,4 +5,5 @@").sees("│ +and a half").sees("[a credential]");
    tab.run("read --json").ok().lacks(KEY);
}

#[test]
fn a_plans_row_names_it_and_opens_to_all_of_it() {
    let devbox = Devbox::with(&ON_CHAT);
    let tab = devbox.new_tab("--permission-mode plan");
    let plan = json!({ "plan": "## Plan\n1. Mend **login**\n2. Test **it**" });
    tab.send(&format!("%% tool present_plan {plan}\n%% say Begun")).card();
    tab.run("approve").ok();
    tab.reply();
    devbox.attach("").click("✓ Plan Mend login").sees("2. Test it");
}
