//! Only the end of a transcript is in memory, and nobody can tell.

use crate::rig::builtin::ON_CHAT;
use crate::rig::keys::{CTRL_F, ENTER, ESCAPE, PAGE_DOWN, PAGE_UP, UP};
use crate::rig::{Devbox, FAKE, Tab, Text, eventually};

/// A few words and a video's link, then several windows' worth of replies.
fn long_conversation(devbox: &Devbox) -> Tab<'_> {
    devbox.write("~/reply", r#""An aardvark: ![its portrait](aardvark.mp4)""#);
    let tab = devbox.new_tab("--agent claude --title Long --prompt 'Where is the zeppelin kept'");
    tab.send("please-say:reply").send("please-count:900").send("please-count:600").reply();
    tab
}

fn before_and_after_a_restart(check: impl Fn(&Devbox, &Tab<'_>)) {
    let devbox = Devbox::with(&FAKE);
    let tab = long_conversation(&devbox);
    check(&devbox, &tab);
    devbox.vcode("server restart").ok();
    check(&devbox, &tab);
}

#[test]
fn tab_read_reaches_as_far_back_as_it_is_asked_to() {
    before_and_after_a_restart(|_, tab| {
        let counts = |last: usize| tab.run(&format!("read --last {last}")).ok().matches("Count ").count();
        assert_eq!([1, 2, 3, 999].map(counts), [600, 600, 1_500, 1_500]);
        tab.run("read --last 6").ok().has("aardvark").lacks("zeppelin");
        tab.run("close").ok();
        tab.run("reopen").ok();
        tab.read().has("zeppelin");
        assert_eq!(tab.reply(), "Count 600.");
    });
}

#[test]
fn no_key_of_a_long_scroll_is_lost_and_the_place_is_kept_while_out_of_sight() {
    before_and_after_a_restart(|devbox, _| {
        let other = devbox.new_tab("--shell");
        devbox.vcode("view show Long").ok();
        let terminal = devbox.attach("");
        terminal.sees("Count 600.").press(&PAGE_UP.repeat(200)).sees("Where is the zeppelin kept");
        terminal.prefixed("n").loses("zeppelin").prefixed("p").sees("Where is the zeppelin kept");
        terminal.press(&PAGE_DOWN.repeat(200)).loses("↓ more").sees("Count 600.");
        other.run("close").ok();
    });
}

#[test]
fn both_searches_lead_to_the_oldest_items() {
    before_and_after_a_restart(|devbox, _| {
        let terminal = devbox.attach("");
        terminal.sees("Count 600.").press(CTRL_F).press("Count 1.").sees("please-count:600");
        terminal.press(ENTER).sees("please-count:900").sees("aardvark").press("x").sees("no match");
        drop(terminal);

        let terminal = devbox.attach("");
        terminal.sees("Count 600.").prefixed("/").press("zeppelin").sees("You: Where is").press(ENTER);
        terminal.sees("▌Where is the zeppelin kept");
    });
}

#[test]
fn a_damaged_event_neither_doubles_nor_hides_another_item() {
    let devbox = Devbox::with(&FAKE);
    let tab = long_conversation(&devbox);
    devbox.vcode("server stop").ok();
    let database = rusqlite::Connection::open(devbox.path("~/.vcode/state/vcode.db")).unwrap();
    let damage = "UPDATE events SET event = '{' WHERE event LIKE '{\"turn_ended%'";
    assert_eq!(database.execute(damage, []), Ok(4));
    drop(database);
    let read = tab.run("read --last 999").ok();
    assert_eq!(read.has("is damaged").has("zeppelin").matches("Count ").count(), 1_500);
    let terminal = devbox.attach("");
    terminal.sees("Count 600.").prefixed("/").press("Count 777").sees("Reply: Count 777").press(ENTER);
    terminal.sees("▌Count 777.");
}

#[test]
fn the_menu_of_previews_and_the_up_key_know_the_oldest_items() {
    let devbox = Devbox::with(&FAKE);
    long_conversation(&devbox);
    let terminal = devbox.attach("");
    terminal.sees("Count 600.").prefixed(":").enter("Open a preview").sees("its portrait");
    terminal.press(ESCAPE).loses("its portrait");
    terminal.press(UP).sees("please-count:600");
    eventually("the first message", || terminal.press(UP).text().contains("Where is the zeppelin kept"));
}

#[test]
fn an_agent_that_takes_over_is_told_the_first_message() {
    let mut devbox = Devbox::with(&FAKE);
    (ON_CHAT.install)(&mut devbox);
    let tab = long_conversation(&devbox);
    tab.send("/handoff vcode carry on").reply();
    devbox.model_heard("carry on").has("Where is the zeppelin kept").has("aardvark").has("Count 900.");
}

#[test]
#[cfg_attr(not(all(target_os = "linux", target_env = "gnu")), ignore = "needs /proc and glibc")]
fn a_long_history_takes_memory_only_while_it_is_looked_at() {
    const REPLIES: usize = 4_000;
    const REPLY_KB: usize = 8;
    let devbox = Devbox::with(&FAKE);
    let tab = long_conversation(&devbox);
    let heap = || devbox.server().footprint().heap_kb;
    let little = heap() + REPLIES * REPLY_KB / 2;
    devbox.write("~/padding", &format!(" {}", "padding ".repeat(128 * REPLY_KB)));
    tab.send(&format!("please-count:{REPLIES}")).send("The end").reply();
    devbox.vcode("server restart").ok();
    assert!(heap() < little, "{} KB", heap());

    let terminal = devbox.attach("");
    terminal.sees("The end").press(CTRL_F).press("zeppelin").sees("Where is the zeppelin kept");
    assert!(heap() > little);
    terminal.press(ESCAPE).enter("Onward").sees(" Onward");
    eventually("the history to be let go", || heap() < little);
}
