//! Shells and `!` lines.

use std::path::PathBuf;

use crate::agents::Sign;
use crate::keeper::{ChildId, Exit, News, Program};
use crate::model::{TOOL_OUTPUT_BYTES, TabId, text};
use crate::workspace::journal::Urgency;
use crate::workspace::{Conversation, Tab, Workspace};

impl Workspace {
    /// Starts a new shell where a tab's last one was, or in the nearest folder that is left.
    pub(in crate::workspace) fn resume_shell(&mut self, id: TabId) {
        let Some(tab) = self.tabs.get_mut(id) else { return };
        let wanted = tab.folder.clone();
        tab.folder = wanted.ancestors().find(|folder| folder.is_dir()).unwrap_or(&wanted).into();
        let moved = tab.folder != wanted;
        match self.start_shell(id, Vec::new()).map(|child| self.terminals.get_mut(child)) {
            Ok(Some(pty)) if moved => {
                pty.show(
                    format!("The folder {} is gone.\r\n", text::one_line(&wanted.to_string_lossy(), 500))
                        .as_bytes(),
                );
            }
            Ok(_) => {}
            Err(reason) => {
                self.changes.complaints.push(reason);
                self.close(id);
            }
        }
    }

    pub(in crate::workspace) fn start_shell(
        &mut self,
        id: TabId,
        args: Vec<String>,
    ) -> Result<ChildId, String> {
        self.start_terminal(id, self.host.shell()?, args)
    }

    pub(in crate::workspace) fn start_terminal(
        &mut self,
        id: TabId,
        path: PathBuf,
        args: Vec<String>,
    ) -> Result<ChildId, String> {
        let tab = self.tabs.get_mut(id).ok_or("the tab is closed")?;
        let program = Program { path, args, ..self.host.users_program(tab) };
        let child = self.terminals.start(id, program, self.host.config.settings.history_lines);
        tab.terminal = Some(child);
        self.touch(id, Urgency::Now);
        Ok(child)
    }

    pub(super) fn shell_news(&mut self, tab: TabId, child: ChildId, news: News) {
        match news {
            News::TerminalStarted { pid, pty, memo } => {
                if let Err(error) = self.terminals.started(child, pid, pty, &memo) {
                    self.terminal_exited(tab, &Exit { code: 1, complaint: error.to_string() });
                }
                self.changes.overview = true;
            }
            News::Exited(exit) => self.terminal_exited(tab, &exit),
            News::AgentStarted { .. } | News::Line { .. } | News::Gone => {}
        }
    }

    pub(in crate::workspace) fn terminal_exited(&mut self, id: TabId, exit: &Exit) {
        let Some(tab) = self.tabs.get_mut(id) else { return };
        if let Some(child) =
            tab.terminal.take_if(|_| tab.conversation.is_some() && tab.running_line.is_none())
        {
            self.terminals.end(child, &self.host.keeper);
            return self.editor_exited(id, exit.code);
        }
        let Some((child, command)) = tab.terminal.zip(tab.running_line.take()) else {
            if !exit.complaint.is_empty() {
                self.changes.complaints.push(format!("The shell did not start: {}", exit.complaint));
            }
            return self.close(id);
        };
        tab.terminal = None;
        self.drain_terminal(id, child);
        let printed = self.terminals.end(child, &self.host.keeper).map(|pty| pty.terminal().text(usize::MAX));
        let output = text::abridged(&(printed.unwrap_or_default() + &exit.complaint), TOOL_OUTPUT_BYTES);
        self.converse(id, |conversation| conversation.line_ran(command, exit.code, output.trim_end().into()));
    }

    pub(super) fn terminal_settled(&mut self, child: ChildId) {
        self.changes.overview |= self.terminals.settle(child, &self.host.keeper);
        if let Some((id, terminal)) =
            self.terminals.tab_of(child).zip(self.terminals.get(child).map(|pty| pty.terminal()))
            && self.tabs.get(id).and_then(Tab::conversation).and_then(Conversation::terminal) == Some(child)
        {
            let (title, screen) = (terminal.title().to_owned(), terminal.text(terminal.size().height.into()));
            return self.inform(id, |conversation| {
                conversation.notice(Sign::Drawn { title: &title, screen: &screen })
            });
        }
        let folder = self.terminals.get(child).and_then(|pty| pty.folder());
        if let Some((id, folder)) = self.terminals.tab_of(child).zip(folder)
            && let Some(tab) =
                self.tabs.get_mut(id).filter(|tab| tab.conversation.is_none() && tab.folder != folder)
        {
            tab.folder = folder;
            self.touch(id, Urgency::Leisure);
        }
    }
}
