//! Modes, paths, grants and cards.

use std::fs;
use std::process::Command;

use super::Outcome::{self, Allow, Ask, Deny};
use super::World;
use crate::model::{Action, Detail, Mode, Question, Replacement};
use crate::policy::allow_always;

fn assert_paths(action: fn(&World, &str) -> Action, paths: &[&str], expected: [Outcome; 4]) {
    let world = World::new();
    for path in paths {
        assert_eq!(world.outcomes(&action(&world, path)), expected, "{path}");
    }
}

fn search(world: &World, path: &str) -> Action {
    Action::Search { path: world.path(path), reach: Default::default() }
}

fn fetch(url: &str) -> Action {
    Action::FetchUrl { url: url.into() }
}

fn tool(name: &str) -> Action {
    Action::Other { name: name.into(), input: "{}".into() }
}

fn update(world: &World, old: &str, new: &str, everywhere: bool) -> Action {
    let replacements = vec![Replacement { old: old.into(), new: new.into(), everywhere }];
    Action::UpdateFile { path: world.path("README.md"), replacements }
}

#[test]
fn reads_are_free_inside_the_folders() {
    let paths = ["README.md", "missing/file", "../api/notes.txt", "away/../site/src", ".git/config"];
    assert_paths(World::read, &paths, [Allow; 4]);
    assert_paths(search, &[".", "src"], [Allow; 4]);
}

#[test]
fn reads_ask_wherever_links_and_dots_lead_outside() {
    let paths =
        ["../site-old", "away/secret.txt", "away/../x", "dangling", "new/../../x", "loop", "/proc/self/cwd"];
    assert_paths(World::read, &paths, [Ask, Ask, Ask, Allow]);
}

#[test]
fn accept_edits_covers_only_the_folders() {
    assert_paths(
        World::write,
        &["README.md", "new/file", "../api/x", ".gitignore"],
        [Deny, Ask, Allow, Allow],
    );
    assert_paths(World::write, &["../x", "dangling", "new/../away/x", "loop"], [Deny, Ask, Ask, Allow]);
}

#[test]
fn editing_what_grants_power_asks_every_time() {
    let paths =
        [".git/hooks/x", "src/.Claude/x", ".mcp.json", ".vcode/x", "innocent", "settings/x", "src/HEAD"];
    assert_paths(World::write, &paths, [Deny, Ask, Ask, Allow]);

    let world = World::with_rules(&["*_file", "run_command"], &[]);
    for action in
        [world.write(".mcp.json"), world.run("echo > .mcp.json"), world.run("cp a .vcode/settings.json")]
    {
        assert_eq!((world.outcome(Mode::AcceptEdits, &action), world.card(&action).always), (Ask, vec![]));
    }
}

#[test]
fn a_project_under_a_powerful_name_is_still_editable() {
    let mut world = World::new();
    world.place.folders = vec![world.path(".claude/worktrees/fix")];
    assert_eq!(world.outcome(Mode::AcceptEdits, &world.write(".claude/worktrees/fix/a.rs")), Allow);
}

#[test]
fn private_state_is_denied_in_every_mode() {
    for action in [World::read, World::write, search] {
        assert_paths(action, &["../.vcode/state", "../.vcode/state/token", "state/new"], [Deny; 4]);
    }
    let world = World::new();
    assert_eq!(world.outcomes(&fetch(&format!("file://{}", world.path("state/token").display()))), [Deny; 4]);
}

#[test]
fn a_search_that_would_reach_private_state_is_never_free() {
    let mut world = World::new();
    world.place.folders = vec![world.home.clone()];
    for (mode, expected) in Mode::ALL.into_iter().zip([Ask, Ask, Ask, Deny]) {
        assert_eq!(world.outcome(mode, &search(&world, "..")), expected);
        assert_eq!(world.outcome(mode, &world.run("grep -r x ~")), expected);
        assert_eq!(world.outcome(mode, &world.run("find ..")), if mode == Mode::Full { Allow } else { Ask });
    }
}

#[test]
fn fetches_tools_and_leaving_the_plan_ask_below_full() {
    let world = World::new();
    for action in
        [fetch("https://example.com"), tool("mcp__db__ping"), Action::LeavePlan { plan: "Go".into() }]
    {
        assert_eq!(world.outcomes(&action), [Ask, Ask, Ask, Allow]);
    }
    assert_eq!(world.outcomes(&Action::Internal), [Allow; 4]);
}

#[test]
fn the_rule_on_a_card_covers_its_kind_and_no_more() {
    let world = World::new();
    world.put("app/[id].ts", "");
    for (asked, rule, covered, other) in [
        (
            world.write("README.md"),
            "update_file(./README.md)",
            world.run("echo > README.md"),
            world.write("src/README.md"),
        ),
        (
            world.write("app/[id].ts"),
            r"update_file(app/\[id\].ts)",
            world.write("app/[id].ts"),
            world.write("app/i.ts"),
        ),
        (
            world.read("away"),
            "read_file(~/site-old)",
            world.run("cat ../site-old/secret.txt"),
            world.read("../site-older"),
        ),
        (
            world.run("npm test -- login"),
            "run_command(npm test*)",
            world.run("npm  'test' a"),
            world.run("npm test; rm x"),
        ),
        (
            world.run("npm run lint"),
            "run_command(npm run lint *)",
            world.run("cd src && npm run lint"),
            world.run("npm run ship"),
        ),
        (
            world.run("rm *.tmp"),
            r"run_command(rm \*.tmp)",
            world.run("rm *.tmp"),
            world.run("rm -rf / a.tmp"),
        ),
        (
            fetch("https://a.example/1"),
            "fetch_url(https://a.example/*)",
            fetch("https://A.example?2"),
            fetch("https://a.example@b.example"),
        ),
        (tool("mcp__db__ping"), "mcp__db__ping", tool("mcp__db__ping"), tool("mcp__db__drop")),
        (tool("WebSearch"), "use_tool(WebSearch)", tool("WebSearch"), tool("Teleport")),
    ] {
        let rules = world.card(&asked).always;
        assert_eq!(rules, [rule.replace('~', world.home.to_str().unwrap())]);
        allow_always(&rules, &world.place.repository(), &world.place.paths).unwrap();
        assert_eq!(
            [&asked, &covered, &other].map(|each| world.outcome(Mode::Ask, each)),
            [Allow, Allow, Ask],
            "{rule}"
        );
    }
}

#[test]
fn allow_rules_do_not_loosen_plan_mode() {
    let world = World::with_rules(&["*"], &[]);
    assert_eq!(
        [world.write("a"), world.run("make")].map(|action| world.outcome(Mode::Plan, &action)),
        [Deny, Deny]
    );
}

#[test]
fn an_edit_card_shows_the_diff_against_the_disk() {
    let world = World::new();
    let card = Question {
        always: vec!["update_file(./README.md)".into()],
        offers_edits: true,
        ..Question::new("Edit README.md", Detail::Diff("@@ -1,3 +1,3 @@\n one\n-two\n+2\n three\n".into()))
    };
    assert_eq!(world.card(&world.write("README.md")), card);
    assert_eq!(world.card(&update(&world, "two", "2", false)), card);
    assert!(world.card(&update(&world, "t", "T", false)).detail.text().ends_with("+Two\n three\n"));
    assert!(world.card(&update(&world, "t", "T", true)).detail.text().ends_with("+Two\n+Three\n"));
    assert_eq!(world.card(&update(&world, "six", "6", false)).detail.text(), "-six\n+6\n");
}

#[test]
fn titles_name_where_a_path_really_leads() {
    let world = World::new();
    assert_eq!(world.card(&world.write("src/new.rs")).title, "Create src/new.rs");
    assert_eq!(world.card(&world.write("dangling")).title, "Create ~/site-old/new.txt");
    assert_eq!(world.card(&world.write("innocent")).title, "Edit .git/config");
}

#[test]
fn a_command_card_shows_the_exact_command() {
    let world = World::new();
    assert_eq!(world.card(&world.run(" make  'a b'\n")).detail, Detail::Plain(" make  'a b'\n".into()));
}

#[test]
fn cards_do_not_read_pipes_devices_or_huge_files() {
    let world = World::new();
    assert!(Command::new("mkfifo").arg(world.path("pipe")).status().unwrap().success());
    fs::File::create(world.path("huge")).unwrap().set_len(1 << 30).unwrap();
    for path in ["pipe", "huge", "/dev/zero", "src"] {
        assert!(world.card(&world.write(path)).detail.text().contains("cannot be shown"), "{path}");
    }
}

#[test]
fn a_tab_opened_deep_in_a_powerful_folder_gains_nothing() {
    let mut world = World::new();
    for folder in [".git/hooks", ".claude/agents", ".github/hooks/more"] {
        world.place.folders = vec![world.path(folder), world.path("")];
        let write = world.write(&format!("{folder}/pre-commit"));
        assert_eq!(
            (world.outcome(Mode::AcceptEdits, &write), world.card(&write).always),
            (Ask, vec![]),
            "{folder}"
        );
    }
}
