//! Previews, branches and background work on the screen.

use std::net::TcpListener;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::agents::CLAUDE;
use crate::rig::keys::{ENTER, ESCAPE};
use crate::rig::{Devbox, FAKE, Running, eventually};

#[test]
#[ignore = "needs git"]
fn the_palette_opens_a_tab_in_a_worktree_whose_title_names_the_branch() {
    let devbox = Devbox::with(&FAKE);
    devbox.add_tools(&["git"]);
    let commit = "git init -qb main && git -c user.name=a -c user.email=a@b commit -q --allow-empty -m first";
    Running::start(&mut devbox.command(["sh", "-c", commit])).finish().ok();
    let terminal = devbox.attach("");
    terminal.prefixed(":").enter("in a worktree").sees("── (vcode/").loses("Making a worktree");
    terminal.resize((32, 24)).loses("(vcode/").sees("── claude · ask");
}

#[test]
#[ignore = "needs Claude Code"]
fn a_previews_window_gives_an_address_to_copy_or_scan_and_then_a_fresh_one() {
    let (devbox, app) = (Devbox::with(&CLAUDE), TcpListener::bind("127.0.0.1:0").unwrap());
    let port = app.local_addr().unwrap().port();
    devbox.vcode(format!("preview {port}")).ok();
    let tab = devbox.new_tab("");
    tab.send(&format!("%% say [Older](vcode://preview/{port}/a) [Newer](vcode://preview/{port}/b)")).reply();
    let terminal = devbox.attach("");
    terminal.resize((120, 40)).prefixed("v").sees("Open a preview");
    terminal.press(ENTER).sees("Works once").sees("ssh -N -L").sees("█ ▄▄▄▄▄ █");
    let copied = || String::from_utf8(STANDARD.decode(terminal.clipboard()).unwrap()).unwrap();
    terminal.press("c").sees("to the clipboard");
    let first = copied();
    terminal.sees(&first).press("r").loses(&first).sees("Works once").press("s");
    eventually("the ssh line", || copied().starts_with("ssh "));
    terminal.resize((80, 24)).sees("██  http://");
    terminal.resize((40, 20)).loses("▄▄▄▄▄").sees("Works once").sees("Get a fresh one");
    terminal.press(ESCAPE).loses("Works once");
}

#[test]
#[ignore = "needs Claude Code"]
fn what_the_agent_left_running_is_stopped_from_its_list_after_a_question() {
    let devbox = Devbox::with(&CLAUDE);
    let tab = devbox.new_tab("");
    tab.run("mode full").ok();
    tab.send("%% run sleep 601 >/dev/null 2>&1 & echo $! >job").reply();
    let (terminal, job) = (devbox.attach(""), devbox.process_in("job"));
    terminal.enter("/terminals").sees("Left running").sees("MB, pid");
    terminal.press(ENTER).sees("Stop this?").press("n").loses("Stop this?");
    assert!(job.is_alive());
    terminal.prefixed(":").enter("left running").sees("choose one to stop");
    terminal.press(ENTER).sees("Stop this?").press("y").sees("Stopped.");
    eventually("its end", || !job.is_alive());
    terminal.enter("/terminals").sees("left nothing running");
}

#[test]
#[ignore = "needs Claude Code"]
fn a_background_command_is_marked_while_it_runs_and_closing_its_tab_asks_first() {
    let devbox = Devbox::with(&CLAUDE);
    let tab = devbox.new_tab("--permission-mode full");
    tab.send(r#"%% tool Bash {"command": "sleep 602", "run_in_background": true}"#).reply();
    let terminal = devbox.attach("");
    terminal.sees("& Run sleep 602").prefixed("&").sees("has left").press("n").loses("has left");
    let running = terminal.colours_of("& Run sleep 602");
    tab.run("jobs --stop").ok();
    eventually("its mark to dim", || terminal.colours_of("& Run sleep 602") != running);
}
