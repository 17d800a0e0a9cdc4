//! Other boxes in the inbox, the switcher and the strip, behind a real `sshd`.

use super::sshd::Far;
use crate::rig::keys::{ENTER, ESCAPE, TAB};
use crate::rig::{Devbox, FAKE, eventually};

#[test]
#[ignore = "needs sshd"]
fn another_boxs_news_notifies_and_is_settled_in_the_inbox_which_names_it_when_it_is_down() {
    let (near, far) = (Devbox::with(&FAKE), Devbox::with(&FAKE));
    let link = Far::beside(&near, &far);
    near.vcode("box add far far").ok();
    let terminal = near.attach("");
    far.new_tab("--title Asking --prompt please-ask").card();
    assert_eq!(terminal.sees("! 1 needs you").alerts(1), ["bell"]);
    let finished = far.new_tab("--title Finished --prompt Hello");
    terminal
        .prefixed("i")
        .sees("Inbox 1 of 2")
        .sees("far · site")
        .sees("Mars")
        .press("y")
        .sees("Inbox 1 of 1");
    eventually("the approval", || far.read("heard").unwrap().contains(r#""behavior":"allow""#));
    terminal.press("r").enter("please-hang").sees("Nothing needs you");
    finished.prints("Hanging");
    link.go_down();
    terminal.sees("✗ far is down");
}

#[test]
#[ignore = "needs sshd"]
fn the_switcher_opens_another_boxs_tab_whose_news_is_unread_until_its_pane_is_seen() {
    let (near, far) = (Devbox::with(&FAKE), Devbox::with(&FAKE));
    let _link = Far::beside(&near, &far);
    let there = far.new_tab("--title There");
    near.vcode("box add far far").ok();
    let terminal = near.attach("--shell");
    terminal
        .prefixed("w")
        .click("far: There")
        .sees("─ There ── on far · claude · ask")
        .sees("Message Claude");
    terminal.prefixed("1").loses("Message Claude");
    there.send("Hello").reply();
    terminal.sees("2 ✓ There•").prefixed(TAB).sees("Fine").loses("There•");
    terminal.enter("please-ask").sees("2 ! There").sees("! 1 needs you").prefixed(ENTER).sees("▸ Allow once");
    terminal.sees("Inbox 1 of 1").press(ENTER).sees("Nothing needs you").press(ESCAPE).sees("2 ● There");
    terminal.prefixed("c").sees("── ~/site");
}

#[test]
#[ignore = "needs sshd"]
fn the_keys_for_a_tabs_own_lists_reach_it_on_another_box() {
    let (near, far) = (Devbox::with(&FAKE), Devbox::with(&FAKE));
    let _link = Far::beside(&near, &far);
    far.write("~/words", r#""[The page](vcode://preview/80/)""#);
    far.new_tab("--title There --prompt please-say:words").reply();
    near.vcode("box add far far").ok();
    let terminal = near.attach("--shell");
    terminal.prefixed("w").click("far: There").sees("The page");
    terminal.prefixed("v").sees("Open a preview").sees("port 80").prefixed("Y").loses("Open a preview");
    terminal.sees("reply · 1 line");
}
