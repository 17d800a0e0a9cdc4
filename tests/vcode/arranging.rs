//! Moving tabs and panes, a tab's two sides, and what a shell is called.

use std::os::unix::net::UnixListener;

use crate::rig::keys::ENTER;
use crate::rig::{Devbox, FAKE, Text, eventually};

#[test]
fn tabs_move_by_key_and_by_drag_and_keep_their_order_after_a_stop() {
    let devbox = Devbox::new();
    ["ant", "bee", "cat"]
        .into_iter()
        .for_each(|title| _ = devbox.new_tab(&format!("--shell --title {title}")));
    let mut terminal = devbox.attach("");
    terminal.prefixed("1").prefixed(">").sees("1 $ bee  2 $ ant");
    terminal.drag(terminal.find("$ cat"), terminal.find("1 $ bee")).sees("1 $ cat");
    devbox.vcode("server stop").ok();
    terminal.exits(0);
    assert_eq!(devbox.titles(), ["cat", "bee", "ant"]);
}

#[test]
fn swapping_panes_moves_the_focused_one() {
    let devbox = Devbox::new();
    devbox.new_tab("--shell --title first");
    let terminal = devbox.attach("");
    terminal.prefixed("%").sees("2 $").prefixed("{");
    eventually("the swap", || terminal.find("─ first").0 > 40);
    terminal.enter("echo he$()re");
    assert_eq!(terminal.find("here").0, 0);
}

#[test]
fn an_agents_tab_has_a_shell_that_outlives_switching_and_leaves_the_agent_when_it_exits() {
    let devbox = Devbox::with(&FAKE);
    let (tab, terminal) = (devbox.new_tab("--prompt hello"), devbox.attach(""));
    terminal.sees("Fine").prefixed("s").sees("sh>").enter("kept=yes");
    assert_eq!(tab.send("more").reply(), "Fine");
    terminal.prefixed("s").sees("more").prefixed("s");
    devbox.vcode("server restart").ok();
    terminal.enter("echo kept-$kept").sees("kept-yes").enter("exit").sees("Message Claude");
}

#[test]
fn a_shell_gains_an_agent_in_the_folder_that_it_has_moved_to() {
    let devbox = Devbox::with(&FAKE);
    devbox.write("deep/file", "");
    let terminal = devbox.attach("--shell");
    terminal
        .sees("sh>")
        .enter("cd deep; echo mo$()ved")
        .sees("moved")
        .prefixed("s")
        .enter("hello")
        .sees("Fine");
    devbox.line_in("deep/pid");
    terminal.prefixed("s").sees("moved");
}

#[test]
fn a_shell_is_called_after_its_program_until_the_user_names_it() {
    let devbox = Devbox::new();
    let terminal = devbox.attach("--shell");
    terminal.sees("sh>").enter("sleep 600").sees("1 $ sleep").press("\x03").sees("1 $ sh ");
    terminal.enter(r"printf '\033]2;Build log\007'").sees("1 $ Build log");
    terminal.prefixed(",").press("\x15Mine").press(ENTER).enter("sleep 600").sees("─ Mine ── sleep");
}

#[test]
fn the_switcher_finds_a_tab_by_a_few_letters_and_previews_it() {
    let devbox = Devbox::with(&FAKE);
    devbox.new_tab("--shell --title other");
    devbox.new_tab("--shell --title 'dev server'").send("echo lis$()tening").prints("listening");
    devbox.new_tab("--title 'Fix login' --prompt please-code").reply();
    let terminal = devbox.attach("");
    terminal
        .prefixed("1")
        .prefixed("w")
        .press("fxlg")
        .sees("Try this:")
        .press("\x15dvsrv")
        .sees("│ listening");
    terminal.press(ENTER).sees("─ dev server").text().lacks("Try this");
}

#[test]
fn a_running_shell_reaches_the_newest_connections_ssh_agent_and_then_the_one_that_is_left() {
    let devbox = Devbox::new();
    devbox.add_tools(&["readlink"]);
    let tab = devbox.new_tab("--shell");
    let connect = |name: &str| {
        let socket = devbox.path(name);
        let listener = UnixListener::bind(&socket).unwrap();
        let terminal = devbox.terminal(&*format!("env SSH_AUTH_SOCK={} vcode", socket.display()));
        terminal.sees("sh>");
        (listener, terminal)
    };
    let leads_to = |step: &str, name: &str| {
        _ = tab
            .send(&format!("link=$(readlink $SSH_AUTH_SOCK); echo {step} ${{link##*/}}"))
            .prints(&format!("{step} {name}"))
    };
    let (_old, mut new) = (connect("old"), connect("new"));
    leads_to("first", "new");
    new.1.prefixed("d");
    new.1.exits(0);
    leads_to("then", "old");
}
