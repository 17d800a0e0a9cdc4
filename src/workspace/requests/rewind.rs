//! Looking at a tab's checkpoints, and going back to one.

use super::{Carried, invalid};
use crate::api::{Refusal, Reply, RewindRequest};
use crate::model::{CheckpointKind, Event, Rewind, Span, TabId, text};
use crate::workspace::{Conversation, Tab, Workspace};

/// How many of the files an agent is told of.
const MOST_NAMED: usize = 50;

fn refusal(error: anyhow::Error) -> Refusal {
    invalid(format!("{error:#}"))
}

impl Workspace {
    pub(super) fn rewind_request(&mut self, request: RewindRequest) -> Result<Carried, Refusal> {
        let (RewindRequest::List { tab }
        | RewindRequest::Preview { tab, .. }
        | RewindRequest::Restore { tab, .. }) = &request;
        let (tab, conversation) = self.agent_tab(tab)?;
        let (id, site) = (tab.id, self.site(tab));
        if conversation.is_busy() && matches!(request, RewindRequest::Restore { .. }) {
            return Err(invalid(format!(
                "the agent is at work; stop it first, with Escape or `vcode tab stop {id}`"
            )));
        }
        let root = self.projects.root_of(&tab.folder);
        let is_in_the_way = |other: &&Tab| {
            other.conversation().is_some_and(Conversation::is_busy)
                && self.projects.root_of(&other.folder) == root
        };
        if let RewindRequest::Restore { to, overwrite: false, .. } = request
            && let Some(other) = self.tabs.iter().find(is_in_the_way).map(Tab::id)
        {
            return Err(invalid(format!(
                "tab {other} is at work in this folder; wait for it, or use `vcode rewind {id} --to {to} --overwrite`"
            )));
        }
        let work = move || match request {
            RewindRequest::List { .. } => site.timeline().list().map(Reply::Checkpoints),
            RewindRequest::Preview { to, .. } => site.timeline().preview(to).map(Reply::Rewind),
            RewindRequest::Restore { to, overwrite, .. } => {
                site.timeline().rewind(to, overwrite).map(Reply::Rewind)
            }
        };
        Ok(Carried::after(Some(id), work, move |workspace, reply| {
            if let Ok(Reply::Rewind(rewind @ Rewind { undo: Some(_), .. })) = &reply {
                workspace.tell_of_rewind(id, rewind);
            }
            reply.map_err(refusal)
        }))
    }

    fn tell_of_rewind(&mut self, id: TabId, rewind: &Rewind) {
        let restored: Vec<_> = rewind.files.iter().filter(|file| file.obstacle.is_none()).collect();
        let names: Vec<_> = restored.iter().take(MOST_NAMED).map(|file| format!("{:?}", file.path)).collect();
        let moment = match rewind.kind {
            CheckpointKind::Rewind => "an earlier rewind".into(),
            CheckpointKind::Turn | CheckpointKind::Step => format!("{:?}", rewind.label),
        };
        let news = format!(
            "The user has put {} back to how things stood before {moment}, so read them again before you rely on them: {}",
            text::counted(restored.len(), "file"),
            names.join(", ")
        );
        self.converse(id, |conversation| {
            conversation.brief(&news);
            conversation.record(Event::info(rewind.outcome()));
        });
    }

    pub(super) fn show_diff(&mut self, id: TabId, which: &str) -> Result<Carried, Refusal> {
        let (span, whose) = match (which, which.parse()) {
            ("", _) => (Span::LastTurn, "The last turn".into()),
            ("all" | "tab", _) => (Span::Tab, "This tab".into()),
            (_, Ok(turn)) => (Span::Turn(turn), format!("Turn {turn}")),
            _ => {
                return Err(invalid(
                    "/diff shows the last turn; `/diff 2` the second, and `/diff all` the whole tab",
                ));
            }
        };
        let site = self.site(self.tabs.find(&id.into())?);
        Ok(Carried::after(
            Some(id),
            move || site.timeline().diff(span),
            move |workspace, files| {
                let event = match files {
                    Ok(files) if files.is_empty() => Event::info(format!("{whose} changed no files.")),
                    Ok(files) => Event::Changes {
                        title: format!("{whose} changed {}", text::counted(files.len(), "file")),
                        files,
                    },
                    Err(error) => Event::warning(format!("{error:#}")),
                };
                workspace.converse(id, |conversation| conversation.record(event));
                Ok(Reply::Done {})
            },
        ))
    }
}
