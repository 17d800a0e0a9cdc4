//! Lists whose contents the workspace needs time for, such as a tab's checkpoints.

use tokio::sync::oneshot::Receiver;
use tokio::sync::oneshot::error::TryRecvError;

use super::View;
use super::overlay::{Deed, Entry, Overlay};
use crate::api::{Refusal, Reply, Request, RewindRequest};
use crate::model::{Checkpoint, Obstacle, Rewind, text};
use crate::workspace::Workspace;

pub struct Inquiry {
    request: Request,
    answer: Receiver<Result<Reply, Refusal>>,
}

impl View {
    pub(super) fn inquire(&mut self, request: Request, workspace: &mut Workspace) {
        self.inquiry = Some(Inquiry { answer: workspace.inquire(request.clone()), request });
    }

    /// Shows the answer, if it has come. Says whether it has.
    pub(super) fn collect_answer(&mut self) -> bool {
        let answer = match self.inquiry.as_mut().map(|inquiry| inquiry.answer.try_recv()) {
            None | Some(Err(TryRecvError::Empty)) => return false,
            Some(answer) => answer.ok(),
        };
        match (self.inquiry.take().map(|inquiry| inquiry.request), answer) {
            (_, Some(Err(refusal))) => self.notify(refusal),
            (Some(Request::Rewind(request)), Some(Ok(reply))) => self.show_rewind(request, reply),
            _ => {}
        }
        true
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
                    _ => self.overlay = Some(confirmation(&rewind, restore)),
                }
            }
            (RewindRequest::Restore { .. }, Reply::Rewind(rewind)) => self.aside = Some(rewind.outcome()),
            _ => {}
        }
    }
}

fn confirmation(rewind: &Rewind, restore: impl Fn(bool) -> Deed) -> Overlay {
    let (free, contested) = (rewind.count(None), rewind.count(Some(Obstacle::ChangedSince)));
    let choices = [
        (free > 0)
            .then(|| Entry::new(format!("Put back {}", text::counted(free, "file")), "", restore(false))),
        Some(Entry::new("Cancel", "", Deed::Nothing)),
        (contested > 0).then(|| {
            Entry::new(format!("Put back all {}", free + contested), "overwrites others' work", restore(true))
        }),
    ];
    let files = rewind
        .files
        .iter()
        .map(|file| Entry::new(format!("· {} {}", file.verb(), file.path), file.note(), Deed::Nothing));
    Overlay::list(
        &format!("Rewind to checkpoint {}", rewind.to),
        choices.into_iter().flatten().chain(files).collect(),
        0,
    )
}
