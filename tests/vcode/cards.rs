//! The cards that are not plain approvals: questions and plans.

use crate::rig::keys::{DOWN, ENTER, RIGHT, TAB};
use crate::rig::{Devbox, FAKE};

#[test]
fn an_answer_in_ones_own_words_cannot_be_empty() {
    let devbox = Devbox::with(&FAKE);
    let terminal = devbox.attach("--prompt please-quiz");
    terminal.sees("Question 1 of 2").click("Other…").sees("Your answer");
    terminal.press(ENTER).press(" ").press(ENTER).press("Green").sees("│  Green").sees("Question 1 of 2");
    terminal.press(ENTER).sees("Question 2 of 2");
}

#[test]
fn a_questions_hints_name_the_keys_that_answer_it() {
    let devbox = Devbox::with(&FAKE);
    let terminal = devbox.attach("--prompt please-quiz");
    terminal.sees("^B y answer").press(TAB).sees("Enter choose · ↑↓ move · Esc back");
    terminal.press(DOWN).sees("▸ Blue").press(ENTER).sees("Space tick · ↑↓ move").sees("Done answers");
    terminal.press(" ").sees("[x] Red");
}

#[test]
fn a_plan_is_approved_or_planned_further() {
    let devbox = Devbox::with(&FAKE);
    let terminal = devbox.attach("--permission-mode plan --prompt please-plan");
    terminal
        .sees("^B y approves")
        .press(TAB)
        .sees("▸ Approve")
        .press(RIGHT)
        .sees("▸ Approve, and allow edits");
    terminal.press(RIGHT).sees("▸ Keep planning…");
    terminal.press(ENTER).sees("say what to change");
}

#[test]
fn a_reason_typed_for_a_card_that_has_expired_goes_to_the_message_box() {
    let devbox = Devbox::with(&FAKE);
    let terminal = devbox.attach("--prompt please-ask");
    terminal.sees("Allow once").click("Deny…").sees("tell the agent why").press("too far").sees("too far");
    devbox.process_in("pid").kill();
    terminal.sees("1 ✗ please-ask").press(ENTER).sees("That card is gone").sees("too far");
}

#[test]
fn a_rule_that_its_label_cannot_hold_is_spelled_out_once() {
    let devbox = Devbox::with(&FAKE);
    let terminal = devbox.attach("--prompt please-ask");
    terminal
        .sees("Always allow use_tool(Teleport)")
        .resize((38, 30))
        .sees("  Always allow this")
        .sees("│ Always allow use_tool(Teleport)");
}

#[test]
fn an_option_that_its_row_cannot_hold_is_spelled_out_above() {
    let devbox = Devbox::with(&FAKE);
    let terminal = devbox.attach("--prompt please-weigh");
    terminal.sees("Tab to answer").press(TAB).sees("▸ Redis: Fast, and already deployed beside the queue");
    terminal
        .resize((40, 24))
        .sees("• Redis: Fast, and already")
        .sees("│   deployed beside the queue")
        .sees("▸ Redis  ");
}

#[test]
fn the_arrows_in_the_hints_run_the_way_that_the_choices_do() {
    let devbox = Devbox::with(&FAKE);
    let terminal = devbox.attach("--permission-mode plan --prompt please-plan");
    terminal.sees("^B y approves").press(TAB).sees("←→ move");
    terminal.resize((40, 24)).sees("↑↓ move").press(DOWN).sees("▸ Approve, and allow edits");
}
