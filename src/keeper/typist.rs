//! Typing what a caller sends to a shell. The keeper does it, because it can tell a repeated call
//! from a new one whenever the server dies, and without the text ever being on disk.

use std::collections::VecDeque;
use std::os::fd::OwnedFd;
use std::sync::mpsc::{self, Sender};
use std::thread;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::{Errno, retry_on_intr};

/// Far more than the calls to one shell that can be under way when a server dies.
const REMEMBERED_KEYS: usize = 256;

#[derive(Default)]
pub(super) struct Typist {
    keys: VecDeque<String>,
    /// What waits for its terminal's tab to be stored.
    held: Option<Vec<String>>,
    /// To a thread, since the program may be slow to read. It starts with the first text.
    texts: Option<Sender<String>>,
}

impl Typist {
    pub fn hold(&mut self) {
        self.held.get_or_insert_default();
    }

    pub fn release(&mut self, pty: &OwnedFd) {
        self.held.take().into_iter().flatten().for_each(|text| self.type_now(pty, text));
    }

    pub fn type_once(&mut self, pty: &OwnedFd, key: String, text: String) {
        if self.keys.contains(&key) {
            return;
        }
        self.keys.truncate(REMEMBERED_KEYS - 1);
        self.keys.push_front(key);
        match &mut self.held {
            Some(held) => held.push(text),
            None => self.type_now(pty, text),
        }
    }

    fn type_now(&mut self, pty: &OwnedFd, text: String) {
        self.texts = self.texts.take().or_else(|| {
            let (pty, (texts, inbox)) = (pty.try_clone().ok()?, mpsc::channel::<String>());
            thread::spawn(move || inbox.into_iter().try_for_each(|text| write_all(&pty, text.as_bytes())));
            Some(texts)
        });
        self.texts.take_if(|texts| texts.send(text).is_err());
    }
}

/// The server has made the PTY non-blocking, for us too.
fn write_all(pty: &OwnedFd, mut bytes: &[u8]) -> Result<(), Errno> {
    while !bytes.is_empty() {
        match retry_on_intr(|| rustix::io::write(pty, bytes)) {
            Err(Errno::AGAIN) => {
                let mut watched = [PollFd::new(pty, PollFlags::OUT)];
                retry_on_intr(|| poll(&mut watched, None))?;
                if watched[0].revents() != PollFlags::OUT {
                    return Err(Errno::PIPE);
                }
            }
            written => bytes = &bytes[written?..],
        }
    }
    Ok(())
}
