//! What keys, pastes and clicks do.

mod cards;
mod commands;
mod copying;
mod inbox;
mod keys;
mod menus;
mod message;
mod mouse;
mod search;

use std::time::Instant;

use super::{Frame, Pane, View, Wish};
use crate::api::{Refusal, Reply, Request};
use crate::model::TabId;
use crate::tty::Input;
use crate::workspace::{Tab, Workspace};

/// One input's dealings with a view and the workspace.
struct Handler<'a> {
    view: &'a mut View,
    workspace: &'a mut Workspace,
    /// What the user was looking at.
    frame: &'a Frame,
    now: Instant,
}

impl View {
    pub fn handle(&mut self, input: Input, frame: &Frame, workspace: &mut Workspace, now: Instant) -> Wish {
        // The pointer can cross a window that lacks the focus, so it says nothing of that.
        let is_deliberate = matches!(input, Input::Key(_) | Input::Paste(_));
        // A key for a program must not wait for a view that has nothing to catch up with.
        let is_for_program =
            is_deliberate && self.focus(workspace).is_some_and(|tab| workspace.pty(tab).is_some());
        let is_in_step = is_for_program && self.has_focus && !workspace.has_changes();
        self.has_focus =
            if let Input::Focus(focused) = input { focused } else { self.has_focus || is_deliberate };
        if !is_in_step {
            self.follow(workspace);
        }
        if !matches!(input, Input::Focus(false)) {
            self.save(workspace);
        }
        let cleared = if self.notice.take_if(|_| is_deliberate).is_some()
            | self.aside.take_if(|_| is_deliberate).is_some()
        {
            Wish::Draw
        } else {
            Wish::Nothing
        };
        let mut handler = Handler { view: self, workspace, frame, now };
        let wish = match input {
            Input::Key(key) => handler.press(key),
            Input::Paste(text) => handler.paste(&text),
            Input::Mouse(mouse) => handler.point(mouse),
            Input::Focus(focused) => handler.report_focus(focused),
            Input::Answer(_) => Wish::Nothing,
            Input::PasteTooLarge => handler.notify(Refusal::too_large()),
        };
        if wish != Wish::Nothing {
            self.follow(workspace);
            self.save(workspace);
        }
        wish.max(cleared)
    }
}

impl Handler<'_> {
    fn focus(&self) -> Option<&Tab> {
        self.workspace.tab(self.view.focus(self.workspace)?)
    }

    fn pane(&mut self, tab: TabId) -> &mut Pane {
        self.view.panes.entry(tab).or_default()
    }

    fn notify(&mut self, notice: impl ToString) -> Wish {
        self.view.notify(notice);
        Wish::Draw
    }

    /// Makes a request, and shows why if it is refused.
    fn request(&mut self, request: impl Into<Request>) -> Option<Reply> {
        let reply = self.workspace.perform(request).map_err(|refusal| self.notify(refusal)).ok();
        if !self.view.is_solo() && self.workspace.take_rearrangement() {
            self.view.adopt(self.workspace);
        }
        reply
    }

    /// Sends what `encode` makes of an input to the tab's program.
    fn type_into(&mut self, tab: TabId, encode: impl FnOnce(&crate::term::Terminal) -> Vec<u8>) {
        let bytes = self.workspace.pty(tab).map(|pty| encode(pty.terminal())).unwrap_or_default();
        if !bytes.is_empty() {
            self.workspace.type_into(tab, &bytes);
        }
    }

    fn report_focus(&mut self, focused: bool) -> Wish {
        if let Some(tab) = self.view.focus(self.workspace) {
            self.type_into(tab, |terminal| terminal.encode_focus(focused));
        }
        Wish::Nothing
    }
}
