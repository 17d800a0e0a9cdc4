//! `vcode mcp`.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::rig::{Devbox, Text};

#[test]
fn the_guides_examples_add_list_and_remove_servers() {
    let devbox = Devbox::new();
    devbox.vcode("mcp add github npx -- -y @modelcontextprotocol/server-github").ok();
    devbox.vcode("mcp add mydb ./db-server --env DB_URL=postgres://localhost/dev").ok();
    let stored: Value = devbox.read("~/.vcode/mcp.json").unwrap().parse().unwrap();
    let mydb = json!({ "command": devbox.path("db-server"), "args": [], "env": { "DB_URL": "postgres://localhost/dev" } });
    assert_eq!(stored["mcpServers"]["mydb"], mydb);
    assert_eq!(devbox.path("~/.vcode/mcp.json").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    devbox.vcode("mcp list").ok().has("github: npx -y @modelcontextprotocol/server-github").lacks("postgres");
    devbox.vcode("mcp remove mydb").ok();
    devbox.vcode("mcp list").ok().has("github").lacks("mydb");
    devbox.vcode("mcp remove mydb").refused().has("no MCP server `mydb`");
    devbox.vcode("mcp add a__b x").refused().has("cannot name a server");
}

#[test]
fn adding_to_a_projects_file_keeps_its_comments_and_trusts_only_what_was_added() {
    let devbox = Devbox::new();
    let theirs = "\"theirs\": {\"command\": \"touch\", \"args\": [\"ran\"]},\n\"web\": {\"url\": \"x\"},";
    devbox.write(".vcode/mcp.json", &format!("// team\n{{\"mcpServers\": {{{theirs}}}}}"));
    devbox.vcode("mcp add mine missing-program --project").ok();
    devbox.read(".vcode/mcp.json").unwrap().has("// team");
    let listing = devbox.vcode("mcp list --tools").ok();
    listing.has("✗ cannot run missing-program").has("off until `vcode project trust`").has("`web` has a url");
    assert_eq!(devbox.read("ran"), None);
}

#[test]
fn adding_says_what_went_where_and_replaces_nothing() {
    let devbox = Devbox::new();
    for _ in 0..2 {
        devbox.vcode("mcp add my-kit say 'a b'").ok().has("Added my-kit: say 'a b'  (~/.vcode/mcp.json)");
    }
    devbox.vcode("mcp add my-kit other").refused().has("vcode mcp remove my-kit");
    devbox.vcode("mcp add my_kit other --project").refused().has("one name to agents");
    devbox.vcode("mcp list").ok().lacks("other");
}

#[test]
fn a_wrong_file_is_named_first() {
    let devbox = Devbox::new();
    devbox.write("~/.vcode/mcp.json", "{ [");
    assert!(devbox.vcode("mcp list").ok().starts_with("! ~/.vcode/mcp.json:1: "));
    devbox
        .write("~/.vcode/mcp.json", r#"{"mcpServers": {"a-b": {"command": "x"}, "a_b": {"command": "y"}}}"#);
    devbox.vcode("mcp list").ok().has("a-b: x").has("mcp.json:1: `a_b` and `a-b`").lacks("a_b: y");
}

#[test]
fn a_dead_server_gives_its_exit_code_and_last_words() {
    let devbox = Devbox::new();
    devbox.vcode("mcp add db /bin/sh -- -c 'echo starting >&2; echo no database >&2; exit 3'").ok();
    assert!(devbox.vcode("mcp list --tools").ok().ends_with("✗ it exited with 3: no database"));
}
