//! Settings files, trust, hooks and memory.

use std::fs;
use std::os::unix::fs::symlink;

use super::Outcome::{Allow, Ask, Deny};
use super::World;
use crate::model::Mode;
use crate::policy::{Verdict, allow_always};

const SHARED: &str = ".vcode/settings.json";
const LOCAL: &str = ".vcode/settings.local.json";
const PERSONAL: &str = "../.vcode/settings.json";

fn always(world: &World, rule: &str) -> Result<(), String> {
    allow_always(&[rule.into()], &world.place.repository(), &world.place.paths)
}

fn problems(world: &World) -> Vec<String> {
    world.place.survey().problems.iter().map(|problem| world.place.shortened(problem)).collect()
}

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    let text =
        "\u{feff}{ // mine\r\n \"permissions\": { /* no */ \"deny\": [\"run_command(make)\",], },\r\n}\r\n";
    let utf16: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16] {
        let world = World::new();
        world.put(SHARED, bytes);
        assert_eq!((world.outcomes(&world.run("make")), problems(&world)), ([Deny; 4], vec![]));
    }
}

#[test]
fn while_a_file_cannot_be_read_everything_asks() {
    for text in [
        "{\n\"permissions\": {\"deny\": [\"a}}",
        "{\n\"permissions\": []}",
        "{\n\"permissions\": {\"deny\": [1]}}",
    ] {
        let world = World::with_rules(&["*"], &[]);
        world.put(SHARED, text);
        assert_eq!(world.outcomes(&world.read("README.md")), [Ask; 4]);
        assert_eq!(world.outcomes(&world.run("make")), [Deny, Ask, Ask, Ask]);
        assert!(problems(&world)[0].starts_with(".vcode/settings.json:2: "), "{:?}", problems(&world));
        world.put(SHARED, "");
        assert_eq!(world.outcomes(&world.read("README.md")), [Allow; 4]);
    }
}

#[test]
fn a_wrong_entry_is_named_and_the_rest_holds() {
    let world = World::new();
    world.put(
        SHARED,
        r#"{"permissions": {"deny": [
        "Bash(rm*)",
        "run_command(make",
        "run_command(make)"], "deny": "run_command(just)",
        "denied": []}}"#,
    );
    let lines: Vec<_> =
        problems(&world).iter().map(|problem| problem.split(' ').take(2).collect::<String>()).collect();
    assert_eq!(
        lines,
        [2, 3, 5]
            .iter()
            .zip(["`Bash`", "`run_command(make`", "`denied`"])
            .map(|(line, what)| format!("{SHARED}:{line}:{what}"))
            .collect::<Vec<_>>()
    );
    assert_eq!(["make", "just"].map(|line| world.outcome(Mode::Full, &world.run(line))), [Deny; 2]);
}

#[test]
fn a_repositorys_allow_rules_need_trust_each_as_it_stands() {
    for file in [SHARED, LOCAL] {
        let world = World::new();
        let outcomes = || ["make", "just", "mine"].map(|line| world.outcome(Mode::Ask, &world.run(line)));
        world.put(file, r#"{"permissions": {"allow": ["run_command(make)"]}}"#);
        always(&world, "run_command(mine)").unwrap();
        assert_eq!(outcomes(), [Ask, Ask, Allow]);
        world.trust();
        world.put(
            file,
            r#"{"permissions": {"allow": ["run_command(make)", "run_command(just)", "run_command(mine)"]}}"#,
        );
        assert_eq!(outcomes(), [Allow, Ask, Allow]);
    }
}

#[test]
fn a_vendors_files_are_trusted_until_one_changes() {
    let world = World::new();
    fs::remove_file(world.path(".codex")).unwrap();
    world.put(".claude/settings.json", "{}");
    let is_trusted = || !world.place.survey().vendors_files.is_empty();
    assert!(!is_trusted());
    world.trust();
    assert!(is_trusted());
    world.put(".claude/settings.json", "[]");
    assert!(!is_trusted());
}

#[test]
fn a_worktree_has_its_repositorys_rules_and_trust_and_an_impostor_has_not() {
    let mut world = World::new();
    always(&world, "run_command(make)").unwrap();
    world.put(".git/worktrees/fix/gitdir", format!("{}/fix/.git\n", world.home.display()));
    for (name, expected) in [("fix", Allow), ("impostor", Ask)] {
        world.put(
            &format!("../{name}/.git"),
            format!("gitdir: {}\n", world.path(".git/worktrees/fix").display()),
        );
        world.place.root = world.home.join(name);
        world.place.folders = vec![world.place.root.clone()];
        assert_eq!(world.outcome(Mode::Ask, &world.run("make")), expected, "{name}");
    }
}

#[test]
fn writing_a_rule_keeps_comments_and_order_and_keeps_the_file_out_of_git() {
    let world = World::new();
    let before = "{\n  // why\n  \"permissions\": {\n    \"deny\": [],\n    \"allow\": [\n      \"mcp__z\" // last\n    ]\n  }\n}\n";
    world.put(LOCAL, before);
    (0..2).for_each(|_| always(&world, "run_command(say \"a\")").unwrap());
    let after = before.replace("\" // last\n", "\", // last\n      \"run_command(say \\\"a\\\")\"\n");
    assert_eq!(fs::read_to_string(world.path(LOCAL)).unwrap(), after);
    assert_eq!(
        fs::read_to_string(world.path(".vcode/.gitignore")).unwrap(),
        ".gitignore\nsettings.local.json\n"
    );
}

#[test]
fn a_rule_is_not_written_to_a_broken_file_or_through_a_link_that_leads_away() {
    let world = World::with_rules(&[], &[]);
    world.put(LOCAL, "{ [");
    assert!(always(&world, "mcp__a").unwrap_err().contains("settings.local.json:1"));
    assert_eq!(fs::read_to_string(world.path(LOCAL)).unwrap(), "{ [");
    fs::remove_file(world.path(LOCAL)).unwrap();
    symlink(world.path(PERSONAL), world.path(LOCAL)).unwrap();
    assert!(always(&world, "mcp__a").unwrap_err().contains("leads out"));
}

#[test]
fn a_hook_hears_of_what_it_matches_and_blocks_by_failing() {
    let world = World::with_rules(&[], &[]);
    world.put("audit.sh", "cat > heard; echo 'not on Fridays' >&2; exit 3");
    world.put(
        PERSONAL,
        r#"{"hooks": {"PreToolUse": [{"matcher": "read_file | create_*", "command": "sh audit.sh"}]}}"#,
    );
    assert_eq!(world.outcome(Mode::Full, &world.write("README.md")), Allow);
    let Verdict::Deny(reason) = world.verdict(Mode::Full, &world.write("new")) else { panic!("not blocked") };
    assert!(reason.ends_with("exited with 3:\nnot on Fridays"), "{reason}");
    let heard: serde_json::Value = serde_json::from_slice(&fs::read(world.path("heard")).unwrap()).unwrap();
    assert_eq!(
        [&heard["event"], &heard["action_type"], &heard["input"]["content"]],
        ["PreToolUse", "create_file", "one\n2\nthree\n"]
    );
    assert_eq!(world.outcome(Mode::AcceptEdits, &world.write("audit.sh")), Ask);
}

#[test]
fn a_hooks_script_is_guarded_however_its_folder_is_spelled() {
    let world = World::new();
    world.put("audit.sh", "");
    for folder in [".", "$VCODE_PROJECT_DIR", "${VCODE_PROJECT_DIR}", "$PWD"] {
        let hook = serde_json::json!({ "command": format!("sh \"{folder}/audit.sh\"") });
        world.put(PERSONAL, serde_json::json!({ "hooks": { "Stop": [hook] } }).to_string());
        assert_eq!(world.outcome(Mode::AcceptEdits, &world.write("audit.sh")), Ask, "{folder}");
    }
}

#[test]
fn memory_takes_imports_one_hop_and_none_that_is_denied_or_outside() {
    let world = World::with_rules(&[], &["read_file(.env)"]);
    world.put("../.vcode/VCODE.md", "personal @~/site-old/mine.md");
    world.put("../site-old/mine.md", "imported-from-home");
    world.put("VCODE.md", "\u{feff}shared\r\nSee @docs/a.md, @.env @away/secret.txt `@docs/b.md` @nobody");
    world.put("VCODE.local.md", "local-note");
    world.put("docs/a.md", "first-hop @b.md");
    world.put("docs/b.md", "second-hop");
    world.put(".env", "password");
    let memory = world.place.survey().memory;
    let places = ["personal", "imported-from-home", "shared\nSee", "first-hop", "local-note"]
        .map(|part| memory.find(part));
    assert!(places[0].is_some() && places.is_sorted(), "{memory}");
    assert!(!["second-hop", "password", "three"].iter().any(|part| memory.contains(part)), "{memory}");
    assert!(
        matches!(&problems(&world)[..], [denied, outside] if denied.contains("denies it") && outside.contains("outside"))
    );
}

#[test]
fn an_agent_is_started_again_when_its_folders_change() {
    let mut world = World::new();
    let before = world.place.survey().launch_print();
    world.place.folders.pop();
    assert_ne!(world.place.survey().launch_print(), before);
}

#[test]
fn servers_that_are_added_at_once_are_all_kept() {
    let world = World::new();
    let server = &serde_json::from_str(r#"{ "command": "true" }"#).unwrap();
    let file = &world.place.paths.mcp();
    std::thread::scope(|scope| {
        for number in 0..16 {
            scope.spawn(move || crate::config::mcp::add(file, &format!("s{number}"), server).unwrap());
        }
    });
    assert_eq!(world.place.survey().mcp_servers.len(), 16);
}

#[test]
fn while_an_entry_that_would_forbid_is_wrong_everything_asks() {
    for (text, words) in [
        (r#""permissions": {"deny": ["run_command(make"]}"#, "closing"),
        (r#""permissions": {"deny": ["Read(.env*)"]}"#, "write read_file"),
        (r#""permissions": {"disallow": []}"#, "`disallow`"),
        (r#""permission": {}"#, "`permission`"),
        (r#""rules": {"deny": []}"#, "`rules`"),
        (r#""deny": []"#, "`deny`"),
        (r#""hooks": {"preToolUse": []}"#, "`preToolUse`"),
        (r#""hooks": {"PreToolUse": [{"matcher": "Bash", "command": "true"}]}"#, "write run_command"),
        (r#""hooks": {"PreToolUse": [{"comand": "true"}]}"#, "command"),
        (
            r#""hooks": {"PreToolUse": [{"hooks": [{"command": "true"}]}]}"#,
            r#"as in {"matcher": "*", "command""#,
        ),
    ] {
        let world = World::new();
        world.put(PERSONAL, format!("{{\n{text}}}"));
        let Verdict::Ask(card) = world.verdict(Mode::Full, &world.run("make")) else { panic!("{text}") };
        assert!(card.remark.contains("settings.json:2: ") && card.remark.contains(words), "{}", card.remark);
    }
}

#[test]
fn a_wrong_entry_that_would_forbid_nothing_is_only_reported() {
    for text in [
        r#""permissions": {"allow": ["Bash(ls)"]}"#,
        r#""permissions": {"allow": [1]}"#,
        r#""permissions": {"alow": []}"#,
        r#""model": "big""#,
        r#""hooks": {"PostTooluse": []}"#,
        r#""hooks": {"Stop": [{}]}"#,
        r#""hooks": {"PostToolUse": [{"matcher": "Edit", "command": "true"}]}"#,
    ] {
        let world = World::new();
        world.put(PERSONAL, format!("{{{text}}}"));
        assert_eq!(
            (world.outcome(Mode::Full, &world.run("make")), problems(&world).len()),
            (Allow, 1),
            "{text}"
        );
    }
}

#[test]
fn a_vendors_file_names_what_it_runs_and_stays_trusted_when_it_gains_a_schema() {
    let world = World::new();
    let fields = r#" "mcp": {"a": {"command": ["sh", "-c", "echo hi"]}}, "permission": {"bash": "ask"}}"#;
    world.put("opencode.json", format!("{{{fields}"));
    world.put(".codex/config.toml", "[mcp_servers.a]\ncommand = 'npx'\nargs = ['kit']");
    let words: Vec<_> = world.place.survey().untrusted.into_iter().map(|claim| claim.words).collect();
    let ends = ["config.toml, which run `npx kit`", "opencode.json, which run `sh -c 'echo hi'`"];
    assert!(ends.iter().all(|end| words.iter().any(|each| each.ends_with(end))), "{words:?}");
    world.trust();
    world.put("opencode.json", format!("{{\n  \"$schema\": \"https://opencode.ai/config.json\",{fields}"));
    assert_eq!(world.place.survey().untrusted, []);
}

#[test]
fn an_import_that_is_missing_or_outside_is_named_plainly() {
    let world = World::new();
    world.put("../o.md", "outside");
    world.put("VCODE.md", "@gone.md @../o.md @ada.l @types/node @scope/kit@1.2 @src");
    let expected = [
        "~/site/VCODE.md imports @gone.md, and there is no such file.",
        "~/o.md is left out of memory: it is outside the repository.",
    ];
    assert_eq!(problems(&world), expected);
}
