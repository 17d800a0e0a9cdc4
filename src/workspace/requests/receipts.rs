//! Carrying a call out once, however often it comes with its key.

use std::collections::{HashMap, VecDeque};

use crate::api::{Refusal, Reply};
use crate::model::random_hex;
use crate::store::{Change, RECEIPTS};
use crate::workspace::{Responder, Workspace};

pub(in crate::workspace) struct Receipts {
    /// The replies to recent calls, by their keys. As text, JSON takes a tenth of the room.
    kept: VecDeque<(String, String)>,
    /// For each call that is still under way, those who have made it again.
    repeats: HashMap<String, Vec<Responder>>,
}

/// The answer that a caller is owed.
pub(in crate::workspace) struct Promise {
    pub key: Option<String>,
    pub responder: Responder,
}

impl Promise {
    /// For work that knows a repeat by its key. A call without one is never repeated.
    pub fn key_or_fresh(&self) -> String {
        self.key.clone().unwrap_or_else(random_hex::<16>)
    }
}

impl From<Responder> for Promise {
    fn from(responder: Responder) -> Self {
        Self { key: None, responder }
    }
}

impl Receipts {
    pub fn new(kept: Vec<(String, String)>) -> Self {
        Self { kept: kept.into(), repeats: HashMap::new() }
    }

    /// Until the promise is fulfilled, the same call waits for its answer.
    pub(super) fn open(&mut self, promise: &Promise) {
        promise.key.iter().for_each(|key| _ = self.repeats.entry(key.clone()).or_default());
    }
}

fn again(receipt: &str) -> Reply {
    Reply::Json(serde_json::from_str(receipt).unwrap_or_default())
}

impl Workspace {
    /// Gives a call that has come before the answer of the first, and any other its promise back.
    pub(super) fn unless_repeated(&mut self, promise: Promise) -> Option<Promise> {
        let Some(key) = &promise.key else { return Some(promise) };
        if let Some(repeats) = self.receipts.repeats.get_mut(key) {
            repeats.push(promise.responder);
        } else if let Some((_, reply)) = self.receipts.kept.iter().rfind(|(known, _)| known == key) {
            self.journal.reply_when_stored(promise.responder, again(reply));
        } else {
            return Some(promise);
        }
        None
    }

    /// The receipt is committed together with what the request changed.
    pub(in crate::workspace) fn fulfil(
        &mut self,
        Promise { key, responder }: Promise,
        result: Result<Reply, Refusal>,
    ) {
        if let Some(key) = key {
            let receipt = result.as_ref().map(|reply| serde_json::to_string(reply).unwrap_or_default());
            for repeat in self.receipts.repeats.remove(&key).unwrap_or_default() {
                self.respond(repeat, receipt.as_deref().map(again).map_err(|&refusal| refusal.clone()));
            }
            if let Ok(reply) = receipt {
                self.journal.change(Change::Receipt(key.clone(), reply.clone()));
                let kept = &mut self.receipts.kept;
                kept.drain(..(kept.len() + 1).saturating_sub(RECEIPTS));
                kept.push_back((key, reply));
            }
        }
        self.respond(responder, result);
    }
}
