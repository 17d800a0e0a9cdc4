//! The feed, the inbox, and the command for when nobody is attached.

use crate::rig::{Devbox, FAKE, Text, eventually};

#[test]
fn the_feed_has_a_line_for_each_piece_of_news_and_outlasts_a_restart() {
    let devbox = Devbox::with(&FAKE);
    let tab = devbox.new_tab("--title 'Fix login' --prompt hello");
    tab.reply();
    tab.send("please-die").failure();
    tab.send("please-ask").card();
    devbox.vcode("server stop").ok();
    devbox.tab("commander").obeys("v-code feed --last 1").printed().has("stopped: A restart").lacks("done");
    let feed = devbox.vcode("feed").ok();
    let start = format!("Z · tab {} \"Fix login\" · project site · ", tab.name);
    let news: Vec<_> = feed.lines().map(|line| &line[16..].strip_prefix(&start).unwrap()[..10]).collect();
    assert_eq!(news, ["done: Fine", "failed: Cl", "needs you:", "stopped: A"]);
}

#[test]
fn a_replys_line_has_no_markdown_in_it() {
    let devbox = Devbox::with(&FAKE);
    devbox.write("~/words", r#""**Fixed** `login`; see [it](vcode://preview/80/)""#);
    devbox.new_tab("--prompt please-say:words").reply();
    devbox.vcode("feed").ok().has("done: Fixed login; see it");
    devbox.vcode("inbox").ok().has("Fixed login; see it");
}

#[test]
fn a_turn_that_fails_after_a_restart_gets_its_line() {
    let devbox = Devbox::with(&FAKE);
    let tab = devbox.new_tab("--prompt please-hang");
    tab.prints("Hanging");
    devbox.vcode("server restart").ok();
    devbox.process_in("pid").kill();
    tab.failure();
    devbox.vcode("feed").ok().has("failed: Claude exited");
}

#[test]
fn the_feed_keeps_the_newest_500_lines() {
    let devbox = Devbox::with(&FAKE);
    let tab = devbox.new_tab("--title First --prompt hello");
    tab.reply();
    tab.run("rename Later").ok();
    let mut flood = devbox.command(["sh", "-c", "for n in $(seq 500); do vcode tab send Later $n; done"]);
    assert!(flood.status().unwrap().success());
    tab.reply();
    devbox.vcode("server restart").ok();
    assert_eq!(devbox.vcode("feed --last 1000").ok().lacks("First").lines().count(), 500);
}

#[test]
fn the_inbox_lists_cards_and_unread_results_oldest_first() {
    let devbox = Devbox::with(&FAKE);
    let [late, early] =
        ["Late --project Worktop", "Early"].map(|title| devbox.new_tab(&format!("--title {title}")));
    early.send("please-ask").card();
    late.send("hello").reply();
    let inbox = devbox.json("inbox");
    assert_eq!(
        [&inbox[0]["card"]["title"], &inbox[1]["summary"], &inbox[1]["project"]],
        ["Use Teleport", "Fine", "Worktop"]
    );
    early.run("approve").ok();
    devbox.vcode("inbox").ok().has("Late").lacks("Early");
}

#[test]
fn with_nobody_attached_the_users_command_gets_the_news_as_data() {
    let devbox = Devbox::with(&FAKE);
    devbox
        .vcode([
            "settings",
            "set",
            "notify_command",
            r#"echo "$VCODE_STATUS $VCODE_TITLE: $VCODE_TEXT" >> told"#,
        ])
        .ok();
    let tab = devbox.new_tab("--title '$(touch ran)' --prompt hello");
    assert_eq!((devbox.line_in("~/told").as_str(), devbox.read("~/ran")), ("done $(touch ran): Fine", None));
    let terminal = devbox.attach("");
    tab.send("please-code").reply();
    terminal.sees("Try this").prefixed("d").sees("detached");
    devbox.vcode(["settings", "set", "notify_command", "cat told >&2; exit 1"]).ok();
    tab.send("again").reply();
    eventually("the failure", || devbox.vcode("server status").ok().contains("notify_command failed"));
    devbox.read("~/told").unwrap().lacks("Try this");
}

#[test]
fn in_a_burst_the_users_command_runs_one_at_a_time_with_each_tabs_newest_news() {
    let devbox = Devbox::with(&FAKE);
    let latch = devbox.latch("go");
    let command =
        format!(r#"echo "$VCODE_TITLE" >> told; until [ -e {latch} ]; do sleep 0.05 || exit; done"#);
    devbox.vcode(["settings", "set", "notify_command", &command]).ok();
    let [a, b, c] = ["A", "B", "C"].map(|title| devbox.new_tab(&format!("--title {title}")));
    for tab in [&a, &b, &b, &b, &c] {
        tab.send("hello").reply();
    }
    assert_eq!(devbox.line_in("~/told"), "A");
    latch.open();
    eventually("the rest", || devbox.read("~/told").unwrap() == "A\nB\nC\n");
}

#[test]
fn a_view_that_is_drawn_for_another_box_does_not_count_as_being_attached() {
    let devbox = Devbox::with(&FAKE);
    devbox.vcode(["settings", "set", "notify_command", r#"echo "$VCODE_TITLE" >> told"#]).ok();
    let (shown, other) = (devbox.new_tab(""), devbox.new_tab("--title Other"));
    let terminal = devbox.terminal(format!("vcode --solo {}", shown.name));
    terminal.sees("Message Claude");
    other.send("hello");
    assert_eq!(devbox.line_in("~/told"), "Other");
}
