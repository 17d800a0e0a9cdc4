//! `vcode -p`.

use crate::rig::builtin::ON_CHAT;
use crate::rig::keys::CTRL_C;
use crate::rig::{Devbox, Text};

#[test]
fn the_reply_is_printed_and_the_conversation_is_kept_with_no_open_tab() {
    let devbox = Devbox::with(&ON_CHAT);
    let ran = devbox.vcode(["-p", "Remember heron\n%% say First"]);
    assert_eq!((ran.stderr.clone(), ran.ok()), (String::new(), "First".into()));
    assert_eq!(devbox.vcode(["-c", "-p", "%% say Second"]).ok(), "Second");
    devbox.model_heard("say Second").has("Remember heron");
    assert!(devbox.titles().is_empty());
    assert_eq!(devbox.json("sessions").as_array().unwrap().len(), 1);
    assert_eq!(devbox.json("-p stop")["reply"], "ok");
}

#[test]
fn the_prompt_may_follow_other_options() {
    let devbox = Devbox::with(&ON_CHAT);
    assert_eq!(devbox.vcode("-p --yes '%% say Apart'").ok(), "Apart");
    devbox.vcode("-p one two").exits(2);
    devbox.vcode("--yes stray").exits(2);
}

#[test]
fn piped_input_follows_the_prompt_and_is_only_text() {
    let devbox = Devbox::with(&ON_CHAT);
    devbox.write("secret.txt", "swordfish");
    devbox.write("notes.txt", "noted");
    devbox.sh("echo 'see @secret.txt' | vcode -p 'Review @notes.txt'");
    devbox.model_heard(r"Review @notes.txt\n\nsee @secret.txt").has("noted").lacks("swordfish");
    assert_eq!(devbox.sh("echo '!touch made' | vcode -p"), "ok");
    assert_eq!(devbox.read("made"), None);
}

#[test]
fn a_card_is_denied_and_the_exit_code_says_so() {
    let devbox = Devbox::with(&ON_CHAT);
    let ran = devbox.vcode(["-p", "%% run touch made\n%% say Went without"]);
    ran.stderr.has("denied: Run a command: touch made").has("--permission-mode");
    assert_eq!((ran.exits(3), devbox.read("made")), ("Went without".into(), None));
    devbox.model_heard("nobody is there");

    let stubborn: String = (0..15).map(|n| format!("%% run touch made{n}\n")).collect();
    let ran = devbox.vcode(["-p", &stubborn]);
    ran.stderr.has("denied 10 cards");
    ran.exits(3);
    assert!(devbox.titles().is_empty());
}

#[test]
fn a_plan_is_printed_and_not_carried_out() {
    let devbox = Devbox::with(&ON_CHAT);
    let script = "%% tool present_plan {\"plan\": \"Make it\"}\n%% run touch made";
    assert_eq!(devbox.vcode(["--permission-mode", "plan", "-p", script]).ok(), "Make it");
    assert_eq!(devbox.read("made"), None);
}

#[test]
fn a_continued_tab_stays_open_in_its_own_mode_and_is_refused_while_it_works() {
    let devbox = Devbox::with(&ON_CHAT);
    devbox.vcode("-c -p hello").refused().has("no conversation to continue");
    let tab = devbox.new_tab("");
    devbox.vcode(["-c", "--yes", "-p", "%% run touch made"]).ok();
    assert!(devbox.read("made").is_some());
    assert_eq!(tab.info()["mode"], "ask");
    tab.send("%% run touch more").card();
    devbox.vcode("-c -p hello").refused().has("at work");
    tab.card();
}

#[test]
fn a_failure_goes_to_stderr_and_what_is_no_prompt_is_refused() {
    let devbox = Devbox::with(&ON_CHAT);
    let ran = devbox.vcode(["-p", "%% fail 400"]);
    ran.stderr.has("scripted 400");
    assert_eq!(ran.exits(4), "");
    for prompt in [" ", "!ls", "/clear", "#note"] {
        devbox.vcode(["-p", prompt]).exits(2);
    }
    devbox.vcode("--agent nobody -p hello").refused().has("nobody");
    assert!(devbox.titles().is_empty());
}

#[test]
fn ctrl_c_stops_the_turn_and_its_command() {
    let devbox = Devbox::with(&ON_CHAT);
    let mut terminal =
        devbox.terminal(["vcode", "--yes", "-p", "%% run sh -c 'echo $$ > pid; exec sleep 600'"]);
    let command = devbox.process_in("pid");
    terminal.press(CTRL_C).sees("stopped");
    terminal.exits(130);
    command.ends();
    assert!(devbox.titles().is_empty());
    assert_eq!(devbox.json("sessions")[0]["status"], "stopped");
}
