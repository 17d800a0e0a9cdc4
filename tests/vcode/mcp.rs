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
