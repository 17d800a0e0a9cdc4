//! What a terminal shows of the pictures in a frame, and what it is still owed.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;
use std::sync::{Arc, Weak};
use std::time::Instant;

use ratatui::buffer::Buffer;
use ratatui::layout::Position;

use super::reel::Band;
use super::{Reel, Strip, kitty, reserved};

/// A stretch of a strip that nothing covers.
#[derive(Clone)]
pub struct Run {
    pub at: Position,
    pub columns: Range<usize>,
    reel: Arc<Reel>,
    still: usize,
    row: usize,
}

impl Run {
    pub fn band(&self) -> &Arc<Band> {
        &self.reel.stills[self.still].bands[self.row]
    }

    /// What draws it at the cursor. Failing that, it is drawn in half-blocks.
    pub fn sequence(&self) -> Option<String> {
        match &self.reel.stills[self.still].upload {
            Some(upload) => Some(kitty::placeholders(upload.id, self.row, self.columns.clone())),
            None => self.band().sequence.clone().filter(|_| self.columns.len() == self.band().halves.len()),
        }
    }

    fn looks_like(&self, other: &Self) -> bool {
        self.at == other.at && self.columns == other.columns && Arc::ptr_eq(self.band(), other.band())
    }
}

/// An animation that is in sight.
struct Playing {
    reel: Arc<Reel>,
    still: usize,
    until: Instant,
}

#[derive(Default)]
pub struct Projector {
    shown: Vec<Run>,
    owed: VecDeque<Run>,
    playing: Vec<Playing>,
    /// The kitty images that the terminal has, or is getting.
    uploaded: HashMap<u32, Weak<Reel>>,
    /// The rest of the upload that is under way.
    chunks: VecDeque<String>,
}

impl Projector {
    /// Works out what is owed for this frame.
    pub fn aim(&mut self, strips: &[Strip], buffer: &Buffer, now: Instant) {
        let mut wanted: Vec<_> = strips.iter().flat_map(|strip| runs(strip, buffer)).collect();
        self.playing.retain(|playing| wanted.iter().any(|run| Arc::ptr_eq(&run.reel, &playing.reel)));
        // A slow link slows an animation down, rather than showing only the top of each frame.
        if self.is_settled() {
            for playing in self.playing.iter_mut().filter(|playing| playing.until <= now) {
                playing.still = (playing.still + 1) % playing.reel.stills.len();
                playing.until = now + playing.reel.stills[playing.still].delay;
            }
        }
        for run in wanted.iter_mut().filter(|run| run.reel.stills.len() > 1) {
            match self.playing.iter().find(|playing| Arc::ptr_eq(&playing.reel, &run.reel)) {
                Some(playing) => run.still = playing.still,
                None => {
                    let until = now + run.reel.stills[0].delay;
                    self.playing.push(Playing { reel: run.reel.clone(), still: 0, until })
                }
            }
        }
        self.shown.retain(|shown| wanted.iter().any(|run| run.looks_like(shown)));
        wanted.retain(|run| !self.shown.iter().any(|shown| shown.looks_like(run)));
        self.owed = wanted.into();
    }

    /// The next thing to send that has no place on the screen.
    pub fn next_command(&mut self) -> Option<String> {
        if let Some(chunk) = self.chunks.pop_front() {
            return Some(chunk);
        }
        if let Some((dropped, _)) = self.uploaded.extract_if(|_, reel| reel.strong_count() == 0).next() {
            return Some(kitty::delete(dropped));
        }
        if let Some(run) = self.owed.front()
            && let Some(upload) = &run.reel.stills[run.still].upload
            && self.uploaded.insert(upload.id, Arc::downgrade(&run.reel)).is_none()
        {
            self.chunks.extend(upload.chunks.iter().cloned());
        }
        self.chunks.pop_front()
    }

    /// For when [`Self::next_command`] has none.
    pub fn next_run(&mut self) -> Option<Run> {
        let run = self.owed.pop_front()?;
        self.shown.push(run.clone());
        Some(run)
    }

    fn is_settled(&self) -> bool {
        self.owed.is_empty() && self.chunks.is_empty()
    }

    /// When there is more to send, even if the frame stays as it is.
    pub fn due(&self, now: Instant) -> Option<Instant> {
        if self.is_settled() { self.playing.iter().map(|playing| playing.until).min() } else { Some(now) }
    }

    /// Starts afresh, and returns what frees the terminal's images.
    pub fn forget(&mut self) -> String {
        std::mem::take(self).uploaded.into_keys().map(kitty::delete).collect()
    }
}

fn runs(strip: &Strip, buffer: &Buffer) -> Vec<Run> {
    let (reserved, mut runs) = (reserved(), Vec::<Run>::new());
    for (column, at) in
        strip.area.positions().enumerate().filter(|(_, at)| buffer.cell(*at) == Some(&reserved))
    {
        match runs.last_mut().filter(|run| run.columns.end == column) {
            Some(run) => run.columns.end += 1,
            None => runs.push(Run {
                at,
                columns: column..column + 1,
                reel: strip.reel.clone(),
                still: 0,
                row: strip.band,
            }),
        }
    }
    runs
}
