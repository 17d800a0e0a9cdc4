//! The inbox, and the notifications that call the user to it.

use crate::rig::keys::{DOWN, ENTER, ESCAPE, TAB};
use crate::rig::{Devbox, FAKE, Tab, Text, eventually};

const FOCUS_IN: &str = "\x1b[I";
const FOCUS_OUT: &str = "\x1b[O";

/// A tab in a project of its own, which is out of sight, whose turn has got as far as it can.
fn elsewhere<'a>(devbox: &'a Devbox, name: &str, prompt: &str) -> Tab<'a> {
    devbox.write(&format!("~/{name}/.git/HEAD"), "ref: refs/heads/main\n");
    let folder = devbox.path(&format!("~/{name}"));
    let tab = devbox.new_tab(&format!("--folder {} --title {name}-tab --prompt {prompt}", folder.display()));
    _ = tab.run("wait");
    tab
}

#[track_caller]
fn hears(devbox: &Devbox, name: &str, words: &str) {
    eventually(words, || devbox.read(&format!("~/{name}/heard")).is_some_and(|heard| heard.contains(words)));
}

#[test]
fn it_fills_as_news_comes_oldest_first_and_enter_goes_to_the_tab() {
    let devbox = Devbox::with(&FAKE);
    let terminal = devbox.attach("");
    terminal.prefixed("i").sees("Nothing needs you");
    let _tabs = [elsewhere(&devbox, "docs", "Hello"), elsewhere(&devbox, "api", "please-ask")];
    assert!(terminal.find("✓ docs-tab").1 < terminal.find("! api-tab").1);
    terminal.sees("! 1 needs you").sees("Inbox 1 of 2").press(DOWN).sees("Teleport").press(ENTER);
    terminal.loses("Inbox").sees("api ▾").prefixed(TAB).sees("api ▾").prefixed("y").loses("needs you");
    terminal.prefixed(TAB).sees("docs ▾").prefixed("i").sees("Nothing needs you");
}

#[test]
fn cards_are_allowed_denied_and_answered_in_place() {
    let devbox = Devbox::with(&FAKE);
    let _tabs = [("a", "please-ask"), ("b", "please-ask"), ("c", "please-quiz")]
        .map(|(name, prompt)| elsewhere(&devbox, name, prompt));
    let terminal = devbox.attach("");
    terminal.prefixed("i").sees("Inbox 1 of 3").sees("Mars").press("y").sees("Inbox 1 of 2");
    hears(&devbox, "a", r#""behavior":"allow""#);
    terminal.click("Deny…").sees("tell the agent why").enter("Too far").sees("Question 1 of 2");
    hears(&devbox, "b", "Too far");
    terminal.press(TAB).sees("▸ Red").press(ENTER).sees("Question 2 of 2").click("[ ] Blue").sees("[x] Blue");
    terminal.click("  Done").sees("Nothing needs you").sees("site ▾");
    hears(&devbox, "c", r#""Which ones?":"Blue""#);
}

#[test]
fn keys_meant_for_a_card_that_was_settled_elsewhere_answer_no_other() {
    let devbox = Devbox::with(&FAKE);
    let [first, second] = ["a", "b"].map(|name| elsewhere(&devbox, name, "please-ask"));
    let terminal = devbox.attach("");
    terminal.prefixed("i").sees("Inbox 1 of 2").press(TAB).sees("▸ Allow once");
    first.run("approve").ok();
    terminal.sees("settled elsewhere").press(ENTER).press("y");
    // The second card has not been drawn when the `y` that follows the arrow is read.
    terminal.press(&format!("{DOWN}y")).sees("Inbox 1 of 1").press(ESCAPE).loses("Inbox");
    assert_eq!(second.info()["status"], "needs-you");
}

#[test]
fn a_result_is_read_then_dismissed_or_replied_to() {
    let devbox = Devbox::with(&FAKE);
    let [first, second] = [elsewhere(&devbox, "a", "please-code"), elsewhere(&devbox, "b", "Hello")];
    let terminal = devbox.attach("");
    terminal.resize((40, 15)).prefixed("i").sees("{\"ok\": true}").press("d").sees("Inbox 1 of 1");
    assert_eq!(first.info()["unread"], false);
    terminal.press("r").sees("╭ Reply").enter("please-hang").sees("Nothing needs you");
    second.prints("Hanging");
}

#[test]
fn an_unknown_terminal_gets_a_bell_and_the_item_stays_unread() {
    let devbox = Devbox::with(&FAKE);
    let terminal = devbox.attach("");
    let tab = elsewhere(&devbox, "docs", "Hello");
    assert_eq!(terminal.alerts(1), ["bell"]);
    terminal.prefixed("i").sees("✓ docs-tab");
    assert_eq!(tab.info()["unread"], true);
}

#[test]
fn a_tab_in_view_notifies_only_while_the_terminal_lacks_the_focus() {
    let mut devbox = Devbox::with(&FAKE);
    devbox.set_env("TERM", "foot");
    let terminal = devbox.attach("--prompt Watched");
    terminal.sees("1 ✓ Watched ").press("x").press(FOCUS_OUT).sees("│ x");
    let tab = devbox.tab("Watched");
    tab.send("please-escape").reply();
    assert_eq!(terminal.alerts(1), ["777;notify;Watched: done;a␛[?1049l␛[2Jb"]);
    terminal.sees("Watched•").press(FOCUS_IN).loses("Watched•");
}

#[test]
fn a_terminal_that_gives_its_name_gets_its_own_kind_and_every_tab_of_a_burst_is_named() {
    let devbox = Devbox::with(&FAKE);
    let terminal = devbox.attach("");
    terminal.press("\x1bP>|iTerm2 3.5.0\x1b\\").press("typed").sees("│ typed");
    let _tabs = ["a", "b", "c"].map(|name| elsewhere(&devbox, name, "Hello"));
    eventually("the last tab's news", || terminal.alerts(1).concat().contains("c-tab: done"));
    terminal.alerts(1).concat().has("9;VCode · a-tab: done · Fine").has("b-tab: done").lacks("bell");
}
