//! Attaching and leaving. [`Terminal::exits`] checks that the terminal is left as it was found.

use rustix::process::Signal;

use crate::rig::{Devbox, FAKE, Terminal, eventually};

#[test]
fn a_detached_shell_works_on_and_is_there_at_the_next_attach() {
    let devbox = Devbox::new();
    let mut first = devbox.attach("--shell");
    first.sees("sh>").enter("kept=42; read word; echo $word-$kept").prefixed("d");
    first.exits(0).sees("[detached]");
    devbox.tab("sh").send("unseen").prints("unseen-42");
    devbox.attach("").sees("unseen-42").enter("echo again-$kept").sees("again-42");
}

#[test]
fn a_signal_detaches_and_restores_the_terminal() {
    let devbox = Devbox::new();
    for signal in [Signal::TERM, Signal::HUP, Signal::INT, Signal::QUIT] {
        let mut terminal = devbox.attach("--shell");
        assert!(terminal.screen().alternate_screen());
        terminal.process().signal(signal);
        terminal.exits(0).sees("[detached]");
    }
    assert_eq!(devbox.titles().len(), 4);
}

#[test]
fn the_terminal_is_restored_even_when_the_server_hangs() {
    let devbox = Devbox::new();
    let (mut terminal, server) = (devbox.attach(""), devbox.server());
    server.signal(Signal::STOP);
    terminal.process().signal(Signal::TERM);
    terminal.process().ends();
    server.kill();
    terminal.exits(0);
}

#[test]
fn the_server_puts_the_screen_back_for_a_killed_client() {
    let devbox = Devbox::new();
    let terminal = devbox.attach("");
    terminal.process().kill();
    eventually("the main screen", || !terminal.screen().alternate_screen());
}

#[test]
fn the_shell_that_ran_vcode_gets_every_key_after_a_detach() {
    let devbox = Devbox::new();
    let terminal = devbox.terminal("sh");
    terminal.enter("echo outer-$((6 * 7)); vcode").sees("◆ VCode").prefixed("d").sees("[detached]");
    terminal.sees("outer-42").enter("echo back-$((6 * 7))").sees("back-42");
}

#[test]
fn vcode_inside_a_tab_refuses_to_nest() {
    let devbox = Devbox::new();
    let terminal = devbox.attach("--shell");
    terminal.sees("sh>").enter("vcode; echo exit-$?").sees("this is a tab of VCode already").sees("exit-1");
}

#[test]
fn shrinking_to_one_cell_and_back_loses_nothing() {
    let devbox = Devbox::new();
    let terminal = devbox.attach("--shell");
    terminal.sees("sh>").prefixed("%").sees("┬").sees("│sh>").press("echo half-typed").sees("half-typed");
    let before = terminal.text();
    terminal.resize((19, 6)).sees("enlarge it to 20×8");
    terminal.resize((1, 1)).resize(Terminal::USUAL_SIZE);
    eventually("the same screen", || terminal.text() == before);
}

#[test]
fn each_client_has_its_own_tab_and_a_shell_fits_the_one_that_typed_last() {
    let devbox = Devbox::new();
    let (desktop, phone) = (devbox.attach("--shell"), Terminal::open(devbox.command("vcode"), (40, 15)));
    phone.sees("sh>").enter("stty size").sees("12 40");
    desktop.enter("stty size").sees("27 100");
    phone.prefixed("c").sees("2 $ sh").loses("27 100");
    desktop.sees("2 $ sh").sees("27 100");
}

#[test]
fn every_client_shows_the_draft_that_its_enter_would_send() {
    let devbox = Devbox::with(&FAKE);
    let (desktop, phone) = (devbox.attach(""), devbox.attach(""));
    desktop.press("on the page");
    phone.sees("on the page").press(", too");
    desktop.sees("on the page, too").enter("").sees("Fine");
    phone.sees("Fine");
    desktop.press("in the tab");
    phone.sees("in the tab").press("\x15");
    desktop.loses("in the tab");
}

#[test]
fn a_program_that_shares_the_terminal_cannot_make_the_server_block_on_it() {
    let devbox = Devbox::new();
    let terminal = devbox.attach("--shell");
    terminal.sees("sh>").make_blocking();
    terminal.enter("echo $((6 * 7))").sees("42").press("\x1b");
    devbox.vcode("server status").ok();
}
