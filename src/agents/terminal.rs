//! Any program on a PTY. All that we know of it is that it rings, notifies or exits.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::typist::{Pastes, Typist};
use super::{Driver, Launch, Op, Output, Session, Sign, Startup, Update, instructions};
use crate::model::{Event, Outcome, Voice};

/// A program that prints nothing at all is taken to be listening after this long.
const SILENT_START: Duration = Duration::from_secs(3);
const CTRL_C: &str = "\x03";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Plain {
    typist: Typist,
    /// What goes ahead of the first prompt.
    instructions: Option<String>,
    /// They are in a prompt that is still held, and are owed again if it is dropped.
    holds_instructions: bool,
    /// For an interface that takes an Enter right behind a paste for part of it.
    pub(super) pauses_before_enter: bool,
}

/// An unknown program gets no instructions, since it may take each of their lines for a prompt.
pub(super) fn start(_: &Launch<'_>, startup: &mut Startup) -> Session {
    Session::Terminal(Box::new(Plain::start(None, startup)))
}

/// For a program that never asks for bracketed paste.
pub(super) fn start_on_lines(_: &Launch<'_>, startup: &mut Startup) -> Session {
    let plain = Plain { typist: Typist::assuming(Pastes::Needless), ..Plain::start(None, startup) };
    Session::Terminal(Box::new(plain))
}

pub(super) fn start_instructed(launch: &Launch<'_>, startup: &mut Startup) -> Session {
    Session::Terminal(Box::new(Plain::start(Some(&launch.instructions), startup)))
}

impl Plain {
    pub(super) fn start(instructions: Option<&str>, startup: &mut Startup) -> Self {
        startup.output.set_alarm(SILENT_START);
        Self {
            typist: Typist::assuming(Pastes::Refused),
            instructions: instructions.map(instructions::as_block),
            ..Self::default()
        }
    }

    pub(super) fn is_working(&self) -> bool {
        self.typist.is_working() && !self.typist.is_holding()
    }

    /// Types nothing until it next draws.
    pub(super) fn hold(&mut self, out: &mut Output) {
        self.typist.set_listening(false, out);
    }

    pub(super) fn come_to_rest(&mut self, out: &mut Output) {
        if self.is_working() {
            self.typist.ended(Outcome::Done, out);
        }
    }

    /// It gives no receipt, so what has been typed has been taken.
    fn trust_typing(&mut self, out: &mut Output) {
        if !self.typist.is_holding() && std::mem::take(&mut self.holds_instructions) {
            self.instructions.take_if(|_| self.typist.awaits_receipt());
        }
        if self.typist.awaits_receipt() {
            self.typist.assume_confirmed(out);
        }
    }
}

impl Driver for Plain {
    fn perform(&mut self, op: Op, out: &mut Output) {
        match op {
            Op::Prompt { text, .. } => {
                let preface =
                    self.instructions.clone().filter(|_| !self.holds_instructions && !text.starts_with('/'));
                self.holds_instructions |= preface.is_some();
                let whole = preface.map(|block| block + "\n\n").unwrap_or_default() + &text;
                let keys = self.typist.keys_for(&whole);
                if self.pauses_before_enter {
                    self.typist.submit_slowly(&text, keys, out);
                } else {
                    self.typist.submit(&text, keys + "\r", out);
                }
            }
            Op::Interrupt => {
                self.typist.interrupt(CTRL_C, out);
                self.typist.ended(Outcome::Stopped, out);
            }
            Op::Compact { .. } => {
                out.event(Event::error(
                    "VCode does not know how to have this agent compact its conversation.",
                ));
                out.update(Update::Ended(Outcome::Failed));
            }
            Op::Answer { .. } | Op::SetMode(_) | Op::SetModel { .. } => {}
        }
        self.trust_typing(out);
    }

    fn notice(&mut self, sign: Sign<'_>, out: &mut Output) {
        self.typist.notice(sign, out);
        match sign {
            Sign::Drawn { .. } | Sign::Alarm => self.typist.set_listening(true, out),
            Sign::Bell | Sign::Notification(_) => {
                // Without a turn of its own, news of what the user typed there would leave no mark.
                self.typist.began(out);
                if let Sign::Notification(words) = sign {
                    out.event(Event::Said { voice: Voice::Reply, text: words.into() });
                }
                self.typist.ended(Outcome::Done, out);
            }
            Sign::HookGone(_) | Sign::Typed(_) => {}
        }
        self.trust_typing(out);
    }
}
