//! One side of a JSON-RPC conversation in lines. It asks no more of the other side than it must.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Output;
use super::wire::{self, string};

const METHOD_NOT_FOUND: i32 = -32_601;

/// `P` is what the driver wants to be reminded of when a reply comes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Peer<P> {
    calls: u64,
    pending: BTreeMap<String, P>,
}

pub enum Incoming<P> {
    /// `Err` holds the error object.
    Reply {
        purpose: P,
        result: Result<Value, Value>,
    },
    Request {
        id: Value,
        method: String,
        params: Value,
    },
    Notification {
        method: String,
        params: Value,
    },
}

impl<P> Default for Peer<P> {
    fn default() -> Self {
        Self { calls: 0, pending: BTreeMap::new() }
    }
}

impl<P> Peer<P> {
    pub fn call(&mut self, method: &str, params: Value, purpose: P, out: &mut Output) {
        self.calls += 1;
        self.pending.insert(self.calls.to_string(), purpose);
        out.send(&json!({ "jsonrpc": "2.0", "id": self.calls, "method": method, "params": params }));
    }

    /// The other side numbers its own requests, so only a message without a method is a reply.
    pub fn receive(&mut self, line: &str, out: &mut Output) -> Option<Incoming<P>> {
        let mut message = wire::parse(line, out)?;
        let (id, params) = (message["id"].take(), message["params"].take());
        match (string(&message["method"]).to_owned(), id) {
            (method, id) if method.is_empty() => {
                let result = if message["error"].is_null() {
                    Ok(message["result"].take())
                } else {
                    Err(message["error"].take())
                };
                Some(Incoming::Reply { purpose: self.pending.remove(&id.to_string())?, result })
            }
            (method, Value::Null) => Some(Incoming::Notification { method, params }),
            (method, id) => Some(Incoming::Request { id, method, params }),
        }
    }
}

/// How we introduce ourselves.
pub fn client_info() -> Value {
    json!({ "name": "vcode", "title": "VCode", "version": env!("CARGO_PKG_VERSION") })
}

pub fn notify(method: &str, params: Value, out: &mut Output) {
    out.send(&json!({ "jsonrpc": "2.0", "method": method, "params": params }));
}

pub fn respond(id: &Value, result: Value, out: &mut Output) {
    out.send(&json!({ "jsonrpc": "2.0", "id": id, "result": result }));
}

pub fn refuse(id: &Value, method: &str, out: &mut Output) {
    let error = json!({ "code": METHOD_NOT_FOUND, "message": format!("VCode has no {method}") });
    out.send(&json!({ "jsonrpc": "2.0", "id": id, "error": error }));
}
