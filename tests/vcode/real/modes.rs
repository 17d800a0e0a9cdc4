//! What each permission mode lets through without a card.

use super::agents::CLAUDE;
use crate::rig::keys::SHIFT_TAB;
use crate::rig::{Devbox, Text};

fn write(devbox: &Devbox, path: &str) -> String {
    format!("%% write {} text", devbox.path(path).display())
}

#[test]
#[ignore = "needs Claude Code"]
fn plan_refuses_edits_and_commands_with_no_card() {
    let devbox = Devbox::with(&CLAUDE);
    let tab = devbox.new_tab("--permission-mode plan");
    tab.send(&write(&devbox, "made")).reply().has("plan mode");
    tab.send("%% run touch made").reply().has("plan mode");
    assert_eq!(devbox.read("made"), None);
}

#[test]
#[ignore = "needs Claude Code"]
fn approving_a_plan_leaves_plan_mode() {
    let devbox = Devbox::with(&CLAUDE);
    let tab = devbox.new_tab("--permission-mode plan");
    tab.send("%% tool ExitPlanMode\n%% run touch made").card().has("Carry out this plan");
    tab.run("approve").ok();
    tab.card().has("touch made");
    assert_eq!(tab.info()["mode"], "ask");
}

#[test]
#[ignore = "needs Claude Code"]
fn ask_lets_looking_and_routine_v_code_calls_through_but_not_what_is_tied_to_them() {
    let devbox = Devbox::with(&CLAUDE);
    devbox.write("notes.txt", "forty-two");
    let tab = devbox.new_tab("");
    tab.send("%% run ls && cat notes.txt").reply().has("forty-two");
    tab.send("%% run v-code todo list; v-code tab list").reply().has(&tab.name);
    for command in ["v-code todo list; touch x", "v-code todo add $(touch x)", "v-code tab list > x"] {
        tab.send(&format!("%% run {command}")).card().has(command);
        tab.run("approve --deny").ok();
        tab.reply();
    }
    assert_eq!(devbox.read("x"), None);
}

#[test]
#[ignore = "needs Claude Code"]
fn a_read_outside_the_project_asks() {
    let devbox = Devbox::with(&CLAUDE);
    devbox.write("~/diary", "private");
    devbox
        .new_tab("")
        .send(&format!("%% read {}", devbox.path("~/diary").display()))
        .card()
        .has("Read ~/diary");
}

#[test]
#[ignore = "needs Claude Code"]
fn accept_edits_frees_edits_in_the_project_and_nothing_else() {
    let devbox = Devbox::with(&CLAUDE);
    let tab = devbox.new_tab("--permission-mode acceptEdits");
    tab.send(&write(&devbox, "made")).reply();
    assert_eq!(devbox.read("made").unwrap(), "text");
    for script in
        [write(&devbox, "~/outside"), write(&devbox, ".git/hooks/pre-commit"), "%% run rm made".into()]
    {
        tab.send(&script).card();
        tab.run("approve --deny").ok();
        tab.reply();
    }
}

#[test]
#[ignore = "needs Claude Code"]
fn accept_edits_frees_edits_in_worktop() {
    let devbox = Devbox::with(&CLAUDE);
    let tab = devbox.new_tab("--project Worktop --permission-mode acceptEdits");
    tab.send(&write(&devbox, "~/.vcode/worktop/made")).reply();
    assert_eq!(devbox.read("~/.vcode/worktop/made").unwrap(), "text");
}

#[test]
#[ignore = "needs Claude Code"]
fn full_asks_nothing_but_still_keeps_vcodes_own_state_closed() {
    let devbox = Devbox::with(&CLAUDE);
    let tab = devbox.new_tab("--permission-mode full");
    let script =
        [write(&devbox, "~/outside"), write(&devbox, ".claude/settings.json"), "%% run touch made".into()];
    tab.send(&script.join("\n")).reply();
    assert!(["~/outside", ".claude/settings.json", "made"].iter().all(|file| devbox.read(file).is_some()));
    tab.send("%% run cat ~/.vcode/state/vcode.db").reply().has("VCode's own state");
}

#[test]
#[ignore = "needs Claude Code"]
fn changing_the_mode_by_key_settles_the_open_card() {
    let devbox = Devbox::with(&CLAUDE);
    let terminal = devbox.attach("--agent claude");
    terminal
        .enter(&write(&devbox, "made"))
        .sees("Create made")
        .press(SHIFT_TAB)
        .sees("Permission mode")
        .enter("acceptEdits")
        .sees("· acceptEdits")
        .sees("1 ✓");
    assert_eq!(devbox.read("made").unwrap(), "text");
}
