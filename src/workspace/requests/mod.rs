//! The one way in. A key, a click, the command line, HTTP and other boxes all end here as a [`Request`].

mod cards;
mod carried;
mod commander;
mod editor;
mod jobs;
mod mcp;
mod memory;
mod messages;
mod opening;
mod projects;
mod proof;
mod receipts;
mod reports;
mod rewind;
mod search;
mod sessions;
mod settings;
mod slash;
mod tabs;
mod todo;
mod trust;
mod tuning;
mod view;
mod worktrees;

use tokio::sync::oneshot;

pub(super) use self::cards::{Held, open_card};
pub(super) use self::carried::Carried;
pub(super) use self::commander::COMMANDER_TITLE;
use self::receipts::Promise;
pub(super) use self::receipts::Receipts;
use super::{Caller, Ending, Responder, Workspace};
use crate::agents::Hook;
use crate::api::{
    AgentRequest, FeedRequest, Refusal, RefusalKind, Reply, Request, ServerRequest, TabRequest,
};
use crate::model::Question;

#[derive(Clone)]
pub struct Call {
    pub caller: Caller,
    pub request: Request,
    /// A call that comes again with the same key gets the same reply, and is not carried out again.
    pub key: Option<String>,
    /// The user has approved it on a card.
    pub is_permitted: bool,
}

impl Call {
    pub fn new(caller: Caller, request: impl Into<Request>) -> Self {
        Self { caller, request: request.into(), key: None, is_permitted: false }
    }

    /// No caller can guess its way to another's reply.
    fn receipt_key(&self) -> Option<String> {
        let agent = if let Caller::Agent(id) = self.caller { id.to_string() } else { String::new() };
        self.key.as_ref().filter(|_| !self.request.only_reads()).map(|key| format!("{agent}/{key}"))
    }
}

impl Workspace {
    /// Answers in time: once what the request changed is stored, or what it waits for has happened.
    pub fn serve(&mut self, mut call: Call, responder: Responder) {
        match self.route(&mut call) {
            Ok(Some(elsewhere)) => self.complete(elsewhere, responder),
            Ok(None) => {
                if let Some((call, question, responder)) = self.serve_here(call, responder) {
                    self.hold(call, question, responder);
                }
            }
            Err(refusal) => _ = responder.send(Err(refusal)),
        }
        self.release_callers();
    }

    /// Gives the call back if its caller's tab must first put a card to the user.
    pub(super) fn serve_here(
        &mut self,
        mut call: Call,
        responder: Responder,
    ) -> Option<(Call, Question, Responder)> {
        let promise = self.unless_repeated(Promise { key: call.receipt_key(), responder })?;
        let concern =
            self.pin(call.caller, &mut call.request).and_then(|()| self.concern(call.caller, &call.request));
        let only_reads = call.request.only_reads();
        let carried = match concern {
            Ok(Some(question)) if !call.is_permitted => return Some((call, question, promise.responder)),
            concern => concern.and_then(|_| self.carry_out(call.caller, call.request)),
        };
        match carried {
            Ok(Carried::Done(reply)) if only_reads => _ = promise.responder.send(Ok(reply)),
            Ok(carried) => self.complete(carried, promise),
            Err(refusal) => self.fulfil(promise, Err(refusal)),
        }
        None
    }

    /// Carries out the user's request and answers at once, so that their next key meets the new state.
    pub fn perform(&mut self, request: impl Into<Request>) -> Result<Reply, Refusal> {
        let mut call = Call::new(Caller::Keyboard, request);
        let elsewhere = self.route(&mut call).transpose();
        let carried = elsewhere.unwrap_or_else(|| self.carry_out(call.caller, call.request));
        self.release_callers();
        match carried? {
            Carried::Done(reply) => Ok(reply),
            later => {
                self.complete_unasked(later);
                Ok(Reply::Done {})
            }
        }
    }

    /// For a request of the user's whose answer takes time.
    pub fn inquire(&mut self, request: impl Into<Request>) -> oneshot::Receiver<Result<Reply, Refusal>> {
        let (responder, answer) = oneshot::channel();
        self.serve(Call::new(Caller::Keyboard, request), responder);
        answer
    }

    fn complete(&mut self, carried: Carried, promise: impl Into<Promise>) {
        let promise = promise.into();
        match carried {
            Carried::Done(reply) => self.fulfil(promise, Ok(reply)),
            Carried::Working(work) => {
                self.receipts.open(&promise);
                work(self, promise);
            }
            Carried::Waiting(wait) => {
                self.waits.add(wait, promise.responder);
                self.waits.answer_those_due(&self.tabs);
            }
            Carried::Hooking(tab, hook) => self.call_hook(tab, hook, promise.responder),
            Carried::Later(carry_on) => carry_on(self, promise.responder),
        }
    }

    /// Nobody waits for the answer, so a refusal is shown to whoever is looking.
    fn complete_unasked(&mut self, carried: Carried) {
        let responder = self.complainer();
        self.complete(carried, responder);
    }

    fn complainer(&self) -> Responder {
        let ((responder, answer), signals) = (oneshot::channel(), self.host.signals.clone());
        tokio::task::spawn_local(async move {
            if let Ok(Err(Refusal { message, .. })) = answer.await {
                _ = signals
                    .send(super::Signal::then(move |workspace| workspace.changes.complaints.push(message)));
            }
        });
        responder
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
            self.boxes.cancel_abandoned();
        }
    }

    /// Swaps names for ids, so that a request held behind a card still means what was approved.
    fn pin(&mut self, caller: Caller, request: &mut Request) -> Result<(), Refusal> {
        for name in request.open_tabs_named() {
            *name = if name.is_commander() { self.own_commander()? } else { self.tabs.find(name)?.id }.into();
        }
        match request {
            Request::Session(request) => {
                if let Some(name) = request.tab_mut() {
                    *name = self.tabs.find_session(name)?.id.into();
                }
            }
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
            Request::Session(request) => return self.session_request(request),
            Request::Project(request) => return self.project_request(request),
            Request::Box(request) => return self.box_request(request),
            Request::Preview(request) => return self.preview_request(caller, request),
            Request::Watch(request) => return self.watch_request(caller, request),
            Request::Proof(request) => return self.prove(caller, request),
            Request::Mcp(request) => return self.mcp_request(request),
            Request::Rewind(request) => return self.rewind_request(request),
            Request::Search(request) => return Ok(self.search(caller, request)),
            Request::Feed(FeedRequest::Read { last }) => return Ok(self.read_feeds(last)),
            Request::Feed(FeedRequest::Inbox {}) => Reply::Inbox(self.inbox()),
            Request::Agent(AgentRequest::Hook { id, event, payload }) => {
                let Caller::Agent(tab) = caller else {
                    return Err(RefusalKind::Forbidden.because("only an agent has hooks"));
                };
                return Ok(Carried::Hooking(tab, Hook { id, event, payload }));
            }
            Request::View(request) => self.view_request(request)?,
            Request::Settings(request) => self.settings_request(request)?,
            Request::Todo(request) => self.todo_request(caller, request)?,
            Request::Server(request) => {
                if !matches!(request, ServerRequest::Status {}) {
                    self.journal.check_ending()?;
                }
                match request {
                    ServerRequest::Status {} => {}
                    ServerRequest::Stop {} => self.changes.ending = Some(Ending::Stop),
                    ServerRequest::Restart {} => self.changes.ending = Some(Ending::Restart),
                }
                Reply::Server(self.server_info())
            }
        }))
    }
}

pub(super) fn invalid(why: impl Into<String>) -> Refusal {
    RefusalKind::Invalid.because(why)
}
