//! A call that comes again with its key is not carried out again.

use std::io::Read;
use std::os::unix::net::UnixStream;

use serde_json::{Value, json};

use crate::rig::calls::{answer, post_with_key};
use crate::rig::{Devbox, FAKE, Text, eventually};

fn post(devbox: &Devbox, path: &str, body: &Value) -> UnixStream {
    post_with_key(devbox, path, body, "same")
}

#[test]
#[ignore = "needs git"]
fn a_worktree_is_made_once_though_its_call_is_repeated_before_during_and_after_a_crash() {
    let devbox = Devbox::with(&FAKE);
    devbox.commit_all();
    devbox.install("hold", "echo held > ~/held; until [ -e ~/go ]; do sleep 0.1 || exit; done");
    devbox.sh("mkdir -p .git/hooks");
    let hold = devbox.sh("command -v hold");
    std::os::unix::fs::symlink(hold, devbox.path(".git/hooks/post-checkout")).unwrap();
    assert!(devbox.titles().is_empty());
    let server = devbox.server();
    let call = || post(&devbox, "tab/new", &json!({ "worktree": true, "folder": devbox.path("") }));

    let _cut_short = [call(), call()];
    devbox.line_in("~/held");
    server.kill();
    devbox.write("~/go", "");
    let [first, second] = [call(), call()].map(answer);
    devbox.server().kill();
    assert_eq!([&second, &answer(call())], [&first; 2]);
    assert_eq!(devbox.titles().len(), 1);
    assert_eq!(devbox.sh("ls worktrees").lines().count(), 1);
}

#[test]
fn a_long_text_for_a_shell_that_is_not_reading_arrives_whole_and_once_after_a_crash() {
    let devbox = Devbox::new();
    let tab = devbox.new_tab("--shell");
    tab.send("stty -echo; echo ready; until [ -e go ]; do sleep 0.1 || exit; done; cat > got")
        .prints("ready");
    let text = String::from_iter((0..20_000).map(|number| format!("line {number}\n")));
    let call = || answer(post(&devbox, "tab/send", &json!({ "tab": tab.name, "text": text })));
    call();
    devbox.server().kill();
    call();
    tab.send("end");
    devbox.write("go", "");
    eventually("the last line", || devbox.read("got").is_some_and(|got| got.ends_with("end\n")));
    assert!(devbox.read("got").unwrap() == text + "end\n");
}

#[test]
#[cfg(target_os = "linux")]
fn a_shells_first_line_does_not_run_for_a_tab_that_a_crash_has_undone() {
    let devbox = Devbox::new();
    devbox.sh("trap '' XFSZ; vcode tab list");
    let server = devbox.server();
    server.forbid_writing();
    let new =
        json!({ "shell": true, "title": "First", "prompt": "echo ran >> log", "folder": devbox.path("") });
    let mut refusal = String::new();
    post(&devbox, "tab/new", &new).read_to_string(&mut refusal).unwrap();
    refusal.has("cannot save");
    eventually("the shell's prompt", || devbox.tab("First").read().contains("sh>"));

    server.kill();
    answer(post(&devbox, "tab/new", &new));
    devbox.tab("First").send("echo then-$((6 * 7))").prints("then-42");
    assert_eq!(devbox.read("log").unwrap(), "ran\n");
}

#[test]
fn a_shells_first_line_runs_once_whenever_the_server_dies() {
    let (devbox, mut random) = (Devbox::new(), fastrand::Rng::with_seed(2027));
    let mut expected = String::new();
    // After twenty short lives in a row the keeper would turn a caller away.
    for number in 0..15 {
        assert!(devbox.titles().is_empty());
        let (server, key) = (devbox.server(), number.to_string());
        let new =
            json!({ "shell": true, "prompt": format!("echo {number} >> log"), "folder": devbox.path("") });
        let _cut_short = post_with_key(&devbox, "tab/new", &new, &key);
        // It waits for nothing: this only chooses the moment of the crash.
        std::thread::sleep(std::time::Duration::from_micros(random.u64(..5_000)));
        server.kill();
        let opened = answer(post_with_key(&devbox, "tab/new", &new, &key));
        let tab = devbox.tab(opened["id"].as_str().unwrap());
        tab.send("echo then-$((6 * 7))").prints("then-42").run("close").ok();
        expected += &format!("{number}\n");
        assert_eq!(devbox.read("log").unwrap(), expected);
    }
}

#[test]
fn a_box_is_added_once_and_without_complaint_though_the_server_dies_while_it_connects() {
    let devbox = Devbox::new();
    devbox
        .install("ssh", "echo dialled > ~/dialled; until [ -e ~/go ]; do sleep 0.1 || exit; done; exit 255");
    let adding = devbox.start("box add far far.invalid");
    devbox.line_in("~/dialled");
    // Its reply waits for the box to be stored too.
    devbox.new_tab("--shell");
    devbox.server().kill();
    devbox.write("~/go", "");
    let added = adding.finish();
    format!("{}{}", added.stdout, added.stderr).has("far").lacks("already");
    assert_eq!(devbox.vcode("box list").ok().matches("far.invalid").count(), 1);
    devbox.vcode("box add far other.invalid").refused().has("a box is called far already");
}
