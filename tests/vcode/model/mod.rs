//! A model server on loopback whose replies are dictated by the prompt, so that tests can drive real
//! agents without an account. [`script`] describes the language.

mod anthropic;
mod chat;
mod gemini;
mod http;
mod responses;
mod script;
mod tests;
mod tools;

use std::collections::VecDeque;
use std::io;
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use serde_json::{Value, json};
use tiny_http::{Request, Server};

use self::http::MISHAP;
pub use self::http::Mishap;

/// Serves from `start` until it is dropped.
pub struct ScriptedModel {
    server: Arc<Server>,
    log: Arc<Mutex<Log>>,
    listener: Option<JoinHandle<()>>,
}

#[derive(Default)]
pub struct Log {
    requests: Vec<Value>,
    mishaps: VecDeque<Mishap>,
}

impl ScriptedModel {
    pub fn start() -> Self {
        let socket = std::net::TcpListener::bind("127.0.0.1:0").expect("a free port on loopback");
        // Else each reply on a kept connection waits 40 ms for a late acknowledgement.
        rustix::net::sockopt::set_tcp_nodelay(&socket, true).unwrap();
        let server = Arc::new(Server::from_listener(socket, None).unwrap());
        let log = Arc::default();
        let listener = thread::spawn({
            let (server, log) = (Arc::clone(&server), Arc::clone(&log));
            move || listen(&server, &log)
        });
        Self { server, log, listener: Some(listener) }
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.server.server_addr())
    }

    /// The JSON body of each request so far, oldest first.
    pub fn requests(&self) -> Vec<Value> {
        self.log.lock().unwrap().requests.clone()
    }

    /// Has this befall the next request that has no mishap yet.
    pub fn suffer(&self, mishap: Mishap) {
        self.log.lock().unwrap().mishaps.push_back(mishap);
    }
}

impl Drop for ScriptedModel {
    fn drop(&mut self) {
        self.server.unblock();
        if let Some(listener) = self.listener.take() {
            let _ = listener.join();
        }
    }
}

/// Each request gets a thread, so that a held reply delays no other.
fn listen(server: &Server, log: &Arc<Mutex<Log>>) {
    for request in server.incoming_requests() {
        let log = Arc::clone(log);
        // An error here only means that the agent hung up, as it does when interrupted.
        thread::spawn(move || answer(request, &log).ok());
    }
}

pub fn answer(mut request: Request, log: &Mutex<Log>) -> io::Result<()> {
    if request.url().split('?').next() == Some("/v1/models") {
        let models = json!([{ "id": "plain", "created": 2 }, { "id": "deep", "created": 1 }]);
        return http::send_json(
            request,
            200,
            &json!({ "object": "list", "data": models, "has_more": false }),
        );
    }
    let Ok(body) = serde_json::from_reader::<_, Value>(io::BufReader::new(request.as_reader())) else {
        return anthropic::refuse(request, 404, "only JSON requests are served");
    };
    MISHAP.set(log.lock().unwrap().mishaps.pop_front());
    log.lock().unwrap().requests.push(body.clone());
    if let Some(Mishap::Refuse(status, message, _)) = MISHAP.get() {
        return anthropic::refuse(request, status, message);
    }
    match request.url().split('?').next().unwrap_or_default() {
        path if path.ends_with("/messages") => anthropic::answer(request, &body),
        path if path.ends_with("/messages/count_tokens") => anthropic::count_tokens(request),
        path if path.ends_with("/chat/completions") => chat::answer(request, &body),
        path if path.ends_with("/responses") => responses::answer(request, &body),
        path if path.ends_with(":generateContent") => gemini::answer(request, &body),
        path if path.ends_with(":streamGenerateContent") => gemini::stream(request, &body),
        path if path.ends_with(":countTokens") => gemini::count_tokens(request),
        _ => anthropic::refuse(request, 404, "no such endpoint"),
    }
}
