//! Trusting a repository, and the settings files as a user meets them.

use crate::rig::keys::{ENTER, TAB};
use crate::rig::{Devbox, FAKE, Text};

fn with_stop_hook(devbox: &Devbox, command: &str) {
    devbox
        .write(".vcode/settings.json", &format!(r#"{{"hooks": {{"Stop": [{{"command": "{command}"}}]}}}}"#));
}

#[test]
fn the_card_holds_nothing_up_and_comes_again_after_a_change() {
    let devbox = Devbox::with(&FAKE);
    with_stop_hook(&devbox, "touch first");
    let (terminal, tab) = (devbox.attach(""), devbox.new_tab("--prompt hello"));
    assert_eq!(tab.reply(), "Fine");
    tab.run("approve").refused();
    terminal.sees("Trust this repository?").sees("hook Stop *: touch first");
    terminal.sees("Enter answer").text().lacks("y allow").lacks("Esc stop");
    assert_eq!(devbox.read("first"), None);
    terminal.press(TAB).sees("▸ Trust").press(ENTER).loses("Trust this");
    crate::rig::eventually("trust", || tab.send("/permissions").read().contains("Hooks"));
    tab.send("again").reply();
    assert!(devbox.read("first").is_some());

    with_stop_hook(&devbox, "touch second");
    tab.send("again").reply();
    terminal.sees("touch second").click("Not now").loses("Trust this");
    tab.send("once more").reply();
    terminal.sees("once more").text().lacks("Trust this");
    assert_eq!(devbox.read("second"), None);
}

#[test]
fn trust_from_the_command_line_takes_the_card_down_and_can_be_revoked() {
    let devbox = Devbox::with(&FAKE);
    with_stop_hook(&devbox, "v-code tab rename $VCODE_THREAD Hooked");
    let (terminal, tab) = (devbox.attach(""), devbox.new_tab("--prompt hello"));
    terminal.sees("Trust this repository?");
    devbox.vcode("project trust").ok();
    terminal.loses("Trust this");
    tab.send("again").reply();
    assert_eq!(tab.info()["title"], "Hooked");
    devbox.vcode("project trust --revoke").ok();
    tab.send("/permissions").read().has("Off until `vcode project trust`\n  hook Stop");
}

#[test]
fn a_personal_rule_settles_an_open_card_as_it_is_saved() {
    let devbox = Devbox::with(&FAKE);
    let tab = devbox.new_tab("--prompt please-ask");
    tab.card().has("--always allows use_tool(Teleport)");
    devbox.write("~/.vcode/settings.json", r#"{"permissions": {"deny": ["use_tool(Tele*)", "Bash(ls)"]}}"#);
    crate::rig::eventually("the denial", || {
        devbox.read("heard").unwrap().contains("use_tool(Tele*) forbids")
    });
    let read = tab.send("/permissions").read();
    read.has("! ~/.vcode/settings.json:1: `Bash` is not an action type");
    read.has("Use Teleport\n  denied by use_tool(Tele*) in ~/.vcode/settings.json:1");
}

#[test]
fn an_agent_can_have_a_default_mode_of_its_own() {
    let devbox = Devbox::with(&FAKE);
    devbox.write(
        "~/.vcode/config.toml",
        "permission_mode = 'plan'\n[agents.claude]\npermission_mode = 'acceptEdits'",
    );
    assert_eq!(devbox.new_tab("").info()["mode"], "acceptEdits");
}

#[test]
fn the_card_and_problems_show_as_a_tab_opens_with_no_agent_started() {
    let devbox = Devbox::with(&FAKE);
    with_stop_hook(&devbox, "true");
    devbox.write("~/.vcode/settings.json", r#"{"colour": 1}"#);
    devbox.attach("--agent claude").sees("Trust this repository?").sees("`colour` is not known");
    assert_eq!(devbox.read("pid"), None);
}

#[test]
fn trusting_a_broken_file_fails_and_names_it() {
    let devbox = Devbox::new();
    devbox.write(".vcode/settings.json", "{ [");
    devbox.vcode("project trust").refused().has(".vcode/settings.json:1: ");
}

#[test]
fn a_hook_dies_with_the_server() {
    let devbox = Devbox::with(&FAKE);
    let hook = r#"{"hooks": {"Stop": [{"command": "sleep 600 & echo $! > sleeper; wait"}]}}"#;
    devbox.write("~/.vcode/settings.json", hook);
    let _tab = devbox.new_tab("--prompt hello");
    let sleeper = devbox.process_in("sleeper");
    devbox.server().kill();
    sleeper.ends();
}
