//! Reading a transcript: colours, finding, copying, and results of any size.

use crate::rig::keys::{CTRL_F, DOWN, ENTER, ESCAPE};
use crate::rig::{Devbox, FAKE, Text, eventually};

#[test]
fn a_code_block_is_coloured_and_can_be_copied_alone() {
    let devbox = Devbox::with(&FAKE);
    let terminal = devbox.attach("--prompt please-code");
    eventually("green", || terminal.colours_of("true}").0 == vt100::Color::Idx(2));
    terminal.prefixed("Y").sees("code · 1 line").press(DOWN).press(ENTER).is_sent(r#"{"ok": true}"#);
}

#[test]
fn find_goes_back_through_the_matches_and_leaves_the_view_there() {
    let devbox = Devbox::with(&FAKE);
    let tab = devbox.new_tab("--title Talk");
    (0..40).for_each(|number| {
        _ = tab.send(&format!("{} {number}", if number % 15 == 0 { "Apple" } else { "pear" }))
    });
    tab.reply();
    let terminal = devbox.attach("");
    terminal.sees("pear 39").press(CTRL_F).press("apple").sees("Apple 30");
    terminal.press(ENTER).sees("Apple 15").press(ENTER).sees("Apple 0").press(DOWN).sees("Apple 15");
    terminal.press(ESCAPE).sees("Message Claude").sees("Apple 15");
    terminal.press(CTRL_F).press("plum").sees("no match");
}

#[test]
fn a_result_of_fifty_megabytes_is_one_row_that_find_opens() {
    let devbox = Devbox::with(&FAKE);
    devbox.add_tools(&["head", "tr"]);
    let tab = devbox.new_tab("--prompt please-gush");
    assert_eq!(tab.reply(), "Fine");
    let stored = tab.run("read --json").ok();
    assert!(stored.has("bytes left out").len() < 40_000);
    let terminal = devbox.attach("");
    terminal.sees("✓ Run gush").text().lacks("needle");
    terminal.press(CTRL_F).press("need").sees("│ needle");
}
