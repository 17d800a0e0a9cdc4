//! Answering cards on the screen.

use insta::assert_snapshot;

use super::agents::CLAUDE;
use crate::rig::keys::{ENTER, ESCAPE, LEFT, RIGHT, TAB};
use crate::rig::{Devbox, Terminal, Text};

fn asking(devbox: &Devbox) -> Terminal<'_> {
    devbox.new_tab("--title Task --model sonnet --prompt '%% run touch made'");
    let terminal = devbox.attach("");
    terminal.sees("Tab to answer");
    terminal
}

#[test]
#[ignore = "needs Claude Code"]
fn a_card_fits_a_phone() {
    let devbox = Devbox::with(&CLAUDE);
    let terminal = asking(&devbox);
    assert_snapshot!(terminal.resize((40, 15)).sees(" ◆ │").text());
    terminal.resize((30, 15)).sees("─ ^B y allows ─╯");
}

#[test]
#[ignore = "needs Claude Code"]
fn tab_then_enter_allows_once() {
    let devbox = Devbox::with(&CLAUDE);
    let terminal = asking(&devbox);
    terminal.press(TAB).sees("▸ Allow once").press(ENTER).sees("✓ Run touch made").sees("1 ✓ Task");
    assert_eq!(devbox.read("made").unwrap(), "");
    terminal.enter("%% run touch made").sees("Tab to answer");
}

#[test]
#[ignore = "needs Claude Code"]
fn always_writes_the_rule_that_it_shows_and_git_does_not_see_it() {
    let devbox = Devbox::with(&CLAUDE);
    asking(&devbox).click("Always allow run_command(").sees("1 ✓ Task");
    devbox.read(".vcode/settings.local.json").unwrap().has("run_command(touch made)");
    devbox.add_tools(&["git"]);
    assert_eq!(devbox.command("git status --porcelain").output().unwrap().stdout, b"?? made\n");
    devbox.new_tab("--prompt '%% run touch made'").reply();
    devbox.tab("Task").send("%% run touch other").card();
}

#[test]
#[ignore = "needs Claude Code"]
fn a_card_never_takes_keys_meant_for_the_box() {
    let devbox = Devbox::with(&CLAUDE);
    let terminal = asking(&devbox);
    terminal.press(ENTER).press("y1").press(TAB).enter("n").sees("Queued  y1").sees("Tab to answer");
    assert_eq!(
        (devbox.tab("Task").info()["status"].as_str(), devbox.read("made")),
        (Some("needs-you"), None)
    );
}

#[test]
#[ignore = "needs Claude Code"]
fn a_second_enter_does_not_answer_the_next_card() {
    let devbox = Devbox::with(&CLAUDE);
    let terminal = devbox.attach("--prompt '%% run touch one\n%% run touch two'");
    terminal.sees("Tab to answer").press(TAB).press(ENTER).sees("│ touch two");
    terminal.press(ENTER).press("typed").sees("│ typed").sees("│ touch two");
    assert_eq!(devbox.read("two"), None);
}

#[test]
#[ignore = "needs Claude Code"]
fn deny_takes_a_typed_reason() {
    let devbox = Devbox::with(&CLAUDE);
    let terminal = asking(&devbox);
    terminal.press(TAB).press(LEFT).sees("▸ Deny…").press(ENTER).sees("tell the agent why").enter("use pnpm");
    terminal.sees("✗ Run touch made").sees("The user denied this: use pnpm").sees("1 ✓ Task");
    assert_eq!(devbox.read("made"), None);
}

#[test]
#[ignore = "needs Claude Code"]
fn escape_leaves_the_card_and_then_stops_the_turn() {
    let devbox = Devbox::with(&CLAUDE);
    let terminal = asking(&devbox);
    terminal.press(TAB).sees("▸ Allow once").press(ESCAPE).sees("Tab to answer");
    terminal.press(ESCAPE).sees("1 ■ Task").loses("Allow once");
    assert_eq!(devbox.read("made"), None);
}

#[test]
#[ignore = "needs Claude Code"]
fn allowing_edits_in_this_tab_spares_the_next_edit_its_card() {
    let devbox = Devbox::with(&CLAUDE);
    let script = ["one", "two"].map(|file| format!("%% write {} text", devbox.path(file).display()));
    let terminal = devbox.attach("--agent claude");
    terminal.enter(&script.join("\n")).sees("Create one").press(TAB).press(RIGHT);
    terminal.sees("▸ Allow edits in this tab").press(ENTER).sees("1 ✓").sees("· acceptEdits");
    assert_eq!(devbox.read("two").unwrap(), "text");
}

#[test]
#[ignore = "needs Claude Code"]
fn a_card_out_of_sight_is_counted_and_reached_but_not_allowed_blind() {
    let devbox = Devbox::with(&CLAUDE);
    let terminal = asking(&devbox);
    terminal.prefixed("c").sees("sh>").sees("! 1 needs you").prefixed("y").sees("No card is in view");
    terminal.prefixed(TAB).sees("│ touch made").prefixed("y").sees("1 ✓ Task").loses("needs you");
}
