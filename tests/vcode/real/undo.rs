//! `/rewind`, `vcode rewind` and `/diff`.

use super::agents::CLAUDE;
use crate::rig::keys::ENTER;
use crate::rig::{Devbox, Tab, Text};

fn after_two_turns(devbox: &Devbox) -> Tab<'_> {
    ["a", "b"].into_iter().for_each(|file| devbox.write(file, "old\n"));
    let tab = devbox.new_tab("--permission-mode full");
    tab.send("First\n%% run echo one > a").reply();
    tab.send("Second\n%% run sh -c 'echo two > b; echo new > c'").reply();
    tab
}

#[test]
#[ignore = "needs Claude Code"]
fn diff_shows_a_turn_or_the_whole_tab() {
    let devbox = Devbox::with(&CLAUDE);
    let tab = after_two_turns(&devbox);
    tab.send("/diff").read().has("The last turn changed 2 files").has("-old\n+two").lacks("+one");
    tab.send("/diff 1").read().has("Turn 1 changed 1 file\na\n");
    tab.send("/diff all");
    devbox.attach("").sees("This tab changed 3 files").sees("a  +1 −1").sees("│ +new");
}

#[test]
#[ignore = "needs Claude Code"]
fn rewind_shows_what_it_would_do_and_spares_what_the_user_has_changed() {
    let devbox = Devbox::with(&CLAUDE);
    let tab = after_two_turns(&devbox);
    devbox.write("b", "mine\n");
    let rewind = |args: &str| devbox.vcode(format!("rewind {} {args}", tab.name));
    assert!(rewind("--list").ok().starts_with("1  before “First"));
    rewind("--to 99").refused().has("no checkpoint 99");
    rewind("--to 1").exits(1).has("delete   c").has("b  changed by someone else");
    assert_eq!(devbox.read("a").unwrap(), "one\n");
    rewind("--to 1 --yes").exits(1).has("2 files put back, and 1 left alone");
    assert_eq!(
        ["a", "b", "c"].map(|file| devbox.read(file)),
        [Some("old\n".into()), Some("mine\n".into()), None]
    );
    rewind("--to 1 --yes --overwrite").ok();
    assert_eq!(devbox.read("b").unwrap(), "old\n");
}

#[test]
#[ignore = "needs Claude Code"]
fn the_picker_leads_to_a_preview_and_then_to_the_rewind() {
    let devbox = Devbox::with(&CLAUDE);
    let _tab = after_two_turns(&devbox);
    let terminal = devbox.attach("");
    terminal.enter("/rewind").click("before “Second").sees("Put back 2 files").sees("delete c");
    terminal.sees("Before “Second").text().lacks("Type to narrow");
    assert!(devbox.read("c").is_some());
    terminal.press(ENTER).sees("· Rewound to checkpoint");
    assert_eq!(
        ["a", "b", "c"].map(|file| devbox.read(file)),
        [Some("one\n".into()), Some("old\n".into()), None]
    );
}

#[test]
#[ignore = "needs Claude Code"]
fn a_working_tab_is_not_rewound() {
    let devbox = Devbox::with(&CLAUDE);
    let tab = devbox.new_tab("--prompt '%% run touch made'");
    tab.card();
    devbox.vcode(format!("rewind {} --to 1 --yes", tab.name)).refused().has("stop it first");
}

#[test]
#[ignore = "needs Claude Code"]
fn a_rewind_waits_for_another_tab_in_its_folder_unless_it_is_to_overwrite() {
    let devbox = Devbox::with(&CLAUDE);
    let tab = after_two_turns(&devbox);
    devbox.new_tab("--prompt '%% run touch made'").card();
    let rewind = |args: &str| devbox.vcode(format!("rewind {} {args}", tab.name));
    rewind("--list").ok().has("\n2    │ before ");
    rewind("--to 1 --yes").refused().has("is at work in this folder");
    let undo = devbox.json(&format!("rewind {} --to 1 --yes --overwrite", tab.name))["undo"].clone();
    rewind(&format!("--to {undo} --yes --overwrite")).ok();
    tab.send("Go on").reply();
    devbox.model_heard("stood before an earlier rewind");
}
