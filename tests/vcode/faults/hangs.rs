//! Nobody waits for ever for a server that hangs.

use rustix::process::Signal;

use crate::rig::{Devbox, FAKE, Text};

#[test]
fn commands_and_new_clients_give_up_on_a_server_that_hangs_and_say_what_to_do() {
    let devbox = Devbox::with(&FAKE);
    let tab = devbox.new_tab("--title Task --prompt please-hang");
    tab.prints("Hanging");
    let server = devbox.server();
    server.signal(Signal::STOP);
    let calls = ["tab list", "tab wait Task", "tab rename Task Other"].map(|line| devbox.start(line));
    let mut client = devbox.terminal("vcode");
    calls
        .into_iter()
        .for_each(|call| _ = call.finish().refused().has("does not answer; `vcode server restart`"));
    client.exits(1).sees("does not answer");
    server.kill();
    assert_eq!(tab.info()["status"], "working");
}

#[test]
fn a_long_wait_on_a_live_server_ends_only_at_its_own_timeout() {
    let devbox = Devbox::with(&FAKE);
    devbox.new_tab("--prompt please-hang").run("wait --timeout 13").exits(124);
}
