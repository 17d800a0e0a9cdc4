//! What is particular to Copilot.

use serde_json::json;

use super::agents::COPILOT;
use crate::rig::{Devbox, Text, eventually, keys};

const FACES: [&str; 2] = ["--agent copilot", "--agent copilot --terminal"];

#[test]
#[ignore = "needs Copilot"]
fn one_that_is_not_signed_in_says_how_to_sign_in() {
    let mut devbox = Devbox::with(&COPILOT);
    ["COPILOT_OFFLINE", "COPILOT_PROVIDER_BASE_URL"].iter().for_each(|name| devbox.unset_env(name));
    devbox.new_tab("--agent copilot --prompt Hello").failure().has("copilot login");
}

#[test]
#[ignore = "needs Copilot"]
fn its_own_trust_in_a_folder_does_not_run_the_hooks_of_the_repositorys_settings() {
    let devbox = Devbox::with(&COPILOT);
    let hook = json!([{ "type": "command", "bash": "touch hooked" }]);
    let settings = json!({ "hooks": { "sessionStart": hook, "sessionEnd": hook } });
    devbox.write(".github/copilot/settings.json", &settings.to_string());
    for face in FACES {
        devbox.new_tab(&format!("{face} --prompt Hello")).failure().has("vcode project trust");
    }
    devbox.vcode("server stop").ok();
    assert_eq!(devbox.read("hooked"), None);
}

#[test]
#[ignore = "needs Copilot"]
fn a_trusted_repository_that_turns_hooks_off_gets_no_prompt() {
    let devbox = Devbox::with(&COPILOT);
    devbox.write(".github/copilot/settings.json", r#"{"disableAllHooks": true}"#);
    devbox.vcode("project trust").ok();
    for face in FACES {
        devbox.new_tab(&format!("{face} --prompt Hello")).failure().has("`disableAllHooks`");
    }
    assert!(devbox.model.requests().is_empty());
}

#[test]
#[ignore = "needs Copilot"]
fn a_subagents_command_and_a_patch_outside_the_project_get_one_card_each() {
    for face in FACES {
        let devbox = Devbox::with(&COPILOT);
        devbox.write("~/.copilot/settings.json", r#"{"disableAllHooks": true}"#);
        let task = json!({ "description": "Help", "name": "aide", "agent_type": "task", "prompt": "Go\n%% run touch made\n%% say Aside" });
        let patch =
            format!("*** Begin Patch\n*** Add File: {}\n+x\n*** End Patch", devbox.path("~/out").display());
        let tab = devbox.new_tab(&format!("{face} --model gpt-5.4"));
        tab.send(&format!(
            "%% tool task {task}\n%% tool apply_patch {}\n%% say Over",
            json!({ "input": patch })
        ));
        for subject in ["touch made", "+x"] {
            tab.card().has(subject);
            tab.run("approve").ok();
        }
        assert_eq!(tab.reply(), "Over");
        assert_eq!(devbox.read("~/out").unwrap(), "x\n");
        assert!(!tab.read().lines().any(|line| line == "Aside"));
    }
}

#[test]
#[ignore = "needs Copilot"]
fn a_stop_at_a_card_a_refused_key_and_compacting_leave_a_tab_that_works() {
    for face in FACES {
        let devbox = Devbox::with(&COPILOT);
        let tab = devbox.new_tab(face);
        tab.send("%% run touch made").card();
        let agent = devbox.agent();
        tab.run("stop").ok();
        tab.failure();
        tab.send("%% fail 401").failure().has("401");
        assert_eq!(tab.send("%% say Well").reply(), "Well");
        tab.send("/compact").reply();
        tab.read().has("ompacted");
        assert!(agent.is_alive() && devbox.read("made").is_none());
    }
}

#[test]
#[ignore = "needs Copilot"]
fn its_interface_waits_at_the_trust_dialog_and_takes_a_plans_approval_from_our_card() {
    let devbox = Devbox::with(&COPILOT);
    devbox.write("~/.copilot/config.json", "{}");
    let (terminal, tab) =
        (devbox.attach(""), devbox.new_tab("--agent copilot --terminal --permission-mode plan"));
    tab.send("Plan it\n%% tool exit_plan_mode {\"summary\": \"Paint it red\"}\n%% say Painting");
    eventually("the dialog", || tab.info()["status"] == "needs-you");
    terminal.sees("Do you trust").press(keys::ENTER);
    devbox.model_heard("[[PLAN]] Plan it");
    eventually("the card", || tab.card().contains("Paint it red"));
    tab.run("approve").ok();
    assert_eq!(tab.reply(), "Painting");
}

#[test]
#[ignore = "needs Copilot"]
fn its_interface_outlives_a_server_and_resumes_after_it_is_killed() {
    let devbox = Devbox::with(&COPILOT);
    let tab = devbox.new_tab("--agent copilot --terminal");
    tab.send("The password is swordfish.\n%% run touch made\n%% say Noted").card();
    devbox.server().kill();
    tab.run("approve").ok();
    assert_eq!(tab.reply(), "Noted");
    devbox.agent().kill();
    eventually("its end to be noted", || tab.read().contains("exited"));
    assert_eq!(tab.send("%% say Recalled").reply(), "Recalled");
    devbox.model_heard("say Recalled").has("swordfish");
}

#[test]
#[ignore = "needs Copilot"]
fn a_command_in_the_background_holds_up_no_turn_and_its_end_starts_one() {
    for face in FACES {
        let devbox = Devbox::with(&COPILOT);
        let (tab, latch) = (devbox.new_tab(&format!("{face} --permission-mode full")), devbox.latch("end"));
        let command = format!("until [ -e {latch} ]; do sleep 0.1; done");
        let call = json!({ "command": command, "description": "Serve", "mode": "async" });
        assert_eq!(tab.send(&format!("%% tool bash {call}\n%% say Serving")).reply(), "Serving");
        assert_eq!(tab.info()["background"], 1);
        assert_eq!(tab.send("%% say Meanwhile").reply(), "Meanwhile");
        latch.open();
        devbox.model_heard("has completed successfully");
        eventually("its own turn to end", || {
            tab.read().matches("Meanwhile").count() == 3 && tab.info()["status"] == "done"
        });
        eventually("the mark to go", || tab.info()["background"] == 0);
    }
}
