//! `vcode search`.

use crate::rig::{Devbox, FAKE, Text};

#[test]
fn open_closed_and_cleared_conversations_are_found_newest_first() {
    let devbox = Devbox::with(&FAKE);
    let [closed, cleared, open] = ["Closed", "Cleared", "Open"].map(|title| {
        let tab = devbox.new_tab(&format!("--title {title}"));
        tab.send("first").send(&format!("the {title} swordfish")).reply();
        tab
    });
    closed.run("close").ok();
    cleared.send("/clear");
    devbox.vcode("server restart").ok();
    let hits = devbox.json("search SWORD");
    let found = hits
        .as_array()
        .unwrap()
        .iter()
        .map(|hit| (hit["title"].as_str().unwrap(), hit["closed"] == true, hit["item"].as_u64()));
    assert_eq!(
        Vec::from_iter(found),
        [("Open", false, Some(2)), ("Cleared", false, None), ("Closed", true, Some(2))]
    );
    devbox.vcode("search swordfish open").ok().has(&open.name).has("You: the Open swordfish").lacks("Closed");
    for odd in ["\"", "-x", "a:b* NEAR(", "", "'; DROP TABLE tabs; --"] {
        assert_eq!(devbox.vcode(["search", odd]).ok(), "");
    }
}

#[test]
fn an_agent_finds_only_what_is_within_its_reach() {
    let devbox = Devbox::with(&FAKE);
    devbox.new_tab("--title Near --prompt swordfish").reply();
    devbox.new_tab("--title Far --project Worktop --prompt swordfish").reply();
    devbox.new_tab("").obeys("v-code search swordfish").printed().has("Near").lacks("Far");
    devbox.tab("commander").obeys("v-code search swordfish").printed().has("Near").has("Far");
}
