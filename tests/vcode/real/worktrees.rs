//! Tabs in git worktrees.

use std::path::PathBuf;

use super::agents::CLAUDE;
use crate::rig::{Devbox, FAKE, Tab, Text, eventually};

fn folder(tab: &Tab) -> PathBuf {
    tab.info()["folder"].as_str().unwrap().into()
}

#[test]
#[ignore = "needs git"]
fn a_worktree_goes_with_its_tab_once_it_is_merged_and_comes_back_with_it() {
    let devbox = Devbox::with(&FAKE);
    devbox.new_tab("--shell").run("close").ok();
    devbox.add_tools(&["git"]);
    devbox.vcode("tab new --worktree").refused().has("needs a first commit");
    devbox.write(".gitignore", "node_modules\n");
    devbox.commit_all();
    let tab = devbox.new_tab("--worktree --title 'Fix: the login!'");
    let (folder, info) = (folder(&tab), tab.info());
    let branch = info["branch"].as_str().unwrap();
    assert!(
        branch.starts_with("vcode/fix-the-login-")
            && folder.starts_with(devbox.path("worktrees"))
            && info["project"] == "site"
    );
    devbox.sh(&format!(
        "cd {}; mkdir node_modules; touch node_modules/x done; git add done; git commit -qm Done",
        folder.display()
    ));
    devbox.sh(&format!("git merge -q {branch}"));
    assert_eq!(devbox.sh("git status --porcelain"), "");
    tab.run("close").ok();
    eventually("the clean-up", || !folder.exists() && !devbox.sh("git branch").contains("vcode/"));
    tab.run("reopen").ok();
    assert!(folder.join("done").exists());
}

#[test]
#[ignore = "needs git"]
fn a_clean_worktree_goes_with_the_last_tab_that_works_in_it() {
    let devbox = Devbox::with(&FAKE);
    devbox.commit_all();
    let tab = devbox.new_tab("--worktree");
    let folder = folder(&tab);
    let shell = devbox.new_tab(&format!("--shell --folder {}", folder.display()));
    tab.run("close").ok();
    eventually("the reason", || devbox.vcode("feed").ok().contains("another tab works in it"));
    assert!(folder.exists());
    shell.run("close").ok();
    eventually("the clean-up", || !folder.exists() && !devbox.sh("git branch").contains("vcode/"));
}

#[test]
#[ignore = "needs git"]
fn a_merged_branch_goes_if_its_worktree_was_removed_by_hand_but_not_if_it_was_moved() {
    let devbox = Devbox::with(&FAKE);
    devbox.commit_all();
    let [moved, removed] =
        ["Moved", "Removed"].map(|title| devbox.new_tab(&format!("--worktree --title {title}")));
    devbox.sh(&format!("git worktree move {} ~/elsewhere", folder(&moved).display()));
    devbox.sh(&format!("git worktree remove {}", folder(&removed).display()));
    // A deletion waits for the clean-up.
    [moved, removed].iter().for_each(|tab| _ = devbox.vcode(["delete", &tab.name, "--yes"]).ok());
    devbox.sh("git branch").has("vcode/moved").lacks("vcode/removed");
}

#[test]
#[ignore = "needs git"]
fn a_worktree_that_was_deleted_by_hand_comes_back_with_its_commits() {
    let devbox = Devbox::with(&FAKE);
    devbox.commit_all();
    let tab = devbox.new_tab("--worktree");
    let folder = folder(&tab);
    devbox.sh(&format!("cd {}; touch work; git add work; git commit -qm Work", folder.display()));
    std::fs::remove_dir_all(&folder).unwrap();
    tab.run("close").ok();
    tab.run("reopen").ok();
    assert!(folder.join("work").exists());
}

#[test]
#[ignore = "needs git"]
fn unmerged_untracked_and_ignored_work_always_survives() {
    let devbox = Devbox::with(&FAKE);
    devbox.write(".gitignore", ".env\n");
    devbox.write("old", "");
    devbox.commit_all();
    let terminal = devbox.attach("");
    for (work, why) in [
        ("touch work; git add work; git commit -qm Work", "not merged"),
        ("touch work", "work is not committed"),
        ("echo changed > old", "old is not committed"),
        ("git update-index --assume-unchanged old; echo hidden > old", "overlook changes to old"),
        ("touch .env", ".env is not committed"),
        ("git switch -q --detach; git commit -q --allow-empty -m Loose", "its own branch"),
        (
            "b=$(git branch --show-current); git switch -q --detach; git commit -q --allow-empty -m Left; git switch -q $b",
            "on no branch",
        ),
    ] {
        let tab = devbox.new_tab("--worktree");
        let state = format!("cd {}; git rev-parse HEAD; ls -A; cat old", folder(&tab).display());
        devbox.sh(&format!("cd {}; {work}", folder(&tab).display()));
        let before = devbox.sh(&state);
        tab.run("close").ok();
        terminal.sees(why);
        devbox.vcode("feed --last 1").ok().has(&tab.name).has(why);
        assert_eq!(devbox.sh(&state), before);
    }
}

#[test]
#[ignore = "needs Claude Code"]
fn two_open_tabs_are_warned_of_a_file_that_both_have_changed() {
    let devbox = Devbox::with(&CLAUDE);
    devbox.commit_all();
    devbox.vcode("settings set work_on worktree").ok();
    let [first, second] = ["First", "Second --worktree"]
        .map(|title| devbox.new_tab(&format!("--permission-mode full --title {title}")));
    first.send("%% run sh -c 'echo 1 > shared.rs; echo 1 > own.rs'").reply();
    devbox.model_heard("own.rs").has("git worktree of its own under");
    second.send(&format!("%% write {}/shared.rs 2", folder(&second).display())).reply();
    second.read().has("\"First\" has changed shared.rs too.");
    first.read().has("\"Second\" has changed shared.rs too.");
}

#[test]
#[ignore = "needs git"]
fn a_server_that_was_started_from_a_hook_of_another_repository_leaves_that_one_alone() {
    let devbox = Devbox::with(&FAKE);
    devbox.commit_all();
    devbox.sh("git clone -q . ~/other && GIT_DIR=~/other/.git vcode tab list");
    devbox.new_tab("--worktree --title Here");
    devbox.sh("git branch").has("vcode/here");
    devbox.sh("git -C ~/other branch").lacks("vcode/");
}
