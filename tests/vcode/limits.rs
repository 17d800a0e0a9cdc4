//! Past each stated limit a caller is refused, at little cost to the server. The log has its limit too.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::os::unix::net::UnixStream;
use std::{fs, thread};

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use crate::rig::builtin::{KEY, ON_CHAT};
use crate::rig::{Devbox, FAKE, Text, eventually};

const LARGEST_REQUEST: usize = 16 << 20;

fn connect(devbox: &Devbox) -> UnixStream {
    UnixStream::connect(devbox.path("~/.vcode/run/socket")).unwrap()
}

/// The server may answer, and hang up, before it has read all.
fn exchange(mut socket: impl Read + Write, request: &str) -> String {
    let mut response = Vec::new();
    _ = socket.write_all(request.as_bytes());
    _ = socket.read_to_end(&mut response);
    String::from_utf8(response).unwrap()
}

fn request(path: &str, rest: &str) -> String {
    format!("POST /api/{path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n{rest}")
}

fn post(path: &str, body: &str) -> String {
    request(path, &format!("Content-Length: {}\r\n\r\n{body}", body.len()))
}

#[test]
fn a_request_that_is_too_large_in_any_way_is_refused_at_little_cost() {
    let devbox = Devbox::new();
    devbox.vcode("tab list").ok();
    let (server, before) = (devbox.server(), devbox.server().peak_memory());
    let chunk = format!("100000\r\n{}\r\n", " ".repeat(1 << 20));
    for (request, refusal) in [
        (request("tab/send", "Content-Length: 99000000000\r\n\r\n"), "at most 16 MB"),
        (
            request("tab/send", &format!("Transfer-Encoding: chunked\r\n\r\n{}", chunk.repeat(99))),
            "at most 16 MB",
        ),
        (post("tab/send", &format!("[{}0]", r#"{"":0},"#.repeat(2_000_000))), "at most 100000 values"),
        (post("tab/send", &"[".repeat(50_000)), "recursion limit"),
        (request("tab/send", &format!("Long: {}\r\n\r\n", "x".repeat(9 << 20))), "431"),
    ] {
        exchange(connect(&devbox), &request).has(refusal);
    }
    let growth = server.peak_memory() - before;
    assert!(growth < 64, "the server grew by {growth} MB");
}

#[test]
fn many_large_requests_at_once_take_turns() {
    let devbox = Devbox::new();
    devbox.vcode("tab list").ok();
    let (server, before) = (devbox.server(), devbox.server().peak_memory());
    let largest = post("tab/list", &format!("!{}", " ".repeat(LARGEST_REQUEST / 4)));
    thread::scope(|scope| {
        for socket in (0..64).map(|_| connect(&devbox)) {
            scope.spawn(|| _ = exchange(socket, &largest).has("not JSON"));
        }
    });
    let growth = server.peak_memory() - before;
    assert!(growth < 128, "the server grew by {growth} MB");
}

#[test]
fn a_full_loopback_port_says_so_and_leaves_the_socket_free() {
    let devbox = Devbox::new();
    devbox.vcode("tab list").ok();
    let api = devbox.json("server status")["api"].as_str().unwrap().to_owned();
    let connect = || TcpStream::connect(api.split('/').nth(2).unwrap()).unwrap();
    let idle = Vec::from_iter((0..256).map(|_| connect()));
    eventually("a refusal", || {
        exchange(connect(), &post("tab/list", "")).contains("256 connections are open")
    });
    devbox.vcode("tab list").ok();
    drop(idle);
    eventually("room", || exchange(connect(), &post("tab/list", "")).contains("401"));
}

#[test]
fn a_full_socket_says_so_to_commands_and_to_clients() {
    let limit = getrlimit(Resource::Nofile);
    setrlimit(Resource::Nofile, Rlimit { current: limit.current.max(Some(4_096)), ..limit }).unwrap();
    let devbox = Devbox::new();
    devbox.vcode("tab list").ok();
    let idle = Vec::from_iter((0..2_000).map(|_| connect(&devbox)));
    devbox.vcode("tab list").refused().has("2000 connections are open");
    devbox.terminal("vcode").exits(1).sees("2000 connections are open");
    drop(idle);
    eventually("room", || devbox.vcode("tab list").code == Some(0));
}

#[test]
fn the_tab_after_the_five_hundredth_is_refused() {
    let devbox = Devbox::with(&FAKE);
    let first = devbox.new_tab("");
    for _ in 1..500 {
        exchange(connect(&devbox), &post("tab/new", "{}")).has("200 OK");
    }
    devbox.vcode("tab new --shell").refused().has("500 tabs are open");
    first.run("close").ok();
    devbox.new_tab("--shell");
    first.run("reopen").refused().has("500 tabs are open");
}

#[test]
fn a_low_limit_on_descriptors_does_not_limit_tabs() {
    let devbox = Devbox::with(&FAKE);
    devbox.sh("ulimit -Sn 40; vcode tab list");
    for _ in 0..12 {
        assert_eq!(devbox.new_tab("--prompt hello").reply(), "Fine");
    }
}

#[test]
fn a_huge_line_from_an_agent_leaves_no_memory_taken() {
    let devbox = Devbox::with(&FAKE);
    devbox.add_tools(&["head", "tr"]);
    assert_eq!(devbox.new_tab("--prompt please-gush").reply(), "Fine");
    for process in [devbox.server(), devbox.keeper()] {
        assert!(process.peak_memory() < 300, "50 MB took {} MB", process.peak_memory());
        eventually("the memory to be given back", || process.footprint().heap_kb < 20_000);
    }
}

#[test]
fn a_long_log_is_rotated_and_no_log_holds_a_key_a_token_or_a_message() {
    let devbox = Devbox::with(&ON_CHAT);
    let (log, old) = ("~/.vcode/state/server.log", "old\n".repeat(300_000));
    devbox.write(log, &old);
    devbox.new_tab("--shell --prompt 'echo $VCODE_TOKEN > token'");
    assert!(devbox.read(&format!("{log}.1")).unwrap() == old);
    devbox.new_tab("--agent vcode").send("swordfish\n%% fail 401").failure();
    exchange(connect(&devbox), &post("tab/send", "swordfish")).has("400");
    devbox.server().kill();
    devbox.vcode("tab list").ok();
    let written = fs::read_to_string(devbox.path(log)).unwrap();
    written.lacks("old").lacks(KEY).lacks(&devbox.line_in("token")).lacks("swordfish");
}
