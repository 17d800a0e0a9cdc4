//! The server starts when it is needed, and what it holds outlives it.

use std::fs;
use std::os::unix::net::UnixListener;

use crate::rig::keys::PAGE_UP;
use crate::rig::{Devbox, Terminal, Text, eventually};

/// A client whose shell has something on its screen and in its memory.
fn working_shell(devbox: &Devbox) -> Terminal<'_> {
    let terminal = devbox.attach("--shell");
    terminal.sees("sh>").enter("kept=$((6 * 7)); echo before-$kept").sees("before-42");
    terminal
}

#[test]
fn status_and_stop_start_no_server() {
    let devbox = Devbox::new();
    assert_eq!(devbox.vcode("server stop").ok(), "no server is running");
    devbox.vcode("server status").refused().has("no server is running; `vcode` starts one");
}

#[test]
fn clients_and_commands_that_start_at_once_share_one_server() {
    let devbox = Devbox::new();
    let clients = [(); 2].map(|()| devbox.terminal("vcode --shell"));
    let commands = [(); 6].map(|()| devbox.start("tab new --shell"));
    commands.into_iter().for_each(|command| _ = command.finish().ok());
    clients.iter().for_each(|client| _ = client.sees("8 $ sh"));
    assert_eq!(devbox.titles().len(), 8);
}

#[test]
fn a_stale_socket_is_replaced() {
    let devbox = Devbox::new();
    devbox.write("~/.vcode/run/lock", "");
    drop(UnixListener::bind(devbox.path("~/.vcode/run/socket")).unwrap());
    devbox.attach("--shell").sees("sh>");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs /proc")]
fn a_home_too_long_for_a_socket_address_works() {
    let mut devbox = Devbox::new();
    devbox.set_env("VCODE_HOME", devbox.path(&format!("~/{0}/{0}", "long".repeat(40))));
    devbox.attach("--shell").sees("sh>").enter("v-code todo add Deep").sees(" Plan 0/1");
}

#[test]
fn a_restart_keeps_the_shell_its_screen_and_its_history() {
    let devbox = Devbox::new();
    let (terminal, old) = (working_shell(&devbox), devbox.server());
    terminal.enter("seq 1000 1030").sees("1030").loses("before-42");
    devbox.vcode("server restart").ok();
    assert_ne!(devbox.server(), old);
    terminal.enter("echo after-$kept").sees("after-42").press(PAGE_UP).sees("before-42");
}

#[test]
fn a_killed_server_is_replaced_under_its_client_and_its_shell() {
    let devbox = Devbox::new();
    let terminal = working_shell(&devbox);
    // The job's name shows once the screen has been left with the keeper.
    terminal.enter("cat").sees("cat ── ~/site");
    let old = devbox.server();
    old.kill();
    assert_ne!(devbox.server(), old);
    terminal.press("\x04").enter("echo after-$kept").sees("after-42").sees("before-42");
}

#[test]
fn what_a_command_acknowledged_survives_a_kill() {
    let devbox = Devbox::new();
    let tab = devbox.new_tab("--shell");
    for title in ["one", "two", "three"] {
        let server = devbox.server();
        tab.run(&format!("rename {title}")).ok();
        server.kill();
        assert_eq!(devbox.titles(), [title]);
    }
}

#[test]
fn after_the_keeper_is_killed_the_client_finds_its_tab_with_a_new_shell() {
    let devbox = Devbox::new();
    let terminal = working_shell(&devbox);
    terminal.enter("echo $$ > pid");
    let shell = devbox.process_in("pid");
    devbox.keeper().kill();
    shell.ends();
    terminal.loses("before-42").sees("sh>").enter("echo fresh-${kept:-shell}").sees("fresh-shell");
    assert_eq!(devbox.titles(), ["sh"]);
}

#[test]
fn stopping_ends_every_process_and_tells_the_client() {
    let devbox = Devbox::new();
    let mut terminal = working_shell(&devbox);
    terminal.enter("echo $$ > pid");
    let processes = [devbox.process_in("pid"), devbox.server(), devbox.keeper()];
    devbox.vcode("server stop").ok();
    terminal.exits(0).sees("[the server has stopped]");
    processes.into_iter().for_each(|process| process.ends());
}

#[test]
fn tabs_their_folders_and_the_layout_return_after_a_stop() {
    let devbox = Devbox::new();
    fs::create_dir(devbox.path("docs")).unwrap();
    let [left, right, _] =
        ["left", "right", "hidden"].map(|title| devbox.new_tab(&format!("--shell --title {title}")));
    devbox.vcode("view show left").ok();
    devbox.vcode("view split right right").ok();
    left.send("cd docs");
    eventually("the new folder", || left.info()["folder"] == devbox.path("docs").to_str().unwrap());
    right.send("v-code todo add Survive > added");
    devbox.line_in("added");
    let before = (devbox.json("tab list"), devbox.json("view list"));

    devbox.vcode("server stop").ok();
    devbox.attach("").sees("left ── ~/site/docs").sees("right ── ~/site").sees("Plan 0/1 ○ Survive");
    assert_eq!((devbox.json("tab list"), devbox.json("view list")), before);
}

#[test]
fn a_shell_whose_folder_is_gone_returns_in_the_nearest_one() {
    let devbox = Devbox::new();
    fs::create_dir(devbox.path("build")).unwrap();
    devbox.new_tab("--shell --folder build");
    devbox.vcode("server stop").ok();
    fs::remove_dir(devbox.path("build")).unwrap();
    devbox.attach("").sees("build is gone").sees("sh ── ~/site ─");
}

#[test]
fn a_server_that_hangs_is_reported_and_replaced() {
    let devbox = Devbox::new();
    let (terminal, server) = (working_shell(&devbox), devbox.server());
    server.signal(rustix::process::Signal::STOP);
    devbox.vcode("server status").refused().has("does not answer; `vcode server restart`");
    devbox.vcode("server restart").ok();
    server.ends();
    terminal.enter("echo after-$kept").sees("after-42");
}

#[test]
fn a_draft_outlives_a_crash() {
    let devbox = Devbox::new();
    let terminal = devbox.attach("");
    for (typed, whole) in [("my", "my"), (" draft", "my draft")] {
        terminal.press(typed).sees(whole);
        // Longer than a change that nobody waits for may stay unstored.
        std::thread::sleep(std::time::Duration::from_secs(1));
        devbox.server().kill();
        devbox.attach("").sees(whole);
    }
}
