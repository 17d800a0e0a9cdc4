//! One attached client, as the server holds it: its terminal, its view, and what it has been sent.

mod herald;
mod input;
mod output;

use std::collections::BTreeSet;
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use ratatui::layout::Size;

use self::herald::Herald;
use super::Attachment;
use crate::api::attach::{Hello, ToClient};
use crate::api::{Refusal, RefusalKind};
use crate::model::{Arrangement, TabId};
use crate::sys::channel;
use crate::sys::stream::{Stream, Waker};
use crate::tty::{self, Decoder, Pacer, Painter, Protocol};
use crate::ui::{Frame, View, Wish};
use crate::workspace::{Caller, Changes, Credentials, Workspace};

/// How long a parting waits for the terminal's last answer: less than a client waits for the parting.
const LAST_ANSWER: Duration = Duration::from_millis(800);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SeatId(pub u64);

#[derive(Clone, Copy)]
pub(super) enum Parting {
    Detached,
    TerminalClosed,
    ClientKilled,
    ServerStopped,
    Fault,
}

pub(super) struct Seat {
    id: SeatId,
    socket: UnixStream,
    terminal: Stream<SeatId>,
    decoder: Decoder,
    view: View,
    frame: Frame,
    painter: Painter,
    /// Whether the terminal has been told to report the mouse.
    has_mouse: Option<bool>,
    ssh_agent: Option<PathBuf>,
    pacer: Pacer,
    last_used: Instant,
    /// What the client has been told to come back to.
    remembered: Arrangement,
    terminal_sizes: Vec<(TabId, Size)>,
    /// The tab whose program was last told that it has the focus.
    focus: Option<TabId>,
    reports_hover: bool,
    /// The view has changed, and its sizes have to be worked out again.
    moved: bool,
    /// What the terminal has not been sent yet: a whole frame, or just these tabs' terminals.
    stale: bool,
    stale_terminals: BTreeSet<TabId>,
    bell: bool,
    herald: Herald,
    /// A program's newest copy. It goes with a frame, so that a flood of them queues nothing.
    copied: Option<String>,
    frame_due: Option<Instant>,
}

impl Seat {
    /// Seats the client, or tells it why not.
    pub fn take(attachment: Attachment, workspace: &mut Workspace, waker: Waker<SeatId>) -> Option<Self> {
        let Attachment { seat: id, credentials, hello, socket, terminal } = attachment;
        let opened = admit(&credentials, &hello, workspace).and_then(|()| {
            let view = View::open(workspace, tty::size(&terminal), hello.traits, hello.opening)?;
            let stream = Stream::new(terminal, id, waker);
            Ok((
                view,
                stream.map_err(|error| {
                    RefusalKind::Invalid.because(format!("cannot use this terminal: {error}"))
                })?,
            ))
        });
        let (mut view, mut terminal) = opened
            .map_err(|refusal| channel::send(&socket, &ToClient::Refused(refusal.message), &[]))
            .ok()?;
        view.measure_cells(&terminal);
        terminal.write(tty::TRAIT_QUERIES.as_bytes());
        _ = channel::send(&socket, &ToClient::Showing(view.arrangement().clone()), &[]);
        Some(Self {
            id,
            socket,
            terminal,
            decoder: Decoder::default(),
            remembered: view.arrangement().clone(),
            view,
            frame: Frame::default(),
            painter: Painter::default(),
            has_mouse: None,
            ssh_agent: hello.ssh_agent,
            pacer: Pacer::default(),
            last_used: Instant::now(),
            terminal_sizes: Vec::new(),
            focus: None,
            reports_hover: false,
            moved: true,
            stale: true,
            stale_terminals: BTreeSet::new(),
            bell: false,
            herald: Herald::default(),
            copied: None,
            frame_due: None,
        })
    }

    pub fn id(&self) -> SeatId {
        self.id
    }

    pub fn last_used(&self) -> Instant {
        self.last_used
    }

    pub fn terminal_sizes(&self) -> &[(TabId, Size)] {
        &self.terminal_sizes
    }

    pub fn needs(&self, workspace: &Workspace) -> Vec<(TabId, usize)> {
        self.view.needs(workspace)
    }

    pub fn ssh_agent(&self) -> Option<(SeatId, &Path)> {
        Some((self.id, self.ssh_agent.as_deref()?))
    }

    fn grant(&mut self, wish: Wish) -> Result<(), Parting> {
        match wish {
            Wish::Nothing => return Ok(()),
            Wish::Draw => {}
            Wish::Repaint => self.painter.restart(self.painter.palette()),
            Wish::Clipboard => _ = channel::send(&self.socket, &ToClient::WantsClipboard, &[]),
            Wish::Detach => return Err(Parting::Detached),
        }
        (self.moved, self.stale) = (true, true);
        Ok(())
    }

    pub fn resize(&mut self) -> Result<(), Parting> {
        self.view.resize(tty::size(&self.terminal));
        // It may be the font that has changed.
        self.view.measure_cells(&self.terminal);
        if self.view.look().traits.graphics.protocol().0 != Protocol::Blocks {
            self.terminal.write(tty::CELL_QUERY.as_bytes());
        }
        // The terminal has moved or cut its text in a way of its own, even if it is back at its old size.
        self.grant(Wish::Repaint)
    }

    pub fn adopt(&mut self, workspace: &Workspace) {
        self.view.adopt(workspace);
        (self.moved, self.stale) = (true, true);
    }

    pub fn notice(&mut self, changes: &Changes, workspace: &mut Workspace) -> Result<(), Parting> {
        if self.view.is_over(workspace) {
            return Err(Parting::Detached);
        }
        self.bell |= changes.bell && !self.view.is_solo();
        self.herald.hear(&changes.notices, &self.view, workspace);
        changes.complaints.iter().for_each(|complaint| self.view.notify(complaint));
        self.stale |= !changes.complaints.is_empty();
        if std::mem::take(&mut self.moved)
            || changes.overview
            || self.view.lags_behind(&changes.drafts, workspace)
        {
            self.view.report(&changes.problems, workspace);
            self.view.follow(workspace);
            self.follow_settings(workspace);
            self.terminal_sizes = self.view.terminal_sizes(workspace);
            self.stale = true;
            if self.remembered != *self.view.arrangement() {
                self.remembered = self.view.arrangement().clone();
                _ = channel::send(&self.socket, &ToClient::Showing(self.remembered.clone()), &[]);
            }
        }
        self.follow_focus(workspace);
        if let Some((tab, text)) = &changes.copied
            && self.focus == Some(*tab)
        {
            self.copied = Some(text.clone());
        }
        if !changes.transcripts.is_empty() {
            self.stale |= self.view.visible(workspace).iter().any(|tab| changes.transcripts.contains(tab));
        }
        let shown = self.terminal_sizes.iter().map(|(tab, _)| *tab);
        self.stale_terminals.extend(shown.filter(|tab| changes.terminals.contains(tab)));
        Ok(())
    }

    /// Tells the programs that asked when the focus leaves or reaches them.
    fn follow_focus(&mut self, workspace: &mut Workspace) {
        let focus = self.view.focus(workspace);
        let before = std::mem::replace(&mut self.focus, focus);
        if before == focus {
            return;
        }
        for (tab, focused) in [(before, false), (focus, true)] {
            let Some((tab, pty)) = tab.and_then(|tab| Some((tab, workspace.pty(tab)?))) else { continue };
            let report = pty.terminal().encode_focus(focused);
            if !report.is_empty() {
                workspace.type_into(tab, &report);
            }
        }
    }

    /// Takes the answer to the last status query, which the user's own shell would get otherwise.
    async fn collect_answer(&mut self) {
        let Some(due) = self.pacer.answer_due() else { return };
        let collect = async {
            // Byte by byte, since what is typed after the answer is for that shell.
            while self.receive(&mut [0]).is_ok() && self.pacer.answer_due().is_some() {
                self.terminal.readable().await;
            }
        };
        _ = tokio::time::timeout_at(due.min(Instant::now() + LAST_ANSWER).into(), collect).await;
    }

    pub async fn leave(mut self, parting: Parting) {
        let deletions = self.painter.forget_pictures();
        if !deletions.is_empty() {
            self.terminal.write(deletions.as_bytes());
        }
        self.colour_cursor(None);
        let last_word = match parting {
            Parting::Detached | Parting::TerminalClosed => ToClient::Farewell("detached".into()),
            Parting::ServerStopped => ToClient::Farewell("the server has stopped".into()),
            Parting::Fault => ToClient::Refused(
                "VCode failed to draw this screen; state/server.log has the details. Your tabs run on."
                    .into(),
            ),
            Parting::ClientKilled => {
                // Nobody else is left to put the terminal back.
                self.terminal.write(tty::LEAVE.as_bytes());
                return;
            }
        };
        self.collect_answer().await;
        drop(self.terminal);
        _ = channel::send(&self.socket, &last_word, &[]);
        _ = self.socket.shutdown(Shutdown::Both);
    }
}

fn admit(credentials: &Credentials, hello: &Hello, workspace: &Workspace) -> Result<(), Refusal> {
    match workspace.identify(credentials)? {
        Caller::Agent(_) => {
            Err(RefusalKind::Forbidden.because("an agent cannot attach; `v-code help` lists what it can do"))
        }
        Caller::User(tab) if tab.or(hello.inside).is_some_and(|tab| workspace.tab(tab).is_some()) => {
            Err(RefusalKind::Invalid.because("this is a tab of VCode already; `vcode tab new` opens another"))
        }
        Caller::User(_) | Caller::Keyboard => Ok(()),
    }
}
