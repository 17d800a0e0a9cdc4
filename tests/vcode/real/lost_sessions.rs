//! Going on after a vendor has lost or pruned its own record of a conversation.

use super::agents::{CLAUDE, CODEX};
use crate::rig::{Devbox, Text};

#[test]
#[ignore = "needs Claude Code and Codex"]
fn the_one_error_names_the_way_on_and_the_new_session_is_told_the_old() {
    for (agent, name, records) in
        [(&CLAUDE, "claude", "~/.claude/projects"), (&CODEX, "codex", "~/.codex/sessions")]
    {
        let devbox = Devbox::with(agent);
        let (tab, way_on) = (devbox.new_tab(&format!("--agent {name}")), format!("/handoff {name}"));
        tab.send("The password is swordfish.\n%% say Noted").reply();
        tab.run(&format!("send '{way_on}'")).refused().has("has this conversation already");
        devbox.vcode("server stop").ok();
        std::fs::remove_dir_all(devbox.path(records)).unwrap();
        for _ in 0..2 {
            tab.send("Anyone?").failure().has("cannot resume").has(&way_on);
        }
        tab.read().lacks("exited");
        tab.send(&format!("{way_on} Go on.\n%% say Recalled")).reply().has("Recalled");
        devbox.model_heard("say Recalled").has("swordfish");
    }
}
