//! What a client's terminal is sent, and when.

use std::os::unix::net::UnixStream;
use std::time::Instant;

use super::{Parting, Seat, SeatId};
use crate::api::attach::ToClient;
use crate::model::TabId;
use crate::sys::channel;
use crate::sys::stream::Stream;
use crate::tty::{self, Pictures, Rgb};
use crate::workspace::Workspace;

/// What the socket to a client takes without our having to wait for it.
const LARGEST_COPY: usize = 64 * 1024;

impl Seat {
    /// Every move of the pointer is traffic, so it is reported only while the focused program wants it.
    fn follow_hover(&mut self, workspace: &Workspace) {
        let pty = self.focus.and_then(|tab| workspace.pty(tab));
        let wanted = workspace.config().settings.mouse && pty.is_some_and(|pty| pty.terminal().wants_hover());
        if std::mem::replace(&mut self.reports_hover, wanted) != wanted {
            self.terminal.write(tty::hover_reports(wanted).as_bytes());
        }
    }

    pub(super) fn follow_settings(&mut self, workspace: &Workspace) {
        let (palette, mouse) = (self.view.look().palette, workspace.config().settings.mouse);
        if self.painter.palette() != palette {
            self.colour_cursor(palette.cursor());
            self.painter.restart(palette);
        }
        if self.has_mouse.replace(mouse) != Some(mouse) {
            // Leaving hover turns clicks on, so it must come first.
            self.follow_hover(workspace);
            self.terminal.write(tty::mouse_reports(mouse).as_bytes());
        }
    }

    /// A cursor that we have not coloured is sent nothing, since its colour may be the work of the user's shell.
    pub(super) fn colour_cursor(&mut self, colour: Option<Rgb>) {
        if self.painter.palette().cursor() != colour {
            self.terminal.write(tty::cursor_colour(colour).as_bytes());
        }
    }

    /// Sends the newest state if the terminal has taken the last frame. Frames are never queued.
    pub fn paint(&mut self, workspace: &Workspace) -> Result<(), Parting> {
        self.frame_due = None;
        self.announce();
        if self.terminal.backlog() > 0 {
            return Ok(());
        }
        let now = Instant::now();
        self.frame_due = self.changes_due(now);
        if self.frame_due.is_none_or(|due| due > now) {
            return Ok(());
        }
        let typed_in = self.view.focus(workspace).filter(|tab| self.stale_terminals.contains(tab));
        let is_echo = (typed_in.is_some() || self.stale) && self.pacer.take_echo(now);
        let due = self.pacer.next_frame(now);
        match typed_in {
            Some(tab) if is_echo && !self.stale => {
                self.stale_terminals.remove(&tab);
                self.send(&[tab], 0, workspace);
            }
            _ if is_echo || due <= now => {
                let tabs = Vec::from_iter(std::mem::take(&mut self.stale_terminals));
                self.send(&tabs, if due <= now { self.pacer.slice() } else { 0 }, workspace);
                self.pacer.frame_sent(now);
            }
            _ => {}
        }
        self.frame_due = self.changes_due(now).map(|changes| changes.max(self.pacer.next_frame(now)));
        Ok(())
    }

    /// Notices wait, as frames do, for a terminal that is behind.
    pub(super) fn herald_due(&self) -> Option<Instant> {
        self.herald.due().filter(|_| self.terminal.backlog() == 0)
    }

    fn announce(&mut self) {
        if self.terminal.backlog() == 0
            && let Some((title, text)) = self.herald.take(Instant::now())
        {
            self.terminal.write(self.view.look().traits.notifier.notification(&title, &text).as_bytes());
        }
    }

    /// When there is something to send.
    fn changes_due(&self, now: Instant) -> Option<Instant> {
        let is_behind = self.stale || !self.stale_terminals.is_empty() || self.bell || self.copied.is_some();
        if is_behind { Some(now) } else { self.painter.pictures_due(now) }
    }

    /// Redraws just these tabs' terminals where that is enough, else the whole frame.
    /// About `allowance` bytes of pictures go with it.
    fn send(&mut self, tabs: &[TabId], allowance: usize, workspace: &Workspace) {
        let refresh = |tab: &TabId| self.frame.refresh(*tab, workspace);
        let refreshed = if std::mem::take(&mut self.stale) {
            None
        } else {
            tabs.iter().map(refresh).collect::<Option<Vec<_>>>()
        };
        let rows = match refreshed {
            Some(ranges) => {
                ranges.into_iter().reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or(0..0)
            }
            None => {
                self.view.draw(workspace, &mut self.frame);
                0..self.frame.buffer.area.height
            }
        };
        self.follow_hover(workspace);
        let pictures = Pictures { strips: &self.frame.strips, allowance };
        let bytes = self.painter.paint(&self.frame.buffer, rows, self.frame.cursor, pictures);
        if !bytes.is_empty() {
            self.terminal.write(bytes);
            if self.pacer.ask_after(bytes.len(), Instant::now()) {
                self.terminal.write(tty::STATUS_QUERY);
            }
        }
        if std::mem::take(&mut self.bell) {
            self.terminal.write(b"\x07");
        }
        if let Some(text) = self.copied.take() {
            copy(&text, &mut self.terminal, &self.socket);
        }
    }
}

/// The terminal's own clipboard is the one that is there over SSH; some terminals have none.
pub(super) fn copy(text: &str, terminal: &mut Stream<SeatId>, client: &UnixStream) {
    terminal.write(tty::copy(text).as_bytes());
    if text.len() <= LARGEST_COPY && channel::has_room(client) {
        _ = channel::send(client, &ToClient::Copy(text.into()), &[]);
    }
}
