//! The prompts of one turn, from being held to being answered.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::agents::wire::string;
use crate::agents::{Author, Image, Output};
use crate::model::{Event, Outcome};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Turn {
    pub takes_images: bool,
    /// Goes at the top of the next prompt that is not a command.
    pub preface: Vec<String>,
    held: VecDeque<Prompt>,
    unanswered: u32,
    stopping: bool,
    failed: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Prompt {
    text: String,
    images: Vec<Value>,
}

fn is_command(text: &str) -> bool {
    text.trim_start().starts_with('/')
}

impl Turn {
    pub fn is_running(&self) -> bool {
        self.unanswered > 0
    }

    pub fn is_stopping(&self) -> bool {
        self.stopping
    }

    pub fn hold(&mut self, text: &str, images: &[Image], author: Author) {
        // A command passes no gate, so in anyone's words but the user's it is made plain text.
        // Some agents take `$` for `/`.
        let may_be_command = is_command(text) || text.trim_start().starts_with('$');
        let guard = if author == Author::Other && may_be_command { "Message: " } else { "" };
        let block =
            |image: &Image| json!({ "type": "image", "mimeType": image.media_type, "data": image.base64 });
        self.held
            .push_back(Prompt { text: format!("{guard}{text}"), images: images.iter().map(block).collect() });
    }

    /// The content of the oldest held prompt, which from now on counts as sent.
    pub fn next_prompt(&mut self, out: &mut Output) -> Option<Vec<Value>> {
        let Prompt { mut text, mut images } = self.held.pop_front()?;
        if !is_command(&text) {
            text = self.preface.drain(..).chain([text]).collect::<Vec<_>>().join("\n\n");
        }
        if !self.takes_images && !images.is_empty() {
            images.clear();
            out.event(Event::info("This agent takes no images, so it got the words alone."));
        }
        self.unanswered += 1;
        Some([json!({ "type": "text", "text": text })].into_iter().chain(images).collect())
    }

    pub fn stop(&mut self) {
        self.held.clear();
        self.stopping = self.is_running();
    }

    /// The outcome of the whole turn, if this prompt was its last.
    pub fn prompt_ended(&mut self, outcome: Outcome) -> Option<Outcome> {
        self.unanswered = self.unanswered.saturating_sub(1);
        self.failed |= outcome == Outcome::Failed;
        if self.is_running() || !self.held.is_empty() {
            return None;
        }
        // Agents do not always own up to having been cancelled.
        Some(match (std::mem::take(&mut self.stopping), std::mem::take(&mut self.failed)) {
            (true, _) => Outcome::Stopped,
            (_, true) => Outcome::Failed,
            _ => outcome,
        })
    }
}

pub(super) fn outcome(result: &Value, out: &mut Output) -> Outcome {
    let trouble = match string(&result["stopReason"]) {
        "cancelled" => return Outcome::Stopped,
        "refusal" => "The model refused to go on.",
        "max_tokens" => "The reply was cut off at the model's token limit.",
        "max_turn_requests" => "The agent reached its limit of requests for one turn.",
        _ => return Outcome::Done,
    };
    out.event(Event::error(trouble));
    Outcome::Failed
}
