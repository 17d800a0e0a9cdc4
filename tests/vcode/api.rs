//! The API on loopback, which every user and web page on the machine can reach.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use crate::rig::Devbox;

/// A caller who has what a shell tab was given.
#[derive(Clone)]
struct Caller {
    address: String,
    host: String,
    token: Option<String>,
}

impl Caller {
    fn from_shell(devbox: &Devbox) -> Self {
        devbox.new_tab("--shell --title Caller --prompt 'echo $VCODE_API $VCODE_TOKEN > given'");
        let given = devbox.line_in("given");
        let (address, token) = given.strip_prefix("http://").unwrap().split_once("/api ").unwrap();
        Self { address: address.into(), host: address.into(), token: Some(token.into()) }
    }

    fn call(&self, request: &str, body: &str) -> (u16, Value) {
        let bearer = self.token.as_ref().map(|token| format!("Authorization: Bearer {token}\r\n"));
        let head = format!("{request} HTTP/1.1\r\nHost: {}\r\n{}", self.host, bearer.unwrap_or_default());
        let message = format!("{head}Connection: close\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        let (mut socket, mut response) = (TcpStream::connect(&self.address).unwrap(), String::new());
        socket.write_all(message.as_bytes()).unwrap();
        socket.read_to_string(&mut response).unwrap();
        let (head, body) = response.split_once("\r\n\r\n").unwrap();
        (head.split(' ').nth(1).unwrap().parse().unwrap(), serde_json::from_str(body).unwrap())
    }
}

#[test]
fn a_tabs_token_gets_what_the_command_line_gets() {
    let devbox = Devbox::new();
    let caller = Caller::from_shell(&devbox);
    assert_eq!(
        caller.call("POST /api/tab/rename", r#"{"tab": "Caller", "title": "Called"}"#),
        (200, json!({}))
    );
    assert_eq!(caller.call("GET /api/tab/list", ""), (200, devbox.json("tab list")));
    assert_eq!(devbox.titles(), ["Called"]);
}

#[test]
fn nothing_passes_without_the_token_or_under_another_host_name() {
    let devbox = Devbox::new();
    let caller = Caller::from_shell(&devbox);
    let strangers = [
        (Caller { token: None, ..caller.clone() }, 401),
        (Caller { token: Some(String::new()), ..caller.clone() }, 401),
        (Caller { token: Some("0".repeat(32)), ..caller.clone() }, 401),
        (Caller { host: "localhost.example".into(), ..caller }, 403),
    ];
    for (stranger, status) in strangers {
        assert_eq!(stranger.call("POST /api/tab/close", r#"{"tab": "Caller"}"#).0, status);
    }
    assert_eq!(devbox.titles(), ["Caller"]);
}

#[test]
fn the_address_and_token_outlive_the_server_but_not_the_tab() {
    let devbox = Devbox::new();
    let caller = Caller::from_shell(&devbox);
    devbox.server().kill();
    assert_eq!(caller.call("GET /api/tab/list", "").0, 200);
    devbox.vcode("tab close Caller").ok();
    assert_eq!(caller.call("GET /api/tab/list", "").0, 401);
}

#[test]
fn a_malformed_request_is_told_what_is_wrong() {
    let devbox = Devbox::new();
    let caller = Caller::from_shell(&devbox);
    for (request, body, status, cause) in [
        ("POST /api/tab/new", "{", 400, "not JSON"),
        ("POST /api/tab/new", r#"{"promt": ""}"#, 400, "`promt`"),
        ("POST /api/tab/frob", "", 400, "`frob`"),
        ("GET /api/server/stop", "", 400, "use POST"),
        ("POST /api/tab/read", r#"{"tab": "nobody"}"#, 404, "no tab `nobody`"),
    ] {
        let (actual, refusal) = caller.call(request, body);
        assert!(actual == status && refusal["error"].as_str().unwrap().contains(cause), "{actual} {refusal}");
    }
}
