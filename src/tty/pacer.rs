//! When a client gets its next frame.

use std::time::{Duration, Instant};

const FRAME: Duration = Duration::from_millis(16);
/// How many updates after a key count as its echo. Programs often answer in several writes.
const ECHOES: u8 = 3;
/// How long a program may keep its screen half drawn before we show it anyway.
const LONGEST_HALF_FRAME: Duration = Duration::from_millis(150);

#[derive(Default)]
pub struct Pacer {
    last_frame: Option<Instant>,
    echoes: u8,
    half_drawn_since: Option<Instant>,
}

impl Pacer {
    pub fn key_pressed(&mut self) {
        self.echoes = ECHOES;
    }

    /// Whether an update of the focused pane may go out ahead of the next frame.
    pub fn take_echo(&mut self) -> bool {
        let owed = self.echoes > 0;
        self.echoes -= u8::from(owed);
        owed
    }

    /// The earliest moment for the next frame. `half_drawn` says that a program is amid a synchronised update.
    pub fn next_frame(&mut self, now: Instant, half_drawn: bool) -> Instant {
        self.half_drawn_since = half_drawn.then(|| self.half_drawn_since.unwrap_or(now));
        let paced = self.last_frame.map_or(now, |last| last + FRAME);
        self.half_drawn_since.map_or(paced, |since| paced.max(since + LONGEST_HALF_FRAME))
    }

    pub fn frame_sent(&mut self, now: Instant) {
        self.last_frame = Some(now);
    }
}
