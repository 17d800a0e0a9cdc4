//! Requests whose answers take time, such as a tab's checkpoints or anything of another box.

use tokio::sync::oneshot::Receiver;
use tokio::sync::oneshot::error::TryRecvError;

use super::dialog::{Button, Dialog, Subject};
use super::overlay::{Body, Deed, Entry, Overlay, Purpose};
use super::{View, menus, preview};
use crate::api::preview::{PreviewReply, PreviewRequest};
use crate::api::{Refusal, Reply, Request, RewindRequest, TabRequest};
use crate::model::{Checkpoint, Obstacle, Rewind, text};
use crate::workspace::Workspace;

pub struct Inquiry {
    request: Request,
    answer: Receiver<Result<Reply, Refusal>>,
}

impl View {
    pub(super) fn inquire(&mut self, request: Request, workspace: &mut Workspace) {
        self.inquiries.push(Inquiry { answer: workspace.inquire(request.clone()), request });
    }

    pub(super) fn awaits_hits(&self) -> bool {
        self.inquiries.iter().any(|inquiry| matches!(inquiry.request, Request::Search(_)))
    }

    /// Shows the answers that have come. Says whether any has.
    pub(super) fn collect_answers(&mut self) -> bool {
        let awaited = self.inquiries.len();
        for mut inquiry in std::mem::take(&mut self.inquiries) {
            match inquiry.answer.try_recv() {
                Ok(answer) => self.show_answer(inquiry.request, answer),
                Err(TryRecvError::Empty) => self.inquiries.push(inquiry),
                Err(TryRecvError::Closed) => {}
            }
        }
        self.inquiries.len() < awaited
    }

    fn show_answer(&mut self, request: Request, answer: Result<Reply, Refusal>) {
        self.aside.take_if(|_| matches!(request, Request::Tab(TabRequest::New(_))));
        match (request, answer) {
            (Request::Tab(TabRequest::Send { tab, text, .. }), Err(refusal)) => {
                self.overlay = Some(Overlay::question("Reply", &text, Purpose::Reply(tab)));
                self.notify(refusal);
            }
            (_, Err(refusal)) => self.notify(refusal),
            (Request::Rewind(request), Ok(reply)) => self.show_rewind(request, reply),
            (
                Request::Preview(PreviewRequest::Open { target }),
                Ok(Reply::Preview(PreviewReply::Ticket(ticket))),
            ) => self.overlay = Some(preview::window(target, ticket)),
            (Request::Tab(TabRequest::New(new)), Ok(Reply::Tab(tab))) => {
                if let Some(project) = new.project.and_then(|id| id.parse().ok()) {
                    self.arrangement.show(project, tab.id);
                }
            }
            (Request::Tab(TabRequest::Jobs { tab }), Ok(Reply::Jobs(jobs))) => match jobs[..] {
                [] => self.notify("The agent has left nothing running."),
                _ => self.overlay = Some(menus::jobs_menu(&tab, &jobs)),
            },
            (Request::Tab(TabRequest::StopJobs { .. }), Ok(_)) => self.aside = Some("Stopped.".into()),
            (_, Ok(Reply::Hits(hits))) => self.show_hits(hits),
            _ => {}
        }
    }

    fn show_rewind(&mut self, request: RewindRequest, reply: Reply) {
        match (request, reply) {
            (_, Reply::Checkpoints(list)) if list.is_empty() => {
                self.notify("There is no checkpoint before the first turn.")
            }
            (RewindRequest::List { tab }, Reply::Checkpoints(list)) => {
                let row = |each: &Checkpoint| {
                    let preview = RewindRequest::Preview { tab: tab.clone(), to: each.number };
                    Entry::new(
                        format!("{} {}", each.number, each.moment()),
                        each.note(),
                        Deed::Inquire(preview.into()),
                    )
                };
                self.overlay =
                    Some(Overlay::list("Rewind the files to", list.iter().rev().map(row).collect(), 0));
            }
            (RewindRequest::Preview { tab, to }, Reply::Rewind(rewind)) => {
                let restore = |overwrite| {
                    Deed::Inquire(RewindRequest::Restore { tab: tab.clone(), to, overwrite }.into())
                };
                match rewind.files[..] {
                    [] => self.notify(format!("No file differs from checkpoint {to}.")),
                    _ => self.overlay = Some(confirmation(rewind, restore)),
                }
            }
            (RewindRequest::Restore { .. }, Reply::Rewind(rewind)) => self.aside = Some(rewind.outcome()),
            _ => {}
        }
    }
}

fn confirmation(rewind: Rewind, restore: impl Fn(bool) -> Deed) -> Overlay {
    let (free, contested) = (rewind.count(None), rewind.count(Some(Obstacle::ChangedSince)));
    let buttons = [
        (free > 0).then(|| Button::new(format!("Put back {}", text::counted(free, "file")), restore(false))),
        Some(Button::new("Cancel", Deed::Nothing)),
        (contested > 0).then(|| Button::new("Overwrite others' work too", restore(true))),
    ];
    let title = format!("Rewind to checkpoint {}", rewind.to);
    Overlay::new(&title, Body::Dialog(Dialog::new(Subject::Rewind(rewind), buttons.into_iter().flatten())))
}
