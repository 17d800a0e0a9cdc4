//! Keeps one fixed `SSH_AUTH_SOCK` leading to the newest connection's agent, for shells and agents
//! that outlive the connection that they were started under.

use std::path::{Path, PathBuf};

use crate::sys::files::relink;

pub(super) struct SshAgent {
    link: PathBuf,
    target: Option<PathBuf>,
}

impl SshAgent {
    /// Until a client brings one, the server's own will do, unless an earlier client's still answers.
    pub fn new(link: PathBuf) -> Self {
        let own = std::env::var_os("SSH_AUTH_SOCK").map(PathBuf::from).filter(|_| !link.exists());
        let mut agent = Self { link, target: None };
        agent.lead_to(own.as_deref());
        agent
    }

    pub fn lead_to(&mut self, newest: Option<&Path>) {
        if let Some(socket) =
            newest.filter(|socket| Some(*socket) != self.target.as_deref() && *socket != self.link)
        {
            self.target = Some(socket.into());
            _ = relink(&self.link, socket);
        }
    }
}
