//! Sending words to a tab, and stopping it.

use super::opening::invalid;
use crate::api::{LARGEST_REQUEST, Refusal};
use crate::keeper::Exit;
use crate::model::{Mode, Plan, Sender, TabId};
use crate::workspace::conversation::Message;
use crate::workspace::journal::Urgency;
use crate::workspace::projects::resolve_folder;
use crate::workspace::{Caller, Conversation, Tab, Workspace};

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
        let message = match caller {
            Caller::Agent(sender) => {
                let sender = self.tabs.find(&sender.into())?;
                let preface = format!("[from tab {} {:?}]", sender.id, sender.title);
                Message { from: sender.as_sender(), text, preface: Some(preface) }
            }
            Caller::User(_) => {
                let preface = tab.is_commander().then(|| self.screen_line());
                if self.obey_prefix(id, &text)? {
                    return Ok(());
                }
                Message { from: Sender::User, text, preface }
            }
        };
        let now = self.tabs.tick();
        let tab = self.tabs.find_mut(&id.into())?;
        tab.used = now;
        if tab.untitled && !message.text.starts_with('/') {
            tab.entitle(&message.text);
        }
        self.journal.touch(id, Urgency::Durable);
        self.converse(
            id,
            |conversation| if steer { conversation.steer(message) } else { conversation.enqueue(message) },
        );
        Ok(())
    }

    /// Carries out what the user's text asks of VCode rather than of the agent. Says whether it was that.
    fn obey_prefix(&mut self, id: TabId, text: &str) -> Result<bool, Refusal> {
        if let Some(command) = text.strip_prefix('!') {
            return self.run_line(id, command.trim()).map(|()| true);
        }
        match text.trim_end() {
            "/stop" => self.stop(id),
            "/commander" | "/vcode" => _ = self.show_commander()?,
            "/plan" => self.converse(id, |conversation| {
                conversation.set_mode(if conversation.mode() == Mode::Plan { Mode::Ask } else { Mode::Plan });
            }),
            "/clear" => {
                self.tabs.find_mut(&id.into())?.plan = Plan::default();
                self.converse(id, Conversation::clear);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn run_line(&mut self, id: TabId, command: &str) -> Result<(), Refusal> {
        let tab = self.tabs.find(&id.into())?;
        if let Some(running) = tab.running_line() {
            return Err(invalid(format!(
                "`{running}` still runs in this tab; wait for it, or `vcode tab stop {id}`"
            )));
        }
        if command.is_empty() {
            return Err(invalid("put a command after the `!`"));
        }
        resolve_folder(&tab.folder)?;
        self.start_terminal(id, vec!["-c".into(), command.into()]).map_err(invalid)?;
        self.tabs.find_mut(&id.into())?.running_line = Some(command.into());
        Ok(())
    }

    /// Stops one thing: a `!` line if one runs, else the turn, or in a shell the job.
    pub(super) fn stop(&mut self, id: TabId) {
        match self.tabs.get(id) {
            Some(Tab { running_line: Some(_), .. }) => {
                self.type_into(id, INTERRUPT);
                self.terminal_exited(id, &Exit { code: INTERRUPTED, complaint: String::new() });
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
