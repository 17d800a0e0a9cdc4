//! One HTTP request on the Unix socket or through a mailbox, with no runtime to start.

use std::fmt;
use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use serde::de::DeserializeOwned;

use super::{LARGEST_REQUEST, Refusal, Request, ServerRequest, connect_or_start, env, errand, mailbox};
use crate::config::Paths;
use crate::model::{random_hex, text};

/// A call gives up after this many servers in a row that each died under it sooner than this.
const SHORT_TRIES: (u32, Duration) = (20, Duration::from_secs(1));
/// A caller who has heard nothing for this long asks whether the server still lives, and then ever more rarely.
pub const SUSPICION: Duration = Duration::from_secs(errand::PATIENCE_SECONDS);
const LONGEST_TRUST: Duration = Duration::from_secs(300);
/// A server that takes this long to say how it stands never will.
const STUCK: Duration = Duration::from_secs(10);

pub struct Client {
    paths: Paths,
    deadline: Option<Instant>,
    outwaits_hangs: bool,
    /// For the first call.
    dialled: Mutex<Option<UnixStream>>,
    /// Of the errand that this client's one call repeats, which a server may have heard.
    key: Option<String>,
}

#[derive(Debug)]
pub enum CallError {
    TimedOut,
    /// The server went away without answering.
    Unanswered,
    /// The server answers nobody.
    Stuck,
}

/// Fails if a server runs and does not answer.
pub fn check_alive(paths: &Paths) -> Result<(), CallError> {
    let Ok(Some(socket)) = super::connect(paths) else { return Ok(()) };
    let prober = Client::new(paths.clone()).within(Some(STUCK)).patient();
    let request = encode(&ServerRequest::Status {}.into(), None, None).unwrap_or_default();
    match prober.exchange(socket, &request) {
        Err(CallError::TimedOut) => Err(CallError::Stuck),
        _ => Ok(()),
    }
}

impl Client {
    pub fn new(paths: Paths) -> Self {
        Self { paths, deadline: None, outwaits_hangs: false, dialled: Mutex::default(), key: None }
    }

    /// Connects ahead, so that the server wakes and learns who is calling while the request is being made.
    pub fn dialled(self) -> Self {
        Self { dialled: self.dial().into(), ..self }
    }

    /// `None` if no server runs, or its socket is out of reach.
    pub fn dial(&self) -> Option<UnixStream> {
        if self.is_sandboxed() { None } else { super::connect(&self.paths).ok().flatten() }
    }

    pub fn repeating(self, key: String) -> Self {
        Self { key: Some(key), ..self }
    }

    /// What to print, if the server takes these words as an [`errand`].
    pub fn errand(mut socket: UnixStream, key: &str, words: &[Vec<u8>]) -> Option<Vec<u8>> {
        let (token, mut room) = (std::env::var(env::TOKEN).unwrap_or_default(), [0; errand::LONGEST]);
        let fields = [key.as_bytes(), token.as_bytes()].into_iter().chain(words.iter().map(Vec::as_slice));
        socket.write_all(errand::compose(&mut room, fields)?).ok()?;
        socket.set_read_timeout(Some(SUSPICION)).ok()?;
        let mut received = Vec::new();
        while errand::answer_in(&received).is_none() {
            let count = socket.read(&mut room).ok().filter(|&count| count > 0)?;
            received.extend(&room[..count]);
        }
        errand::answer_in(&received).map(Into::into)
    }

    pub fn paths(&self) -> &Paths {
        &self.paths
    }

    /// Whether calls go through a mailbox, in which case a server runs and its socket is out of reach.
    pub fn is_sandboxed(&self) -> bool {
        mailbox::of_this_tab(&self.paths).is_some()
    }

    pub fn within(self, timeout: Option<Duration>) -> Self {
        Self { deadline: timeout.and_then(|timeout| Instant::now().checked_add(timeout)), ..self }
    }

    /// Waits for a server that hangs to be replaced, instead of giving up.
    pub fn patient(self) -> Self {
        Self { outwaits_hangs: true, ..self }
    }

    /// Starts the server if need be. A call outlasts a restart, and is carried out once.
    pub fn call<T: DeserializeOwned>(&self, request: impl Into<Request>) -> anyhow::Result<T> {
        let request = request.into();
        let key = (!request.only_reads()).then(|| self.key.clone().unwrap_or_else(random_hex::<16>));
        let mailbox = mailbox::of_this_tab(&self.paths);
        let (mut short_tries, mut is_repeat) = (0, self.key.is_some());
        while short_tries < SHORT_TRIES.0 {
            let began = Instant::now();
            let answer = match &mailbox {
                Some(folder) => self.call_through(folder, &request, key.as_deref()),
                None => {
                    let dialled = self.dialled.lock().ok().and_then(|mut socket| socket.take());
                    let socket = dialled.map_or_else(|| self.reach(is_repeat), Ok)?;
                    self.call_keyed(socket, &request, key.as_deref())
                }
            };
            match answer {
                Err(error) if matches!(error.downcast_ref(), Some(CallError::Unanswered)) => {}
                answer => return answer,
            }
            short_tries = if began.elapsed() < SHORT_TRIES.1 { short_tries + 1 } else { 0 };
            is_repeat = true;
        }
        bail!(CallError::Unanswered)
    }

    fn reach(&self, is_repeat: bool) -> anyhow::Result<UnixStream> {
        if is_repeat && !self.may_revive() {
            return super::connect(&self.paths)?
                .context("the server was stopped; run `vcode` to start it again");
        }
        connect_or_start(&self.paths)
    }

    /// Whether to start again a server that went under a call. Not if that was meant, nor from a tab, which
    /// is ending with its keeper.
    fn may_revive(&self) -> bool {
        !super::link::stop_mark(&self.paths).exists() && std::env::var_os(env::THREAD).is_none()
    }

    pub fn call_on<T: DeserializeOwned>(&self, socket: UnixStream, request: &Request) -> anyhow::Result<T> {
        self.call_keyed(socket, request, None)
    }

    fn call_keyed<T: DeserializeOwned>(
        &self,
        socket: UnixStream,
        request: &Request,
        key: Option<&str>,
    ) -> anyhow::Result<T> {
        let token =
            std::env::var(env::TOKEN).ok().filter(|token| token.bytes().all(|byte| byte.is_ascii_hexdigit()));
        self.decode(&self.exchange(socket, &encode(request, token.as_deref(), key)?)?)
    }

    fn call_through<T: DeserializeOwned>(
        &self,
        folder: &Path,
        request: &Request,
        key: Option<&str>,
    ) -> anyhow::Result<T> {
        let deadline = self.time_left().map(|left| Instant::now() + left);
        match mailbox::exchange(folder, &encode(request, None, key)?, deadline) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => bail!(CallError::TimedOut),
            response => self.decode(&response.with_context(|| format!("cannot use {}", folder.display()))?),
        }
    }

    fn decode<T: DeserializeOwned>(&self, response: &[u8]) -> anyhow::Result<T> {
        let mut headers = [httparse::EMPTY_HEADER; 16];
        let mut head = httparse::Response::new(&mut headers);
        let start = match head.parse(response) {
            Ok(httparse::Status::Complete(start)) => Some(start),
            _ => None,
        };
        let length = head.headers.iter().find(|header| header.name.eq_ignore_ascii_case("content-length"));
        let length = length.and_then(|header| str::from_utf8(header.value).ok()?.parse().ok()).unwrap_or(0);
        let Some(start) = start.filter(|start| response.len() - start >= length) else {
            super::check_started(&self.paths)?;
            bail!(CallError::Unanswered);
        };
        if let Some(header) =
            head.headers.iter().find(|header| header.name.eq_ignore_ascii_case(super::WARNINGS))
        {
            let warnings: Vec<String> = serde_json::from_slice(header.value).unwrap_or_default();
            warnings
                .iter()
                .for_each(|warning| _ = writeln!(io::stderr(), "vcode: {}", text::printable(warning)));
        }
        let strange = "the server's reply makes no sense to this version; run `vcode server restart`";
        match head.code {
            Some(200) => serde_json::from_slice(&response[start..]).context(strange),
            _ => bail!(serde_json::from_slice::<Refusal>(&response[start..]).context(strange)?),
        }
    }

    /// What came back before the connection ended, however it did.
    fn exchange(&self, mut socket: UnixStream, mut request: &[u8]) -> Result<Vec<u8>, CallError> {
        let mut response = Vec::with_capacity(8 * 1024);
        let mut trust = (!self.outwaits_hangs).then_some(SUSPICION);
        loop {
            let patience = trust.into_iter().chain(self.time_left()).min();
            let mut converse = || {
                socket.set_write_timeout(patience)?;
                while !request.is_empty() {
                    request = &request[socket.write(request)?..];
                }
                socket.set_read_timeout(patience)?;
                prepare_parser();
                socket.read_to_end(&mut response)
            };
            match converse().map_err(|error| error.kind()) {
                Err(io::ErrorKind::WouldBlock) if patience != trust => return Err(CallError::TimedOut),
                // Close to its deadline, a call has no time for the question.
                Err(io::ErrorKind::WouldBlock) if self.time_left().is_some_and(|left| left < STUCK) => {}
                Err(io::ErrorKind::WouldBlock) => check_alive(&self.paths)?,
                Err(io::ErrorKind::Interrupted) => {}
                _ => return Ok(response),
            }
            trust = trust.map(|trust| LONGEST_TRUST.min(trust * 2));
        }
    }

    /// Even with no time left, a server that has the answer at hand gets a moment to give it.
    fn time_left(&self) -> Option<Duration> {
        Some(self.deadline?.saturating_duration_since(Instant::now()).max(Duration::from_millis(100)))
    }
}

/// Its first use asks what the processor can do. That is slow in a virtual machine, and best done while waiting.
fn prepare_parser() {
    _ = httparse::Response::new(&mut [httparse::EMPTY_HEADER]).parse(b"HTTP/1.1 200 OK\r\na: b\r\n\r\n");
}

fn encode(request: &Request, token: Option<&str>, key: Option<&str>) -> anyhow::Result<Vec<u8>> {
    let (path, body) = request.to_http().context("a path or text in the request is not UTF-8")?;
    if body.len() > LARGEST_REQUEST {
        bail!(Refusal::too_large());
    }
    let bearer = token.map(|token| format!("Authorization: Bearer {token}\r\n")).unwrap_or_default();
    let once = key.map(|key| format!("Idempotency-Key: {key}\r\n")).unwrap_or_default();
    let head = format!("POST {path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n{bearer}{once}");
    Ok(format!("{head}Content-Length: {}\r\n\r\n{body}", body.len()).into_bytes())
}

impl fmt::Display for CallError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::TimedOut => "timed out; the work goes on, and `vcode tab list` shows how it stands",
            Self::Stuck => {
                "the server does not answer; `vcode server restart` replaces it, and your tabs run on"
            }
            Self::Unanswered => {
                "the server went away before it answered; check with `vcode tab list` before you repeat this"
            }
        })
    }
}

impl std::error::Error for CallError {}
