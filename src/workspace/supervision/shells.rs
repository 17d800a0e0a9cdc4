//! What runs as the user: shells, `!` lines and the editor.

use crate::agents::Sign;
use crate::keeper::{ChildId, Exit, News, Program};
use crate::model::{TOOL_OUTPUT_BYTES, TabId, text};
use crate::workspace::journal::{Sequel, Urgency};
use crate::workspace::tab::{LONGEST_TITLE, Sideline};
use crate::workspace::{Conversation, Workspace};

impl Workspace {
    /// Starts the tab's shell in its folder, or in the nearest one that is left.
    pub(in crate::workspace) fn start_shell(&mut self, id: TabId) -> Result<(), String> {
        let wanted = self.tabs.get(id).ok_or("the tab is closed")?.folder.clone();
        let folder = wanted.ancestors().find(|folder| folder.is_dir()).unwrap_or(&wanted);
        let remote = self.tabs.get(id).and_then(|tab| Some((tab.remote()?, self.host.users_program(tab))));
        let portal = remote.map(|(address, program)| self.portal_program(address, program)).transpose()?;
        let child =
            self.start_terminal(id, |shell| Program { folder: folder.into(), ..portal.unwrap_or(shell) })?;
        if let Some(pty) = self.terminals.get_mut(child).filter(|_| folder != wanted) {
            let gone = text::one_line(&wanted.to_string_lossy(), 500);
            pty.show(format!("The folder {gone} is gone.\r\n").as_bytes());
        }
        if let Some(tab) = self.tabs.get_mut(id) {
            tab.shell = Some(child);
        }
        Ok(())
    }

    /// Until its tab is stored, a crash ends a new shell, and the call that opened it comes again. So its
    /// first line waits in the keeper, for this server or the next to say that the tab is stored.
    pub(in crate::workspace) fn hold_first_line(&mut self, id: TabId) {
        if let Some(child) = self.tabs.get(id).and_then(|tab| tab.shell) {
            self.terminals.hold_typing(child);
            self.journal.when_stored(Sequel::Shell(child));
        }
    }

    /// For a tab that has come back. One that has nothing but a shell closes if that cannot start.
    pub(in crate::workspace) fn resume_shell(&mut self, id: TabId) {
        if self.tabs.get(id).is_some_and(|tab| tab.is_shell() && tab.shell.is_none() && !tab.is_commander())
            && let Err(reason) = self.start_shell(id)
        {
            self.shell_exited(id, &reason);
        }
    }

    /// Runs a `!` line, or with none the editor.
    pub(in crate::workspace) fn start_sideline(
        &mut self,
        id: TabId,
        line: Option<String>,
        adjust: impl FnOnce(Program) -> Program,
    ) -> Result<(), String> {
        if let Some(Sideline { line, .. }) = self.tabs.get(id).and_then(|tab| tab.sideline.as_ref()) {
            let running = line.as_deref().unwrap_or("$EDITOR");
            return Err(format!("`{running}` still runs in this tab; wait for it, or `vcode tab stop {id}`"));
        }
        let child = self.start_terminal(id, adjust)?;
        if let Some(tab) = self.tabs.get_mut(id) {
            tab.sideline = Some(Sideline { child, line });
        }
        Ok(())
    }

    /// Starts what `adjust` makes of the user's shell.
    fn start_terminal(
        &mut self,
        id: TabId,
        adjust: impl FnOnce(Program) -> Program,
    ) -> Result<ChildId, String> {
        let tab = self.tabs.get(id).ok_or("the tab is closed")?;
        let program = adjust(Program { path: self.host.shell()?, ..self.host.users_program(tab) });
        self.touch(id, Urgency::Now);
        Ok(self.terminals.start(id, program, self.host.config.settings.history_lines))
    }

    pub(super) fn shell_news(&mut self, id: TabId, child: ChildId, news: News) {
        self.changes.overview = true;
        let exit = match news {
            News::TerminalStarted { pid, pty, keepsake } => {
                match self.terminals.started(child, pid, pty, keepsake) {
                    Ok(()) => return,
                    Err(error) => Exit { code: 1, complaint: error.to_string() },
                }
            }
            News::Exited(exit) => exit,
            News::AgentStarted { .. } | News::Line { .. } | News::Gone => return,
        };
        if self.tabs.get(id).is_some_and(|tab| tab.shell == Some(child)) {
            self.shell_exited(id, &exit.complaint);
        } else {
            self.end_sideline(id, &exit);
        }
    }

    fn shell_exited(&mut self, id: TabId, complaint: &str) {
        self.changes
            .complaints
            .extend((!complaint.is_empty()).then(|| format!("The shell did not start: {complaint}")));
        let Some(tab) = self.tabs.get_mut(id).filter(|tab| tab.conversation.is_some()) else {
            return self.close(id);
        };
        tab.shows_shell = false;
        if let Some(child) = tab.shell.take() {
            self.terminals.end(child, &self.host.keeper);
        }
        self.touch(id, Urgency::Now);
    }

    pub(in crate::workspace) fn end_sideline(&mut self, id: TabId, exit: &Exit) {
        let Some(Sideline { child, line }) = self.tabs.get_mut(id).and_then(|tab| tab.sideline.take()) else {
            return;
        };
        self.drain_terminal(id, child);
        let printed = self.terminals.end(child, &self.host.keeper).map(|pty| pty.terminal().text(usize::MAX));
        let Some(command) = line else { return self.editor_exited(id, exit.code) };
        let output = text::abridged(&(printed.unwrap_or_default() + &exit.complaint), TOOL_OUTPUT_BYTES);
        self.converse(id, |conversation| conversation.line_ran(command, exit.code, output.trim_end().into()));
    }

    pub(super) fn terminal_settled(&mut self, child: ChildId) {
        self.changes.overview |= self.terminals.settle(child, &self.host.keeper);
        let Some((id, pty)) = self.terminals.tab_of(child).zip(self.terminals.get(child)) else { return };
        let Some(tab) = self.tabs.get_mut(id) else { return };
        if tab.conversation().and_then(Conversation::terminal) == Some(child) {
            let terminal = pty.terminal();
            let (title, screen) = (terminal.title().to_owned(), terminal.text(terminal.size().height.into()));
            let takes_pastes = terminal.takes_pastes();
            self.inform(id, |conversation| {
                conversation.notice(Sign::Drawn { title: &title, screen: &screen, takes_pastes })
            });
        } else if tab.conversation.is_none() && tab.remote.is_none() {
            let folder = pty.folder().unwrap_or_else(|| tab.folder.clone());
            let title = pty
                .title()
                .filter(|_| tab.untitled)
                .map_or(tab.title.clone(), |title| text::one_line(title, LONGEST_TITLE));
            if (&folder, &title) != (&tab.folder, &tab.title) {
                (tab.folder, tab.title) = (folder, title);
                self.touch(id, Urgency::Leisure);
            }
        }
    }
}
