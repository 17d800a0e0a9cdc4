//! Searching all conversations from the screen.

use crate::rig::keys::{CTRL_W, ENTER};
use crate::rig::{Devbox, FAKE, Text};

#[test]
fn enter_reopens_a_closed_tab_at_the_message_and_marks_it() {
    let devbox = Devbox::with(&FAKE);
    let tab = devbox.new_tab("--title Old --prompt 'Where is the zeppelin kept'");
    for _ in 0..8 {
        tab.send("Filler").reply();
    }
    tab.run("close").ok();
    let terminal = devbox.attach("");
    terminal.prefixed("/").sees("Type to search").press("zeppelin");
    terminal.sees("You: Where is the zeppelin kept").sees("closed · site").press(ENTER);
    terminal.sees("▌Where is the zeppelin kept").sees("─ Old ──").sees("↓ more");
    terminal.enter("Onward").sees(" Onward").loses("▌");
}

#[test]
fn the_hits_follow_whatever_is_typed() {
    let devbox = Devbox::with(&FAKE);
    for prompt in ["apples", "pears"] {
        devbox.new_tab(&format!("--title Fruit --prompt {prompt}")).reply();
    }
    let terminal = devbox.attach("");
    terminal.prefixed("/").press("apples").sees("You: apples").text().lacks("You: pears");
    terminal.press(CTRL_W).loses("You: apples").press("pears").sees("You: pears");
    terminal.press(" \"( NOT * zzz").sees("Nothing matches");
}

#[test]
fn a_message_that_was_cleared_is_quoted_instead() {
    let devbox = Devbox::with(&FAKE);
    let terminal = devbox.attach("--prompt 'An old secret'");
    terminal
        .sees("Fine")
        .enter("/clear")
        .loses("Fine")
        .prefixed("/")
        .press("secret")
        .sees("You: An old secret");
    terminal.press(ENTER).sees("has since been cleared: An old secret");
}
