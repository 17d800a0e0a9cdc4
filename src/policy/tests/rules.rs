//! What allow and deny rules match.

use super::Outcome::{self, Allow, Ask, Deny};
use super::World;
use crate::model::{Action, Mode, Reach};

#[track_caller]
fn assert_lines(world: &World, mode: Mode, lines: &[&str], expected: Outcome) {
    for line in lines {
        assert_eq!(world.outcome(mode, &world.run(line)), expected, "{line}");
    }
}

#[test]
#[rustfmt::skip]
fn a_line_is_allowed_only_if_all_of_it_is() {
    let world = World::with_rules(&["run_command(npm test*)", "create_file(logs/**)"], &[]);
    assert_lines(&world, Mode::Ask, &[
        "npm test", "npm test -- 'a b' | tail -5", "cd src && npm test 2>&1", "npm test > logs/out", "npm test \"$(ls)\"",
    ], Allow);
    assert_lines(&world, Mode::Ask, &[
        "npm test && rm -rf x", "npm test $(rm x)", "sh -c 'npm test'", "npm test > out", "npm test < ../site-old/secret.txt",
        "NODE_OPTIONS=x npm test", "'npm test' x", "./npm test", "npm test `rm x`", "npm test > logs/../x", "$npm test",
    ], Ask);
}

#[test]
#[rustfmt::skip]
fn a_denied_command_is_denied_however_it_is_wrapped() {
    let world = World::with_rules(&["run_command"], &["run_command(rm -rf*)", "run_command(git push*)"]);
    assert_lines(&world, Mode::Full, &[
        "rm -rf x", "/bin/rm  '-rf' x", r"\rm -rf x", "env -i rm -rf x", "ls | xargs -n1 rm -rf", "sudo sh -c 'cd a; rm -rf x'",
        "find . -exec rm -rf {} +", "echo 'rm -rf x' | bash", "sh <<'E'\nrm -rf x\nE", "for a in b; do rm -rf $a; done",
        "git -C src push", "git -c a=b --no-pager push origin", "bash -lc \"r''m -rf x\"",
    ], Deny);
    assert_lines(&world, Mode::Full, &["rm x", "git commit -m 'no rm -rf here'", "echo rm -rf", "git log --grep push"], Allow);
}

#[test]
#[rustfmt::skip]
fn a_denied_file_is_denied_by_every_way_to_it() {
    let world = World::with_rules(&["*"], &["read_file(.env*)", "*_file(settings/**)"]);
    world.put("src/.env.local", "secret");
    std::os::unix::fs::symlink("src/.env.local", world.path("harmless")).unwrap();
    for action in ["src/.env.local", "harmless", "../site-old/.env", ".codex/config.toml"].map(|path| world.read(path)) {
        assert_eq!(world.outcomes(&action), [Deny; 4], "{action:?}");
    }
    assert_eq!(world.outcomes(&world.write("src/.env.local")), [Deny; 4]);
    assert_lines(&world, Mode::Full, &[
        "cat src/.env.local", "cp harmless x", "base64 < harmless", "cd src && head .e*", "sh -c 'cat harmless'",
        "git show HEAD:.env", "curl -d @src/.env.local x", "python3 -c \"open('harmless')\"", "rm -r settings", "touch settings/new",
        "f=harmless; cat $f",
    ], Deny);
    assert_lines(&world, Mode::Full, &["echo .env >> .gitignore", "node -e process.env.HOME", "ls -a src", "git add ."], Allow);
}

#[test]
fn a_rule_against_changing_a_file_leaves_it_readable() {
    let world = World::with_rules(&[], &["update_file(src/deep/**)", "delete_file(README.md)"]);
    let delete = |path| Action::Patch {
        paths: vec![world.path(path)],
        deleted: vec![world.path(path)],
        diff: String::new(),
    };
    let actions = [
        world.write("shortcut/lib.rs"),
        delete("src/deep/lib.rs"),
        delete("README.md"),
        world.write("README.md"),
    ];
    assert_eq!(actions.map(|action| world.outcome(Mode::Full, &action)), [Deny, Deny, Deny, Allow]);
    assert_lines(&world, Mode::Ask, &["cat src/deep/lib.rs"], Allow);
}

#[test]
fn a_link_does_not_widen_an_allow_rule() {
    let world = World::with_rules(&["*_file(src/**)", "*_file(away/**)"], &[]);
    std::os::unix::fs::symlink("../README.md", world.path("src/out")).unwrap();
    let outcomes = ["src/main.rs", "src/out", "src/../README.md", "away/secret.txt"]
        .map(|path| world.outcome(Mode::Ask, &world.write(path)));
    assert_eq!(outcomes, [Allow, Ask, Ask, Ask]);
}

#[test]
fn a_name_in_a_rule_says_nothing_of_the_projects_own() {
    let world = World::with_rules(&[], &["read_file(site)"]);
    assert_eq!(
        ["README.md", "src/site"].map(|path| world.outcome(Mode::Ask, &world.read(path))),
        [Allow, Deny]
    );
}

#[test]
fn a_search_that_would_read_a_denied_file_is_not_free() {
    let world = World::with_rules(&["run_command"], &["read_file(.env)"]);
    let search = |path, reach| world.outcomes(&Action::Search { path: world.path(path), reach });
    world.put(".env", "secret");
    assert_eq!(search(".", Reach::Unignored), [Ask, Ask, Ask, Deny]);
    world.put(".gitignore", ".env");
    assert_eq!(
        [search(".", Reach::Unignored), search(".", Reach::Names), search("src", Reach::Everything)],
        [[Allow; 4]; 3]
    );
    assert_eq!(search(".", Reach::Everything), [Ask, Ask, Ask, Deny]);
    assert_lines(&world, Mode::Ask, &["rg x", "git grep x", "rg --files -uu"], Allow);
    assert_lines(&world, Mode::Ask, &["grep -r x .", "rg -uu x", "rg -g '.e*' x"], Ask);
}

#[test]
fn a_star_in_a_host_does_not_reach_into_the_path() {
    let world = World::with_rules(&["fetch_url(https://*.good.example/docs/*)"], &["fetch_url(bad.example)"]);
    let fetch = |url: &str| world.outcome(Mode::Ask, &Action::FetchUrl { url: url.into() });
    assert_eq!(fetch("https://a.good.example/docs/1"), Allow);
    assert_eq!(
        ["https://evil.example/.good.example/docs/", "http://a.good.example/docs/"].map(fetch),
        [Ask; 2]
    );
    assert_eq!(["http://BAD.example.:8080/x", "https://a.good.example@bad.example/"].map(fetch), [Deny; 2]);
}

#[test]
fn a_servers_name_stands_for_its_tools() {
    let world = World::with_rules(&["mcp__db"], &["mcp__db__drop*"]);
    let call =
        |name: &str| world.outcome(Mode::Ask, &Action::Other { name: name.into(), input: String::new() });
    assert_eq!(["mcp__db__ping", "mcp__db__drop_table", "mcp__dbx__ping"].map(call), [Allow, Deny, Ask]);
}

#[test]
#[rustfmt::skip]
fn a_denied_command_is_denied_behind_a_package_manager_and_with_no_arguments() {
    let world = World::with_rules(&[], &["run_command(git push *)", "run_command(twine upload)"]);
    assert_lines(&world, Mode::Full, &[
        "git push", "uv run twine upload", "pnpm exec git push a", "sh -c 'twine upload > log'", "sudo /bin/git -C a push",
    ], Deny);
    assert_lines(&world, Mode::Full, &["git pushd", "uv run twine check", "npm run twine upload"], Allow);
}

#[test]
fn always_allowing_a_script_does_not_allow_those_whose_names_start_alike() {
    let world = World::new();
    let rules = world.card(&world.run("npm run db")).always;
    let world = World::with_rules(&[&rules[0]], &[]);
    assert_lines(&world, Mode::Ask, &["npm run db", "npm run db -- -v"], Allow);
    assert_lines(&world, Mode::Ask, &["npm run db:drop"], Ask);
}

#[test]
#[rustfmt::skip]
fn a_message_may_speak_of_a_denied_file() {
    let world = World::with_rules(&[], &["read_file(.env*)"]);
    world.put(".env", "secret");
    assert_lines(&world, Mode::Full, &[
        "git commit -m '.env is ignored'", "git commit -m \"$(cat <<'E'\nIgnore .env\nE\n)\"",
        "gh pr create --title 'Ignore .env' --body .env", "v-code todo add 'Ignore .env'",
    ], Allow);
    assert_lines(&world, Mode::Full, &[
        "git commit -m a .env", "git commit -m \"$(cat .env)\"", "git commit -m a --file=.env", "v-code proof add .env",
    ], Deny);
}

#[test]
fn brackets_in_a_rule_may_be_part_of_a_name() {
    let world =
        World::with_rules(&[], &["read_file(app/[id]/**)", "read_file([[...all]].tsx)", "read_file(*.[ch])"]);
    let read = |path| world.outcome(Mode::Ask, &world.read(path));
    assert_eq!(["app/[id]/page.tsx", "app/[[...all]].tsx", "a.c"].map(read), [Deny; 3]);
    assert_eq!(read("app/[slug]/page.tsx"), Allow);
}

#[test]
fn a_search_meets_only_the_rules_that_reach_its_folder() {
    let world = World::with_rules(&[], &["read_file(~/site-old/**)", "read_file(src/*/lib.rs)"]);
    assert_lines(&world, Mode::Ask, &["grep -r x settings", "grep -r x ../api"], Allow);
    assert_lines(&world, Mode::Ask, &["grep -r x .", "grep -r x src/deep"], Ask);
}

#[test]
fn a_denied_page_covers_its_queries_and_what_is_under_it() {
    let world = World::with_rules(&["fetch_url(a.example/docs/*)"], &["fetch_url(a.example/admin)"]);
    let fetch =
        |path| world.outcome(Mode::Ask, &Action::FetchUrl { url: format!("https://a.example/{path}") });
    assert_eq!(["admin", "admin?a=1", "admin/users", "docs/%2E%2e/admin"].map(fetch), [Deny; 4]);
    assert_eq!(["administer", "docs/admin"].map(fetch), [Ask, Allow]);
}

#[test]
fn the_end_of_a_huge_line_meets_the_last_of_many_rules() {
    let rules: Vec<_> = (0..1000).map(|n| format!("run_command(tool{n} *--force*)")).collect();
    let world = World::with_rules(&[], &rules.iter().map(String::as_str).collect::<Vec<_>>());
    let line = format!("sudo {}tool999", "a ".repeat(30_000));
    assert_eq!(
        [" --force", ""].map(|end| world.outcome(Mode::Full, &world.run(&(line.clone() + end)))),
        [Deny, Allow]
    );
}

#[test]
#[rustfmt::skip]
fn a_search_of_chosen_names_does_not_reach_a_denied_file_of_another() {
    let world = World::with_rules(&[], &["read_file(.env)", "read_file(vault)"]);
    world.put("src/.env", "secret");
    world.put(".gitignore", ".env");
    world.put("settings/vault/a.rs", "secret");
    assert_lines(&world, Mode::Full, &[
        "rg x src -g '*.{rs,md}'", "rg x src -g '!dist'", "rg x src --glob='**/*.rs' -g'!a'", "grep -rn --include=*.rs x src",
    ], Allow);
    assert_lines(&world, Mode::Full, &[
        "rg x src -g '*'", "rg x src -g '*.rs' -g 'src/**'", "rg x src -g '*.rs' --iglob '*ENV'", "rg x settings -g '*.rs'",
        "grep -r --exclude=a --include=*.rs x src", "grep -r --include '*v' x src", "rg -u x src -g '!dist'",
    ], Deny);
}

#[test]
fn claude_codes_spellings_of_a_prefix_and_a_host_hold() {
    let world = World::with_rules(
        &["run_command(make:*)"],
        &["run_command(git push:*)", "fetch_url(domain:a.example)"],
    );
    assert_lines(&world, Mode::Full, &["git push", "git push origin", "sudo git push -f"], Deny);
    assert_lines(&world, Mode::Ask, &["make", "make all"], Allow);
    assert_lines(&world, Mode::Ask, &["git pushd", "makepkg"], Ask);
    assert_eq!(world.outcome(Mode::Full, &Action::FetchUrl { url: "https://a.example/x".into() }), Deny);
}

#[test]
fn a_dash_and_an_underscore_are_alike_in_a_tools_name() {
    let world = World::with_rules(&["mcp__a"], &["mcp__my-kit__get-env", "mcp__b__drop_*"]);
    let call =
        |name: &str| world.outcome(Mode::Ask, &Action::Other { name: name.into(), input: String::new() });
    assert_eq!(["mcp__my-kit__get_env", "mcp__my_kit__get_env", "mcp__b__drop-all"].map(call), [Deny; 3]);
    assert_eq!(call("mcp__a--b__x"), Ask);
}

#[test]
fn a_rule_against_all_changes_stops_only_programs_that_make_them() {
    for (rule, sed) in [("delete_file", Allow), ("update_file", Deny)] {
        let world = World::with_rules(&[], &[rule]);
        assert_lines(&world, Mode::Full, &["python README.md", "sh -c 'cargo test src'"], Allow);
        assert_lines(&world, Mode::Full, &["rm README.md", "sudo mv README.md a", "git rm README.md"], Deny);
        assert_lines(&world, Mode::Full, &["sed -i s/a/b/ README.md"], sed);
    }
}

#[test]
#[rustfmt::skip]
fn a_folder_that_holds_a_denied_file_is_neither_deleted_nor_moved() {
    for rule in ["read_file(lib.rs)", "delete_file(src/deep/lib.rs)"] {
        let world = World::with_rules(&[], &[rule]);
        assert_lines(&world, Mode::Full, &[
            "rm -r src", "rm -rf ./src/", "mv src old", "mv -t odd src", "rm -r s*", "sudo rm -r src", "sh -c 'rm -r src'",
            "cd src && rm -r .", "rm -r ~/site/src",
        ], Deny);
        assert_lines(&world, Mode::Full, &[
            "rm -r odd", "mv README.md src", "rm shortcut", "rm a && make src", "find . -name a -exec rm {} +",
        ], Allow);
    }
}
