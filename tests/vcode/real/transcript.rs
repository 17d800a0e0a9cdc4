//! Reading a conversation, and stopping it.

use insta::assert_snapshot;

use super::agents::CLAUDE;
use crate::rig::keys::{BARE_ESCAPE, CTRL_O, CTRL_W, PAGE_DOWN, PAGE_UP};
use crate::rig::{Devbox, Text};

#[test]
#[ignore = "needs Claude Code"]
fn thinking_tools_and_markdown_are_drawn_and_rows_open() {
    let devbox = Devbox::with(&CLAUDE);
    devbox.write("notes.txt", "forty-two\n");
    let reply = r"# Cause\n\n`next` is **dropped**:\n\n- here\n- and there\n\n```js\nredirect(next)\n```";
    let tab = devbox.new_tab("--title Login --model sonnet");
    tab.send(&format!("%% think Look first\n%% run cat notes.txt\n%% say {reply}")).reply();
    let terminal = devbox.attach("");
    assert_snapshot!(terminal.snapshot());
    terminal.click("✓ Run").sees("│ forty-two").click("✓ Run").loses("forty-two");
    terminal.press(CTRL_O).sees("│ forty-two").sees("│ Look first");
}

#[test]
#[ignore = "needs Claude Code"]
fn escape_stops_the_turn_and_sets_queued_messages_aside() {
    let devbox = Devbox::with(&CLAUDE);
    let (terminal, latch) = (devbox.attach("--agent claude"), devbox.latch("never"));
    terminal.enter(&format!("%% run echo is-$((6 * 7))\n%% say {{result}}\n%% await {latch}"));
    terminal
        .sees("Allow once")
        .prefixed("y")
        .sees("is-42")
        .sees("Esc stop")
        .enter("Later")
        .sees("Queued  Later");
    terminal.press(BARE_ESCAPE).sees("Stopped.").sees("not sent").sees("1 ■");
    terminal.enter("%% say Again").sees("1 ✓");
    devbox.model_heard("say Again").lacks("Later");
}

#[test]
#[ignore = "needs Claude Code"]
fn closing_a_working_tab_asks_first() {
    let devbox = Devbox::with(&CLAUDE);
    let terminal = devbox.attach(&format!("--prompt '%% await {}'", devbox.latch("never")));
    terminal.sees("Working…").press(CTRL_W).sees("is busy").press("y").sees("Agents found");
}

#[test]
#[ignore = "needs Claude Code"]
fn page_up_scrolls_and_new_output_leaves_the_view_where_it_is() {
    let devbox = Devbox::with(&CLAUDE);
    let (tab, latch) = (devbox.new_tab("--title Long"), devbox.latch("more"));
    let rows: String = (100..160).map(|number| format!(r"\n- row{number}")).collect();
    tab.send(&format!("%% say {rows}\n%% await {latch}\n%% say {}", rows.replace("row", "new")));
    let terminal = devbox.attach("");
    let place = terminal.sees("• row159").press(PAGE_UP).sees("↓ more").find("• row120");
    latch.open();
    assert_eq!(terminal.sees("1 ✓ Long").find("• row120"), place);
    terminal.press(&PAGE_DOWN.repeat(5)).sees("• new159").loses("↓ more");
}

#[test]
#[ignore = "needs Claude Code"]
fn a_reply_out_of_sight_is_marked_unread_until_it_is_seen() {
    let devbox = Devbox::with(&CLAUDE);
    let terminal = devbox.attach("--shell");
    devbox.new_tab("--title Docs --prompt hello");
    terminal.sees("2 ✓ Docs•").prefixed("2").loses("Docs•");
}

#[test]
#[ignore = "needs Claude Code"]
fn continue_goes_back_to_the_latest_conversation() {
    let devbox = Devbox::with(&CLAUDE);
    let [older, _] = ["Older", "Newer"].map(|title| devbox.new_tab(&format!("--title {title}")));
    devbox.attach("--shell").sees("sh>");
    older.send("hello").reply();
    devbox.attach("-c").sees("─ Older ──");
}
