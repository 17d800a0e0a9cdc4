//! Full-screen programs inside VCode, and VCode inside tmux.

use crate::rig::Devbox;
use crate::rig::keys::{BARE_ESCAPE, CTRL_B, PAGE_DOWN};

#[test]
#[ignore = "needs vim"]
fn vim_edits_pages_and_follows_its_pane_across_a_restart() {
    let devbox = Devbox::new();
    devbox.add_tools(&["vim"]);
    let lines: String = (100..200).map(|number| format!("line {number}\n")).collect();
    devbox.write("notes", &lines);
    let terminal = devbox.attach("--shell");
    terminal.enter("echo is-$((6 * 7)); vim --clean notes").sees("line 100").sees("vim");
    terminal.press("Ohéllo 日本").sees("-- INSERT --").press(BARE_ESCAPE).loses("-- INSERT --");
    terminal.press(PAGE_DOWN).sees("line 140").loses("héllo");
    terminal.prefixed("%").sees("│sh>").prefixed("o").enter(":echo &columns 'wide'").sees("49 wide");
    devbox.vcode("server restart").ok();
    terminal.press("gg").sees("héllo 日本").enter(":wq").sees("is-42");
    assert_eq!(devbox.read("notes").unwrap(), format!("héllo 日本\n{lines}"));
}

#[test]
#[ignore = "needs htop"]
fn htop_draws_and_takes_function_keys_and_clicks() {
    let devbox = Devbox::new();
    devbox.add_tools(&["htop"]);
    let terminal = devbox.attach("--shell");
    terminal.enter("htop -p $$; echo exit-$?").sees("Load average").sees("F10Quit");
    terminal.press("\x1b[15~").sees("F5List").click("Quit").sees("exit-0").loses("Load average");
}

#[test]
#[ignore = "needs tmux"]
fn inside_stock_tmux_the_prefix_is_reached_by_pressing_it_twice() {
    let devbox = Devbox::new();
    devbox.add_tools(&["tmux"]);
    // This tmux ends with its client, whichever way the test does.
    devbox.write("tmux.conf", "set -g exit-unattached on");
    let terminal = devbox.terminal("tmux -S socket -f tmux.conf new vcode --shell");
    terminal.sees("◆ VCode").press(CTRL_B).prefixed("%").sees("2 $ sh").sees("┬");
    terminal.enter("echo is-$((6 * 7))").sees("is-42").press(CTRL_B).prefixed("d").sees("[exited]");
}
