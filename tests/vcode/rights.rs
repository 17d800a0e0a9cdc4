//! What one tab may do to another.

use crate::rig::{Devbox, FAKE, Tab, Text, eventually};

fn stop_midway(tab: &Tab) {
    tab.send("please-ask").card();
    tab.run("stop").ok();
}

#[test]
fn a_stopped_tab_takes_an_agents_words_only_after_the_user_has_spoken_or_approved() {
    let devbox = Devbox::with(&FAKE);
    let (boss, worker) =
        (devbox.new_tab("--title Boss --permission-mode full"), devbox.new_tab("--title Worker"));
    let latch = devbox.latch("stopped");
    let order =
        boss.obeys(&format!("until [ -e {latch} ]; do sleep 0.05; done; v-code tab send Worker again"));
    stop_midway(&worker);
    latch.open();
    boss.card().has("that tab was stopped").has("again");
    boss.run("approve --deny").ok();
    order.printed().has("denied");
    assert_eq!(boss.obeys("v-code tab send Worker again").printed(), "");
    assert_eq!(worker.reply(), "Fine");
}

#[test]
fn two_tabs_that_wait_on_each_other_get_an_error() {
    let devbox = Devbox::with(&FAKE);
    let [a, b] = ["A", "B"].map(|title| devbox.new_tab(&format!("--title {title}")));
    let latch = devbox.latch("both");
    let wait = |other| format!("until [ -e {latch} ]; do sleep 0.05; done; v-code tab wait {other}");
    let orders = [a.obeys(&wait("B")), b.obeys(&wait("A"))];
    latch.open();
    let mut printed = orders.map(|order| order.printed());
    printed.sort();
    assert_eq!(printed[0].lines().next(), Some("Exit 1"));
    printed[1].has("is waiting for you");
}

#[test]
fn agents_open_tabs_only_so_deep_and_so_many() {
    let devbox = Devbox::with(&FAKE);
    let mut tab = devbox.new_tab("");
    for _ in 0..3 {
        tab = devbox.tab(&tab.obeys("v-code tab new").printed());
    }
    tab.obeys("v-code tab new").printed().has("3 agents away from the user");
    devbox
        .new_tab("")
        .obeys("while v-code tab new >/dev/null; do :; done")
        .printed()
        .has("you have 64 tabs open");
}

#[test]
fn only_its_opener_answers_a_tabs_card_and_never_the_tab_itself() {
    let devbox = Devbox::with(&FAKE);
    let [opener, stranger] = [(); 2].map(|()| devbox.new_tab("--permission-mode full"));
    let child = devbox.tab(&opener.obeys("v-code tab new --title Child --prompt please-ask").printed());
    child.card();
    stranger.obeys("v-code tab approve Child").printed().has("only the user, the Commander or");
    stranger.obeys("env -u VCODE_TOKEN v-code tab approve $VCODE_THREAD").printed().has("only the user");
    assert_eq!(opener.obeys("v-code tab approve Child").printed(), "");
    eventually("the card to go", || child.info()["status"] == "working");
}

#[test]
fn what_would_give_an_agent_more_power_waits_for_a_card() {
    let devbox = Devbox::with(&FAKE);
    let (tab, shell) = (devbox.new_tab(""), devbox.new_tab("--shell --title Shell"));
    for (command, card) in [
        ("tab send Shell 'touch ran'", "a shell, which runs as you"),
        ("tab new --shell --prompt 'touch ran'", "run this in a shell"),
        ("project add /usr", "read freely in /usr"),
        ("project edit site --add /usr", "read freely in /usr"),
        ("project trust", "hooks"),
        ("settings set notify_command 'touch ran'", "touch ran"),
        ("box add far far", "Connect to far"),
        ("mcp add x touch ran", "touch ran"),
        ("feed", "every project"),
        (&format!("rewind {} --to 1 --yes", shell.name), "rewind"),
    ] {
        let order = tab.obeys(&format!("env -u VCODE_TOKEN v-code {command}"));
        tab.card().has(card);
        tab.run("approve --deny").ok();
        order.printed().has("the user denied this");
    }
    assert_eq!(devbox.read("ran"), None);
    tab.obeys("v-code __relay </dev/null").printed().lacks("vcode\":");
}
