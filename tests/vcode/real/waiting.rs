//! `tab wait` and the queue, on which scripts rely. Exit codes 0, 3 and 4 are also in every other test.

use super::agents::CLAUDE;
use crate::rig::{Devbox, Text};

#[test]
#[ignore = "needs Claude Code"]
fn the_exit_code_tells_how_the_turn_stands() {
    let devbox = Devbox::with(&CLAUDE);
    let tab = devbox.new_tab("");
    assert_eq!(tab.send("%% say Fine").run("wait").exits(0), "Fine");
    assert_eq!(
        tab.send("%% run touch made").run("wait").exits(3),
        "! Run a command\ntouch made\n--always allows run_command(touch made)"
    );
    assert_eq!(tab.run("wait --through-cards --timeout 0.1").exits(124), "");
    tab.run("stop").ok();
    tab.run("wait").exits(4);
    tab.send("%% fail 400").run("wait").exits(4).has("scripted 400");
}

#[test]
#[ignore = "needs Claude Code"]
fn any_returns_with_the_first_tab_and_without_it_all_are_awaited() {
    let devbox = Devbox::with(&CLAUDE);
    let [slow, quick] = ["Slow", "Quick"].map(|title| devbox.new_tab(&format!("--title {title}")));
    let latch = devbox.latch("slow");
    slow.send(&format!("%% await {latch}\n%% say Tortoise"));
    quick.send("%% say Hare");
    let all = devbox.start("tab wait Slow Quick");
    assert_eq!(devbox.vcode("tab wait Slow Quick --any").ok(), format!("{} Quick (done)\nHare", quick.name));
    latch.open();
    all.finish().ok().has("Slow (done)\nTortoise").has("Quick (done)\nHare");
}

#[test]
#[ignore = "needs Claude Code"]
fn through_cards_waits_while_the_user_answers() {
    let devbox = Devbox::with(&CLAUDE);
    let tab = devbox.new_tab("--title Task --prompt '%% run touch one\n%% run touch two\n%% say Both'");
    let wait = devbox.start("tab wait Task --through-cards");
    for _ in ["one", "two"] {
        tab.card();
        tab.run("approve").ok();
    }
    assert_eq!(wait.finish().ok(), "Both");
}

#[test]
#[ignore = "needs Claude Code"]
fn thirty_queued_prompts_arrive_once_and_in_order_with_no_client() {
    let devbox = Devbox::with(&CLAUDE);
    let (tab, numbers) = (devbox.new_tab(""), Vec::from_iter(10..40));
    numbers.iter().for_each(|number| _ = tab.send(&format!("%% say reply-{number}")));
    assert_eq!(tab.reply(), "reply-39");
    let after = |mark: &str, text: String| -> Vec<i32> {
        text.split(mark).skip(1).map(|rest| rest[..2].parse().unwrap()).collect()
    };
    assert_eq!(after("say reply-", devbox.model_heard("say reply-39")), numbers);
    assert_eq!(after("\nreply-", tab.read()), numbers);
}

#[test]
#[ignore = "needs Claude Code"]
fn stop_during_start_up_settles_and_the_next_message_is_answered() {
    let devbox = Devbox::with(&CLAUDE);
    let tab = devbox.new_tab(&format!("--prompt '%% await {}'", devbox.latch("never")));
    tab.run("stop").ok();
    tab.failure();
    assert_eq!(tab.send("%% say Second").reply(), "Second");
}
