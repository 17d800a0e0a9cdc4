//! What another user of the machine can reach, when the home folder is open to all.

use std::os::unix::process::CommandExt;

use crate::rig::{Devbox, FAKE, Ran, Running, Text};

const NOBODY: u32 = 65_534;

fn as_nobody(devbox: &Devbox, line: &str) -> Ran {
    assert!(rustix::process::geteuid().is_root(), "only root can be another user");
    Running::start(devbox.command(["/bin/sh", "-c", line]).uid(NOBODY).gid(NOBODY)).finish()
}

/// VCode's folders are there already, as open as a careless `mkdir` leaves them.
fn open_house() -> Devbox {
    let devbox = Devbox::with(&FAKE);
    devbox.add_tools(&["chmod", "curl", "find"]);
    devbox.write("~/.vcode/VCODE.md", "Notes");
    devbox.write("~/.v-code-shots/old.png", "");
    devbox.write("page.html", "swordfish");
    devbox.commit_all();
    devbox.sh("chmod -R a+rX ~/..");
    assert_eq!(as_nobody(&devbox, "cat ~/.vcode/VCODE.md").ok(), "Notes");
    devbox
}

#[test]
#[ignore = "needs root, git and curl"]
fn another_user_can_read_none_of_vcodes_files() {
    let devbox = open_house();
    devbox.new_tab("--worktree --prompt hello").reply();
    devbox.sh("ls worktrees/*/page.html .git/worktrees/*/HEAD ~/.vcode/state/vcode.db");
    let places = "~/.vcode ~/.v-code-shots worktrees/* .git/worktrees/* $TMPDIR/*";
    assert_eq!(as_nobody(&devbox, &format!("find {places} -readable")).stdout, "");
}

#[test]
#[ignore = "needs root, git and curl"]
fn a_home_that_the_user_chose_shows_others_only_the_names_in_it() {
    let mut devbox = open_house();
    devbox.set_env("VCODE_HOME", devbox.path("~/shared"));
    devbox.sh("mkdir -m 755 ~/shared");
    let tab = devbox.new_tab("--prompt hello");
    tab.reply();
    devbox.vcode("settings set mouse false").ok();
    assert_eq!(as_nobody(&devbox, "find ~/shared/* -readable").stdout, "");
}

#[test]
#[ignore = "needs root, git and curl"]
fn another_user_gets_nothing_from_the_socket_the_api_or_a_preview() {
    let devbox = open_house();
    devbox.new_tab("--shell --title swordfish");
    let on_socket = "curl -sS --unix-socket ~/.vcode/run/socket http://localhost/api/tab/list";
    devbox.sh(on_socket).has("swordfish");
    assert_eq!(as_nobody(&devbox, on_socket).exits(7), "");
    // With the folders open, the server itself hangs up.
    devbox.sh("chmod 777 ~/.vcode ~/.vcode/run ~/.vcode/run/socket");
    as_nobody(&devbox, "test -w ~/.vcode/run/socket").ok();
    let hung_up = as_nobody(&devbox, on_socket);
    assert!(hung_up.code != Some(0) && hung_up.stdout.is_empty(), "{hung_up:?}");

    let api = devbox.json("server status")["api"].as_str().unwrap().to_owned();
    as_nobody(&devbox, &format!("curl -si {api}/tab/list")).ok().has("401").lacks("swordfish");

    let port = devbox.model.url().rsplit_once(':').unwrap().1.to_owned();
    devbox.vcode(format!("preview {port}")).ok();
    let ticket = devbox.json(&format!("preview open {port}"))["url"].as_str().unwrap().to_owned();
    let site = Vec::from_iter(ticket.split('/').take(3)).join("/");
    as_nobody(&devbox, &format!("curl -si {site}/v1/models")).ok().has("403").lacks("deep");
    devbox.sh(&format!("curl -sL -c ~/jar {ticket}; curl -s -b ~/jar {site}/v1/models")).has("deep");
    as_nobody(&devbox, &format!("curl -si {ticket}")).ok().has("403");
}
