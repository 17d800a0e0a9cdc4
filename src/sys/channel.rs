//! Messages between our own processes: one line of JSON each, with descriptors alongside.

use std::collections::VecDeque;
use std::io::{self, IoSlice, IoSliceMut, Write};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{FdFlags, fcntl_setfd, retry_on_intr};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage,
    SendFlags, recvmsg, sendmsg,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

const USUAL_ROOM: usize = 256 * 1024;
const CONTROL_SPACE: usize = rustix::cmsg_space!(ScmRights(4));

pub fn send(mut socket: &UnixStream, message: &impl Serialize, fds: &[BorrowedFd<'_>]) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    let mut space = [MaybeUninit::uninit(); CONTROL_SPACE];
    let mut control = SendAncillaryBuffer::new(&mut space);
    if !fds.is_empty() {
        control.push(SendAncillaryMessage::ScmRights(fds));
    }
    let sent = retry_on_intr(|| sendmsg(socket, &[IoSlice::new(&line)], &mut control, SendFlags::empty()))?;
    socket.write_all(&line[sent..])
}

/// Whether the other side is keeping up with what it is sent.
pub fn has_room(socket: &UnixStream) -> bool {
    poll(&mut [PollFd::new(socket, PollFlags::OUT)], Some(&Timespec::default())) == Ok(1)
}

/// The receiving end. Descriptors arrive no later than the message that they were sent with.
#[derive(Default)]
pub struct Receiver {
    bytes: VecDeque<u8>,
    /// How much of `bytes` is known to hold no line end.
    searched: usize,
    fds: VecDeque<OwnedFd>,
}

impl Receiver {
    /// The next message, or `None` once the other side has gone. Half a message counts as none.
    pub fn receive<T: DeserializeOwned>(&mut self, socket: &UnixStream) -> io::Result<Option<T>> {
        loop {
            if let Some(found) = self.bytes.range(self.searched..).position(|&byte| byte == b'\n') {
                let line: Vec<u8> = self.bytes.drain(..=std::mem::take(&mut self.searched) + found).collect();
                // One huge message must not leave its room taken for good.
                if line.len() > USUAL_ROOM {
                    self.bytes.shrink_to_fit();
                }
                return Ok(Some(serde_json::from_slice(&line)?));
            }
            self.searched = self.bytes.len();
            if self.fill(socket)? == 0 {
                return Ok(None);
            }
        }
    }

    pub fn take_fd(&mut self) -> io::Result<OwnedFd> {
        self.fds
            .pop_front()
            .ok_or_else(|| io::Error::other("a descriptor did not arrive; are too many files open?"))
    }

    fn fill(&mut self, socket: &UnixStream) -> io::Result<usize> {
        let mut chunk = [0; 16 * 1024];
        let mut space = [MaybeUninit::uninit(); CONTROL_SPACE];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        let mut receive =
            || recvmsg(socket, &mut [IoSliceMut::new(&mut chunk)], &mut control, RecvFlags::empty());
        let count = retry_on_intr(&mut receive)?.bytes;
        for message in control.drain() {
            let RecvAncillaryMessage::ScmRights(fds) = message else { continue };
            for fd in fds {
                fcntl_setfd(&fd, FdFlags::CLOEXEC)?;
                self.fds.push_back(fd);
            }
        }
        self.bytes.extend(&chunk[..count]);
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;
    use std::os::fd::AsFd;

    use super::*;

    #[test]
    fn a_descriptor_travels_with_its_message_and_half_a_message_is_none() {
        let (mut ours, theirs) = UnixStream::pair().unwrap();
        let (pipe, mut pipe_writer) = io::pipe().unwrap();
        send(&ours, &"a\nb", &[pipe.as_fd()]).unwrap();
        ours.write_all(b"\"cut sho").unwrap();
        pipe_writer.write_all(b"x").unwrap();
        drop((ours, pipe_writer));

        let mut receiver = Receiver::default();
        assert_eq!(receiver.receive::<String>(&theirs).unwrap().as_deref(), Some("a\nb"));
        assert_eq!(std::fs::File::from(receiver.take_fd().unwrap()).read(&mut [0; 4]).unwrap(), 1);
        assert_eq!(receiver.receive::<String>(&theirs).unwrap(), None);
    }
}
