//! VCode's home on a small disk of its own, which fills up, turns read-only or runs no program.

use std::os::unix::fs::MetadataExt;
use std::process::Command;
use std::{env, fs, thread};

use crate::rig::{Devbox, FAKE, Text, eventually};

/// Runs the calling test again in a mount namespace, and there gives it a box whose VCode lives on a tmpfs.
fn on_small_disk(test: impl FnOnce(&Devbox)) {
    const INSIDE: &str = "VCODE_TEST_HAS_OWN_MOUNTS";
    if env::var_os(INSIDE).is_none() {
        let mut again = Command::new("unshare");
        again.args(["--map-root-user", "--mount"]).arg(env::current_exe().unwrap()).env(INSIDE, "1");
        let ran = again.args(["--ignored", "--exact", thread::current().name().unwrap()]).output().unwrap();
        String::from_utf8_lossy(&[ran.stdout, ran.stderr].concat()).into_owned().has("ok. 1 passed");
        return;
    }
    let devbox = Devbox::with(&FAKE);
    devbox.add_tools(&["mount", "umount"]);
    devbox.sh("mkdir ~/.vcode && mount -t tmpfs -o size=8m tmpfs ~/.vcode");
    test(&devbox);
    devbox.vcode("server stop").ok();
    devbox.read("~/.vcode/state/server.log").unwrap().lacks("panicked");
    devbox.sh("umount --lazy ~/.vcode");
}

fn fill(devbox: &Devbox) {
    fs::write(devbox.path("~/.vcode/ballast"), vec![1; 9 << 20]).unwrap_err();
}

fn free(devbox: &Devbox) {
    fs::remove_file(devbox.path("~/.vcode/ballast")).unwrap();
}

#[test]
#[ignore = "needs unshare and mount"]
fn a_full_disk_is_named_and_all_that_waited_is_stored_once_there_is_room() {
    on_small_disk(|devbox| {
        let (tab, shell) = (devbox.new_tab("--prompt before"), devbox.new_tab("--shell"));
        tab.reply();
        let terminal = devbox.attach("");
        fill(devbox);
        tab.run("send during").refused().has("cannot save").has("disk is full").has("do not repeat it");
        terminal.sees("VCode cannot save");
        devbox.vcode("server status").ok().has("disk is full");
        devbox.vcode("server restart").refused().has("loses what is not saved");
        devbox.vcode(["view", "show", &shell.name]).refused().has("cannot save");
        terminal.enter("echo is-$((6 * 7))").sees("is-42");
        tab.read().has("before");
        devbox.read("heard").unwrap().lacks("during");

        free(devbox);
        terminal.loses("VCode cannot save");
        tab.reply();
        tab.send("after").reply();
        devbox.server().kill();
        let transcript = tab.read();
        assert_eq!(
            ["before", "during", "after", "Fine"].map(|word| transcript.matches(word).count()),
            [1, 1, 1, 3]
        );
    });
}

#[test]
#[ignore = "needs unshare and mount"]
fn a_reply_that_arrives_on_a_full_disk_outlives_a_crash() {
    on_small_disk(|devbox| {
        let (tab, latch) = (devbox.new_tab(""), devbox.latch("go"));
        tab.obeys(&format!("echo > began; until [ -e {latch} ]; do sleep 0.05; done"));
        devbox.line_in("began");
        fill(devbox);
        latch.open();
        tab.prints("Exit 0");
        devbox.server().kill();
        tab.prints("Exit 0");
        free(devbox);
        eventually("the store to catch up", || !devbox.vcode("server status").ok().contains("cannot save"));
        devbox.vcode("server stop").ok();
        assert_eq!(tab.read().matches("Exit 0").count(), 1);
    });
}

#[test]
#[ignore = "needs unshare and mount"]
fn on_a_full_disk_the_server_stops_when_asked_twice_and_starts_again() {
    on_small_disk(|devbox| {
        let tab = devbox.new_tab("--title Kept --prompt before");
        tab.reply();
        fill(devbox);
        tab.run("rename Unsaved").refused();
        devbox.vcode("server stop").refused().has("Ask again");
        devbox.vcode("server stop").ok();
        tab.read().has("before").has("Fine");
        assert_eq!(devbox.titles(), ["Kept"]);
        free(devbox);
        eventually("the store to catch up", || !devbox.vcode("server status").ok().contains("cannot save"));
        assert_eq!(tab.send("after").reply(), "Fine");
    });
}

#[test]
#[ignore = "needs unshare and mount"]
fn a_first_start_on_a_full_disk_says_so_and_works_once_there_is_room() {
    on_small_disk(|devbox| {
        fill(devbox);
        devbox.vcode("tab list").refused().has("full");
        free(devbox);
        assert_eq!(devbox.new_tab("--prompt hello").reply(), "Fine");
    });
}

#[test]
#[ignore = "needs unshare and mount"]
fn a_read_only_home_is_named_and_holds_all_that_it_did() {
    on_small_disk(|devbox| {
        let tab = devbox.new_tab("--prompt before");
        tab.reply();
        devbox.vcode("server stop").ok();
        eventually("its files to be closed", || {
            devbox.sh("mount -o remount,bind,ro ~/.vcode && echo done || true") == "done"
        });
        devbox.vcode("tab list").refused().has("Read-only file system").has("set VCODE_HOME");
        devbox.sh("mount -o remount,bind,rw ~/.vcode");
        tab.read().has("before").has("Fine");
    });
}

#[test]
#[ignore = "needs unshare and mount"]
fn v_code_works_in_a_home_that_may_run_no_program() {
    on_small_disk(|devbox| {
        devbox.sh("mount -o remount,noexec ~/.vcode");
        devbox.new_tab("--shell").send("v-code todo add Step").prints("Plan 0/1 ○ Step");
        let link = || fs::symlink_metadata(devbox.path("~/.vcode/bin/v-code")).unwrap().ino();
        let before = link();
        devbox.vcode("server restart").ok();
        assert_eq!(link(), before, "calls during the restart met something else");
    });
}
