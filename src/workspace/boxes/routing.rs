//! Which box a request is for, and gathering the answers when it is for several.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::de::DeserializeOwned;
use tokio::sync::oneshot;
use tokio::task::{JoinSet, spawn_local};

use crate::api::{
    FeedRequest, Notice, ProjectRequest, Refusal, RefusalKind, Reply, Request, TabName, TabRequest, Wait,
    Waited,
};
use crate::model::{Status, TabId};
use crate::workspace::requests::Carried;
use crate::workspace::{Call, Caller, Responder, Signal, Workspace};

const USUAL_FEED_LINES: usize = 50;
/// A box that has gone silent and is not yet known to be down holds up the feed no longer.
const TIME_FOR_FEEDS: Duration = Duration::from_secs(3);

type Answer = oneshot::Receiver<Result<Reply, Refusal>>;

async fn decoded<T: DeserializeOwned>(answer: Answer) -> Result<T, Refusal> {
    let fault = |why: String| RefusalKind::Internal.because(why);
    let reply = answer.await.map_err(|_| fault("the request was dropped".into()))??;
    serde_json::from_value(serde_json::json!(reply)).map_err(|error| fault(error.to_string()))
}

impl Workspace {
    /// `None` if the request is for this box, whose own name is then taken off its tabs.
    pub(in crate::workspace) fn route(&mut self, call: &mut Call) -> Result<Option<Carried>, Refusal> {
        let mut by_box: BTreeMap<Option<String>, Vec<TabName>> = BTreeMap::new();
        let is_view = matches!(call.request, Request::View(_));
        for tab in call.request.tabs_named() {
            let (mut box_name, mut name) = self.locate(tab);
            if let Some(elsewhere) = box_name.take_if(|_| is_view) {
                name = self.open_portal(&name.on(&elsewhere))?.into();
            }
            tab.clone_from(&name);
            by_box.entry(box_name).or_default().push(name);
        }
        let destination = match &mut call.request {
            Request::Tab(TabRequest::Wait(wait)) if by_box.len() > 1 => {
                return Ok(Some(wait_on_each(call.caller, wait, by_box)));
            }
            Request::Tab(TabRequest::New(new)) => {
                let elsewhere = new.box_name.take().filter(|name| *name != self.host.box_name);
                new.here.take_if(|_| elsewhere.is_some());
                elsewhere
            }
            Request::Project(ProjectRequest::List { box_name }) => {
                box_name.take().filter(|name| *name != self.host.box_name)
            }
            _ => by_box.into_keys().next().flatten(),
        };
        Ok(destination.map(|name| {
            let call = call.clone();
            Carried::Later(Box::new(move |workspace, responder| workspace.forward(&name, call, responder)))
        }))
    }

    /// A tab's box, unless that is this one, and its name there.
    fn locate(&self, tab: &TabName) -> (Option<String>, TabName) {
        match tab.parts() {
            _ if tab.is_commander() => (self.workstation().map(Into::into), tab.clone()),
            _ if self.boxes.peers.is_empty() && !tab.0.contains(':') => (None, tab.clone()),
            // An agent chooses its tab's title, which must not catch what is meant for another box.
            Some((box_name, name))
                if (name.is_commander() || name.0.parse::<TabId>().is_ok())
                    && self.boxes.named(box_name).is_ok() =>
            {
                (Some(box_name.into()), name)
            }
            _ if self.tabs.find(tab).is_ok() => (None, tab.clone()),
            Some((box_name, name)) if box_name == self.host.box_name => (None, name),
            Some((box_name, name)) if self.boxes.named(box_name).is_ok() => (Some(box_name.into()), name),
            // A whole id is not likely to be on two boxes.
            _ => (
                self.remote_tabs()
                    .find(|remote| tab.0.parse() == Ok(remote.id))
                    .map(|remote| remote.box_name.clone()),
                tab.clone(),
            ),
        }
    }

    /// This box's feed, merged with those of the boxes that are up.
    pub(in crate::workspace) fn read_feeds(&self, last: Option<usize>) -> Carried {
        let mut feed: Vec<_> = self.feed.clone().into();
        let others: Vec<_> = self.boxes().into_iter().filter(|each| each.is_up).collect();
        Carried::Later(Box::new(move |workspace, responder| {
            let ask = |each: &crate::api::BoxInfo| {
                let (asked, answer) = oneshot::channel();
                workspace.forward(
                    &each.name,
                    Call::new(Caller::User(None), FeedRequest::Read { last }),
                    asked,
                );
                answer
            };
            let (answers, deadline) =
                (Vec::from_iter(others.iter().map(ask)), tokio::time::Instant::now() + TIME_FOR_FEEDS);
            spawn_local(async move {
                for answer in answers {
                    feed.extend(
                        tokio::time::timeout_at(deadline, decoded::<Vec<Notice>>(answer))
                            .await
                            .into_iter()
                            .flatten()
                            .flatten(),
                    );
                }
                feed.sort_by_key(|notice| notice.at);
                feed.drain(..feed.len().saturating_sub(last.unwrap_or(USUAL_FEED_LINES)));
                _ = responder.send(Ok(Reply::Feed(feed)));
            });
        }))
    }
}

fn wait_on_each(caller: Caller, wait: &Wait, by_box: BTreeMap<Option<String>, Vec<TabName>>) -> Carried {
    let wait = wait.clone();
    Carried::Later(Box::new(move |workspace, responder| {
        let mut parts = JoinSet::new();
        for (box_name, tabs) in by_box {
            let tabs = tabs
                .iter()
                .map(|tab| tab.on(box_name.as_ref().unwrap_or(&workspace.host.box_name)))
                .collect();
            let (asked, answer) = oneshot::channel();
            workspace.serve(Call::new(caller, TabRequest::Wait(Wait { tabs, ..wait })), asked);
            parts.spawn_local(decoded(answer));
        }
        let signals = workspace.host.signals.clone();
        spawn_local(async move {
            gather(&mut parts, wait.any, responder).await;
            parts.shutdown().await;
            _ = signals.send(Signal::Abandoned);
        });
    }))
}

async fn gather(parts: &mut JoinSet<Result<Vec<Waited>, Refusal>>, any: bool, mut responder: Responder) {
    let mut waited: Vec<Waited> = Vec::new();
    while !(waited.iter().any(|tab| any || tab.status == Status::NeedsYou)) {
        tokio::select! {
            () = responder.closed() => return,
            part = parts.join_next() => match part.and_then(Result::ok) {
                Some(Ok(more)) => waited.extend(more),
                Some(Err(refusal)) => return drop(responder.send(Err(refusal))),
                None => break,
            },
        }
    }
    _ = responder.send(Ok(Reply::Waited(waited)));
}
