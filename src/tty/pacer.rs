//! When a client gets its next frame.
//!
//! sshd takes output long before the link can carry it, so a PTY with room proves nothing. A terminal
//! answers a status query only once it has taken all that came before, and frames wait for that.

use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

/// DSR, which is answered with [`STATUS_REPORT`].
pub const STATUS_QUERY: &[u8] = b"\x1b[5n";
pub(super) const STATUS_REPORT: &[u8] = b"\x1b[0n";

const FRAME: Duration = Duration::from_millis(16);
/// How many frames may follow the first after a pause with no wait, as a new tab's prompt does.
const BURST: u32 = 3;
/// How many updates after a key count as its echo. Programs often answer in several writes.
const ECHOES: u8 = 3;
/// This many bytes may be on their way unconfirmed, so small updates never wait for a round trip.
const WINDOW: usize = 2 * 1024;
/// Frames go by the clock alone once an answer is this late, until it comes.
const LATEST_ANSWER: Duration = Duration::from_secs(3);
/// A terminal that has not answered its first query in this time probably never will.
const LATEST_FIRST_ANSWER: Duration = Duration::from_millis(500);

/// How many bytes of pictures go with one frame: at first, at least and at most.
const FIRST_SLICE: usize = 8 * 1024;
const SLICES: RangeInclusive<usize> = WINDOW..=256 * 1024;
/// How long a key's echo should have to wait behind them.
const SLICE_TIME: Duration = Duration::from_millis(40);

#[derive(Default)]
pub struct Pacer {
    /// When the frames so far would have been over, had each taken its full time.
    booked_until: Option<Instant>,
    echoes: u8,
    /// There is never more than one, so an answer needs no name.
    query: Option<Query>,
    /// The bytes sent since the last query.
    unasked: usize,
    /// The shortest time that an answer has taken, which is the link's own delay.
    round_trip: Option<Duration>,
    slice: Option<usize>,
}

#[derive(Clone, Copy)]
struct Query {
    sent: Instant,
    /// The bytes that its answer will confirm.
    covers: usize,
}

impl Pacer {
    pub fn key_pressed(&mut self) {
        self.echoes = ECHOES;
    }

    /// Whether an update of the focused pane may go out ahead of the next frame.
    /// Echoes have a window of their own, or keys held down in a busy pane would fill the link.
    pub fn take_echo(&mut self, now: Instant) -> bool {
        let owed = self.echoes > 0 && self.held_until(self.unasked).is_none_or(|until| until <= now);
        self.echoes -= u8::from(owed);
        owed
    }

    /// The earliest moment for the next frame.
    pub fn next_frame(&self, now: Instant) -> Instant {
        let waits = [
            self.booked_until.and_then(|until| until.checked_sub(BURST * FRAME)),
            self.query.and_then(|query| self.held_until(query.covers + self.unasked)),
        ];
        waits.into_iter().flatten().max().unwrap_or(now)
    }

    pub fn frame_sent(&mut self, now: Instant) {
        self.booked_until = Some(self.booked_until.map_or(now, |until| until.max(now)) + FRAME);
    }

    /// Counts output of any kind, and says whether [`STATUS_QUERY`] is to follow it.
    pub fn ask_after(&mut self, bytes: usize, now: Instant) -> bool {
        self.unasked = self.unasked.saturating_add(bytes);
        // The first query goes with the first frame, to learn whether this terminal answers.
        let asks = self.query.is_none() && (self.unasked >= WINDOW / 2 || self.round_trip.is_none());
        if asks {
            self.query = Some(Query { sent: now, covers: std::mem::take(&mut self.unasked) });
        }
        asks
    }

    pub fn answered(&mut self, now: Instant) {
        let Some(Query { sent, covers }) = self.query.take() else { return };
        let (taken, slice) = (now - sent, self.slice());
        let round_trip = *self.round_trip.insert(self.round_trip.map_or(taken, |least| least.min(taken)));
        let carrying = (taken - round_trip).max(Duration::from_millis(1));
        let affordable = (covers as f64 * SLICE_TIME.div_duration_f64(carrying)) as usize;
        // A small update says little about the link.
        if covers >= slice / 2 {
            self.slice = Some(affordable.min(2 * slice).clamp(*SLICES.start(), *SLICES.end()));
        }
    }

    /// How many bytes of pictures the link can take without holding up an echo.
    pub fn slice(&self) -> usize {
        self.slice.unwrap_or(FIRST_SLICE)
    }

    /// Until when an answer may be expected, if one is owed.
    pub fn answer_due(&self) -> Option<Instant> {
        Some(self.query?.sent + if self.round_trip.is_some() { LATEST_ANSWER } else { LATEST_FIRST_ANSWER })
    }

    fn held_until(&self, unconfirmed: usize) -> Option<Instant> {
        self.answer_due().filter(|_| self.round_trip.is_some() && unconfirmed >= WINDOW)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A pacer whose terminal is known to answer, and has a large frame yet to take.
    fn busy(now: Instant) -> Pacer {
        let mut pacer = Pacer::default();
        assert!(pacer.ask_after(1, now));
        pacer.answered(now);
        assert!(pacer.ask_after(WINDOW, now));
        pacer
    }

    #[test]
    fn a_few_frames_go_at_once_and_the_rest_by_the_clock() {
        let (mut pacer, now) = (Pacer::default(), Instant::now());
        for _ in 0..=BURST {
            assert!(pacer.next_frame(now) <= now);
            pacer.frame_sent(now);
        }
        assert_eq!(pacer.next_frame(now), now + FRAME);
    }

    #[test]
    fn a_frame_waits_for_the_answer_but_not_for_ever() {
        let now = Instant::now();
        let mut pacer = busy(now);
        assert_eq!(pacer.next_frame(now), now + LATEST_ANSWER);
        pacer.answered(now);
        assert_eq!(pacer.next_frame(now), now);
    }

    #[test]
    fn pictures_go_in_slices_that_follow_the_speed_of_the_link_and_not_its_delay() {
        let slice_at = |bytes_a_second: u32| {
            let (mut pacer, mut now) = (Pacer::default(), Instant::now());
            for round in 0..10 {
                let bytes = if round == 0 { 1 } else { pacer.slice() };
                assert!(pacer.ask_after(bytes, now));
                now += Duration::from_millis(150) + Duration::from_secs(bytes as u64) / bytes_a_second;
                pacer.answered(now);
            }
            pacer.slice() / 1000
        };
        assert_eq!([10_000, 512_000, 100_000_000].map(slice_at), [2, 20, 262]);
    }

    #[test]
    fn small_updates_wait_for_no_round_trip() {
        let now = Instant::now();
        let mut pacer = busy(now);
        pacer.answered(now);
        assert!(!pacer.ask_after(1, now));
        assert!(pacer.ask_after(WINDOW / 2, now));
        assert_eq!(pacer.next_frame(now), now);
    }

    #[test]
    fn a_terminal_that_never_answers_is_asked_once_and_never_waited_for() {
        let (mut pacer, now) = (Pacer::default(), Instant::now());
        assert!(pacer.ask_after(WINDOW, now));
        assert!(!pacer.ask_after(WINDOW, now));
        assert_eq!(pacer.next_frame(now), now);
    }

    #[test]
    fn echoes_pass_a_waiting_frame_until_they_fill_a_window_themselves() {
        let now = Instant::now();
        let mut pacer = busy(now);
        assert!(!pacer.take_echo(now));
        pacer.key_pressed();
        assert!(pacer.take_echo(now));
        pacer.ask_after(WINDOW, now);
        assert!(!pacer.take_echo(now));
        pacer.answered(now);
        assert!(pacer.take_echo(now));
    }
}
