//! What a client's terminal sends.

use std::time::Instant;

use super::{Parting, Seat};
use crate::tty::Input;
use crate::ui::Wish;
use crate::workspace::Workspace;

impl Seat {
    /// It draws one tab for another box, whose user is told the news there.
    pub fn is_solo(&self) -> bool {
        self.view.is_solo()
    }

    pub fn read(&mut self, workspace: &mut Workspace) -> Result<(), Parting> {
        self.receive(&mut [0; 4096])?.into_iter().try_for_each(|input| self.handle(input, workspace))
    }

    pub(super) fn receive(&mut self, buffer: &mut [u8]) -> Result<Vec<Input>, Parting> {
        let count = self.terminal.read(buffer).ok_or(Parting::TerminalClosed)?;
        let inputs = if count > 0 { self.decoder.feed(&buffer[..count], Instant::now()) } else { Vec::new() };
        if self.decoder.take_status_report() {
            self.pacer.answered(Instant::now());
        }
        Ok(inputs)
    }

    fn handle(&mut self, input: Input, workspace: &mut Workspace) -> Result<(), Parting> {
        if let Input::Answer(answer) = &input {
            let has_changed = self.view.learn(answer, workspace);
            self.lend_colours(workspace);
            return self.grant(if has_changed { Wish::Draw } else { Wish::Nothing });
        }
        let now = Instant::now();
        if input != Input::Focus(false) {
            self.lend_colours(workspace);
            self.last_used = now;
            self.pacer.key_pressed();
        }
        if matches!(input, Input::Key(_) | Input::Paste(_)) {
            self.fit_terminals(workspace);
        }
        let wish = self.view.handle(input, &self.frame, workspace, now);
        if let Some(text) = self.view.take_copied() {
            super::output::copy(text, &mut self.terminal, &self.socket);
        }
        self.grant(wish)
    }

    fn lend_colours(&self, workspace: &mut Workspace) {
        if let Some(colours) = self.view.look().ink_and_paper() {
            workspace.set_colours(colours);
        }
    }

    pub fn paste(
        &mut self,
        pasted: Result<String, String>,
        workspace: &mut Workspace,
    ) -> Result<(), Parting> {
        match pasted {
            Ok(text) => return self.handle(Input::Paste(text), workspace),
            Err(why) => self.view.notify(why),
        }
        self.grant(Wish::Draw)
    }

    /// A program must have this client's size before it has its key, since the key may start one that asks.
    fn fit_terminals(&mut self, workspace: &mut Workspace) {
        if self.moved {
            self.terminal_sizes = self.view.terminal_sizes(workspace);
        }
        self.terminal_sizes.iter().for_each(|&(tab, size)| workspace.resize_terminal(tab, size));
    }

    fn input_deadline(&self, workspace: &Workspace) -> Option<Instant> {
        // An Escape may be the start of the answer, whose rest would then be typed into the shell.
        let expects_answer = self.pacer.answer_due().is_some_and(|due| due > Instant::now());
        self.decoder.deadline(!expects_answer && self.view.types_into_shell(workspace))
    }

    pub fn deadline(&self, workspace: &Workspace) -> Option<Instant> {
        [self.input_deadline(workspace), self.view.deadline(), self.frame_due, self.herald_due()]
            .into_iter()
            .flatten()
            .min()
    }

    pub fn mind_the_time(&mut self, workspace: &mut Workspace) -> Result<(), Parting> {
        let now = Instant::now();
        let is_overdue = |seat: &Self, workspace: &Workspace| {
            seat.input_deadline(workspace).is_some_and(|deadline| deadline <= now)
        };
        if is_overdue(self, workspace) {
            // If it was we who were slow, the rest of the sequence is waiting already.
            self.read(workspace)?;
            if let Some(input) = is_overdue(self, workspace).then(|| self.decoder.give_up()).flatten() {
                self.handle(input, workspace)?;
            }
        }
        let wish = self.view.tick(now);
        self.grant(wish)
    }
}
