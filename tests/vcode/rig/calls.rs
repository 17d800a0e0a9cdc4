//! Calls made straight on the server's socket.

use std::io::{Read, Write};
use std::os::unix::net::UnixStream;

use serde_json::Value;

use super::Devbox;

pub fn post_with_key(devbox: &Devbox, path: &str, body: &Value, key: &str) -> UnixStream {
    let mut socket = UnixStream::connect(devbox.path("~/.vcode/run/socket")).unwrap();
    let (head, body) =
        (format!("Host: localhost\r\nConnection: close\r\nIdempotency-Key: {key}"), body.to_string());
    write!(socket, "POST /api/{path} HTTP/1.1\r\n{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len())
        .unwrap();
    socket
}

#[track_caller]
pub fn answer(mut socket: UnixStream) -> Value {
    let mut response = String::new();
    socket.read_to_string(&mut response).unwrap();
    assert!(response.starts_with("HTTP/1.1 200"), "{response}");
    serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap()
}
