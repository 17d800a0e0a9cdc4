//! Making links, losing them, and making them again.

use std::io;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::AsyncReadExt;
use tokio::net::UnixStream;
use tokio::task::spawn_local;
use tokio::time::timeout;

use super::wire::{self, Outlet, VERSION};
use super::{Peer, ssh};
use crate::api::link::Greeting;
use crate::api::{BoxRecord, BoxRequest, Refusal, RefusalKind, Reply, ServerRequest};
use crate::model::text;
use crate::workspace::host::signal_after;
use crate::workspace::requests::Carried;
use crate::workspace::{Call, Caller, Credentials, Signal, Signals, Workspace, journal};

const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// For `ssh` to connect and the other server to answer.
const TIME_TO_LINK: Duration = Duration::from_secs(20);

/// Takes up a connection that `vcode __relay` has made for another box. Only the user's own login may make one.
pub fn welcome(workspace: &mut Workspace, credentials: &Credentials, socket: UnixStream) {
    if matches!(workspace.identify(credentials), Ok(Caller::User(None))) {
        let (greeting, signals) = (workspace.greeting(), workspace.host.signals.clone());
        let peer = workspace.boxes.add(String::new(), None);
        let key = peer.key;
        let converse = async move {
            let (reader, writer) = socket.into_split();
            _ = wire::converse(reader, writer, (key, greeting), signals.clone()).await;
            _ = signals.send(Signal::then(move |workspace| workspace.unlinked(key, "it has hung up".into())));
        };
        peer.task = Some(spawn_local(converse).abort_handle());
    }
}

/// Returns why the link has ended.
async fn connect(
    mut ssh: tokio::process::Command,
    identity: (u64, Greeting),
    signals: Signals,
) -> io::Result<String> {
    let mut ssh =
        ssh.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true).spawn()?;
    let (Some(input), Some(output), Some(mut errors)) =
        (ssh.stdin.take(), ssh.stdout.take(), ssh.stderr.take())
    else {
        return Err(io::ErrorKind::BrokenPipe.into());
    };
    let mut complaints = Vec::new();
    let ended = {
        let mut listen = Box::pin(async {
            while errors.read_buf(&mut complaints).await.is_ok_and(|count| count > 0) {
                complaints.drain(..complaints.len().saturating_sub(4_096));
            }
        });
        let mut converse = Box::pin(wire::converse(output, input, identity, signals));
        tokio::select! {
            () = &mut listen => converse.await,
            ended = &mut converse => {
                _ = timeout(Duration::from_millis(200), listen).await;
                ended
            }
        }
    };
    let complaints = String::from_utf8_lossy(&complaints);
    Ok(match (ended, complaints.lines().rfind(|line| !line.trim().is_empty())) {
        (Err(error), _) if error.kind() == io::ErrorKind::InvalidData => error.to_string(),
        (_, Some(last)) if last.contains("not found") => {
            format!("{last}; install VCode there, or name it with --command")
        }
        (_, last) => last.unwrap_or("the link was cut").into(),
    })
}

impl Workspace {
    fn greeting(&self) -> Greeting {
        Greeting { vcode: VERSION.into(), name: self.host.box_name.clone(), id: self.host.box_id.clone() }
    }

    pub(in crate::workspace) fn dial_all(&mut self) {
        Vec::from_iter(self.boxes.peers.iter().map(|peer| peer.key))
            .into_iter()
            .for_each(|key| self.dial(key));
    }

    /// Connects now, unless that is done or under way.
    pub(super) fn dial(&mut self, key: u64) {
        let (greeting, signals) = (self.greeting(), self.host.signals.clone());
        let mut ssh = tokio::process::Command::new("ssh");
        ssh.env("SSH_AUTH_SOCK", self.host.paths.ssh_agent());
        let Some(peer) = self.boxes.keyed(key).filter(|peer| peer.outlet.is_none() && !peer.is_connecting)
        else {
            return;
        };
        let Some(record) = &peer.record else { return };
        ssh.args(ssh::link_args(record));
        let key = fastrand::u64(..);
        (peer.key, peer.is_connecting) = (key, true);
        let give_up = move |workspace: &mut Self| {
            if workspace.boxes.keyed(key).is_some_and(|peer| peer.is_connecting) {
                workspace.unlinked(key, format!("it has not answered in {} seconds", TIME_TO_LINK.as_secs()));
            }
        };
        signal_after(&signals, TIME_TO_LINK, Signal::then(give_up));
        let link = async move {
            let ending = connect(ssh, (key, greeting), signals.clone()).await;
            let why = ending.unwrap_or_else(|error| format!("cannot run ssh: {error}"));
            _ = signals.send(Signal::then(move |workspace| workspace.unlinked(key, why)));
        };
        peer.task.replace(spawn_local(link).abort_handle()).inspect(|earlier| earlier.abort());
    }

    pub(super) fn linked(&mut self, key: u64, its_name: &str, outlet: Outlet) {
        let mut name: String = its_name.chars().filter(|c| is_name_part(*c)).take(40).collect();
        while name.is_empty() || name == self.host.box_name || self.boxes.named(&name).is_ok() {
            name.push('_');
        }
        let Some(peer) = self.boxes.keyed(key) else { return };
        if peer.record.is_none() {
            peer.name = name;
        }
        (peer.outlet, peer.is_connecting, peer.trouble, peer.told_screen) = (Some(outlet), false, None, None);
        peer.send_pending();
        self.changes.overview = true;
    }

    fn unlinked(&mut self, key: u64, why: String) {
        let signals = self.host.signals.clone();
        let Some(peer) = self.boxes.keyed(key) else { return };
        let was_up = peer.overview.take().is_some();
        (peer.outlet, peer.is_connecting, peer.trouble) = (None, false, Some(text::one_line(&why, 400)));
        peer.task
            .take()
            .into_iter()
            .chain(peer.serving.drain().map(|(_, task)| task))
            .for_each(|task| task.abort());
        peer.failures = if was_up { 0 } else { peer.failures + 1 };
        if !was_up || peer.record.is_none() {
            peer.fail_pending();
        }
        if peer.record.is_some() {
            let pause = (Duration::from_millis(100) * 4u32.pow(peer.failures.min(8))).min(LONGEST_PAUSE);
            let redial = Signal::then(move |workspace| workspace.dial(key));
            peer.task = Some(signal_after(&signals, pause, redial).abort_handle());
        } else {
            self.boxes.peers.retain(|peer| peer.key != key);
            self.boxes.screen_elsewhere = None;
        }
        self.mirror_portals();
    }

    pub(in crate::workspace) fn box_request(&mut self, request: BoxRequest) -> Result<Carried, Refusal> {
        match request {
            BoxRequest::List {} => Ok(Carried::Done(Reply::Boxes(self.boxes()))),
            BoxRequest::Add(record) => self.add_box(record),
            BoxRequest::Remove { name } => {
                self.boxes.named(&name)?;
                self.boxes
                    .peers
                    .extract_if(.., |peer| peer.name == name)
                    .for_each(|mut peer| peer.fail_pending());
                self.close_portals_to(&name);
                self.save_boxes();
                Ok(Carried::DONE)
            }
        }
    }

    /// It is kept even if it is down, and the answer says so.
    fn add_box(&mut self, record: BoxRecord) -> Result<Carried, Refusal> {
        let name = record.name.clone();
        let objection = if name.is_empty() || name.len() > 40 || !name.chars().all(is_name_part) {
            Some("a box's name is made of letters, digits, `-`, `_` and `.`".into())
        } else if record.destination.starts_with('-')
            || record.destination.contains(char::is_whitespace)
            || record.destination.is_empty()
        {
            Some("a destination is what `ssh` takes, such as me@host or ssh://host:2222; put options in ~/.ssh/config".into())
        } else {
            (name == self.host.box_name || self.boxes.named(&name).is_ok())
                .then(|| format!("a box is called {name} already"))
        };
        objection.map_or(Ok(()), |why: String| Err(RefusalKind::Invalid.because(why)))?;
        self.boxes.add(name.clone(), Some(record));
        self.save_boxes();
        Ok(Carried::Later(Box::new(move |workspace, responder| {
            let probe = Call::new(Caller::User(None), ServerRequest::Status {});
            let (asked, answer) = tokio::sync::oneshot::channel();
            workspace.forward(&name, probe, asked);
            let signals = workspace.host.signals.clone();
            spawn_local(async move {
                _ = answer.await;
                _ = signals.send(Signal::then(move |workspace| {
                    let added = workspace.boxes().into_iter().filter(|each| each.name == name).collect();
                    workspace.respond(responder, Ok(Reply::Boxes(added)));
                }));
            });
        })))
    }

    fn save_boxes(&mut self) {
        let records: Vec<_> =
            self.boxes.peers.iter().filter_map(|peer: &Peer| peer.record.as_ref()).collect();
        self.journal.fact(journal::BOXES, &records);
        self.changes.overview = true;
    }
}

fn is_name_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || "-_.".contains(c)
}
