//! What each connection needs to reach the loop.

use tokio::sync::oneshot;
use tokio::task::spawn_blocking;

use super::{Event, Events};
use crate::api::{Refusal, Reply, Request};
use crate::config::Paths;
use crate::workspace::{Credentials, Setup};

const LONGEST_KEY: usize = 200;

#[derive(Clone)]
pub(super) struct Line {
    pub events: Events,
    pub paths: Paths,
}

impl Line {
    pub fn send(&self, event: Event) {
        _ = self.events.send(event);
    }

    pub async fn call(
        &self,
        credentials: Credentials,
        request: Request,
        key: Option<&str>,
        warnings: &mut Vec<String>,
    ) -> Result<Reply, Refusal> {
        let key = key.filter(|key| (1..=LONGEST_KEY).contains(&key.len())).map(Into::into);
        let ((responder, reply), (warner, warned)) = (oneshot::channel(), oneshot::channel());
        self.send(Event::Call { credentials, request: Box::new(request), key, warner, responder });
        warnings.extend(warned.await.unwrap_or_default());
        match reply.await {
            Ok(result) => result,
            // The server is ending. A connection that just closes has the caller try the next one.
            Err(_) => std::future::pending().await,
        }
    }

    /// Reads the user's files again, off the loop, so that what follows sees their latest edits.
    pub async fn refresh_setup(&self) {
        let paths = self.paths.clone();
        if let Ok(setup) = spawn_blocking(move || Setup::load(&paths)).await {
            self.send(Event::Setup(Box::new(setup)));
        }
    }
}
