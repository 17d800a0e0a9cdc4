//! What a view does as time passes and its errands come back.

use std::time::{Duration, Instant};

use super::{Chord, View, Wish};

/// A pause this long after the prefix shows the choices.
const HESITATION: Duration = Duration::from_millis(600);

impl View {
    fn hesitation(&self) -> Option<Instant> {
        match self.chord {
            Chord::Prefixed(since) => Some(since + HESITATION),
            _ => None,
        }
    }

    /// When [`Self::tick`] has something to do, unless an errand comes back first.
    pub fn deadline(&self) -> Option<Instant> {
        self.hesitation().into_iter().chain(self.next_second).min()
    }

    pub fn tick(&mut self, now: Instant) -> Wish {
        let is_due = self.deadline().is_some_and(|deadline| deadline <= now);
        if self.hesitation().is_some_and(|deadline| deadline <= now) {
            self.chord = Chord::Hesitating;
        }
        if is_due
            | self.collect_answers()
            | self.collect_folder()
            | self.completion.collect()
            | self.look.highlighter.collect()
            | self.look.gallery.collect()
        {
            Wish::Draw
        } else {
            Wish::Nothing
        }
    }
}
