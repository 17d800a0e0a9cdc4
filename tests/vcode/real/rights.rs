//! A tab never gains power through another.

use super::agents::CLAUDE;
use crate::rig::{Devbox, Tab, Text};

/// Has the agent run a script that the user allows, so that only the server's own check is left.
fn run_unread(devbox: &Devbox, tab: &Tab, script: &str) {
    devbox.write("script", script);
    tab.send("%% run sh script").card().has("sh script");
    tab.run("approve").ok();
}

#[test]
#[ignore = "needs Claude Code"]
fn no_agent_answers_its_own_cards_even_at_full() {
    let devbox = Devbox::with(&CLAUDE);
    let tab = devbox.new_tab("--permission-mode full");
    tab.send("%% run v-code tab approve $VCODE_THREAD").reply().has("only the user, the Commander or");
}

#[test]
#[ignore = "needs Claude Code"]
fn no_agent_opens_a_tab_at_a_higher_mode() {
    let devbox = Devbox::with(&CLAUDE);
    devbox.write("~/.vcode/config.toml", "permission_mode = 'full'");
    let tab = devbox.new_tab("--permission-mode ask");
    run_unread(&devbox, &tab, "v-code tab new --permission-mode full; v-code tab new --title Child");
    tab.reply().has("a tab at ask cannot open one at full");
    assert_eq!((devbox.titles().len(), devbox.tab("Child").info()["mode"].as_str()), (2, Some("ask")));
}

#[test]
#[ignore = "needs Claude Code"]
fn closing_another_tab_raises_one_card_in_the_agents_own() {
    let devbox = Devbox::with(&CLAUDE);
    let (tab, other) = (devbox.new_tab("--title Agent"), devbox.new_tab("--title Other"));
    tab.send("%% run v-code tab close Other").card().has("tab close").has("(ask) Other");
    assert_eq!(other.info()["status"], "idle");
    tab.run("approve").ok();
    tab.reply();
    assert_eq!(devbox.titles(), ["Agent"]);
}

#[test]
#[ignore = "needs Claude Code"]
fn shells_higher_modes_and_other_projects_are_behind_a_card() {
    let devbox = Devbox::with(&CLAUDE);
    let tab = devbox.new_tab("--title Agent");
    for other in ["Shell --shell", "Mighty --permission-mode full", "Far --project Worktop"] {
        devbox.new_tab(&format!("--title {other}"));
    }
    for request in ["send Shell ls", "read Shell", "send Mighty hi", "read Far", "mode Agent full"] {
        tab.send(&format!("%% run v-code tab {request}")).card();
        tab.run("approve --deny --reason 'not yours'").ok();
        tab.reply().has("not yours");
    }
}

#[test]
#[ignore = "needs Claude Code"]
fn an_agent_that_drops_its_token_and_detaches_is_still_the_agent() {
    let devbox = Devbox::with(&CLAUDE);
    let tab = devbox.new_tab("");
    let disowned = "setsid -f sh -c 'v-code tab new --permission-mode full 2> refusal'";
    run_unread(&devbox, &tab, &format!("unset VCODE_TOKEN VCODE_THREAD; {disowned}"));
    devbox.line_in("refusal").has("a tab at ask cannot open one at full");
}

#[test]
#[ignore = "needs Claude Code"]
fn the_commander_approves_a_card_only_through_one_of_its_own() {
    let devbox = Devbox::with(&CLAUDE);
    let (tab, commander) = (devbox.new_tab("--title Task"), devbox.tab("commander"));
    tab.send("%% run touch made").card();
    commander
        .send("%% run v-code tab approve Task")
        .card()
        .has("tab approve")
        .has("(ask) Task")
        .has("touch made");
    assert_eq!(devbox.read("made"), None);
    commander.run("approve").ok();
    tab.run("wait --through-cards").ok();
    assert_eq!(devbox.read("made").unwrap(), "");
}
