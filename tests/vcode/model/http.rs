//! The two shapes of response that every dialect needs: one JSON value, or server-sent events.

use std::cell::Cell;
use std::io::{self, Write};

use serde_json::Value;
use tiny_http::{Header, Request, Response};

/// What goes wrong with one request, whatever its script says.
#[derive(Clone, Copy)]
pub enum Mishap {
    /// A status, its message and its `Retry-After`.
    Refuse(u16, &'static str, Option<&'static str>),
    /// The stream ends, as if all were well, in place of the event that has these words.
    CutAt(&'static str),
    Garble(&'static str, &'static str),
}

thread_local! {
    /// Each request has a thread.
    pub static MISHAP: Cell<Option<Mishap>> = const { Cell::new(None) };
}

pub fn send_json(request: Request, status: u16, body: &Value) -> io::Result<()> {
    let json = Header::from_bytes("content-type", "application/json").expect("an ASCII header");
    let mut response = Response::from_string(body.to_string()).with_status_code(status).with_header(json);
    if let Some(Mishap::Refuse(.., Some(pause))) = MISHAP.get() {
        response.add_header(Header::from_bytes("retry-after", pause).expect("an ASCII header"));
    }
    request.respond(response)
}

/// Does its own chunking, because tiny_http's holds data back until a buffer fills.
pub struct EventStream(Box<dyn Write + Send>);

impl EventStream {
    pub fn open(request: Request) -> io::Result<Self> {
        let mut socket = request.into_writer();
        socket.write_all(b"HTTP/1.1 200 OK\r\n")?;
        socket.write_all(b"content-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n")?;
        Ok(Self(socket))
    }

    pub fn send(&mut self, name: &str, data: &Value) -> io::Result<()> {
        self.chunk(&format!("event: {name}\ndata: {data}\n\n"))
    }

    /// An event with no name.
    pub fn send_data(&mut self, data: impl std::fmt::Display) -> io::Result<()> {
        self.chunk(&format!("data: {data}\n\n"))
    }

    pub fn close(mut self) -> io::Result<()> {
        self.chunk("")
    }

    fn chunk(&mut self, text: &str) -> io::Result<()> {
        let text = match MISHAP.get() {
            Some(Mishap::CutAt(words)) if text.contains(words) => {
                return self.chunk("").and(Err(io::ErrorKind::BrokenPipe.into()));
            }
            Some(Mishap::Garble(from, to)) => &text.replace(from, to),
            _ => text,
        };
        write!(self.0, "{:x}\r\n{text}\r\n", text.len())?;
        self.0.flush()
    }
}
