//! Work of a view's that is too slow for the loop.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

/// Runs work on other threads, and holds the results until the view collects them.
pub struct Errands<T> {
    sender: Sender<T>,
    done: Receiver<T>,
    wake_loop: Wakeup,
}

pub type Wakeup = Arc<dyn Fn() + Send + Sync>;

impl<T: Send + 'static> Errands<T> {
    pub fn new(wake_loop: Wakeup) -> Self {
        let (sender, done) = mpsc::channel();
        Self { sender, done, wake_loop }
    }

    pub fn run(&self, work: impl FnOnce() -> T + Send + 'static) {
        let (sender, wake_loop) = (self.sender.clone(), self.wake_loop.clone());
        std::thread::spawn(move || sender.send(work()).map(|()| wake_loop()).is_ok());
    }

    pub fn collect(&self) -> Vec<T> {
        self.done.try_iter().collect()
    }
}
