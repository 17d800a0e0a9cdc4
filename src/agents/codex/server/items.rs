//! The items of a turn, as prose and as news of the rows that the gate has started.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::agents::codex::gate::{Gate, result_text};
use crate::agents::wire::{self, list, string};
use crate::agents::{Output, Update};
use crate::model::{Action, Event, ToolCall, ToolState, Voice, text};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Items {
    /// The item whose text is the newest block of prose.
    speaking: String,
    /// Those that have started and not completed, by their item's id.
    commands: BTreeMap<String, Command>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Command {
    thread: String,
    process: String,
    line: String,
    /// It has outlived its turn.
    in_background: bool,
}

impl Items {
    /// Of a subagent's thread, which is not `ours`, only tool calls are shown.
    pub fn hear(&mut self, method: &str, params: &Value, ours: bool, gate: &mut Gate, out: &mut Output) {
        let (id, delta) = (string(&params["itemId"]), string(&params["delta"]));
        match method {
            "item/agentMessage/delta" | "item/plan/delta" if ours => self.speak(id, Voice::Reply, delta, out),
            "item/reasoning/summaryTextDelta" | "item/reasoning/textDelta" if ours => {
                self.speak(id, Voice::Thought, delta, out)
            }
            "item/reasoning/summaryPartAdded" if self.speaking == id => {
                self.speak(id, Voice::Thought, "\n\n", out)
            }
            "item/commandExecution/outputDelta" => {
                out.event(Event::ToolPrinted { id: id.into(), text: delta.into() })
            }
            "item/started" if params["item"]["type"] == "commandExecution" => {
                let (item, thread) = (&params["item"], string(&params["threadId"]).into());
                let id = string(&item["id"]);
                let line = match gate.action_of(id) {
                    Some(Action::RunCommand { command, .. }) => command,
                    _ => string(&item["command"]),
                };
                let (process, line) = (string(&item["processId"]).into(), text::one_line(line, 200));
                self.commands.insert(id.into(), Command { thread, process, line, in_background: false });
            }
            "item/completed" => self.completed(&params["item"], ours, gate, out),
            // This comes in order with the items, as the hook itself does not.
            "hook/completed"
                if params["run"]["eventName"] == "postToolUse"
                    && params["run"]["source"] == "sessionFlags" =>
            {
                let call = string(&params["run"]["id"]).rsplit(':').next().unwrap_or_default();
                match gate.action_of(call).filter(|_| !self.commands.contains_key(call)) {
                    // A command makes no item when the sandbox refuses it at once.
                    Some(Action::RunCommand { .. }) => gate.end_call(call, ToolState::Failed, None, out),
                    Some(_) => gate.end_call(call, ToolState::Done, None, out),
                    None => {}
                }
            }
            _ => {}
        }
    }

    fn speak(&mut self, item: &str, voice: Voice, text: &str, out: &mut Output) {
        if text.is_empty() {
            return;
        }
        let (text, goes_on) = (text.to_owned(), std::mem::replace(&mut self.speaking, item.into()) == item);
        out.event(if goes_on { Event::More { text } } else { Event::Said { voice, text } });
    }

    fn completed(&mut self, item: &Value, ours: bool, gate: &mut Gate, out: &mut Output) {
        let id = string(&item["id"]);
        let state = if item["status"] == "completed" { ToolState::Done } else { ToolState::Failed };
        match string(&item["type"]) {
            "agentMessage" | "plan" if ours && self.speaking != id => {
                self.speak(id, Voice::Reply, string(&item["text"]), out)
            }
            "reasoning" if ours && self.speaking != id => {
                let parts: Vec<_> = list(&item["summary"]).iter().map(string).collect();
                self.speak(id, Voice::Thought, &parts.join("\n\n"), out);
            }
            "commandExecution" => {
                // The live output can miss the beginning, so the whole replaces it.
                gate.end_call(id, state, item["aggregatedOutput"].as_str(), out);
                if self.commands.remove(id).is_some_and(|command| command.in_background) {
                    self.report_background(out);
                }
            }
            "fileChange" => gate.end_call(id, state, None, out),
            "mcpToolCall" => {
                let output = result_text(&item["result"]) + string(&item["error"]["message"]);
                gate.end_call(id, state, Some(&output), out);
            }
            "webSearch" => {
                let call =
                    ToolCall { nested: !ours, ..wire::named_row("Search the web", string(&item["query"])) };
                out.event(Event::ToolStarted { id: id.into(), call });
                gate.end_call(id, ToolState::Done, None, out);
            }
            "contextCompaction" if ours => out.compacted(),
            _ => {}
        }
    }

    /// The commands that this turn has running, as Codex names them.
    pub fn take_foreground(&mut self) -> Vec<Value> {
        let running = self.commands.extract_if(.., |_, command| !command.in_background);
        running
            .map(|(_, command)| json!({ "threadId": command.thread, "processId": command.process }))
            .collect()
    }

    pub fn end_turn(&mut self, gate: &mut Gate, out: &mut Output) {
        for (id, command) in self.commands.iter_mut().filter(|(_, command)| !command.in_background) {
            command.in_background = true;
            gate.end_call(id, ToolState::Background, None, out);
        }
        self.report_background(out);
    }

    fn report_background(&self, out: &mut Output) {
        let running = self.commands.values().filter(|command| command.in_background);
        out.update(Update::Background(running.map(|command| command.line.clone()).collect()));
    }
}
