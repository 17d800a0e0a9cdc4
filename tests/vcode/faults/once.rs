//! A call that comes again with its key is not carried out again.

use std::io::{Read, Write};
use std::os::unix::net::UnixStream;

use serde_json::{Value, json};

use crate::rig::{Devbox, FAKE, eventually};

fn post(devbox: &Devbox, path: &str, body: &Value) -> UnixStream {
    let mut socket = UnixStream::connect(devbox.path("~/.vcode/run/socket")).unwrap();
    let (head, body) = ("Host: localhost\r\nConnection: close\r\nIdempotency-Key: same", body.to_string());
    write!(socket, "POST /api/{path} HTTP/1.1\r\n{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len())
        .unwrap();
    socket
}

#[track_caller]
fn answer(mut socket: UnixStream) -> Value {
    let mut response = String::new();
    socket.read_to_string(&mut response).unwrap();
    assert!(response.starts_with("HTTP/1.1 200"), "{response}");
    serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap()
}

#[test]
#[ignore = "needs git"]
fn a_worktree_is_made_once_though_its_call_is_repeated_before_during_and_after_a_crash() {
    let devbox = Devbox::with(&FAKE);
    devbox.commit_all();
    devbox.install("hold", "echo held > ~/held; until [ -e ~/go ]; do sleep 0.1; done");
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
    tab.send("stty -echo; echo ready; until [ -e go ]; do sleep 0.1; done; cat > got").prints("ready");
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
