//! A small app to preview, and a browser that says exactly what it is told to.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::thread;
use std::time::Duration;

use crate::rig::{Devbox, Text};

/// Starts an app that answers most requests with the request itself, and returns its port.
pub fn app(ip: &str) -> u16 {
    let listener = TcpListener::bind(format!("{ip}:0")).unwrap();
    let port = listener.local_addr().unwrap().port();
    thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            thread::spawn(move || converse(&socket, port));
        }
    });
    port
}

fn converse(mut socket: &TcpStream, port: u16) -> io::Result<()> {
    let mut input = BufReader::new(socket);
    loop {
        let request = message(&mut input)?;
        let (status, echoes) = match request.split(' ').nth(1) {
            Some("/socket") => {
                ("101 Switching Protocols\r\nConnection: upgrade\r\nUpgrade: websocket".into(), true)
            }
            Some("/events") => {
                return write!(socket, "HTTP/1.1 200 OK\r\n\r\nfirst\n").and(message(&mut input).map(drop));
            }
            Some("/login") => (
                format!(
                    "302 Found\r\nLocation: http://localhost:{port}/home?a=1\r\nSet-Cookie: who=me; Domain=localhost; \
                     Path=/\r\nSet-Cookie: vcode-preview-7480=mine"
                ),
                false,
            ),
            _ => ("200 OK".to_owned(), false),
        };
        if echoes {
            write!(socket, "HTTP/1.1 {status}\r\n\r\n")?;
            return io::copy(&mut input, &mut socket).map(drop);
        }
        socket.write_all(
            format!("HTTP/1.1 {status}\r\ncontent-length: {}\r\n\r\n{request}", request.len()).as_bytes(),
        )?;
    }
}

/// A head, and a body if the head gives its length.
fn message(input: &mut impl BufRead) -> io::Result<String> {
    let mut text = String::new();
    while !text.ends_with("\r\n\r\n") {
        if input.read_line(&mut text)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    let length = field(&text, "content-length").map_or(0, |length| length.parse().unwrap());
    input.take(length).read_to_string(&mut text)?;
    Ok(text)
}

/// hyper writes names in lower case.
pub fn field<'a>(message: &'a str, name: &str) -> Option<&'a str> {
    message.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
}

#[derive(Clone)]
pub struct Browser {
    pub host: String,
    pub cookie: String,
    /// The path of its ticket.
    pub ticket: String,
}

pub struct Connection(pub BufReader<TcpStream>);

impl Browser {
    /// Has a ticket, and has yet to use it.
    pub fn invited(devbox: &Devbox, target: impl ToString) -> Self {
        let ticket = devbox.json(&format!("preview open {}", target.to_string()));
        Self::at(ticket["url"].as_str().unwrap())
    }

    pub fn at(ticket: &str) -> Self {
        let url = ticket.strip_prefix("http://").unwrap();
        let (host, path) = url.split_at(url.find('/').unwrap());
        Self { host: host.into(), cookie: String::new(), ticket: path.into() }
    }

    pub fn admitted(devbox: &Devbox, target: impl ToString) -> Self {
        let mut browser = Self::invited(devbox, target);
        browser.enter();
        browser
    }

    /// Uses the ticket, and returns the page that it leads to.
    pub fn enter(&mut self) -> String {
        let response = self.get(&self.ticket, "");
        response.has("303 See Other").has("HttpOnly; SameSite=Strict");
        self.cookie = field(&response, "set-cookie").unwrap().split(';').next().unwrap().into();
        field(&response, "location").unwrap().into()
    }

    pub fn address(&self) -> SocketAddr {
        let named = self.host.split_once(".localhost:").map(|(_, port)| format!("127.0.0.1:{port}"));
        named.as_ref().unwrap_or(&self.host).parse().unwrap()
    }

    pub fn connect(&self) -> Connection {
        let socket = TcpStream::connect(self.address()).unwrap();
        socket.set_read_timeout(Some(Duration::from_secs(40))).unwrap();
        Connection(BufReader::new(socket))
    }

    /// Each of `fields` ends with its line break.
    pub fn head(&self, line: &str, fields: &str) -> String {
        format!("{line} HTTP/1.1\r\nHost: {}\r\nCookie: a=1; {}; z=2\r\n{fields}\r\n", self.host, self.cookie)
    }

    pub fn get(&self, path: &str, fields: &str) -> String {
        self.connect().ask(&self.head(&format!("GET {path}"), fields))
    }
}

impl Connection {
    pub fn say(&mut self, text: &str) -> &mut Self {
        self.0.get_mut().write_all(text.as_bytes()).unwrap();
        self
    }

    pub fn ask(&mut self, request: &str) -> String {
        message(&mut self.say(request).0).unwrap()
    }

    /// Empty once the other side has hung up.
    pub fn line(&mut self) -> String {
        let mut line = String::new();
        self.0.read_line(&mut line).unwrap();
        line
    }
}
