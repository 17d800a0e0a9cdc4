//! What lies between the PTY and the user's eyes.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// Like sshd, a link takes this much eagerly, so a program cannot tell from its PTY that it is slow.
const BUFFER: usize = 128 * 1024;
const PACKET: usize = 1_400;

pub struct Link {
    queue: VecDeque<u8>,
    per_byte: Duration,
    /// When the first byte of the queue began to be sent.
    sending_since: Instant,
}

impl Link {
    pub fn instant() -> Self {
        Self { queue: VecDeque::new(), per_byte: Duration::ZERO, sending_since: Instant::now() }
    }

    pub fn limit(&mut self, bits_per_second: u32) {
        self.per_byte = Duration::from_secs(8) / bits_per_second;
    }

    pub fn room(&self) -> usize {
        BUFFER - self.queue.len()
    }

    pub fn send(&mut self, bytes: &[u8]) {
        if self.queue.is_empty() {
            self.sending_since = Instant::now();
        }
        self.queue.extend(bytes);
    }

    pub fn next_arrival(&self) -> Option<Instant> {
        (!self.queue.is_empty()).then(|| self.sending_since + self.per_byte * self.packet() as u32)
    }

    /// Adds to `arrived` the packets whose time has come.
    pub fn deliver(&mut self, arrived: &mut Vec<u8>) {
        let now = Instant::now();
        while let Some(arrival) = self.next_arrival().filter(|&arrival| arrival <= now) {
            arrived.extend(self.queue.drain(..self.packet()));
            self.sending_since = arrival;
        }
    }

    fn packet(&self) -> usize {
        self.queue.len().min(PACKET)
    }
}
