//! Session updates, as the events of a transcript.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Vendor, calls};
use crate::agents::wire::{list, string};
use crate::agents::{Output, Update, todos};
use crate::model::{CommandOffer, Event, TOOL_OUTPUT_BYTES, ToolCall, ToolState, Voice, text};

/// The fields of a call that are remembered. Its output is not among them.
const TELLING: [&str; 7] = ["toolCallId", "status", "kind", "title", "rawInput", "locations", "_meta"];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Stream {
    /// The voice and message id of the block that more chunks would add to.
    prose: Option<(Voice, String)>,
    running: BTreeMap<String, Running>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Running {
    call: Value,
    row: Option<ToolCall>,
    /// Each update holds all the output so far, of which this many bytes have been shown.
    printed: usize,
}

impl Stream {
    pub fn break_prose(&mut self) {
        self.prose = None;
    }

    pub fn take(&mut self, update: Value, vendor: &impl Vendor, folder: &Path, out: &mut Output) {
        match string(&update["sessionUpdate"]) {
            "agent_message_chunk" => self.said(Voice::Reply, &update, out),
            "agent_thought_chunk" => self.said(Voice::Thought, &update, out),
            "tool_call" | "tool_call_update" => self.progressed(&update, vendor, folder, out),
            "plan" => out.update(todos::plan(&update["entries"])),
            "usage_update" => {
                let dollars =
                    update["cost"]["amount"].as_f64().filter(|_| update["cost"]["currency"] == "USD");
                out.updates.extend(update["used"].as_u64().map(|tokens| Update::Context { tokens }));
                out.updates.extend(update["size"].as_u64().map(|tokens| Update::ContextWindow { tokens }));
                out.updates.extend(dollars.filter(|usd| *usd > 0.0).map(|usd| Update::Cost { usd }));
            }
            _ => {}
        }
    }

    /// All that is known of a call, since a permission request need only give its id.
    pub fn asked_about(
        &mut self,
        call: &Value,
        row: impl Fn(&Value) -> Option<ToolCall>,
        out: &mut Output,
    ) -> Value {
        let Some(running) = self.running.get(string(&call["toolCallId"])) else {
            return self.learn(call, row, out).call.clone();
        };
        // A request may describe only the part of the call that needs leave, so the row stays as it is.
        let mut known = running.call.clone();
        merge(&mut known, call);
        known
    }

    fn said(&mut self, voice: Voice, update: &Value, out: &mut Output) {
        let (text, block) =
            (string(&update["content"]["text"]), (voice, string(&update["messageId"]).into()));
        if self.prose.as_ref() == Some(&block) {
            out.event(Event::More { text: text.into() });
        } else if !text.trim().is_empty() {
            self.prose = Some(block);
            out.event(Event::Said { voice, text: text.into() });
        }
    }

    fn learn(
        &mut self,
        news: &Value,
        row: impl Fn(&Value) -> Option<ToolCall>,
        out: &mut Output,
    ) -> &mut Running {
        let id = string(&news["toolCallId"]);
        let running = self.running.entry(id.into()).or_insert_with(|| {
            self.prose = None;
            Running::default()
        });
        merge(&mut running.call, news);
        if let Some(call) = row(&running.call).filter(|row| running.row.as_ref() != Some(row)) {
            out.event(match running.row.replace(call.clone()) {
                Some(_) => Event::ToolChanged { id: id.into(), call },
                None => Event::ToolStarted { id: id.into(), call },
            });
        }
        running
    }

    fn progressed(&mut self, update: &Value, vendor: &impl Vendor, folder: &Path, out: &mut Output) {
        let (id, output) = (string(&update["toolCallId"]).to_owned(), calls::output(update));
        let running = self.learn(update, |call| vendor.row(call, folder), out);
        let state = match string(&update["status"]) {
            "completed" => vendor.ending(&running.call, update),
            "failed" => ToolState::Failed,
            _ => {
                if let Some(fresh) = output.get(running.printed..).filter(|fresh| !fresh.is_empty()) {
                    running.printed = output.len();
                    out.event(Event::ToolPrinted { id, text: text::abridged(fresh, TOOL_OUTPUT_BYTES) });
                }
                return;
            }
        };
        self.running.remove(&id);
        out.event(Event::ToolEnded { id, state, output: text::abridged(&output, TOOL_OUTPUT_BYTES) });
    }
}

fn merge(call: &mut Value, news: &Value) {
    for field in TELLING.into_iter().filter(|field| !news[field].is_null()) {
        call[field] = news[field].clone();
    }
    let diffs: Vec<_> = calls::diffs(news).collect();
    if !diffs.is_empty() {
        call["content"] = json!(diffs);
    }
}

pub(super) fn commands(update: &Value) -> Vec<CommandOffer> {
    let offer = |command: &Value| CommandOffer {
        name: string(&command["name"]).trim_start_matches('/').into(),
        note: text::one_line(string(&command["description"]), 200),
    };
    list(&update["availableCommands"]).iter().map(offer).collect()
}
