//! The Commander's popup, and what it is told.

use insta::assert_snapshot;

use super::agents::CLAUDE;
use crate::rig::keys::{BARE_ESCAPE, CTRL_SPACE, CTRL_W, ESCAPE};
use crate::rig::{Devbox, Text};

const POPUP: &str = "╭ Agent Commander";

#[test]
#[ignore = "needs Claude Code"]
fn the_popup_hangs_from_the_mark_and_opens_by_key_click_or_command() {
    let devbox = Devbox::with(&CLAUDE);
    let terminal = devbox.attach("--agent claude");
    assert_snapshot!(terminal.press(CTRL_SPACE).sees(POPUP).snapshot());
    terminal.prefixed(" ").loses(POPUP).click("◆ VCode").sees(POPUP).click("×").loses(POPUP);
    devbox.vcode("tab commander").ok();
    terminal.sees(POPUP);
}

#[test]
#[ignore = "needs Claude Code"]
fn escape_stops_its_turn_and_only_then_closes_the_popup() {
    let devbox = Devbox::with(&CLAUDE);
    let terminal = devbox.attach("");
    terminal.prefixed(" ").enter(&format!("%% await {}", devbox.latch("never")));
    devbox.model_heard("%% await");
    terminal.press(ESCAPE).sees("Stopped.").sees(POPUP).press(ESCAPE).loses(POPUP);
}

#[test]
#[ignore = "needs Claude Code"]
fn ctrl_w_closes_the_popup_and_keeps_its_draft_and_its_turn() {
    let devbox = Devbox::with(&CLAUDE);
    let (terminal, latch) = (devbox.attach(""), devbox.latch("reply"));
    terminal.prefixed(" ").enter(&format!("%% await {latch}")).press("half a thought").press(CTRL_W);
    terminal.sees("◆ VCode ●").loses(POPUP);
    latch.open();
    terminal.sees("◆ VCode ✓").prefixed(" ").sees("│ half a thought").loses("◆ VCode ✓");
}

#[test]
#[ignore = "needs Claude Code"]
fn keys_that_follow_its_closing_do_nothing_to_the_tab_beneath() {
    let devbox = Devbox::with(&CLAUDE);
    let (tab, latch) = (devbox.new_tab(""), devbox.latch("reply"));
    tab.send(&format!("%% await {latch}\n%% say Undisturbed"));
    let terminal = devbox.attach("");
    let show_first_tab = "\x021";
    for (closing, word) in
        [(ESCAPE, "one"), (BARE_ESCAPE, "two"), (CTRL_W, "three"), (show_first_tab, "four")]
    {
        terminal.prefixed(" ").sees(POPUP).press(&[closing, ESCAPE, CTRL_W, word].concat()).loses(POPUP);
    }
    terminal.sees("│ onetwothreefour");
    latch.open();
    assert_eq!(tab.reply(), "Undisturbed");
}

#[test]
#[ignore = "needs Claude Code"]
fn the_model_gets_its_instructions_and_the_screen_line_which_the_transcript_leaves_out() {
    let devbox = Devbox::with(&CLAUDE);
    let (tab, terminal) = (devbox.new_tab("--shell --title Build"), devbox.attach(""));
    terminal.prefixed(" ").enter("What is this?");
    let line = format!(r#"panes {} \"Build\" · project site]\nWhat is this?"#, tab.name);
    devbox.model_heard("What is this?").has("You are the Agent Commander").has(&line);
    terminal.sees("What is this?").text().lacks("[screen");
    devbox.tab("commander").read().has("What is this?").lacks("[screen");
}

#[test]
#[ignore = "needs Claude Code"]
fn a_tab_that_it_opens_is_in_worktop_and_names_it_as_the_sender() {
    let devbox = Devbox::with(&CLAUDE);
    let terminal = devbox.attach("");
    terminal
        .prefixed(" ")
        .enter("%% run v-code tab new --title Errand --prompt Fetch && v-code view show Errand");
    terminal.sees("Worktop ▾ │ 1 ✓ Errand").loses(POPUP).sees("◆ Agent Commander");
    devbox.model_heard(r" the Agent Commander]\nFetch").has("[from tab ");
    assert_eq!(devbox.titles(), ["Errand"]);
}
