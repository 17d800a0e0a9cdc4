//! A theme that paints the background colours the cursor, and every way out gives the colour back.

use rustix::process::Signal;

use crate::rig::{Devbox, Terminal, Text, eventually};

const DARK: &str = "12;#d5d9e2";
const LIGHT: &str = "12;#22262e";
const RESTORED: &str = "112";

fn orders(terminal: &Terminal<'_>) -> Vec<String> {
    let received = terminal.received();
    let all = received.split("\x1b]").filter_map(|rest| Some(rest.split_once('\x07')?.0));
    all.filter(|order| order.starts_with("12;") || *order == RESTORED).map(Into::into).collect()
}

fn becomes(terminal: &Terminal<'_>, order: &str) {
    eventually(order, || orders(terminal).last().is_some_and(|last| last == order));
}

fn in_the_dark(devbox: &Devbox) -> Terminal<'_> {
    devbox.write("~/.vcode/config.toml", "theme = 'dark'");
    let terminal = devbox.attach("--shell");
    becomes(&terminal, DARK);
    terminal
}

#[test]
fn the_default_theme_and_a_screen_with_no_colour_leave_the_cursor_alone() {
    let devbox = Devbox::new();
    for config in ["", "theme = 'dark'\ncolors = 'none'"] {
        devbox.write("~/.vcode/config.toml", config);
        let mut terminal = devbox.attach("--shell");
        terminal.sees("sh>").prefixed("d");
        terminal.exits(0).received().lacks("\x1b]12").lacks("\x1b]112");
    }
}

#[test]
fn the_cursor_follows_the_theme_and_is_not_coloured_again_for_a_key_or_a_resize() {
    let devbox = Devbox::new();
    let terminal = in_the_dark(&devbox);
    terminal.sees("sh>").resize((60, 20)).enter("echo $((6 * 7))").sees("42");
    devbox.vcode("config set theme light").ok();
    becomes(&terminal, LIGHT);
    devbox.vcode("config set theme terminal").ok();
    becomes(&terminal, RESTORED);
    assert_eq!(orders(&terminal), [DARK, LIGHT, RESTORED]);
}

#[test]
fn a_detach_a_signal_and_a_stop_each_restore_the_cursor() {
    let devbox = Devbox::new();
    let ways: [&dyn Fn(&Terminal<'_>); 4] = [
        &|terminal| _ = terminal.prefixed("d"),
        &|terminal| terminal.process().signal(Signal::TERM),
        &|terminal| terminal.process().kill(),
        &|_| _ = devbox.vcode("server stop").ok(),
    ];
    for leave in ways {
        let terminal = in_the_dark(&devbox);
        leave(&terminal);
        becomes(&terminal, RESTORED);
    }
}

#[test]
fn the_client_restores_the_cursor_when_the_server_cannot() {
    let devbox = Devbox::new();
    let (mut terminal, server) = (in_the_dark(&devbox), devbox.server());
    server.signal(Signal::STOP);
    terminal.process().signal(Signal::TERM);
    terminal.process().ends();
    server.kill();
    assert_eq!(orders(terminal.exits(0)), [DARK, RESTORED]);
}
