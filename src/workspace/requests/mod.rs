//! The one way in. A key, a click, the command line and HTTP all end here as a [`Request`].

mod cards;
mod editor;
mod mcp;
mod memory;
mod messages;
mod opening;
mod reports;
mod rewind;
mod settings;
mod slash;
mod trust;
mod tuning;
mod view;

use tokio::sync::oneshot;

pub(super) use self::cards::{Held, open_card};
use super::journal::Urgency;
use super::rights::Permission;
use super::waits::Wait;
use super::{Caller, Conversation, Ending, Responder, Tab, Workspace};
use crate::agents::Hook;
use crate::api::{
    self, AgentRequest, Decision, Refusal, RefusalKind, Reply, Request, ServerRequest, TabName, TabRequest,
    TodoRequest,
};
use crate::model::{TabId, text};
use crate::store::Store;

const MOST_STEPS: usize = 200;
const LONGEST_STEP: usize = 500;

enum Carried {
    Done(Reply),
    Waiting(Wait),
    Hooking(TabId, Hook),
    /// It sees to the answer itself, in time.
    Later(Box<dyn FnOnce(&mut Workspace, Responder)>),
}

impl Carried {
    const DONE: Self = Self::Done(Reply::Done {});

    /// Answers with what `finish` makes of the result of `work`, which is done off the loop.
    fn after<T: Send + 'static>(
        lane: Option<TabId>,
        work: impl FnOnce() -> T + Send + 'static,
        finish: impl FnOnce(&mut Workspace, T) -> Result<Reply, Refusal> + Send + 'static,
    ) -> Self {
        Self::Later(Box::new(move |workspace, responder| {
            workspace.workers.run(lane, work, move |workspace, result| {
                let fault = || {
                    RefusalKind::Internal.because("VCode failed at this; state/server.log has the details")
                };
                let answer = result.ok_or_else(fault).and_then(|result| finish(workspace, result));
                workspace.respond(responder, answer);
            })
        }))
    }

    /// The same, for work on the store.
    fn after_reading<T: Send + 'static>(
        read: impl FnOnce(&Store) -> anyhow::Result<T> + Send + 'static,
        finish: impl FnOnce(&mut Workspace, T) -> Result<Reply, Refusal> + Send + 'static,
    ) -> Self {
        Self::Later(Box::new(move |workspace, responder| {
            workspace.journal.read(&workspace.tabs, read, move |workspace, found| {
                let fault =
                    |error| RefusalKind::Internal.because(format!("cannot read what is stored: {error:#}"));
                let answer = found.map_err(fault).and_then(|found| finish(workspace, found));
                workspace.respond(responder, answer);
            })
        }))
    }
}

impl Workspace {
    /// Answers in time: once what the request changed is stored, or what it waits for has happened.
    pub fn serve(&mut self, caller: Caller, mut request: Request, responder: Responder) {
        match self.pin(caller, &mut request).and_then(|()| self.permission(caller, &request)) {
            Ok(Permission::Granted) => self.serve_permitted(caller, request, responder),
            Ok(Permission::NeedsCard(question)) => self.hold(caller, request, question, responder),
            Err(refusal) => _ = responder.send(Err(refusal)),
        }
        self.release_callers();
    }

    /// Carries out the user's request and answers at once, so that their next key meets the new state.
    pub fn perform(&mut self, request: impl Into<Request>) -> Result<Reply, Refusal> {
        let carried = self.carry_out(Caller::Keyboard, request.into());
        self.release_callers();
        match carried? {
            Carried::Done(reply) => Ok(reply),
            later => {
                self.complete(later, oneshot::channel().0);
                Ok(Reply::Done {})
            }
        }
    }

    /// For a request of the user's whose answer takes time.
    pub fn inquire(&mut self, request: impl Into<Request>) -> oneshot::Receiver<Result<Reply, Refusal>> {
        let (responder, answer) = oneshot::channel();
        self.serve(Caller::Keyboard, request.into(), responder);
        answer
    }

    fn serve_permitted(&mut self, caller: Caller, request: Request, responder: Responder) {
        let only_reads = request.only_reads();
        match self.carry_out(caller, request) {
            Ok(Carried::Done(reply)) if only_reads => _ = responder.send(Ok(reply)),
            Ok(carried) => self.complete(carried, responder),
            Err(refusal) => _ = responder.send(Err(refusal)),
        }
    }

    fn complete(&mut self, carried: Carried, responder: Responder) {
        match carried {
            Carried::Done(reply) => self.journal.reply_when_stored(responder, reply),
            Carried::Waiting(wait) => {
                self.waits.add(wait, responder);
                self.waits.answer_those_due(&self.tabs);
            }
            Carried::Hooking(tab, hook) => self.call_hook(tab, hook, responder),
            Carried::Later(carry_on) => carry_on(self, responder),
        }
    }

    pub(super) fn respond(&mut self, responder: Responder, result: Result<Reply, Refusal>) {
        match result {
            Ok(reply) => self.journal.reply_when_stored(responder, reply),
            Err(refusal) => _ = responder.send(Err(refusal)),
        }
    }

    /// Answers the callers for whom the last change was the one that they were waiting for.
    pub(super) fn release_callers(&mut self) {
        if self.changes.overview {
            self.drop_stale_holds();
            self.drop_stale_hooks();
            self.waits.answer_those_due(&self.tabs);
        }
    }

    /// Swaps names for ids, so that a request held behind a card still means what was approved.
    fn pin(&mut self, caller: Caller, request: &mut Request) -> Result<(), Refusal> {
        for name in request.open_tabs_named() {
            let is_commander = name.0.eq_ignore_ascii_case("commander");
            *name = if is_commander { self.summon_commander()? } else { self.tabs.find(name)?.id }.into();
        }
        match request {
            Request::Tab(TabRequest::Reopen { tab }) => {
                *tab = Some(self.tabs.find_closed(tab.as_ref())?.id.into())
            }
            Request::Tab(TabRequest::Approve { tab, card, .. })
                if caller != Caller::Agent(self.tabs.find(tab)?.id) =>
            {
                *card = Some(open_card(self.tabs.find(tab)?, *card)?.0);
            }
            _ => {}
        }
        Ok(())
    }

    fn carry_out(&mut self, caller: Caller, request: Request) -> Result<Carried, Refusal> {
        Ok(Carried::Done(match request {
            Request::Tab(request) => return self.tab_request(caller, request),
            Request::Agent(AgentRequest::Hook { id, event, payload }) => {
                let Caller::Agent(tab) = caller else {
                    return Err(RefusalKind::Forbidden.because("only an agent has hooks"));
                };
                return Ok(Carried::Hooking(tab, Hook { id, event, payload }));
            }
            Request::Project(request) => return self.project_request(request),
            Request::Mcp(request) => return self.mcp_request(request),
            Request::Rewind(request) => return self.rewind_request(request),
            Request::View(request) => self.view_request(request)?,
            Request::Settings(request) => self.settings_request(request)?,
            Request::Todo(request) => self.todo_request(caller, request)?,
            Request::Server(request) => {
                match request {
                    ServerRequest::Status {} => {}
                    ServerRequest::Stop {} => self.changes.ending = Some(Ending::Stop),
                    ServerRequest::Restart {} => self.changes.ending = Some(Ending::Restart),
                }
                Reply::Server(self.server_info())
            }
        }))
    }

    fn tab_request(&mut self, caller: Caller, request: TabRequest) -> Result<Carried, Refusal> {
        let done = |reply| Ok(Carried::Done(reply));
        match request {
            TabRequest::New(new) => {
                return self.open_tab(caller, new).and_then(|id| done(self.tab_reply(id)?));
            }
            TabRequest::Commander {} => {
                return self.show_commander().and_then(|id| done(self.tab_reply(id)?));
            }
            TabRequest::List {} => return done(Reply::Tabs(self.tab_list())),
            TabRequest::Read { tab, last } => {
                return done(Reply::Reading(self.reading(self.tabs.find(&tab)?, last)));
            }
            TabRequest::Wait(wait) => return self.wait(&wait).map(Carried::Waiting),
            TabRequest::Reopen { tab } => {
                let id = self.tabs.find_closed(tab.as_ref())?.id;
                let reopen =
                    move |workspace: &mut Self, transcript| workspace.finish_reopening(id, transcript);
                return Ok(Carried::after_reading(move |store| store.transcript(id), reopen));
            }
            TabRequest::Send { tab, text, typed, steer } => {
                return self.send(caller, self.tabs.find(&tab)?.id, messages::Words { text, typed, steer });
            }
            TabRequest::Approve { tab, card, decision } => {
                self.decide(&tab, card, &decision)?;
                if decision == Decision::Always {
                    // Its rules are written on the tab's lane.
                    return Ok(Carried::after(
                        Some(self.tabs.find(&tab)?.id),
                        || (),
                        |_, ()| Ok(Reply::Done {}),
                    ));
                }
            }
            TabRequest::Stop { tab } => self.stop(caller, self.tabs.find(&tab)?.id),
            TabRequest::Close { tab } => self.close(self.tabs.find(&tab)?.id),
            TabRequest::Rename { tab, title } => self.rename(&tab, &title)?,
            TabRequest::Mode { tab, mode } => {
                self.converse(self.agent_tab(&tab)?.0.id, |conversation| conversation.set_mode(mode))
            }
            TabRequest::Model { tab, model, effort } => self.set_model(&tab, model, effort)?,
            TabRequest::Face { tab, face } => self.set_face(&tab, face)?,
            TabRequest::Move { tab, position } => self.move_tab(self.tabs.find(&tab)?.id, position),
            TabRequest::Switch { tab } => self.switch(&tab)?,
            TabRequest::Edit { tab } => self.open_editor(&tab)?,
            TabRequest::Wake { tab } => self.converse(self.agent_tab(&tab)?.0.id, Conversation::wake),
            TabRequest::Withdraw { tab, message } => self.withdraw(&tab, message)?,
            TabRequest::Seen { tab } => {
                self.converse(self.tabs.find(&tab)?.id, |conversation| conversation.unread = false)
            }
            TabRequest::Draft { tab, text } => {
                let tab = self.tabs.find_mut(&tab)?;
                if let Some(conversation) = &mut tab.conversation {
                    conversation.draft = text;
                    self.journal.touch(tab.id, Urgency::Leisure);
                }
            }
        }
        done(Reply::Done {})
    }

    fn agent_tab(&self, name: &TabName) -> Result<(&Tab, &Conversation), Refusal> {
        let tab = self.tabs.find(name)?;
        let shell = || {
            format!("tab {} is a shell, which has no turns or modes; `vcode tab read {0}` shows it", tab.id)
        };
        Ok((tab, tab.conversation().ok_or_else(|| RefusalKind::Invalid.because(shell()))?))
    }

    fn wait(&self, wait: &api::Wait) -> Result<Wait, Refusal> {
        if wait.tabs.is_empty() {
            return Err(RefusalKind::Invalid.because("name a tab to wait for"));
        }
        let tabs = wait.tabs.iter().map(|name| self.agent_tab(name)).collect::<Result<Vec<_>, _>>()?;
        Ok(Wait::new(&tabs, wait.any, wait.through_cards))
    }

    fn rename(&mut self, name: &TabName, title: &str) -> Result<(), Refusal> {
        let tab = self.tabs.find_mut(name)?;
        if tab.is_commander() || title.trim().is_empty() {
            let why =
                if tab.is_commander() { "the Commander keeps its title" } else { "a title needs some words" };
            return Err(RefusalKind::Invalid.because(why));
        }
        tab.entitle(title);
        let id = tab.id;
        self.touch(id, Urgency::Now);
        Ok(())
    }

    fn todo_request(&mut self, caller: Caller, request: TodoRequest) -> Result<Reply, Refusal> {
        let invalid = |why: &str| RefusalKind::Invalid.because(why);
        let id = caller.tab().ok_or_else(|| invalid("a plan belongs to a tab; run this inside one"))?;
        let plan = &mut self.tabs.find_mut(&id.into())?.plan;
        let tidy = |text: &String| text::one_line(text, LONGEST_STEP);
        match request {
            TodoRequest::List {} => return Ok(Reply::Plan(plan.clone())),
            TodoRequest::Add { steps } if steps.iter().any(|step| step.trim().is_empty()) => {
                return Err(invalid("a step needs some words"));
            }
            TodoRequest::Add { steps } if plan.steps().len() - plan.done() + steps.len() > MOST_STEPS => {
                return Err(invalid(&format!("a plan can have at most {MOST_STEPS} open steps")));
            }
            TodoRequest::Add { steps } => plan.add(steps.iter().map(tidy)),
            TodoRequest::Next { .. } if plan.steps().is_empty() => {
                return Err(invalid("there is no plan yet; start one with `v-code todo add \"a step\"`"));
            }
            TodoRequest::Next { note } => plan.advance(note.as_ref().map(tidy)),
        }
        let reply = Reply::Plan(plan.clone());
        self.touch(id, Urgency::Now);
        Ok(reply)
    }
}
