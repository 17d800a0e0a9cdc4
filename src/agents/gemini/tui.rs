//! Gemini's own interface: a plain terminal agent whose title tells when it listens, works and asks.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::agents::terminal::Plain;
use crate::agents::{Driver, Op, Output, Sign, Update};

/// The title says "ready" for a moment after a prompt is typed, too.
const AT_REST: Duration = Duration::from_millis(1_500);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tui {
    plain: Plain,
    title: Option<Title>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Title {
    Ready,
    Asking,
    Other,
}

impl Tui {
    pub(super) fn new(mut plain: Plain) -> Self {
        plain.pauses_before_enter = true;
        Self { plain, title: None }
    }
}

impl Driver for Tui {
    fn perform(&mut self, op: Op, out: &mut Output) {
        self.plain.perform(op, out);
    }

    fn notice(&mut self, sign: Sign<'_>, out: &mut Output) {
        if let Sign::Drawn { title, .. } = sign {
            let title = title.chars().next().map(|icon| match icon {
                '◇' => Title::Ready,
                '✋' => Title::Asking,
                _ => Title::Other,
            });
            if std::mem::replace(&mut self.title, title) != title {
                out.update(Update::Dialog(title == Some(Title::Asking)));
            }
        }
        match (sign, self.title) {
            // It throws away what is typed before it has set a title, and in a dialog Enter would answer.
            (Sign::Drawn { .. } | Sign::Alarm, None | Some(Title::Asking)) => self.plain.hold(out),
            (Sign::Alarm, Some(Title::Ready)) => {
                self.plain.come_to_rest(out);
                self.plain.notice(sign, out);
            }
            _ => self.plain.notice(sign, out),
        }
        if matches!((sign, self.title), (Sign::Drawn { .. }, Some(Title::Ready))) && self.plain.is_working() {
            out.set_alarm(AT_REST);
        }
    }
}
