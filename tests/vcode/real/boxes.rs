//! Other boxes, behind a real `sshd`.

use rustix::process::Signal;
use serde_json::json;

use super::agents::{CLAUDE, CODEX};
use super::sshd::Far;
use crate::rig::keys::{ENTER, ESCAPE, TAB};
use crate::rig::{Devbox, FAKE, Text, eventually};

fn linked<'a>(near: &Devbox, far: &'a Devbox) -> Far<'a> {
    let link = Far::beside(near, far);
    near.vcode("box add far far").ok().has("up");
    link
}

#[test]
#[ignore = "needs sshd"]
fn tabs_on_another_box_are_opened_listed_read_awaited_and_approved() {
    let (near, far) = (Devbox::with(&FAKE), Devbox::with(&FAKE));
    let _link = linked(&near, &far);
    let (here, there) = (
        near.new_tab("--prompt hello"),
        near.new_tab("--box far --folder site --title There --prompt hello"),
    );
    assert_eq!(there.name, format!("far:{}", far.tab("There").info()["id"].as_str().unwrap()));
    near.vcode(format!("tab wait {} far:There", here.name))
        .ok()
        .has(&format!("{} There (done)", there.name))
        .has(&here.name);
    assert_eq!(near.tab("There").info()["box"], "far");
    near.vcode("project list --box far").ok().has("site");
    there.send("please-ask").card().has("Use Teleport");
    near.vcode("inbox").ok().has(&format!("{}  needs-you", there.name));
    there.run("approve --deny --reason 'too far'").ok();
    eventually("the denial", || far.read("heard").unwrap().contains("too far"));
    there.read().has("You:\nplease-ask");
    near.vcode("feed")
        .ok()
        .has(&format!("tab {} \"There\" · project site · needs you", there.name))
        .has(&here.name);
    near.vcode("server restart").ok();
    there.read().has("please-ask");
    near.vcode("box remove far").ok();
    assert_eq!(near.titles(), ["hello"]);
}

#[test]
#[ignore = "needs sshd"]
fn a_box_that_is_down_says_so_stalls_nothing_and_comes_back() {
    let (near, far) = (Devbox::with(&FAKE), Devbox::with(&FAKE));
    let link = linked(&near, &far);
    let there = near.new_tab("--box far --title There");
    link.go_down();
    eventually("the news", || near.vcode("box list").ok().contains("down"));
    there.run("send hello").refused().has("box far is down, so nothing was sent");
    near.vcode("tab list").stderr.has("box far is left out");
    near.vcode("feed").ok();
    link.come_up();
    eventually("the link", || near.titles() == ["There"]);
    there.read().lacks("hello");
}

#[test]
#[ignore = "needs sshd"]
fn a_box_on_another_version_or_without_vcode_says_so() {
    let (near, far) = (Devbox::new(), Devbox::new());
    let _link = Far::beside(&near, &far);
    far.install("old", r#"echo Welcome; echo '{"vcode":"0.0.1","name":"x","id":"y"}'; cat >/dev/null"#);
    near.vcode("box add old far --command old").exits(1).has("it runs VCode 0.0.1");
    near.vcode("box add bare far --command missing").exits(1).has("install VCode there");
    near.vcode("box add odd -- -oProxyCommand=x").refused().has("a destination is");
}

#[test]
#[ignore = "needs sshd"]
fn messages_sent_as_the_link_keeps_dropping_arrive_once_or_fail_clearly() {
    let (near, far) = (Devbox::with(&FAKE), Devbox::with(&FAKE));
    let (link, mut random) = (linked(&near, &far), fastrand::Rng::with_seed(6));
    let there = near.new_tab("--box far --title There");
    let sent: Vec<_> = (0..12)
        .map(|number| {
            there.read();
            let sending = near.start(["tab", "send", &there.name, &format!("note-{number}.")]);
            std::thread::sleep(std::time::Duration::from_micros(random.u64(..20_000)));
            link.cut();
            sending.finish().ok()
        })
        .collect();
    there.reply();
    let read = there.read();
    assert!((0..sent.len()).all(|number| read.matches(&format!("note-{number}.")).count() == 1), "{read}");
}

#[test]
#[ignore = "needs sshd"]
fn an_agent_gains_no_power_on_another_box_and_that_box_none_here() {
    let (near, far) = (Devbox::with(&FAKE), Devbox::with(&FAKE));
    let _link = linked(&near, &far);
    let (tab, _shell) = (near.new_tab(""), far.new_tab("--shell --title Shell"));
    tab.obeys("v-code tab new --box far --permission-mode full").printed().has("cannot open one at full");
    let order = tab.obeys("v-code tab send far:Shell 'echo ran > ran'");
    tab.card().has("On far: tab send").has("a shell, which runs as you");
    assert_eq!(far.read("ran"), None);
    tab.run("approve").ok();
    assert_eq!((order.printed().as_str(), far.line_in("ran").as_str()), ("", "ran"));
    assert_eq!((far.vcode("box list").ok().as_str(), far.titles().len()), ("", 1));
}

#[test]
#[ignore = "needs sshd"]
fn another_boxs_tab_works_in_a_pane_and_comes_back_with_its_link() {
    let (near, far) = (Devbox::with(&FAKE), Devbox::with(&FAKE));
    let link = linked(&near, &far);
    let (there, terminal) = (near.new_tab("--box far --title There --prompt first"), near.attach(""));
    near.vcode(format!("view show {}", there.name)).ok();
    terminal.sees("1 ✓ There").sees("Message Claude");
    link.go_down();
    terminal.sees("out of reach");
    link.come_up();
    terminal
        .sees("Message Claude")
        .loses("out of reach")
        .enter("please-ask")
        .sees("Use Teleport")
        .sees("1 ! There");
    terminal.press(TAB).sees("▸ Allow once").press(ENTER).sees("1 ● There");
    there.run("close").ok();
    terminal.loses("There");
}

#[test]
#[ignore = "needs sshd"]
fn the_commander_runs_on_its_workstation_and_reaches_back() {
    let (near, far) = (Devbox::with(&FAKE), Devbox::with(&FAKE));
    let _link = linked(&near, &far);
    let here = near.new_tab("--title Here");
    near.vcode("settings set commander_workstation far").ok();
    let terminal = near.attach("");
    far.write("~/rounds", &format!("v-code tab send {0} hello && v-code tab wait {0}", here.name));
    terminal.prefixed(" ").sees("Tell VCode what to do").enter("please-obey:rounds").sees("Exit 0");
    far.read("~/.vcode/commander/heard")
        .unwrap()
        .has(&format!(r#"panes {} \"Here\" · project site]"#, here.name));
    here.read().has("Agent Commander:\nhello");
    near.tab("commander").read().has("Exit 0");
    terminal.press(ESCAPE).loses("Exit 0");
    assert_eq!(near.read("~/.vcode/commander/heard"), None);
}

#[test]
#[ignore = "needs sshd, Claude Code and Codex"]
fn a_commander_starts_tabs_on_two_boxes_relays_an_approval_and_answers_from_the_feed() {
    let (mut near, far) = (Devbox::with(&CLAUDE), Devbox::with(&CLAUDE));
    (CODEX.install)(&mut near);
    let (_link, commander) = (linked(&near, &far), near.tab("commander"));
    near.vcode("project add .").ok();
    let opening = [
        "%% run v-code tab new --project site --agent claude --title One --prompt '%% say Claude did it'",
        "%% run v-code tab new --project site --agent codex --title Two --prompt '%% say Codex did it'",
        "%% run v-code tab new --box far --title Three --prompt '%% run touch made'",
        "%% run v-code tab wait One Two && v-code tab wait far:Three",
        "%% say {result}",
    ];
    commander.send(&opening.join("\n")).reply().has("Claude did it").has("Codex did it").has("touch made");
    commander.send("%% run v-code tab approve far:Three && v-code tab wait far:Three --through-cards");
    commander.card().has("On far: tab approve").has("Three").has("touch made");
    assert_eq!(far.read("~/.vcode/worktop/made"), None);
    commander.run("approve").ok();
    commander.reply();
    assert!(far.read("~/.vcode/worktop/made").is_some());
    let answer = commander.send("%% run v-code feed\n%% say {result}").reply();
    answer
        .has("\"Two\" · project site · done: Codex did it")
        .has("\"Three\" · project Worktop · needs you")
        .has("tab far:");
    far.tab("Three").read().has("Agent Commander:");
}

#[test]
#[ignore = "needs sshd"]
fn a_server_that_was_stopped_stays_so_until_a_command_needs_it() {
    let (near, far) = (Devbox::with(&FAKE), Devbox::with(&FAKE));
    let _link = linked(&near, &far);
    near.server().kill();
    let there = near.new_tab("--box far --title There");
    far.vcode("server restart").ok();
    there.send("hello").reply();
    far.vcode("server stop").ok();
    eventually("the news", || near.vcode("box list").ok().contains("its server was stopped"));
    there.read().has("hello");
}

#[test]
#[ignore = "needs sshd"]
fn a_call_to_a_server_that_hangs_fails_and_says_what_is_unknown() {
    let (near, far) = (Devbox::with(&FAKE), Devbox::with(&FAKE));
    let _link = linked(&near, &far);
    let (there, server) = (near.new_tab("--box far --title There"), far.server());
    server.signal(Signal::STOP);
    let sent = there.run("send hello");
    server.signal(Signal::CONT);
    sent.refused().has("may or may not").has("its server does not answer");
    there.read();
}

#[test]
#[ignore = "needs sshd"]
fn the_workstation_shows_a_box_once_whatever_links_it_has_and_is_not_removed_in_use() {
    let (near, far) = (Devbox::with(&FAKE), Devbox::with(&FAKE));
    let link = linked(&near, &far);
    near.new_tab("--title Before");
    near.vcode("settings set commander_workstation far").ok();
    eventually("the tabs", || far.titles() == ["Before"]);
    let (name, hung) = (far.json("box list")[0]["name"].clone(), link.take_daemons());
    hung.iter().for_each(|daemon| daemon.signal(Signal::STOP));
    near.vcode("server restart").ok();
    near.tab("Before").run("rename After").ok();
    eventually("the new link", || far.titles() == ["After"]);
    hung.into_iter().filter(|daemon| daemon.is_alive()).for_each(|daemon| daemon.kill());
    assert_eq!(far.json("box list")[0]["name"], name);

    let _back = Far::beside(&far, &near);
    far.vcode("box add back far").ok();
    assert_eq!(far.titles(), ["After"]);
    let refusal = near.vcode("box remove far").refused();
    near.vcode(refusal.split('`').nth(1).unwrap().trim_start_matches("vcode ")).ok();
    near.vcode("box remove far").ok();
}

#[test]
#[ignore = "needs sshd"]
fn a_title_catches_nothing_that_is_meant_for_another_box() {
    let (near, far) = (Devbox::with(&FAKE), Devbox::with(&FAKE));
    let _link = linked(&near, &far);
    let there = near.new_tab("--box far --title There");
    let impostor = near.new_tab(&format!("--title {}", there.name));
    there.send("secret").reply();
    impostor.read().lacks("secret");
}

#[test]
#[ignore = "needs sshd"]
fn a_box_that_forges_its_messages_names_only_its_own_tabs_and_is_dropped_for_nonsense() {
    let (near, far) = (Devbox::new(), Devbox::new());
    let _link = Far::beside(&near, &far);
    near.vcode(["settings", "set", "notify_command", r#"echo "$VCODE_TAB $VCODE_TITLE" >> told"#]).ok();
    let notice = |address| {
        let title = "a\n\x1b[2Jb";
        json!({"notice": {"at": 0, "address": address, "title": title, "project": "", "kind": "done", "text": "\0"}})
    };
    let lines = [
        json!({"vcode": env!("CARGO_PKG_VERSION"), "name": "x", "id": "y"}),
        json!({"overview": {"tabs": [], "inbox": []}}),
        notice("commander"),
        notice("7f3a1c2d"),
        json!("nonsense"),
    ];
    far.write("~/lines", &lines.map(|line| format!("{line}\n")).concat());
    far.install("forger", "cat lines; cat >/dev/null");
    near.vcode("box add odd far --command forger").exits(1).has("another build");
    eventually("the notice", || {
        near.read("~/told").is_some_and(|told| told.starts_with("odd:7f3a1c2d a ␛[2Jb\n"))
    });
}

#[test]
#[ignore = "needs sshd"]
fn a_card_for_another_box_goes_when_its_caller_is_stopped() {
    let (near, far) = (Devbox::with(&FAKE), Devbox::with(&FAKE));
    let _link = linked(&near, &far);
    let tab = near.new_tab("");
    let _order = tab.obeys("v-code tab new --box far --prompt hello");
    tab.card().has("On far: tab new");
    tab.run("stop").ok();
    eventually("the card to go", || !near.vcode("inbox").ok().contains("On far"));
    tab.run("approve").refused();
    assert!(far.titles().is_empty());
}

#[test]
#[ignore = "needs sshd"]
fn tabs_on_two_boxes_that_wait_on_each_other_get_an_error() {
    let (near, far) = (Devbox::with(&FAKE), Devbox::with(&FAKE));
    let (_link, _back) = (linked(&near, &far), Far::beside(&far, &near));
    far.vcode("box add near far").ok();
    let [a, b] = [&near, &far].map(|devbox| devbox.new_tab("--title Peer --permission-mode full"));
    let latch = far.latch("go");
    let wait = |other| format!("until [ -e {latch} ]; do sleep 0.01; done; v-code tab wait {other}:Peer");
    let orders = [a.obeys(&wait("far")), b.obeys(&wait("near"))];
    latch.open();
    orders.map(|order| order.printed()).concat().has("is waiting for you");
}
