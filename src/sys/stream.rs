//! A terminal's descriptor on the event loop. Its owner is woken to read, and never waits to write.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::rc::Rc;

use rustix::io::{Errno, retry_on_intr};
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;
use tokio::sync::{mpsc, oneshot};
use tokio::task::{JoinHandle, spawn_local};

/// A read shorter than this took all there was, so a key or its echo needs no second one to prove it.
const SURELY_ALL: usize = 64;

/// Says that the stream named `key` can be read, or has caught up on its writing.
/// It says no more about reading until this is dropped.
pub struct Wake<K> {
    pub key: K,
    _rearm: Option<oneshot::Sender<()>>,
}

pub type Waker<K> = mpsc::UnboundedSender<Wake<K>>;

pub struct Stream<K> {
    fd: Rc<AsyncFd<OwnedFd>>,
    backlog: Rc<RefCell<VecDeque<u8>>>,
    key: K,
    waker: Waker<K>,
    watcher: JoinHandle<()>,
    drainer: Option<JoinHandle<()>>,
}

impl<K: Copy + 'static> Stream<K> {
    pub fn new(fd: OwnedFd, key: K, waker: Waker<K>) -> io::Result<Self> {
        rustix::io::ioctl_fionbio(&fd, true)?;
        // Watching for room to write as well would wake the loop each time the other side reads.
        let fd = Rc::new(register(fd, Interest::READABLE)?);
        let watcher = spawn_local(watch(fd.clone(), key, waker.clone()));
        Ok(Self { fd, backlog: Rc::default(), key, waker, watcher, drainer: None })
    }

    /// Reads what is there now. `None` means that nothing more will come.
    pub fn read(&self, buffer: &mut [u8]) -> Option<usize> {
        let count = match retry_on_intr(|| rustix::io::read(self, &mut *buffer)) {
            Ok(count) if count > 0 => count,
            Err(Errno::AGAIN) => 0,
            _ => {
                self.watcher.abort();
                return None;
            }
        };
        if count < buffer.len().min(SURELY_ALL) {
            _ = self.fd.try_io(Interest::READABLE, |_| Err::<(), _>(io::ErrorKind::WouldBlock.into()));
        }
        Some(count)
    }

    pub async fn readable(&self) {
        _ = self.fd.readable().await;
    }

    /// How many written bytes the other side has yet to take.
    pub fn backlog(&self) -> usize {
        self.backlog.borrow().len()
    }

    pub fn write(&mut self, bytes: &[u8]) {
        if self.backlog() > 0 {
            return self.backlog.borrow_mut().extend(bytes);
        }
        let written = match retry_on_intr(|| rustix::io::write(&*self, bytes)) {
            Ok(count) => count,
            Err(Errno::AGAIN) => 0,
            // The reading side reports the end.
            Err(_) => return,
        };
        if written < bytes.len() {
            self.backlog.borrow_mut().extend(&bytes[written..]);
            let (fd, backlog, key, waker) =
                (self.fd.clone(), self.backlog.clone(), self.key, self.waker.clone());
            self.drainer = Some(spawn_local(async move {
                _ = drain(fd.as_fd(), &backlog).await;
                backlog.take();
                _ = waker.send(Wake { key, _rearm: None });
            }));
        }
    }
}

pub(super) fn register(fd: OwnedFd, interest: Interest) -> io::Result<AsyncFd<OwnedFd>> {
    // SAFETY: the `AsyncFd` owns the descriptor, and nothing here swaps or closes it.
    Ok(unsafe { AsyncFd::register_with_interest(fd, interest) }?)
}

async fn watch<K: Copy>(fd: Rc<AsyncFd<OwnedFd>>, key: K, waker: Waker<K>) {
    while fd.readable().await.is_ok() {
        let (rearm, rearmed) = oneshot::channel();
        if waker.send(Wake { key, _rearm: Some(rearm) }).is_err() {
            return;
        }
        _ = rearmed.await;
        // A stream that never runs dry must not keep the others from being noticed.
        tokio::task::yield_now().await;
    }
}

async fn drain(fd: BorrowedFd<'_>, backlog: &RefCell<VecDeque<u8>>) -> io::Result<()> {
    let fd = register(fd.try_clone_to_owned()?, Interest::WRITABLE)?;
    while !backlog.borrow().is_empty() {
        let mut ready = fd.writable().await?;
        if ready.ready().is_write_closed() {
            break;
        }
        if let Ok(written) = ready.try_io(|fd| Ok(rustix::io::write(fd, backlog.borrow().as_slices().0)?)) {
            backlog.borrow_mut().drain(..written?);
        }
    }
    Ok(())
}

impl<K> AsFd for Stream<K> {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.fd.as_fd()
    }
}

impl<K> Drop for Stream<K> {
    fn drop(&mut self) {
        self.watcher.abort();
        if let Some(drainer) = &self.drainer {
            drainer.abort();
        }
    }
}
