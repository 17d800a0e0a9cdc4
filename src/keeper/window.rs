//! How far an agent may be ahead of the store before it has to wait.

use std::sync::mpsc::{self, Receiver, RecvError, Sender};

const MOST_LINES: usize = 16_384;
const MOST_BYTES: usize = 8 << 20;

pub(super) struct Window {
    lines: usize,
    bytes: usize,
    released: Receiver<usize>,
}

impl Window {
    /// The sender takes the length of each line that has been stored.
    pub fn new() -> (Self, Sender<usize>) {
        let (release, released) = mpsc::channel();
        (Self { lines: 0, bytes: 0, released }, release)
    }

    /// Waits for room, and fails if none can ever come. A line larger than the window passes alone.
    pub fn admit(&mut self, length: usize) -> Result<(), RecvError> {
        while self.lines >= MOST_LINES || (self.lines > 0 && self.bytes + length > MOST_BYTES) {
            self.bytes -= self.released.recv()?;
            self.lines -= 1;
        }
        for length in self.released.try_iter() {
            (self.lines, self.bytes) = (self.lines - 1, self.bytes - length);
        }
        (self.lines, self.bytes) = (self.lines + 1, self.bytes + length);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// With the sender gone, a line that would have to wait fails instead.
    fn admitted(length: usize, stored: usize) -> usize {
        let (mut window, release) = Window::new();
        (0..stored).for_each(|_| (window.admit(length).unwrap(), release.send(length).unwrap()).0);
        drop(release);
        std::iter::repeat_with(|| window.admit(length)).take_while(Result::is_ok).count()
    }

    #[test]
    fn unstored_output_is_bounded_in_lines_and_in_bytes() {
        for stored in [0, 100] {
            assert_eq!(admitted(1, stored), MOST_LINES);
            assert_eq!(admitted(MOST_BYTES / 4, stored), 4);
            assert_eq!(admitted(MOST_BYTES * 2, stored), 1);
        }
    }
}
