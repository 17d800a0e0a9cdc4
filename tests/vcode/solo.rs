//! `vcode --solo`, through which another box shows one of this box's tabs.

use crate::rig::keys::{CTRL_B, CTRL_W, ENTER, ESCAPE, TAB};
use crate::rig::{Devbox, FAKE, Puppet, Text, eventually};

#[test]
fn it_shows_one_tab_and_nothing_else_and_leaves_the_layout_alone() {
    let devbox = Devbox::with(&FAKE);
    let [front, far] = ["Front", "Far"].map(|title| devbox.new_tab(&format!("--title {title}")));
    devbox.vcode(["view", "show", &front.name]).ok();
    let layout = devbox.json("view list");
    let mut terminal = devbox.terminal(format!("vcode --solo {}", far.name));
    terminal.sees("Message Claude").enter("Hello").sees("Fine").enter("/commander").sees("only one tab");
    terminal.text().lacks("◆ VCode").lacks("Far").lacks("^B");
    assert_eq!(devbox.json("view list"), layout);
    assert_eq!(far.info()["unread"], true, "nobody may be looking at the pane that holds it");
    far.run("close").ok();
    assert!(terminal.exits(0).alerts(0).is_empty());
}

#[test]
fn a_shell_gets_the_whole_terminal_and_the_prefix() {
    let devbox = Devbox::new();
    let shell = devbox.new_tab("--shell");
    let terminal = devbox.terminal(format!("vcode --solo {}", shell.name));
    let puppet = Puppet::in_shell(&devbox, terminal.sees("sh>"));
    terminal.press(CTRL_B).press("d");
    assert_eq!(puppet.has_read("\x02d").size(), (100, 30));
}

#[test]
fn a_card_is_answered_without_the_prefix_even_beside_a_draft() {
    let devbox = Devbox::with(&FAKE);
    let tab = devbox.new_tab("--prompt please-ask");
    let terminal = devbox.terminal(format!("vcode --solo {}", tab.name));
    terminal.sees("Allow once").press("a draft").sees("a draft").sees("Tab to answer");
    terminal.press(TAB).sees("▸ Allow once").press(ENTER).loses("Allow once").sees("a draft");
    eventually("the approval", || {
        devbox.read("heard").is_some_and(|heard| heard.contains(r#""behavior":"allow""#))
    });
}

#[test]
fn the_commander_outlasts_a_restart_and_ends_as_its_popup_would_close() {
    let devbox = Devbox::with(&FAKE);
    for key in [ESCAPE, CTRL_W] {
        let mut terminal = devbox.terminal("vcode --solo commander");
        terminal.sees("Tell VCode what to do");
        devbox.vcode("server restart").ok();
        devbox.tab("commander").send(&format!("Back {}", key.len())).reply();
        terminal.sees(&format!("Back {}", key.len())).sees("Esc close").text().lacks("◆ VCode");
        terminal.press(key);
        terminal.exits(0);
    }
    assert_eq!(devbox.json("view list")["commander_open"], false);
}

#[test]
fn a_tab_that_is_not_open_is_an_error() {
    let devbox = Devbox::new();
    devbox.terminal("vcode --solo 0badf00d").exits(1).sees("no open tab has the id 0badf00d");
}
