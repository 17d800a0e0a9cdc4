//! Whichever way an upgrade ends, processes survive and the command line works.

use std::path::PathBuf;

use rusqlite::Connection;
use rustix::process::Signal;

use crate::rig::builtin::ON_CHAT;
use crate::rig::{Devbox, Ran, Running, Text};

/// A copy of VCode that the test can replace, as an installer would.
pub struct Installation<'a>(&'a Devbox);

impl<'a> Installation<'a> {
    pub fn serving(devbox: &'a Devbox) -> Self {
        devbox.add_tools(&["chmod", "cp", "mv"]);
        devbox.sh(r#"cp "$(command -v vcode)" ~/installed && ~/installed tab list"#);
        Self(devbox)
    }

    fn path(&self) -> PathBuf {
        self.0.path("~/installed")
    }

    pub fn upgrade(&self) {
        self.0.sh(r#"cp "$(command -v vcode)" ~/new && mv ~/new ~/installed && ~/installed server restart"#);
        assert_eq!(self.0.server().program().unwrap(), self.path());
    }

    /// Restarts into a file that is no VCode, by way of the command that was there before it.
    fn upgrade_to(&self, content: &str) -> Ran {
        self.start_upgrade_to(content).finish()
    }

    fn start_upgrade_to(&self, content: &str) -> Running {
        let line = r#"exec 3< ~/installed; printf %s "$0" > ~/new; chmod +x ~/new
            mv ~/new ~/installed; /proc/self/fd/3 server restart"#;
        Running::start(&mut self.0.command(["sh", "-c", line, content]))
    }
}

fn the_old_version_serves_on_after(content: &str, reason: &str) {
    let devbox = Devbox::with(&ON_CHAT);
    let installation = Installation::serving(&devbox);
    let tab = devbox.new_tab("--prompt '%% run echo ran >> log\n%% say Done'");
    tab.card();
    let wait = devbox.start(["tab", "wait", &tab.name, "--through-cards"]);
    let client = devbox.attach("--shell");
    client.enter("kept=$((6 * 7)); echo before-$kept").sees("before-42");

    installation.upgrade_to(content).refused().has("the version before it serves on").has(reason);
    client.enter("v-code todo add Plan-$kept").sees("Plan-42").sees("before-42");
    tab.run("approve").ok();
    assert_eq!(wait.finish().ok(), "Done");
    devbox.server().kill();
    assert_eq!(devbox.new_tab("--prompt '%% say New'").reply(), "New");

    installation.upgrade();
    client.enter("echo after-$kept").sees("after-42");
    assert!(!devbox.path("~/.vcode/run/vcode").exists());
}

#[test]
fn a_new_binary_that_crashes_leaves_the_old_one_serving() {
    the_old_version_serves_on_after("#!/bin/sh\nkill -9 $$", "signal: 9");
}

#[test]
fn a_new_binary_that_cannot_be_run_leaves_the_old_one_serving() {
    the_old_version_serves_on_after("#!/no/such/loader", "cannot run");
}

/// No older binary is at hand. So while the new one is on trial the database is in the format before
/// this one, and what the new one leaves of that is what an older one would find.
#[test]
fn a_new_binary_that_migrates_and_then_fails_leaves_the_database_to_the_old_one() {
    let devbox = Devbox::with(&ON_CHAT);
    let installation = Installation::serving(&devbox);
    let tab = devbox.new_tab("--prompt '%% say Before'");
    tab.reply();
    let database = || Connection::open(devbox.path("~/.vcode/state/vcode.db")).unwrap();
    let format = || database().pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0)).unwrap();
    let pause =
        |name| format!("echo here > ~/{name}; until [ -e ~/{name}.over ]; do sleep 0.1 || exit; done");
    let script = format!("#!/bin/sh\n{}\nvcode __server\n{}\nexit 1", pause("before"), pause("after"));
    let upgrade = installation.start_upgrade_to(&script);

    devbox.line_in("~/before");
    let newest = format();
    // The feed is loaded after the migration, and without it the server cannot start.
    let older =
        "ALTER TABLE set_aside RENAME TO later; ALTER TABLE feed RENAME TO hidden; PRAGMA user_version = 2";
    database().execute_batch(older).unwrap();
    devbox.write("~/before.over", "");
    devbox.line_in("~/after");
    assert_eq!(format(), 2);
    let back =
        "ALTER TABLE later RENAME TO set_aside; ALTER TABLE hidden RENAME TO feed; PRAGMA user_version";
    database().execute_batch(&format!("{back} = {newest}")).unwrap();
    devbox.write("~/after.over", "");

    upgrade.finish().refused().has("the version before it serves on").has("no such table: feed");
    assert_eq!(tab.send("%% say After").reply(), "After");
    tab.read().has("Before");

    devbox.vcode("server stop").ok();
    database().execute_batch("DROP TABLE set_aside; PRAGMA user_version = 2").unwrap();
    tab.read().has("Before").has("After");
    devbox.vcode("server stop").ok();
    assert_eq!(format(), newest);
}

#[test]
#[ignore = "takes half a minute"]
fn a_new_binary_that_hangs_leaves_the_old_one_serving() {
    let devbox = Devbox::new();
    let installation = Installation::serving(&devbox);
    let tab = devbox.new_tab("--shell --prompt kept=42");
    installation.upgrade_to("#!/bin/sh\nexec sleep 600").refused().has("not ready after 30 seconds");
    tab.send("echo kept-$kept").prints("kept-42");
}

#[test]
fn a_newer_server_serves_though_the_keeper_does_not_know_one_of_its_orders() {
    let devbox = Devbox::new();
    let installation = Installation::serving(&devbox);
    let tab = devbox.new_tab("--shell --prompt kept=42");
    let newer = format!("#!/bin/sh\necho '\"Levitate\"' >&0; exec {} \"$@\"", env!("CARGO_BIN_EXE_vcode"));
    installation.upgrade_to(&newer).ok();
    tab.send("echo kept-$kept").prints("kept-42");
    devbox.line_in("~/.vcode/state/server.log").has("the keeper is too old");
}

#[test]
fn a_child_that_the_keeper_does_not_know_how_to_start_fails_with_the_reason() {
    let newer = r#"#!/bin/sh
        echo '{"StartRobot":{"child":7}}' >&0
        while read -r report; do case $report in '{"Exited":{"child":7,'*'keeper is too old'*) exit 42; esac; done"#;
    the_old_version_serves_on_after(newer, "exit status: 42");
}

#[test]
fn a_restart_moves_to_the_binary_that_asks_for_it() {
    let devbox = Devbox::new();
    let _older = Installation::serving(&devbox);
    let tab = devbox.new_tab("--shell --prompt kept=42");
    devbox.vcode("server restart").ok();
    assert_eq!(
        devbox.server().program().unwrap(),
        std::fs::canonicalize(env!("CARGO_BIN_EXE_vcode")).unwrap()
    );
    tab.send("echo kept-$kept").prints("kept-42");
}

#[test]
fn a_server_whose_binary_was_removed_still_returns_after_a_kill_or_a_signal_to_restart() {
    let devbox = Devbox::with(&ON_CHAT);
    std::fs::remove_file(Installation::serving(&devbox).path()).unwrap();
    for signal in [Signal::KILL, Signal::TERM] {
        let server = devbox.server();
        server.signal(signal);
        server.ends();
        assert_eq!(devbox.new_tab("--prompt '%% say Here'").reply(), "Here");
    }
}

#[test]
fn a_client_from_before_an_upgrade_starts_the_new_version_when_the_keeper_dies() {
    let devbox = Devbox::new();
    let installation = Installation::serving(&devbox);
    let client = devbox.terminal([installation.path().to_str().unwrap(), "--shell"]);
    client.sees("sh>").enter("echo before-$((6 * 7))").sees("before-42");
    installation.upgrade();
    devbox.keeper().kill();
    client.loses("before-42").sees("sh>").enter("echo after-$((6 * 7))").sees("after-42");
}
