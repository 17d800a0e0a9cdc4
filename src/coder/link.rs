//! The agent's side of its talk with the server.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::io::{self, Write};

use tokio::sync::oneshot;

use crate::agents::builtin::Line;
use crate::agents::{Answer, Update};
use crate::model::{Action, Event, Query};

#[derive(Default)]
pub struct Link {
    pub prompts_taken: Cell<u64>,
    asks: RefCell<HashMap<String, oneshot::Sender<Answer>>>,
}

impl Link {
    /// If the server's end has gone, so has our input, and that ends the process.
    pub fn tell(&self, update: Update) {
        let line = serde_json::to_string(&Line(self.prompts_taken.get(), update)).unwrap_or_default() + "\n";
        _ = io::stdout().write_all(line.as_bytes());
    }

    pub fn record(&self, event: Event) {
        self.tell(Update::Event(event));
    }

    /// Fails with what to tell the model.
    pub async fn permission(&self, call: &str, action: Action) -> Result<(), String> {
        self.ask(|id| Update::Ask { id, call: call.into(), action, insists: false }).await.map(drop)
    }

    pub async fn question(&self, queries: Vec<Query>) -> Result<Vec<Vec<String>>, String> {
        self.ask(|id| Update::Question { id, queries }).await
    }

    async fn ask(&self, update: impl FnOnce(String) -> Update) -> Result<Vec<Vec<String>>, String> {
        let (id, (sender, answer)) = (crate::model::random_hex::<6>(), oneshot::channel());
        self.asks.borrow_mut().retain(|_, waiting| !waiting.is_closed());
        self.asks.borrow_mut().insert(id.clone(), sender);
        self.tell(update(id));
        match answer.await.map_err(|_| "No answer came.")? {
            Answer::Allowed | Answer::Approved => Ok(Vec::new()),
            Answer::Chosen(answers) => Ok(answers),
            Answer::Denied(why) => Err(why),
        }
    }

    pub fn answered(&self, ask: &str, answer: Answer) {
        self.asks.borrow_mut().remove(ask).map(|waiting| waiting.send(answer));
    }
}
