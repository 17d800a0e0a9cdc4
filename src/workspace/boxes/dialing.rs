//! Making links, losing them, and making them again.

use std::io;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::AsyncReadExt;
use tokio::net::UnixStream;
use tokio::task::spawn_local;
use tokio::time::timeout;

use super::roster::{LONGEST_NAME, is_name_part};
use super::ssh;
use super::wire::{self, Outlet, VERSION};
use crate::api::link::Greeting;
use crate::model::text;
use crate::workspace::signals::signal_after;
use crate::workspace::{Caller, Credentials, Signal, Signals, Workspace};

const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// For `ssh` to connect and the other server to answer.
const TIME_TO_LINK: Duration = Duration::from_secs(20);

/// Why a link is being made.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Occasion {
    /// Nobody has asked, so a server that was stopped on purpose stays stopped.
    Upkeep,
    Command,
}

/// How a link has ended, and why.
pub(super) enum Loss {
    /// The calls under way are worth sending again.
    Cut(String),
    /// They would only end the next link the same way.
    Broken(String),
}

/// Takes up a connection that `vcode __relay` has made for another box. Only the user's own login may make one.
pub fn welcome(workspace: &mut Workspace, credentials: &Credentials, socket: UnixStream) {
    if matches!(workspace.identify(credentials), Ok(Caller::User(None))) {
        let (greeting, signals) = (workspace.greeting(), workspace.host.signals.clone());
        let peer = workspace.boxes.add(String::new(), None);
        let key = peer.key;
        let converse = async move {
            let (reader, writer) = socket.into_split();
            _ = wire::converse(reader, writer, (key, greeting), signals.clone()).await;
            let loss = Loss::Cut("it has hung up".into());
            _ = signals.send(Signal::then(move |workspace| workspace.unlinked(key, loss)));
        };
        peer.task = Some(spawn_local(converse).abort_handle());
    }
}

async fn connect(
    mut ssh: tokio::process::Command,
    identity: (u64, Greeting),
    signals: Signals,
) -> io::Result<Loss> {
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
        (Err(error), _) if error.kind() == io::ErrorKind::InvalidData => Loss::Broken(error.to_string()),
        (_, Some(last)) if last.contains("not found") => {
            Loss::Cut(format!("{last}; install VCode there, or name it with --command"))
        }
        (_, last) => Loss::Cut(last.unwrap_or("the link was cut").into()),
    })
}

impl Workspace {
    fn greeting(&self) -> Greeting {
        Greeting { vcode: VERSION.into(), name: self.host.box_name.clone(), id: self.host.box_id.clone() }
    }

    pub(in crate::workspace) fn dial_all(&mut self) {
        let keys: Vec<_> = self.boxes.peers.iter().map(|peer| peer.key).collect();
        keys.into_iter().for_each(|key| self.dial(key, Occasion::Upkeep));
    }

    /// Connects now, unless that is done or under way.
    pub(super) fn dial(&mut self, key: u64, occasion: Occasion) {
        let (greeting, signals) = (self.greeting(), self.host.signals.clone());
        let mut ssh = tokio::process::Command::new("ssh");
        ssh.env("SSH_AUTH_SOCK", self.host.paths.ssh_agent());
        let Some(peer) =
            self.boxes.keyed(key).filter(|peer| peer.outlet.is_none() && peer.connecting < Some(occasion))
        else {
            return;
        };
        let Some(record) = &peer.record else { return };
        ssh.args(ssh::link_args(record, occasion));
        let key = fastrand::u64(..);
        (peer.key, peer.connecting) = (key, Some(occasion));
        let give_up = move |workspace: &mut Self| {
            if workspace.boxes.keyed(key).is_some_and(|peer| peer.connecting.is_some()) {
                let why = format!("it has not answered in {} seconds", TIME_TO_LINK.as_secs());
                workspace.unlinked(key, Loss::Cut(why));
            }
        };
        signal_after(&signals, TIME_TO_LINK, Signal::then(give_up));
        let link = async move {
            let ending = connect(ssh, (key, greeting), signals.clone()).await;
            let loss = ending.unwrap_or_else(|error| Loss::Broken(format!("cannot run ssh: {error}")));
            _ = signals.send(Signal::then(move |workspace| workspace.unlinked(key, loss)));
        };
        peer.task.replace(spawn_local(link).abort_handle()).inspect(|earlier| earlier.abort());
    }

    /// What we call a box that has reached us. It keeps the name that any other link to it has.
    fn name_for(&self, Greeting { name, id, .. }: &Greeting) -> String {
        if let Some(known) = self.boxes.peers.iter().find(|peer| peer.id.as_ref() == Some(id)) {
            return known.name.clone();
        }
        let mut name: String = name.chars().filter(|c| is_name_part(*c)).take(LONGEST_NAME).collect();
        let is_taken = |name: &str| self.boxes.peers.iter().any(|peer| peer.name == name);
        while name.is_empty() || name == self.host.box_name || is_taken(&name) {
            name.push('_');
        }
        name
    }

    pub(super) fn linked(&mut self, key: u64, theirs: Greeting, outlet: Outlet) {
        let name = self.name_for(&theirs);
        let Some(peer) = self.boxes.keyed(key) else { return };
        if peer.record.is_none() {
            peer.name = name;
        }
        (peer.id, peer.outlet) = (Some(theirs.id), Some(outlet));
        (peer.connecting, peer.trouble, peer.told_screen) = (None, None, None);
        peer.send_pending();
        self.changes.overview = true;
    }

    pub(super) fn unlinked(&mut self, key: u64, loss: Loss) {
        let signals = self.host.signals.clone();
        let Some(peer) = self.boxes.keyed(key) else { return };
        let is_blip = peer.overview.take().is_some() && matches!(loss, Loss::Cut(_));
        let (Loss::Cut(why) | Loss::Broken(why)) = loss;
        (peer.outlet, peer.connecting, peer.trouble) = (None, None, Some(text::one_line(&why, 400)));
        peer.end_tasks();
        peer.failures = if is_blip { 0 } else { peer.failures + 1 };
        if !is_blip || peer.record.is_none() {
            peer.fail_pending();
        }
        if peer.record.is_some() {
            let pause = (Duration::from_millis(100) * 4u32.pow(peer.failures.min(8))).min(LONGEST_PAUSE);
            let redial = Signal::then(move |workspace| workspace.dial(key, Occasion::Upkeep));
            peer.task = Some(signal_after(&signals, pause, redial).abort_handle());
        } else {
            self.boxes.peers.retain(|peer| peer.key != key);
            let has_caller = self.boxes.listed().any(|peer| peer.record.is_none());
            self.boxes.screen_elsewhere.take_if(|_| !has_caller);
        }
        self.mirror_portals();
    }
}
