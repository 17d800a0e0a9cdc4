//! `v-code proof`.

use super::agents::{CLAUDE, CODEX, COPILOT, GEMINI, ON_MESSAGES, OPENCODE};
use crate::rig::{Devbox, FAKE, Text, eventually};

fn repository(agent: &crate::rig::Agent) -> Devbox {
    let devbox = Devbox::with(agent);
    for (file, text) in [("kept.rs", "one\n"), ("gone.rs", "old\n"), (".gitignore", "heard\npid\n")] {
        devbox.write(file, text);
    }
    devbox.commit_all();
    devbox
}

#[test]
#[ignore = "needs git"]
fn the_diff_is_from_the_merge_base_with_what_is_uncommitted_and_new() {
    let devbox = repository(&FAKE);
    devbox.sh("git switch -qc work; git rm -q gone.rs; git commit -qm Work; git switch -q main; echo x > theirs; git add theirs; git commit -qm On; git switch -q work");
    devbox.sh("echo two >> kept.rs; echo fresh > 'new é.rs'; echo swordfish > .env");
    devbox.write("~/.vcode/settings.json", r#"{"permissions": {"deny": ["read_file(.env)"]}}"#);
    image::RgbImage::new(4, 4).save(devbox.path("~/shot.png")).unwrap();
    let tab = devbox.new_tab("--permission-mode full");
    tab.obeys("v-code proof --base main --shot ~/shot.png --check 'make: ok'")
        .printed()
        .has("4 files, +3 −1 from main")
        .has("not seen");
    tab.read()
        .has("Exit 0\n\nProof of 4 files")
        .has("? [not seen] make: ok")
        .has("new é.rs  +1 −0")
        .has(".v-code-shots/proof-")
        .lacks("theirs");
    tab.run("read --json").ok().has(r" one\n+two").has("+fresh").lacks("swordfish");
    let terminal = devbox.attach("");
    terminal.resize((40, 50)).sees("^O or click to review the diff").press("\x0f").sees("+fresh");
}

#[test]
#[ignore = "needs git"]
fn a_moved_file_shows_only_its_edit_whether_or_not_it_is_added() {
    for moving in ["git mv", "mv"] {
        let devbox = repository(&FAKE);
        devbox.add_tools(&["mv", "sed", "tee"]);
        devbox.sh("seq 500 > big.js; seq 600 700 > same.js; seq -f swordfish%g 50 > .env; seq -f marlin%g 50 > open");
        devbox.sh("git add -A; git commit -qm More");
        for names in ["big.js 'large [1].js'", "same.js moved.js", ".env notes", "open key"] {
            devbox.sh(&format!("{moving} {names}"));
        }
        devbox.sh("sed -i s/^250$/edited/ large*; echo more | tee -a notes >> key");
        devbox.write(
            "~/.vcode/settings.json",
            r#"{"permissions": {"deny": ["read_file(.env)", "read_file(key)"]}}"#,
        );
        let state = || devbox.sh("git status --short; git count-objects");
        let (tab, before) = (devbox.new_tab("--permission-mode full"), state());
        tab.obeys("v-code proof --base main").printed().has("4 files, +3 −1");
        tab.read().has("large (1).js  +1 −1  renamed from big.js").has("moved.js  renamed from same.js");
        tab.run("read --json").ok().has(r"-250\n+edited").lacks("swordfish").lacks("marlin");
        assert_eq!(state(), before);
        let terminal = devbox.attach("");
        terminal.sees("moved.js  renamed from same.js");
        terminal.resize((40, 40)).sees(" ◆ │").sees("large [1].js  +1 −1  renamed").sees("    from big.js");
    }
}

#[test]
#[ignore = "needs git"]
fn a_file_with_no_lines_to_count_says_what_became_of_it() {
    // With no file deleted, the new ones are read without git.
    for (removal, gone) in [("rm gone.rs", "gone.rs  +0 −1  deleted"), ("> gone.rs", "gone.rs  +0 −1\n")]
    {
        let devbox = repository(&FAKE);
        devbox.add_tools(&["chmod"]);
        devbox.sh(r"printf '\0a' > old.bin; git add -A; git commit -qm More");
        devbox.sh(&format!(
            r"{removal}; printf '\0b' > old.bin; printf '\0c' > new.bin; touch empty; chmod +x kept.rs"
        ));
        let tab = devbox.new_tab("");
        tab.obeys("v-code proof --base main").printed().has("5 files");
        let (read, terminal) = (tab.read(), devbox.attach(""));
        read.has(gone);
        for row in ["old.bin  binary", "new.bin  binary, new", "empty  new", "kept.rs  mode changed"] {
            read.has(row);
            terminal.sees(row);
        }
    }
}

#[test]
#[ignore = "needs git"]
fn a_check_that_its_line_leaves_in_doubt_is_to_be_run_alone() {
    let devbox = repository(&ON_MESSAGES);
    let script = "%% run sh -c false && sh -c :; echo \"rc $?\"\n%% run sh -c true && sh -c false\n\
        %% run v-code proof --base main --check 'sh -c :: ok' --check 'sh -c true: ok'\n%% say {result}";
    let tab = devbox.new_tab("--agent vcode --permission-mode full");
    let reply = tab.send(script).reply();
    assert_eq!(reply.matches("Run it alone.").count(), 2, "{reply}");
    tab.read().has("? [not seen] sh -c :").has("? [not seen] sh -c true");
}

#[test]
#[ignore = "needs git"]
fn a_narrow_screen_keeps_the_checks_and_the_files_names_in_sight() {
    let devbox = repository(&FAKE);
    devbox.write("src/components/authentication/helpers/redirect.rs", "new");
    image::RgbImage::new(900, 900).save(devbox.path("~/shot.png")).unwrap();
    let tab = devbox.new_tab("--permission-mode full");
    tab.obeys("v-code proof --base main --shot ~/shot.png --shot ~/shot.png --check 'make: ok'").printed();
    let terminal = devbox.attach("");
    terminal.resize((40, 24)).loses("Shot 1").sees("make: ok [not seen]").sees("…/helpers/redirect.rs  +1");
}

#[test]
#[ignore = "needs git"]
fn a_checks_mark_is_never_split_over_two_rows() {
    let devbox = repository(&FAKE);
    devbox.write("new.rs", "new");
    let tab = devbox.new_tab("--permission-mode full");
    tab.obeys("v-code proof --base main --check 'cargo test: all of 120 passed'").printed();
    let terminal = devbox.attach("");
    terminal.sees("? cargo test: all of 120 passed [not seen]");
    terminal.resize((40, 40)).sees(" ◆ │").sees("    [not seen]");
}

#[test]
#[ignore = "needs git"]
fn the_key_opens_a_long_diff_at_its_start() {
    let devbox = repository(&FAKE);
    let tab = devbox.new_tab("");
    tab.obeys("seq 7000 7500 > long.rs; v-code proof --base main").printed();
    let terminal = devbox.attach("");
    terminal.sees("to review the diff").press("\x0f").sees("+7000").sees("↓ more");
    terminal.press("\x0f").sees("to review the diff").loses("↓ more");
    tab.obeys("seq 7600 7700 >> long.rs; v-code proof --base main").printed();
    terminal.sees("long.rs  +602");
}

#[test]
#[ignore = "needs git"]
fn the_key_shows_the_diff_however_much_opens_above_it() {
    let devbox = repository(&ON_MESSAGES);
    let script = "%% run seq 100; echo two >> kept.rs\n%% run v-code proof --base main\n%% say Done";
    devbox.new_tab("--permission-mode full").send(script).reply();
    devbox.attach("").sees("to review the diff").press("\x0f").sees("│ +two");
}

#[test]
#[ignore = "needs git"]
fn bad_input_is_told_what_to_run_instead() {
    let devbox = repository(&FAKE);
    devbox.write("corrupt.png", "\u{89}PNG");
    devbox.write("~/private.png", "");
    image::GrayImage::new(7_000, 7_000).save(devbox.path("huge.png")).unwrap();
    let tab = devbox.new_tab("");
    for (line, advice) in [
        ("v-code proof --base trunk", "use --base with one of: main"),
        ("v-code proof --base=--output=x", "is no branch"),
        ("v-code proof --base main --check 'npm test'", "has no result"),
        ("v-code proof --base main --shot missing.png", "take the shot first"),
        ("v-code proof --base main --shot corrupt.png", "take the shot again"),
        ("v-code proof --base main --shot huge.png", "scale it down"),
        ("v-code proof --base main --shot ~/private.png", "copy it to ~/.v-code-shots/"),
        ("cd ~ && v-code proof --base main", "outside this tab's project"),
        ("seq 100000 > long.rs && v-code proof --base main", "closer --base"),
    ] {
        tab.obeys(line).printed().has(advice);
    }
    devbox.new_tab("--project Worktop").obeys("v-code proof --base main").printed().has("A proof needs git");
}

#[test]
#[ignore = "needs Claude Code"]
fn each_check_is_set_against_what_really_ran() {
    let devbox = repository(&CLAUDE);
    let checks = ["sh -c true", "sh -c :", "sh -c false", "make"]
        .map(|command| format!("--check '{command}: pass 1, fail 0 (1 failed before)'"));
    let script = format!(
        "%% run sh -c true\n%% run echo two >> kept.rs\n%% run sh -c :\n%% run sh -c false\n%% run v-code proof --base main {}\n%% say {{result}}",
        checks.join(" ")
    );
    let tab = devbox.new_tab("--permission-mode full");
    tab.send(&script).reply().has("sh -c :: read as passed (with a run from before); seen.");
    let read = tab.read();
    read.has("? [stale] sh -c true")
        .has("✓ [seen] sh -c :")
        .has("✗ [contradicted] sh -c false")
        .has("? [not seen] make")
        .lacks("No proof");
    tab.send("%% run echo three >> kept.rs").reply();
    tab.run("read --last 1").ok().has("No proof for this turn, which changed 1 file");
    tab.send("%% run echo notes > README.md").reply();
    tab.run("read --last 1").ok().lacks("No proof");
}

#[test]
#[ignore = "needs git"]
fn a_proof_goes_stale_when_the_code_changes_after_it_and_only_then() {
    for (later, is_stale) in [
        ("%% run echo three >> kept.rs", true),
        ("%% run echo one > kept.rs", true),
        ("%% run rm gone.rs", true),
        ("%% run git rm -q gone.rs", true),
        ("%% run rm new.rs", true),
        ("%% run git mv gone.rs moved.rs", true),
        ("%% write made.rs new", true),
        ("%% run touch kept.rs; echo notes > README.md", false),
        ("%% run git add -A && git commit -qm Work && git switch -q main && git merge -q work", false),
    ] {
        let devbox = repository(&ON_MESSAGES);
        devbox.sh("git switch -qc work; echo two >> kept.rs; echo new > new.rs");
        // No command of the tab's names the proof.
        devbox.write("~/prove", "v-code proof --base main --check 'sh -c true: ok'");
        let tab = devbox.new_tab("--agent vcode --permission-mode full");
        tab.send(&format!("%% run sh -c true\n%% run sh ~/prove\n{later}")).reply();
        let read = tab.read();
        read.has(if is_stale { "? [stale] sh -c true" } else { "✓ [seen] sh -c true" }).lacks("No proof");
        assert_eq!(read.contains("This proof is stale"), is_stale, "{read}");
    }
}

#[test]
#[ignore = "needs git"]
fn a_turn_that_is_stopped_still_gets_its_proof_checked() {
    let devbox = repository(&ON_MESSAGES);
    let tab = devbox.new_tab("--agent vcode --permission-mode full");
    tab.send("%% run v-code proof --base main\n%% run rm gone.rs; echo > ~/gone; sleep 600");
    devbox.line_in("~/gone");
    tab.run("stop").ok();
    eventually("the proof", || tab.read().contains("This proof is stale"));
}

#[test]
#[ignore = "needs git"]
fn a_new_file_that_is_too_large_to_show_is_still_counted() {
    let devbox = repository(&FAKE);
    devbox.write("long.rs", "let a_line = \"of some length\";\n".repeat(100_000).trim_end());
    devbox.write("blob", &"\0\n".repeat(1 << 20));
    let tab = devbox.new_tab("");
    tab.obeys("v-code proof --base main").printed().has("2 files, +100000 −0");
}

#[test]
#[ignore = "needs every agent"]
fn a_command_that_was_denied_is_not_seen_and_one_that_failed_is_contradicted() {
    let prove = "%% run v-code proof --base main --check 'sh -c false: ok'";
    for agent in [CLAUDE, CODEX, OPENCODE, COPILOT, GEMINI, ON_MESSAGES] {
        let devbox = repository(&agent);
        let tab = devbox.new_tab(&format!("--agent {}", agent.name));
        for (decision, mark) in [("--deny", "[not seen]"), ("", "[contradicted]")] {
            tab.send("%% run sh -c false").card();
            tab.run(&format!("approve {decision}")).ok();
            tab.reply();
            tab.send(prove).reply();
            tab.run("read --last 1").ok().has(mark);
        }
    }
}

#[test]
#[ignore = "needs Codex"]
fn a_command_that_may_not_leave_the_sandbox_is_not_seen() {
    let devbox = repository(&CODEX);
    let tab = devbox.new_tab("--agent codex");
    let call =
        r#"{"cmd": "sh -c true", "sandbox_permissions": "require_escalated", "justification": "It must"}"#;
    tab.send(&format!("%% tool exec_command {call}")).card();
    tab.run("approve").ok();
    tab.card().has("outside the sandbox");
    tab.run("approve --deny").ok();
    tab.reply();
    tab.send("%% run v-code proof --base main --check 'sh -c true: ok'").reply();
    tab.read().has("[not seen] sh -c true");
}

#[test]
#[ignore = "needs git"]
fn a_deletion_makes_a_check_stale_only_if_it_came_after_the_check() {
    let devbox = repository(&ON_MESSAGES);
    let tab = devbox.new_tab("--agent vcode --permission-mode full");
    let proof = "%% run sleep 0.1; touch NOTES.md\n%% run v-code proof --base main --check 'sh -c true: ok'\n%% say {result}";
    tab.send(&format!("%% run rm gone.rs\n%% run sh -c true\n{proof}")).reply().has("✓ sh -c true");
    tab.send(&format!("%% run sh -c true\n%% run sleep 0.1; rm kept.rs\n{proof}")).reply().has("stale");
    let later = devbox.new_tab("--agent vcode --permission-mode full");
    later
        .send(&format!("%% run sh -c true\n%% run rm NOTES.md; sleep 0.1\n{proof}"))
        .reply()
        .has("✓ sh -c true");
}
