//! 65 tabs in the middle of everything.

use super::upgrades::Installation;
use super::words;
use crate::rig::builtin::ON_CHAT;
use crate::rig::{Devbox, Process, Tab, Text, eventually};

const HOOK: &str = r#"{"hooks": {"PreToolUse": [{"matcher": "create_file",
    "command": "touch ~/hooked-$VCODE_THREAD; until [ -e ~/unhook ]; do sleep 0.5 || exit; done"}]}}"#;

fn family(parent: Process) -> Vec<Process> {
    parent.children().into_iter().flat_map(|child| [child].into_iter().chain(child.children())).collect()
}

#[test]
fn sixty_five_busy_tabs_outlast_kills_and_an_upgrade() {
    let devbox = Devbox::with(&ON_CHAT);
    let installation = Installation::serving(&devbox);
    devbox.write("~/.vcode/settings.json", HOOK);
    let open = |count, args: &str| Vec::from_iter((0..count).map(|_| devbox.new_tab(args)));
    let shells = open(13, "--shell --prompt 'kept=42'");
    let cards = open(8, "--prompt '%% run echo ran >> log-$VCODE_THREAD\n%% say Ran'");
    let hooked = open(2, "--permission-mode full");
    for tab in &hooked {
        tab.send(&format!("%% write made-{} text\n%% say Made", tab.name));
        eventually("the hook", || devbox.path(&format!("~/hooked-{}", tab.name)).exists());
    }
    let questions = Vec::from_iter(cards.iter().map(|tab| tab.card()));
    let streams = open(40, "--prompt '%% say Warm'");
    streams.iter().for_each(|tab| assert_eq!(tab.reply(), "Warm"));
    let clients = [devbox.attach("--shell"), devbox.attach("--shell")];
    assert_eq!(devbox.titles().len(), 65);
    let (keeper, server) = (devbox.keeper(), devbox.server());
    let of_server = server.children();
    let processes = Vec::from_iter(
        family(keeper).into_iter().filter(|each| *each != server && !of_server.contains(each)),
    );
    assert_eq!(processes.len(), 15 + 2 * 50);

    for client in &clients {
        client.enter("seq 10000000000").loses("seq 1");
    }
    let latch = devbox.latch("end");
    let start = |tab: &Tab| {
        tab.send(&format!("%% slow 150 100\n%% await {latch}"));
        devbox.start(["tab", "wait", &tab.name])
    };
    let waits = Vec::from_iter(streams.iter().map(start));
    let held =
        Vec::from_iter(cards.iter().map(|tab| devbox.start(["tab", "wait", &tab.name, "--through-cards"])));
    let faults: [(_, &dyn Fn()); 3] = [
        ("w5 ", &|| devbox.server().kill()),
        ("w30 ", &|| installation.upgrade()),
        ("w60 ", &|| devbox.server().kill()),
    ];
    for (word, fault) in faults {
        eventually(word, || streams[39].read().contains(word));
        fault();
    }
    latch.open();

    assert!(processes.iter().all(|process| process.is_alive()));
    for client in &clients {
        client.press("\x03").sees("sh>").enter("echo back-$((6 * 7))").sees("back-42");
    }
    for (tab, wait) in streams.iter().zip(waits) {
        assert_eq!(wait.finish().ok(), words(150));
        assert_eq!(tab.read().matches("w0 ").count(), 1);
    }
    for ((tab, question), wait) in cards.iter().zip(questions).zip(held) {
        assert_eq!(tab.card(), question);
        tab.run("approve").ok();
        assert_eq!(wait.finish().ok(), "Ran");
        assert_eq!(devbox.read(&format!("log-{}", tab.name)).unwrap(), "ran\n");
    }
    devbox.write("~/unhook", "");
    for tab in &hooked {
        assert_eq!(tab.reply(), "Made");
        devbox.read(&format!("made-{}", tab.name)).unwrap().has("text");
    }
    shells.iter().for_each(|tab| _ = tab.send("echo kept-$kept").prints("kept-42"));
    devbox.vcode("server stop").ok();
    streams.iter().for_each(|tab| assert!(tab.read().ends_with(&words(150))));
}
