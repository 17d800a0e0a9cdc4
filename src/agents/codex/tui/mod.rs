//! Codex in its own interface, followed and gated through its hooks.

mod prelude;
mod rollout;
mod screen;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(in crate::agents) use self::prelude::Prelude;
use super::gate::Gate;
use super::launch::{self, GATE_HOOKS, flag};
use super::{instructions, tools};
use crate::agents::typist::{ESCAPE, Typist};
use crate::agents::wire::string;
use crate::agents::{self, Driver, Hook, Launch, Op, Output, Session, Sign, Startup, Update};
use crate::model::{Action, Event, Mode, Outcome, ToolState, Voice};

const WATCHED_HOOKS: [&str; 6] =
    ["UserPromptSubmit", "Stop", "Interrupt", "SubagentStop", "PreCompact", "PostCompact"];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Tui {
    gate: Gate,
    typist: Typist,
    mode: Mode,
    phase: Phase,
    /// How the main thread's turn ended, while subagents work on.
    outcome: Option<Outcome>,
    subagents: BTreeSet<String>,
    shows_box: bool,
    shows_dialog: bool,
    /// A question is about to take the box's place, or has.
    is_asking: bool,
    /// Commands that have ended, each with the record that has yet to show its exit code.
    unsettled: BTreeMap<String, PathBuf>,
}

/// Where the main thread stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Phase {
    #[default]
    Resting,
    /// A hook has told of a turn, and the title has not yet.
    Beginning,
    Working,
    /// A hook has told of the turn's end, and the title has not yet. A dialog may follow.
    Ending,
}

pub(in crate::agents) fn start(launch: &Launch<'_>, startup: &mut Startup) -> Session {
    let mut flags = launch::flags(launch, &[GATE_HOOKS.as_slice(), &WATCHED_HOOKS].concat(), startup);
    let mut interface =
        Vec::from_iter(launch.resume.into_iter().flat_map(|thread| ["resume".into(), thread.into()]));
    // A plain `codex` would start a daemon that outlives the tab.
    interface.push("--no-daemon".into());
    interface.push(format!("--ask-for-approval={}", launch::approval_policy(launch.mode)));
    interface.extend(launch.model.map(|model| format!("--model={model}")));
    flags.extend(flag("tui.terminal_title", screen::TITLE.as_slice()));
    flags.extend(launch.effort.into_iter().flat_map(|effort| flag("model_reasoning_effort", effort)));

    let (instructions, text) = (launch.files.join("instructions.md"), instructions::text(launch));
    startup.files.push((instructions.clone(), text));
    let loads_project = launch::loads_project(launch);
    let (program, leading) = (startup.program.path.clone(), std::mem::take(&mut startup.program.args));
    agents::prelude::Prelude::Codex(Prelude {
        program,
        leading,
        flags,
        interface,
        instructions,
        loads_project,
    })
    .take_the_place_of(&mut startup.program, launch);
    Session::CodexTui(Box::new(Tui { gate: Gate::new(launch), mode: launch.mode, ..Tui::default() }))
}

impl Driver for Tui {
    fn perform(&mut self, op: Op, out: &mut Output) {
        match op {
            Op::Prompt { text, images, author } => {
                let text = screen::defused(text, author);
                self.typist.submit(&text, screen::submitting(&text, &images), out);
            }
            Op::Compact { .. } => self.typist.submit("/compact", screen::submitting("/compact", &[]), out),
            Op::Interrupt => self.interrupt(out),
            Op::Answer { ask, answer } => _ = self.gate.answer(&ask, &answer, out),
            Op::SetMode(mode) if launch::profile(mode) == launch::profile(self.mode) => {}
            // Its own commands for these would save the choice in the user's settings.
            Op::SetMode(_) | Op::SetModel { .. } => out.update(Update::Outdated),
        }
    }

    fn hook(&mut self, hook: Hook, out: &mut Output) {
        self.settle_commands(out);
        self.gate.hook(&hook, out);
        let (payload, event) = (&hook.payload, string(&hook.payload["hook_event_name"]));
        match (event, payload["agent_id"].as_str()) {
            ("PreToolUse", _) => self.is_asking |= tools::name(payload) == tools::QUESTION,
            ("PostToolUse", _) => self.call_ended(payload, out),
            ("UserPromptSubmit", Some(subagent)) => {
                self.subagents.insert(subagent.into());
                self.typist.began(out);
            }
            ("SubagentStop" | "Interrupt", Some(subagent)) => self.subagent_ended(subagent, out),
            (_, Some(_)) => {}
            (_, None) => self.watch(event, payload, out),
        }
        self.update_listening(out);
    }

    fn notice(&mut self, sign: Sign<'_>, out: &mut Output) {
        match sign {
            Sign::HookGone(id) => _ = self.gate.withdraw(id, out),
            Sign::Drawn { title, screen, .. } => self.drawn(title, screen, out),
            _ => {}
        }
        self.typist.notice(sign, out);
        self.update_listening(out);
    }
}

impl Tui {
    /// An Enter that we typed into a dialog would answer it.
    fn update_listening(&mut self, out: &mut Output) {
        self.typist.set_listening(self.shows_box && !self.is_asking && self.phase != Phase::Ending, out);
    }

    fn drawn(&mut self, title: &str, screen: &str, out: &mut Output) {
        self.shows_box = screen::shows_box(title, screen);
        match (self.phase, screen::is_ready(title), screen::last_error(screen)) {
            (Phase::Beginning, false, _) => self.phase = Phase::Working,
            // No hook tells of a turn that has failed.
            (Phase::Beginning, true, error @ Some(_)) | (Phase::Working, true, error) => {
                out.event(Event::error(
                    error.unwrap_or("Codex's turn failed; its terminal shows why.".into()),
                ));
                self.end(Outcome::Failed, out);
                self.phase = Phase::Resting;
            }
            (Phase::Ending, true, _) => self.phase = Phase::Resting,
            _ => {}
        }
        let is_in_the_way = self.phase != Phase::Resting || self.typist.is_holding();
        let shows_dialog = is_in_the_way && screen::shows_dialog(title, screen);
        if std::mem::replace(&mut self.shows_dialog, shows_dialog) != shows_dialog {
            out.update(Update::Dialog(shows_dialog));
        }
    }

    fn watch(&mut self, event: &str, hook: &Value, out: &mut Output) {
        let is_manual = hook["trigger"] == "manual";
        match event {
            "UserPromptSubmit" => {
                (self.phase, self.outcome) = (Phase::Beginning, None);
                out.update(Update::Resumable(string(&hook["session_id"]).into()));
                out.update(Update::Model(string(&hook["model"]).into()));
                self.typist.confirmed(string(&hook["prompt"]), out);
            }
            "PreCompact" if is_manual => {
                self.phase = Phase::Beginning;
                self.typist.assume_confirmed(out);
            }
            "PostCompact" => {
                out.compacted();
                if is_manual {
                    self.end(Outcome::Done, out);
                }
            }
            "Stop" => {
                self.mark_background(Path::new(string(&hook["transcript_path"])), out);
                let last_words = hook["last_assistant_message"].as_str();
                out.updates.extend(
                    last_words
                        .map(|text| Update::Event(Event::Said { voice: Voice::Reply, text: text.into() })),
                );
                self.end(Outcome::Done, out);
            }
            "Interrupt" => self.end(Outcome::Stopped, out),
            _ => {}
        }
    }

    fn call_ended(&mut self, hook: &Value, out: &mut Output) {
        let call = self.gate.call_of(hook);
        if let Some(Action::RunCommand { .. }) = self.gate.action_of(&call) {
            self.unsettled.insert(call, string(&hook["transcript_path"]).into());
            self.settle_commands(out);
        } else {
            self.gate.end_call(&call, ToolState::Done, None, out);
        }
        match tools::name(hook) {
            tools::QUESTION => self.is_asking = false,
            "close_agent" => self.subagent_ended(string(&hook["tool_input"]["target"]), out),
            _ => {}
        }
    }

    /// Codex writes its record beside its work, so an exit code may be there only by the next hook.
    fn settle_commands(&mut self, out: &mut Output) {
        self.unsettled.retain(|call, record| {
            let ending = rollout::ending(record, call);
            ending.inspect(|state| self.gate.end_call(call, *state, None, out)).is_none()
        });
    }

    /// No hook follows a command that returns while it still runs.
    fn mark_background(&mut self, record: &Path, out: &mut Output) {
        let running = self.gate.calls_under_way().filter(|call| rollout::was_left_running(record, call));
        for call in Vec::from_iter(running.cloned()) {
            self.gate.end_call(&call, ToolState::Background, None, out);
        }
    }

    fn interrupt(&mut self, out: &mut Output) {
        // Escape leaves commands and subagents running. They end with the process, and a new one resumes.
        if self.gate.calls_under_way().next().is_some() || !self.subagents.is_empty() {
            self.subagents.clear();
            out.update(Update::Outdated);
        }
        match self.outcome {
            Some(_) => self.finish(out),
            None => self.typist.interrupt(ESCAPE, out),
        }
    }

    fn subagent_ended(&mut self, subagent: &str, out: &mut Output) {
        if self.subagents.remove(subagent)
            && self.subagents.is_empty()
            && matches!(self.phase, Phase::Resting | Phase::Ending)
        {
            self.finish(out);
        }
    }

    fn end(&mut self, outcome: Outcome, out: &mut Output) {
        (self.phase, self.outcome, self.is_asking) = (Phase::Ending, Some(outcome), false);
        if self.subagents.is_empty() {
            self.finish(out);
        }
    }

    fn finish(&mut self, out: &mut Output) {
        for call in std::mem::take(&mut self.unsettled).keys() {
            self.gate.end_call(call, ToolState::Cut, None, out);
        }
        self.gate.end_turn(out);
        self.typist.ended(self.outcome.take().unwrap_or(Outcome::Done), out);
    }
}
