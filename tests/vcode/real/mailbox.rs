//! `v-code` in a sandbox that forbids sockets. Codex's is the one that we have.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use super::codex::devbox;
use crate::rig::{Devbox, Ran, Running, Tab, Text, eventually};

fn mailbox(devbox: &Devbox, tab: &Tab) -> PathBuf {
    devbox.path(&format!("~/.vcode/mail/{}", tab.name))
}

/// Runs `vcode` as the tab's own commands would.
fn start(devbox: &Devbox, tab: &Tab, args: &str) -> Running {
    Running::start(devbox.command(format!("vcode {args}")).env("VCODE_MAILBOX", mailbox(devbox, tab)))
}

fn run(devbox: &Devbox, tab: &Tab, args: &str) -> Ran {
    start(devbox, tab, args).finish()
}

fn running_tab(devbox: &Devbox) -> Tab<'_> {
    let tab = devbox.new_tab("--agent codex");
    tab.send("%% say Hi").reply();
    tab
}

/// Waits until the server has a caller's FIFO in its hands.
fn await_open_call(devbox: &Devbox) {
    eventually("a call through a mailbox", || {
        let open = fs::read_dir(format!("/proc/{}/fd", devbox.json("server status")["pid"])).unwrap();
        let mut files = open.filter_map(|fd| fs::read_link(fd.ok()?.path()).ok());
        files.any(|file| file.to_string_lossy().contains(".reply"))
    });
}

#[test]
#[ignore = "needs Codex"]
fn a_sandbox_that_can_write_all_around_the_mailboxes_can_write_only_its_own() {
    let devbox = devbox();
    let tab = devbox.new_tab(&format!("--agent codex --folder {}", devbox.path("~/").display()));
    tab.send("%% run touch here && v-code todo add Found && mkdir $VCODE_MAILBOX/../other").card();
    tab.run("approve").ok();
    tab.reply().has("0/1").has("Read-only file system");
}

#[test]
#[ignore = "needs Codex"]
fn a_wait_in_the_sandbox_outlasts_a_crash_and_a_restart_of_the_server() {
    let devbox = devbox();
    let (worker, latch) = (devbox.new_tab("--agent codex"), devbox.latch("work"));
    worker.send(&format!("%% say Begun\n%% await {latch}\n%% say  and finished")).prints("Begun");
    let tab = devbox.new_tab("--agent codex");
    let wait = format!("v-code tab wait {}", worker.name);
    tab.send(&format!(r#"%% tool exec_command {{"cmd": "{wait}", "yield_time_ms": 30000}}"#));
    await_open_call(&devbox);
    devbox.server().kill();
    await_open_call(&devbox);
    devbox.vcode("server restart").ok();
    latch.open();
    tab.reply().has("Begun and finished");
}

#[test]
#[ignore = "needs Codex"]
fn a_mailbox_has_its_agents_rights_and_goes_with_its_tab() {
    let devbox = devbox();
    let tab = running_tab(&devbox);
    run(&devbox, &tab, "server status").ok();

    let held = start(&devbox, &tab, &format!("tab close {}", tab.name));
    eventually("the request's card", || tab.info()["status"] == "needs-you");
    let (other, latch) = (running_tab(&devbox), devbox.latch("never"));
    other.send(&format!("%% await {latch}"));
    run(&devbox, &tab, &format!("tab wait {} --timeout 0", other.name)).exits(124);
    run(&devbox, &tab, &format!("tab approve {}", tab.name)).refused();
    drop(held);
    eventually("the card to go with its caller", || tab.info()["status"] == "done");

    tab.send(&format!("%% read {}/bell", mailbox(&devbox, &tab).display())).reply().has("VCode's own state");
    tab.run("close").ok();
    eventually("the mailbox to go", || !mailbox(&devbox, &tab).exists());
    run(&devbox, &tab, "tab list").refused().has("cannot use");
}

#[test]
#[ignore = "needs Codex"]
fn links_and_junk_in_a_mailbox_are_dropped_and_large_calls_pass() {
    let devbox = devbox();
    let tab = running_tab(&devbox);
    let folder = mailbox(&devbox, &tab);
    let request = "POST /api/todo/add HTTP/1.1\r\nContent-Length: 19\r\n\r\n{\"steps\": [\"Junk\"]}";
    devbox.write("kept", request);
    symlink(devbox.path("kept"), folder.join("link.reply")).unwrap();
    fs::write(folder.join("link.request"), request).unwrap();
    fs::write(folder.join("file.reply"), "").unwrap();
    fs::write(folder.join("file.request"), request).unwrap();
    fs::create_dir(folder.join("folder.request")).unwrap();
    run(&devbox, &tab, "todo list").ok().lacks("Junk");
    eventually("the junk to go", || fs::read_dir(&folder).unwrap().count() == 2);
    assert_eq!(devbox.read("kept").unwrap(), request);

    // Both ways, this is more than a FIFO holds.
    let long = "word ".repeat(20_000);
    run(&devbox, &tab, &format!("tab send {} '{long}'", tab.name)).ok();
    run(&devbox, &tab, &format!("tab read {}", tab.name)).ok().has(long.trim());
}
