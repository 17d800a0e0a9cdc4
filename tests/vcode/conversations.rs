//! An agent's process comes and goes under its conversation.

use crate::rig::{Devbox, FAKE, Text, eventually};

const DROWSY: &str = "sleep_after_minutes = 0.005";

#[test]
fn an_agent_starts_with_its_first_message_sleeps_when_idle_and_wakes_with_the_next() {
    let devbox = Devbox::with(&FAKE);
    devbox.write("~/.vcode/config.toml", DROWSY);
    let (tab, terminal) = (devbox.new_tab("--title Nap"), devbox.attach(""));
    terminal.sees("Message Claude");
    assert_eq!(devbox.read("pid"), None);
    tab.send("hello").reply();
    devbox.process_in("pid").ends();
    terminal.sees("✓ Nap z").sees("Asleep");
    assert_eq!((&tab.info()["asleep"], &tab.info()["status"]), (&true.into(), &"done".into()));
    assert_eq!(tab.send("again").reply(), "Fine");
}

#[test]
fn one_that_works_or_has_left_something_running_stays_awake() {
    let devbox = Devbox::with(&FAKE);
    devbox.write("~/.vcode/config.toml", DROWSY);
    let (working, serving) =
        (devbox.new_tab("--prompt please-hang"), devbox.new_tab("--prompt please-daemon"));
    serving.reply();
    // By the time that a later tab sleeps, these two have had their chance.
    let later = devbox.new_tab("--prompt hello");
    eventually("sleep", || later.info()["asleep"] == true);
    assert_eq!([working, serving].map(|tab| tab.info()["asleep"] == true), [false; 2]);
    assert!(devbox.process_in("daemon").is_alive());
}

#[test]
fn a_hand_off_tells_the_next_agent_the_conversation_and_keeps_each_ones_name() {
    let devbox = Devbox::with(&FAKE);
    let relief =
        "[agents.relief]\nlabel = 'Relief'\nprotocol = 'lines'\ncommand = 'sh -c \"echo up; cat >told\"'";
    devbox.write("~/.vcode/config.toml", relief);
    let tab = devbox.new_tab("--prompt 'mend the gate'");
    tab.reply();
    tab.run("send '/handoff nobody'").refused().has("no agent called `nobody`");
    tab.send("/handoff relief go on");
    eventually("the briefing", || devbox.read("told").is_some_and(|told| told.contains("go on")));
    devbox.read("told").unwrap().has("over from Claude").has("> User: mend the gate").has("> Agent: Fine");
    let terminal = devbox.attach("");
    terminal.sees("relief · not gated").press("\x04").sees("Relief takes over from Claude.");
    tab.read().has("Claude:\nFine");
}
