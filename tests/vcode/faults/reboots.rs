//! What returns when every process has died.

use std::fs;

use rustix::process::Signal;

use crate::rig::builtin::ON_CHAT;
use crate::rig::{Devbox, FAKE, Process, Text, eventually};

/// Nothing gets the chance to tidy up.
pub fn cut_the_power(devbox: &Devbox) {
    let keeper = devbox.keeper();
    let children = keeper.children();
    let all =
        [vec![keeper], children.clone(), children.into_iter().flat_map(Process::children).collect()].concat();
    all.iter().for_each(|process| process.signal(Signal::STOP));
    all.iter().rev().for_each(|process| process.signal(Signal::KILL));
    all.iter().for_each(|process| process.ends());
}

pub fn kill_the_keeper(devbox: &Devbox) {
    let server = devbox.server();
    devbox.keeper().kill();
    server.ends();
}

#[test]
fn the_workspace_returns_and_conversations_resume_as_they_were() {
    for fault in [cut_the_power, kill_the_keeper] {
        let devbox = Devbox::with(&ON_CHAT);
        fs::create_dir(devbox.path("docs")).unwrap();
        let tab = devbox.new_tab("--title Task --model scripted/deep --permission-mode full --folder docs");
        tab.send("swordfish\n%% say Noted").reply();
        let shell = devbox.new_tab("--shell --title Shell");
        shell.send("cd docs");
        eventually("the new folder", || shell.info()["folder"] == devbox.path("docs").to_str().unwrap());
        devbox.vcode("view show Shell").ok();
        devbox.vcode("view split right Task").ok();
        let mut client = devbox.attach("");
        client.press("half a thought").sees("half a thought").prefixed("d");
        client.exits(0);
        // Its reply waits for all that came before to be stored.
        shell.run("rename Shell").ok();
        let state = || ["project list", "view list"].map(|line| devbox.json(line));
        let before = (state(), tab.read());

        fault(&devbox);
        assert_eq!((state(), tab.read()), before);
        assert!(
            devbox.keeper().children().into_iter().all(|child| child.children().is_empty()),
            "no agent runs yet"
        );
        devbox.attach("").sees("half a thought").sees("Shell ── sh · ~/site/docs");
        tab.send("%% run echo $LANG $VCODE_THREAD > here\n%% say Recalled").reply();
        devbox.read("docs/here").unwrap().has("C.UTF-8").has(&tab.name);
        devbox.model_heard("say Recalled").has("swordfish").has(r#""model":"deep""#);
    }
}

#[test]
fn a_cut_turn_is_marked_and_not_run_again_and_the_queue_behind_it_goes_on() {
    for fault in [cut_the_power, kill_the_keeper] {
        let devbox = Devbox::with(&ON_CHAT);
        let (tab, latch) = (devbox.new_tab("--permission-mode full"), devbox.latch("never"));
        tab.send(&format!("%% run echo ran >> log\n%% say Halfway\n%% await {latch}")).prints("Halfway");
        tab.send("%% say First").send("%% say Second");

        fault(&devbox);
        assert_eq!(tab.reply(), "Second");
        let read = tab.read();
        let of_note = ["Halfway", "The server was stopped during this turn.", "First", "Second"];
        let seen = read.lines().filter(|line| !line.contains("%%"));
        let seen = seen.filter_map(|line| of_note.into_iter().find(|part| line.contains(part)));
        assert_eq!(Vec::from_iter(seen), of_note);
        assert_eq!(devbox.read("log").unwrap(), "ran\n");
    }
}

#[test]
fn a_wait_outlasts_the_keeper_and_reports_the_cut_turn() {
    let devbox = Devbox::with(&FAKE);
    let tab = devbox.new_tab("--prompt please-hang");
    let wait = devbox.start(["tab", "wait", &tab.name]);
    tab.prints("Hanging");
    kill_the_keeper(&devbox);
    wait.finish().exits(4);
    tab.read().has("The server was stopped during this turn. Send a message to go on.");
}

#[test]
fn a_resume_that_fails_can_be_tried_again() {
    let devbox = Devbox::with(&ON_CHAT);
    fs::create_dir(devbox.path("docs")).unwrap();
    let tab = devbox.new_tab("--folder docs");
    tab.send("swordfish\n%% say Noted").reply();
    cut_the_power(&devbox);
    fs::remove_dir(devbox.path("docs")).unwrap();
    tab.send("%% say Lost").failure();
    fs::create_dir(devbox.path("docs")).unwrap();
    let config = devbox.read("~/.vcode/config.toml").unwrap();
    devbox.write("~/.vcode/config.toml", "");
    tab.send("%% say Lost again").failure();
    cut_the_power(&devbox);
    devbox.write("~/.vcode/config.toml", &config);
    assert_eq!(tab.send("%% say Recalled").reply(), "Recalled");
    devbox.model_heard("say Recalled").has("swordfish");
}

#[test]
fn agents_start_a_few_at_a_time() {
    let devbox = Devbox::with(&FAKE);
    let fake = fs::read_link(devbox.sh("command -v claude")).unwrap();
    let script = format!(
        "mkdir -p ~/starting/$$ ~/company; ls ~/starting > ~/company/$$
        until [ -e ~/go ]; do sleep 0.1 || exit; done; rm -r ~/starting/$$; exec {fake:?}"
    );
    devbox.install("claude", &script);
    let opening = [(); 10].map(|()| devbox.start("tab new --prompt Hello"));
    let tabs = opening.map(|call| devbox.tab(&call.finish().ok()));
    eventually("the first few", || fs::read_dir(devbox.path("~/company")).is_ok_and(|all| all.count() >= 4));
    devbox.write("~/go", "");
    tabs.iter().for_each(|tab| assert_eq!(tab.reply(), "Fine"));
    let company =
        fs::read_dir(devbox.path("~/company")).unwrap().map(|file| fs::read_to_string(file.unwrap().path()));
    assert!(company.map(|list| list.unwrap().lines().count()).max() <= Some(4));
}
