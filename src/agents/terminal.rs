//! Any program on a PTY. All that we know of it is that it rings, notifies or exits.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::typist::pasted;
use super::{Driver, Launch, Op, Output, Session, Sign, Startup, Update};
use crate::model::{Event, Outcome, Voice};

/// A program that prints nothing at all is taken to be listening after this long.
const SILENT_START: Duration = Duration::from_secs(3);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Plain {
    is_up: bool,
    held: Vec<String>,
}

pub(super) fn start(_: &Launch<'_>, startup: &mut Startup) -> Session {
    startup.output.set_alarm(SILENT_START);
    Session::Terminal(Plain::default())
}

impl Driver for Plain {
    fn perform(&mut self, op: Op, out: &mut Output) {
        match op {
            Op::Prompt { text, .. } if self.is_up => out.type_keys(pasted(&text) + "\r"),
            Op::Prompt { text, .. } => self.held.push(pasted(&text) + "\r"),
            Op::Interrupt => {
                self.held.clear();
                out.type_keys("\x03");
                out.update(Update::Ended(Outcome::Stopped));
            }
            Op::Compact { .. } => {
                out.event(Event::error(
                    "VCode does not know how to have this agent compact its conversation.",
                ));
                out.update(Update::Ended(Outcome::Failed));
            }
            Op::Answer { .. } | Op::SetMode(_) | Op::SetModel { .. } => {}
        }
    }

    fn notice(&mut self, sign: Sign<'_>, out: &mut Output) {
        match sign {
            Sign::Drawn { .. } | Sign::Alarm => {
                self.is_up = true;
                self.held.drain(..).for_each(|keys| out.type_keys(keys));
            }
            Sign::Bell | Sign::Notification(_) if self.held.is_empty() => {
                // Without a turn of its own, news of what the user typed there would leave no mark.
                out.update(Update::Began);
                if let Sign::Notification(words) = sign {
                    out.event(Event::Said { voice: Voice::Reply, text: words.into() });
                }
                out.update(Update::Ended(Outcome::Done));
            }
            _ => {}
        }
    }
}
