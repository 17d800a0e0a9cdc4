//! Adding, listing and removing boxes.

use tokio::task::spawn_local;

use crate::api::{BoxRecord, BoxRequest, Refusal, RefusalKind, Reply, ServerRequest};
use crate::workspace::requests::Carried;
use crate::workspace::{Call, Caller, Signal, Workspace, journal};

pub(super) const LONGEST_NAME: usize = 40;

impl Workspace {
    pub(in crate::workspace) fn box_request(&mut self, request: BoxRequest) -> Result<Carried, Refusal> {
        match request {
            BoxRequest::List {} => Ok(Carried::Done(Reply::Boxes(self.boxes()))),
            BoxRequest::Add(record) => self.add_box(record),
            BoxRequest::Remove { name } => {
                self.boxes.named(&name)?;
                if self.workstation() == Some(&name) {
                    return Err(RefusalKind::Invalid.because(format!(
                        "{name} runs the Commander; `vcode settings set commander_workstation {}` moves it here",
                        self.host.box_name
                    )));
                }
                self.boxes
                    .peers
                    .extract_if(.., |peer| peer.name == name)
                    .for_each(|mut peer| peer.fail_pending());
                self.close_portals_to(&name);
                self.save_boxes();
                Ok(Carried::DONE)
            }
        }
    }

    /// It is kept even if it is down, and the answer says so. It is stored long before that answer, so a
    /// call that comes again after a crash finds it there, and only asks after it again.
    fn add_box(&mut self, record: BoxRecord) -> Result<Carried, Refusal> {
        let name = record.name.clone();
        let is_known = self.boxes.peers.iter().any(|peer| peer.record.as_ref() == Some(&record));
        let objection = if name.is_empty() || name.len() > LONGEST_NAME || !name.chars().all(is_name_part) {
            Some("a box's name is made of letters, digits, `-`, `_` and `.`".into())
        } else if record.destination.starts_with('-')
            || record.destination.contains(char::is_whitespace)
            || record.destination.is_empty()
        {
            Some("a destination is what `ssh` takes, such as me@host or ssh://host:2222; put options in ~/.ssh/config".into())
        } else {
            (name == self.host.box_name || (self.boxes.named(&name).is_ok() && !is_known))
                .then(|| format!("a box is called {name} already"))
        };
        objection.map_or(Ok(()), |why: String| Err(RefusalKind::Invalid.because(why)))?;
        if !is_known {
            self.boxes.add(name.clone(), Some(record));
            self.save_boxes();
        }
        Ok(Carried::Working(Box::new(move |workspace, promise| {
            let probe = Call::new(Caller::User(None), ServerRequest::Status {});
            let (asked, answer) = tokio::sync::oneshot::channel();
            workspace.forward(&name, probe, asked);
            let signals = workspace.host.signals.clone();
            spawn_local(async move {
                _ = answer.await;
                _ = signals.send(Signal::then(move |workspace| {
                    let added = workspace.boxes().into_iter().filter(|each| each.name == name).collect();
                    workspace.fulfil(promise, Ok(Reply::Boxes(added)));
                }));
            });
        })))
    }

    fn save_boxes(&mut self) {
        let records: Vec<_> = self.boxes.peers.iter().filter_map(|peer| peer.record.as_ref()).collect();
        self.journal.fact(journal::BOXES, &records);
        self.changes.overview = true;
    }
}

pub(super) fn is_name_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || "-_.".contains(c)
}
