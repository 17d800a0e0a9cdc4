//! Which agent a conversation has and how it is run, and changing that along the way.

use serde::{Deserialize, Serialize};

use super::{Conversation, digest};
use crate::agents::{Agent, Op};
use crate::model::{Event, Face, Mode};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(in crate::workspace) struct Settings {
    pub agent: String,
    pub label: String,
    /// What was asked for, where `None` leaves it to the agent.
    pub model: Option<String>,
    pub effort: Option<String>,
    pub mode: Mode,
    /// The face that is wanted. A turn ends in the one that it began in.
    pub face: Face,
    pub gated: bool,
}

impl Settings {
    pub fn new(agent: &Agent, face: Face, mode: Mode) -> Result<Self, String> {
        let (gated, _) = (agent.is_gated(face)?, agent.locate()?);
        Ok(Self {
            agent: agent.name.clone(),
            label: agent.label.clone(),
            model: None,
            effort: None,
            mode,
            face,
            gated,
        })
    }
}

impl Conversation {
    pub(in crate::workspace) fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn agent(&self) -> &str {
        &self.settings.agent
    }

    pub fn agent_label(&self) -> &str {
        &self.settings.label
    }

    pub fn model(&self) -> Option<&str> {
        self.running_model.as_deref().or(self.chosen_model())
    }

    pub fn chosen_model(&self) -> Option<&str> {
        self.settings.model.as_deref()
    }

    pub fn effort(&self) -> Option<&str> {
        self.settings.effort.as_deref()
    }

    pub fn mode(&self) -> Mode {
        self.settings.mode
    }

    pub fn face(&self) -> Face {
        self.settings.face
    }

    pub fn is_gated(&self) -> bool {
        self.settings.gated && self.process.as_ref().is_none_or(|process| process.gated)
    }

    /// An agent that our gate cannot hold back may do anything, whatever its mode says.
    pub(in crate::workspace) fn rank(&self) -> Mode {
        if self.is_gated() { self.mode() } else { Mode::Full }
    }

    pub(in crate::workspace) fn set_mode(&mut self, mode: Mode) {
        if std::mem::replace(&mut self.settings.mode, mode) != mode {
            self.perform(Op::SetMode(mode));
            self.judge_again();
        }
    }

    pub(in crate::workspace) fn set_model(&mut self, model: Option<String>, effort: Option<String>) {
        self.running_model.take_if(|_| model != self.settings.model);
        (self.settings.model, self.settings.effort) = (model.clone(), effort.clone());
        self.perform(Op::SetModel { model, effort });
    }

    pub(in crate::workspace) fn set_face(&mut self, face: Face, gated: bool) {
        (self.settings.face, self.settings.gated) = (face, gated);
        self.wake_for_terminal();
    }

    /// For a conversation that has just been cleared.
    pub(in crate::workspace) fn start_over_with(&mut self, settings: Settings) {
        self.settings = settings;
    }

    /// Vendors cannot read each other's sessions, so the next agent is told the conversation in words.
    /// The whole transcript must be held.
    pub(in crate::workspace) fn hand_off(&mut self, settings: Settings) {
        self.halt();
        let (from, to) = (self.settings.label.clone(), settings.label.clone());
        self.settings = settings;
        self.forget_session();
        (self.usage.context_tokens, self.usage.context_window) = (None, None);
        self.briefing.extend(digest::of(self.transcript.held(), &from));
        self.record(if from == to {
            Event::info(format!("{to} goes on in a new session."))
        } else {
            Event::HandedOff { from, to }
        });
        self.wake_for_terminal();
    }
}
