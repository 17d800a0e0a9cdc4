//! What an agent leaves running.

use super::agents::{CLAUDE, everything};
use crate::rig::{Devbox, Text, eventually};

#[test]
#[ignore = "needs Claude Code"]
fn jobs_are_marked_listed_with_their_ports_and_stopped_and_the_agents_own_helpers_are_not() {
    let devbox = Devbox::with(&CLAUDE);
    devbox.add_tools(&["node"]);
    devbox.vcode(format!("mcp add kit {}", everything().display())).ok();
    devbox.write("serve.js", "s = require('net').createServer().listen(0, '127.0.0.1', () => fs.writeFileSync('port', s.address().port + '\\n')); fs = require('fs')");
    let tab = devbox.new_tab("--permission-mode full");
    tab.send("%% tool Bash {\"command\": \"node serve.js\", \"run_in_background\": true}\n%% run setsid -f sh -c 'echo $$ > pid; exec sleep 600' >/dev/null 2>&1").reply();
    let (port, sleeper) = (devbox.line_in("port"), devbox.process_in("pid"));
    assert_eq!((&tab.info()["background"], &tab.info()["status"]), (&2.into(), &"done".into()));
    tab.run("jobs")
        .ok()
        .has("node serve.js")
        .has(&format!("port {port}, "))
        .has("sleep 600")
        .has(" MB, pid ");

    tab.run("jobs --stop 1").refused().has("not one of that tab's jobs");
    sleeper.kill();
    eventually("the mark to follow", || tab.info()["background"] == 1);
    assert_eq!(tab.run("jobs --stop").ok(), "");
    assert!(std::net::TcpStream::connect(format!("127.0.0.1:{port}")).is_err());
    eventually("the mark to go", || tab.info()["background"] == 0);
}

#[test]
#[ignore = "needs Claude Code"]
fn any_process_of_a_job_names_it() {
    let devbox = Devbox::with(&CLAUDE);
    let tab = devbox.new_tab("--permission-mode full");
    tab.send(r#"%% tool Bash {"command": "sleep 603 & echo $! > pid; wait", "run_in_background": true}"#)
        .reply();
    assert_eq!(tab.run(&format!("jobs --stop {}", devbox.line_in("pid"))).ok(), "");
}
