//! The web server through which the user sees previews. It has one port and a thread of its own.

mod admission;
mod file;
mod headers;
mod owner;
mod ports;
mod relay;
mod service;

use std::io;
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use tokio::sync::oneshot;

pub use self::admission::{Admission, Site, Source, TICKET_LIFE};
pub use self::file::Shot;
pub use self::ports::{Found, locate, processes};

/// Serves until it is dropped.
pub struct Proxy {
    address: SocketAddr,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Proxy {
    pub fn start(address: SocketAddr, admission: Arc<Admission>) -> io::Result<Self> {
        let listener = TcpListener::bind(address)?;
        listener.set_nonblocking(true)?;
        let address = listener.local_addr()?;
        let (stop, stopped) = oneshot::channel();
        let thread = thread::Builder::new().name("previews".into()).spawn(move || {
            let served =
                tokio::runtime::Builder::new_current_thread().enable_all().build().and_then(|runtime| {
                    let served = runtime.block_on(async {
                        tokio::select! {
                            failed = service::serve(listener, admission) => failed,
                            _ = stopped => Ok(()),
                        }
                    });
                    runtime.shutdown_background();
                    served
                });
            if let Err(error) = served {
                crate::sys::log::note(format_args!("cannot serve previews: {error}"));
            }
        })?;
        Ok(Self { address, running: Some((stop, thread)) })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }
}

impl Drop for Proxy {
    /// Waits for the port to be free, since the next preview may want it at once.
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            _ = thread.join();
        }
    }
}
