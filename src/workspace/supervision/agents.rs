//! Agents' processes: starting them, hearing from them and their hooks, and letting them sleep.

use std::{fs, io};

use serde_json::Value;

use crate::agents::instructions::Workplace;
use crate::agents::{Hook, Launch, Session, Sign, Startup, instructions};
use crate::api::{RefusalKind, Reply};
use crate::config::WorkOn;
use crate::keeper::{ChildId, Exit, News, Order};
use crate::model::{Event, Face, TabId, Voice};
use crate::sys::{files, process};
use crate::workspace::projects::resolve_folder;
use crate::workspace::signals::signal_after;
use crate::workspace::{Conversation, Responder, Signal, Tab, Workspace};

/// How much of its terminal is kept when an agent's own interface ends.
const LAST_LINES: usize = 200;

/// A hook's process that waits for the driver's answer.
pub(in crate::workspace) struct HookCall {
    tab: TabId,
    child: Option<ChildId>,
    id: String,
    responder: Responder,
}

impl Workspace {
    pub(super) fn start_agent(&mut self, id: TabId) {
        let (face, session, Startup { program, output, needs_mailbox, .. }) = match self.prepare_agent(id) {
            Ok(prepared) => prepared,
            Err(reason) => {
                return self
                    .conversation_mut(id)
                    .into_iter()
                    .for_each(|open| open.process_refused(reason.clone()));
            }
        };
        self.changes.mailboxes.extend(needs_mailbox.then_some(id));
        let child = match face {
            Face::Terminal => {
                self.terminals.start_agent(id, program, self.host.config.settings.history_lines)
            }
            Face::Transcript => {
                let child = ChildId::random();
                self.host.keeper.order(&Order::StartAgent { child, program });
                child
            }
        };
        if let Some(conversation) = self.conversation_mut(id) {
            conversation.process_started(child, session, output);
        }
        self.journal.touch(id, crate::workspace::Urgency::Now);
        self.await_sleep(id);
    }

    fn prepare_agent(&self, id: TabId) -> Result<(Face, Session, Startup), String> {
        let tab = self.tabs.get(id).ok_or("the tab is closed")?;
        let conversation = tab.conversation().ok_or("the tab has no agent")?;
        let (settings, survey) =
            (conversation.settings(), conversation.survey().ok_or("its files are unread")?);
        let users_prompt = &format!("{}\n\n{}", self.host.config.settings.system_prompt, survey.memory);
        let workplace = match (&tab.worktree, self.host.config.settings.work_on) {
            (Some(worktree), _) => Workplace::OwnWorktree(&worktree.branch),
            (None, WorkOn::Worktree) => Workplace::Worktrees,
            (None, WorkOn::Folder) => Workplace::Folder,
        };
        let launch = Launch {
            folder: &resolve_folder(&tab.folder)
                .map_err(|refusal| format!("The agent cannot start: {refusal}"))?,
            root: self.projects.root_of(&tab.folder),
            project_folders: &self.folders_of(tab),
            instructions: match tab.project {
                Some(project) => {
                    instructions::for_tab(users_prompt, self.projects.get(project), &tab.folder, workplace)
                }
                None => instructions::for_commander(users_prompt),
            },
            model: settings.model.as_deref(),
            effort: settings.effort.as_deref(),
            mode: settings.mode,
            mcp_servers: &survey.mcp_servers,
            is_trusted: !survey.vendors_files.is_empty(),
            resume: conversation.resume.as_deref(),
            is_commander: tab.is_commander(),
            vcode: &self.host.paths.whole_program(),
            files: &self.host.paths.agent_files(id),
            mailbox: &self.host.paths.mailbox(id),
            shots: &self.host.paths.shots(),
            home: self.host.paths.root(),
        };
        // Without it the agent only cannot show pictures, and is told so when it tries.
        _ = files::private_folder(launch.shots);
        let mut startup =
            Startup { program: self.host.agent_program(tab, settings.face), ..Startup::default() };
        let session = self.host.agents.named(&settings.agent)?.start(settings.face, &launch, &mut startup)?;
        for (path, text) in &startup.files {
            let write = || -> io::Result<()> {
                fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| fs::write(path, text))
            };
            write().map_err(|error| {
                format!("The agent cannot start: cannot write {}: {error}", path.display())
            })?;
        }
        if startup.needs_mailbox {
            files::private_folder(launch.mailbox).map_err(|error| {
                format!("The agent cannot start: cannot make {}: {error}", launch.mailbox.display())
            })?;
        }
        Ok((settings.face, session, startup))
    }

    pub(super) fn agent_news(&mut self, id: TabId, child: ChildId, news: News) {
        let is_current = self.conversation(id).and_then(Conversation::child) == Some(child);
        match news {
            News::Gone => self.inform(id, |conversation| conversation.process_gone(child)),
            _ if !is_current => {}
            News::Line { number, line } => self.inform(id, |conversation| conversation.hear(number, &line)),
            News::AgentStarted { warden } => {
                self.inform(id, |conversation| conversation.set_warden(warden));
                self.look_for_jobs(id);
            }
            News::TerminalStarted { pid, pty, keepsake } => {
                match self.terminals.started(child, pid, pty, keepsake) {
                    Ok(()) => self.converse(id, |conversation| conversation.set_warden(pid)),
                    Err(error) => {
                        self.agent_exited(id, child, Exit { code: 1, complaint: error.to_string() })
                    }
                }
            }
            News::Exited(exit) => self.agent_exited(id, child, exit),
        }
    }

    fn agent_exited(&mut self, id: TabId, child: ChildId, mut exit: Exit) {
        self.drain_terminal(id, child);
        let screen = self.terminals.get(child).map(|pty| pty.terminal().text(LAST_LINES)).unwrap_or_default();
        let agent = self.conversation(id).and_then(|open| self.host.agents.named(open.agent()).ok());
        let transcript_is_gated = agent.and_then(|agent| agent.is_gated(Face::Transcript).ok());
        self.converse(id, |conversation| {
            if exit.code != 0 {
                exit.complaint.push_str(screen.trim());
            } else if transcript_is_gated.is_none() && !screen.is_empty() {
                // With no protocol to tell us its words, what it left on its screen is its reply.
                conversation
                    .record(Event::Said { voice: Voice::Reply, text: format!("````\n{screen}\n````") });
            }
            let was_quit = exit.code == 0 && conversation.terminal().is_some();
            conversation.process_exited(&exit);
            if let Some(gated) = transcript_is_gated.filter(|_| was_quit) {
                conversation.set_face(Face::Transcript, gated);
            }
        });
    }

    pub(in crate::workspace) fn call_hook(&mut self, tab: TabId, hook: Hook, responder: Responder) {
        let child = self.conversation(tab).and_then(Conversation::child);
        self.hook_calls.push(HookCall { tab, child, id: hook.id.clone(), responder });
        self.converse(tab, |conversation| conversation.hook(hook));
    }

    pub(super) fn answer_hook(&mut self, tab: TabId, id: &str, answer: Value) {
        for call in self.hook_calls.extract_if(.., |call| call.tab == tab && call.id == id) {
            self.journal.reply_when_stored(call.responder, Reply::Json(answer.clone()));
        }
    }

    /// Tells drivers of hooks that have gone, and refuses hooks whose agent has.
    pub(in crate::workspace) fn drop_stale_hooks(&mut self) {
        let tabs = &self.tabs;
        let is_stale = |call: &mut HookCall| {
            let current = tabs.get(call.tab).and_then(Tab::conversation).and_then(Conversation::child);
            call.responder.is_closed() || current.is_none() || current != call.child
        };
        for call in self.hook_calls.extract_if(.., is_stale).collect::<Vec<_>>() {
            self.inform(call.tab, |conversation| conversation.notice(Sign::HookGone(&call.id)));
            _ = call.responder.send(Err(RefusalKind::Forbidden.because("this tab's agent has been ended")));
        }
    }

    /// Starts the tab's idle time afresh.
    pub(super) fn await_sleep(&mut self, id: TabId) {
        let runs =
            self.conversation(id).is_some_and(|open| open.child().is_some() && open.terminal().is_none());
        let earlier = match self.host.config.settings.sleep_after.filter(|_| runs) {
            Some(after) => {
                self.sleep_timers.insert(id, signal_after(&self.host.signals, after, Signal::Drowsy(id)))
            }
            None => self.sleep_timers.remove(&id),
        };
        earlier.inspect(|timer| timer.abort());
    }

    pub(super) fn put_to_sleep(&mut self, id: TabId) {
        // Anything beside the agent under its warden is something that it left running on purpose.
        let warden = self.conversation(id).and_then(Conversation::warden);
        if warden.is_some_and(|warden| process::children(warden) <= 1) {
            self.converse(id, Conversation::sleep);
        }
        self.await_sleep(id);
    }
}
