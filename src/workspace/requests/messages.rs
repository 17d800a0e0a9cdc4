//! Sending words to a tab, and stopping it.

use super::opening::invalid;
use crate::api::{LARGEST_REQUEST, Refusal, TabName};
use crate::keeper::{Exit, Program};
use crate::model::{Sender, TabId, slash};
use crate::workspace::conversation::Message;
use crate::workspace::journal::{self, Urgency};
use crate::workspace::projects::resolve_folder;
use crate::workspace::{Caller, Conversation, Tab, Workspace, mentions};

/// The message box's history. A longer message can still be recalled in its own tab.
const MOST_REMEMBERED: usize = 200;
const LONGEST_REMEMBERED: usize = 8 * 1024;
const INTERRUPT: &[u8] = b"\x03";
/// As a shell reports a command that was interrupted.
const INTERRUPTED: i32 = 130;

impl Workspace {
    pub(super) fn send(
        &mut self,
        caller: Caller,
        id: TabId,
        text: String,
        steer: bool,
    ) -> Result<(), Refusal> {
        if text.len() > LARGEST_REQUEST {
            return Err(Refusal::too_large());
        }
        let tab = self.tabs.find(&id.into())?;
        if tab.conversation.is_none() {
            let line = text.strip_suffix('\n').unwrap_or(&text).replace("\r\n", "\n").replace('\n', "\r");
            self.type_into(id, (line + "\r").as_bytes());
            return Ok(());
        }
        if text.trim().is_empty() {
            return Err(invalid("the message is empty"));
        }
        if matches!(caller, Caller::Agent(_)) {
            return self.enqueue(caller, id, text, steer);
        }
        let is_dealt_with = match (text.strip_prefix('!'), slash::parse(&text)) {
            (Some(command), _) => self.run_line(id, command.trim()).map(|()| true)?,
            (_, Some((command, argument))) => self.obey_slash(id, command, argument)?,
            _ => false,
        };
        if !is_dealt_with {
            self.enqueue(caller, id, text.clone(), steer)?;
        }
        if caller == Caller::Keyboard {
            self.remember(text);
        }
        Ok(())
    }

    pub(super) fn enqueue(
        &mut self,
        caller: Caller,
        id: TabId,
        text: String,
        steer: bool,
    ) -> Result<(), Refusal> {
        let tab = self.tabs.find(&id.into())?;
        let (from, preface, mentions) = match caller {
            Caller::Agent(sender) => {
                let sender = self.tabs.find(&sender.into())?;
                (sender.as_sender(), Some(format!("[from tab {} {:?}]", sender.id, sender.title)), Vec::new())
            }
            _ => {
                let mentions =
                    mentions::find(&text, &tab.folder, self.host.paths.user_home()).map_err(invalid)?;
                (Sender::User, tab.is_commander().then(|| self.screen_line()), mentions)
            }
        };
        let now = self.tabs.tick();
        let tab = self.tabs.find_mut(&id.into())?;
        tab.used = now;
        tab.hear_first_words(&text);
        self.journal.touch(id, Urgency::Durable);
        let message = Message { number: 0, from, text, preface, mentions };
        self.converse(
            id,
            |conversation| if steer { conversation.steer(message) } else { conversation.enqueue(message) },
        );
        Ok(())
    }

    fn remember(&mut self, text: String) {
        if text.len() <= LONGEST_REMEMBERED {
            self.history.retain(|earlier| *earlier != text);
            self.history.push_back(text);
            self.history.drain(..self.history.len().saturating_sub(MOST_REMEMBERED));
            self.journal.fact(journal::HISTORY, &self.history);
        }
    }

    pub(super) fn withdraw(&mut self, name: &TabName, message: u64) -> Result<(), Refusal> {
        let mut was_queued = false;
        self.converse(self.agent_tab(name)?.0.id, |conversation| was_queued = conversation.withdraw(message));
        was_queued.then_some(()).ok_or_else(|| invalid("that message has gone to the agent already"))
    }

    fn run_line(&mut self, id: TabId, command: &str) -> Result<(), Refusal> {
        if command.is_empty() {
            return Err(invalid("put a command after the `!`"));
        }
        resolve_folder(&self.tabs.find(&id.into())?.folder)?;
        let args = vec!["-c".into(), command.into()];
        self.start_sideline(id, Some(command.into()), |shell| Program { args, ..shell }).map_err(invalid)
    }

    /// Stops one thing: a `!` line if one runs, else the turn, or in a shell tab the job.
    pub(super) fn stop(&mut self, id: TabId) {
        match self.tabs.get(id) {
            Some(Tab { sideline: Some(sideline), .. }) => {
                self.terminals.get_mut(sideline.child).into_iter().for_each(|pty| pty.write(INTERRUPT));
                self.end_sideline(id, &Exit { code: INTERRUPTED, complaint: String::new() });
            }
            Some(Tab { conversation: None, .. }) => self.type_into(id, INTERRUPT),
            _ => self.converse(id, Conversation::stop),
        }
    }

    /// Tells the Commander what its popup stands over.
    fn screen_line(&self) -> String {
        let shown = self.arrangement.shown().into_iter().filter_map(|id| self.tabs.get(id));
        let tabs: Vec<_> = shown.map(|tab| format!("{} {:?}", tab.id, tab.title)).collect();
        let mut parts = vec![format!("box {} ({})", self.host.box_name, self.host.box_id)];
        if !tabs.is_empty() {
            parts.push(format!(
                "{} {}",
                if self.arrangement.narrow { "tab" } else { "panes" },
                tabs.join(", ")
            ));
        }
        parts.push(format!("project {}", self.projects.get(self.arrangement.front).name));
        format!("[screen: {}]", parts.join(" · "))
    }
}
