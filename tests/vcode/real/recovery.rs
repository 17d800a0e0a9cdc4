//! A turn outlives the server.

use super::agents::CLAUDE;
use crate::rig::{Devbox, Text, eventually};

#[test]
#[ignore = "needs Claude Code"]
fn a_reply_that_streams_through_kills_is_stored_once_and_its_waiter_carries_on() {
    let devbox = Devbox::with(&CLAUDE);
    let (tab, latch) = (devbox.new_tab("--title Task"), devbox.latch("end"));
    tab.send(&format!("%% slow 200 5\n%% await {latch}"));
    let (wait, terminal) = (devbox.start("tab wait Task"), devbox.attach(""));
    for word in ["w10 ", "w70 ", "w130 "] {
        eventually(word, || tab.read().contains(word));
        devbox.server().kill();
    }
    latch.open();
    let words = Vec::from_iter((0..200).map(|number| format!("w{number}"))).join(" ");
    assert_eq!(wait.finish().ok(), words);
    terminal.sees("1 ✓ Task").sees("w199");
    devbox.vcode("server restart").ok();
    assert_eq!(tab.run("read --last 1").ok(), format!("Claude:\n{words}"));
}

#[test]
#[ignore = "needs Claude Code"]
fn an_open_card_survives_a_kill_and_its_command_runs_once() {
    let devbox = Devbox::with(&CLAUDE);
    let tab = devbox.new_tab("--title Task --prompt '%% run echo ran >> log\n%% say Done'");
    let (card, wait) = (tab.card(), devbox.start("tab wait Task --through-cards"));
    devbox.server().kill();
    assert_eq!(tab.card(), card);
    devbox.attach("").sees("Allow once").prefixed("y").sees("1 ✓ Task");
    assert_eq!(wait.finish().ok(), "Done");
    assert_eq!(devbox.read("log").unwrap(), "ran\n");
}

#[test]
#[ignore = "needs Claude Code"]
fn a_turn_cut_by_a_stop_or_the_keepers_death_says_so_and_can_go_on() {
    let devbox = Devbox::with(&CLAUDE);
    let (tab, latch) = (devbox.new_tab(""), devbox.latch("never"));
    let endings: [(_, &dyn Fn()); 2] =
        [("Stopping", &|| _ = devbox.vcode("server stop").ok()), ("Killing", &|| devbox.keeper().kill())];
    for (word, end) in endings {
        tab.send(&format!("%% say {word}\n%% await {latch}")).prints(word);
        let (agent, server) = (devbox.agent(), devbox.server());
        end();
        agent.ends();
        server.ends();
        tab.run("read --last 1").ok().has(word).has("Send a message to go on");
        assert_eq!(tab.send("%% say Onward").reply(), "Onward");
    }
}

#[test]
#[ignore = "needs Claude Code"]
fn a_closed_tab_reopens_with_its_conversation() {
    let devbox = Devbox::with(&CLAUDE);
    let tab = devbox.new_tab("");
    tab.send("swordfish\n%% say Noted").reply();
    tab.run("close").ok();
    tab.run("reopen").ok();
    tab.prints("Noted").send("%% say Recalled").reply();
    devbox.model_heard("say Recalled").has("swordfish");
}

#[test]
#[ignore = "needs Claude Code"]
fn a_gate_hook_waits_through_a_kill_a_restart_and_a_hang() {
    let devbox = Devbox::with(&CLAUDE);
    let tab = devbox.new_tab("--terminal");
    let card = tab.send("%% run echo ran >> log\n%% say Done").card();
    devbox.server().kill();
    devbox.vcode("server restart").ok();
    devbox.server().signal(rustix::process::Signal::STOP);
    devbox.vcode("tab list").refused().has("does not answer");
    devbox.vcode("server restart").ok();
    assert_eq!(tab.card(), card);
    tab.run("approve").ok();
    assert_eq!(tab.reply(), "Done");
    assert_eq!(devbox.read("log").unwrap(), "ran\n");
}
