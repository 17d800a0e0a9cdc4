//! Writing to an agent.

use super::agents::CLAUDE;
use crate::rig::keys::{CTRL_W, ENTER, UP};
use crate::rig::{Devbox, Text};

#[test]
#[ignore = "needs Claude Code"]
fn the_empty_pages_box_starts_a_tab_named_after_the_message() {
    let devbox = Devbox::with(&CLAUDE);
    devbox.attach("").sees("Message Claude").enter("Fix the login").sees("1 ✓ Fix the login");
}

#[test]
#[ignore = "needs Claude Code"]
fn every_form_of_shift_enter_adds_a_line() {
    let devbox = Devbox::with(&CLAUDE);
    let (kitty, xterm, alt_enter, ctrl_j) = ("\x1b[13;2u", "\x1b[27;2;13~", "\x1b\r", "\n");
    let terminal = devbox.attach("--agent claude");
    terminal.press(&format!("one{kitty}two{xterm}three{alt_enter}four{ctrl_j}five"));
    terminal.sees("│ one").sees("│ five").press(ENTER);
    devbox.model_heard(r"one\ntwo\nthree\nfour\nfive");
}

#[test]
#[ignore = "needs Claude Code"]
fn a_paste_of_a_thousand_lines_sends_nothing_and_then_arrives_intact() {
    let devbox = Devbox::with(&CLAUDE);
    let lines = Vec::from_iter((1..=1000).map(|number| format!("\tline {number} é")));
    let (tab, terminal) = (devbox.new_tab(""), devbox.attach(""));
    terminal.paste(&lines.join("\r")).sees("[Paste 1: 1000 lines]");
    assert_eq!(tab.read(), "");
    terminal.press(ENTER).sees("1000 lines; ^O or click");
    devbox.model_heard("line 1000").has(&serde_json::to_string(&lines.join("\n")).unwrap());
}

#[test]
#[ignore = "needs Claude Code"]
fn a_draft_is_not_glued_to_a_sent_message_and_survives_a_restart() {
    let devbox = Devbox::with(&CLAUDE);
    let (tab, terminal) = (devbox.new_tab(""), devbox.attach(""));
    terminal.press("half a thought").sees("│ half a thought");
    tab.send("%% say Scripted").reply();
    devbox.model_heard("say Scripted").lacks("half a thought");
    devbox.vcode("server restart").ok();
    terminal.press(", finished").sees("│ half a thought, finished");
}

#[test]
#[ignore = "needs Claude Code"]
fn up_recalls_the_last_message() {
    let devbox = Devbox::with(&CLAUDE);
    devbox.attach("--prompt 'Fix the login'").sees("1 ✓").press(UP).sees("│ Fix the login");
}

#[test]
#[ignore = "needs Claude Code"]
fn a_run_of_deletions_never_closes_the_tab_but_a_ctrl_w_of_its_own_does() {
    let devbox = Devbox::with(&CLAUDE);
    let terminal = devbox.attach("--agent claude");
    terminal.press(&format!("two words{}left", CTRL_W.repeat(5))).sees("│ left");
    terminal.press(ENTER).sees("1 ✓ left").press(CTRL_W).sees("Agents found");
}
