//! Keeping an eye on what agents do: the files that they change, their branches, and what they leave running.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use tokio::task::JoinSet;

use crate::model::{Event, Job, Outcome, TabId, text};
use crate::policy::checkpoints::Extent;
use crate::sys::process::{self, Pid};
use crate::toolkit::{checkout, proof, shots};
use crate::workspace::conversation::Duty;
use crate::workspace::{Conversation, Signal, Urgency, Workspace};

/// Of one turn, for telling that two tabs change the same.
const MOST_FILES: usize = 2_000;

#[derive(Default)]
pub(in crate::workspace) struct Work {
    /// Who has last changed each file, of the tabs that are open.
    changers: HashMap<PathBuf, TabId>,
    /// Each waits for one of the tab's jobs to end.
    vigils: HashMap<TabId, JoinSet<()>>,
}

impl Work {
    pub fn forget(&mut self, tab: TabId) {
        self.changers.retain(|_, changer| *changer != tab);
        self.vigils.remove(&tab);
    }
}

struct Changes {
    identities: Vec<PathBuf>,
    branch: Option<String>,
}

impl Changes {
    fn to(files: &[PathBuf], folder: &std::path::Path) -> Self {
        let branch =
            files.first().and_then(|file| checkout::branch_at(file)).or_else(|| checkout::branch_at(folder));
        Self {
            identities: files.iter().take(MOST_FILES).map(|file| checkout::identity(file)).collect(),
            branch,
        }
    }
}

impl Workspace {
    /// Goes ahead of the duty on the tab's lane, so that a turn is settled only after it.
    pub(super) fn review_work(&mut self, id: TabId, duty: &Duty) {
        let Some(tab) = self.tabs.get(id).filter(|tab| !tab.is_commander()) else { return };
        match duty {
            Duty::FollowUp { footprint, failed: false, .. } => {
                let Some(Extent::Files(files)) = footprint.extent.clone() else { return };
                let folder = tab.folder.clone();
                self.workers.run(
                    Some(id),
                    move || Changes::to(&files, &folder),
                    move |workspace, changes| {
                        changes.into_iter().for_each(|changes| workspace.note_changes(id, changes))
                    },
                );
            }
            Duty::EndTurn { stop, .. } => {
                self.check_proof(id);
                self.review_turn(id, matches!(stop, Some((Outcome::Done, _))));
                self.check_pictures(id, stop.as_ref().map_or("", |(_, reply)| reply));
            }
            _ => {}
        }
    }

    /// Shows the proof of a turn that has ended, once it is known whether the code has changed since.
    pub(super) fn check_proof(&mut self, id: TabId) {
        let Some(open) = self.conversation(id).filter(|open| open.is_proof_due()) else {
            return;
        };
        let (basis, generation) = (open.basis().cloned(), open.generation());
        self.workers.run(
            Some(id),
            move || basis.is_some_and(|basis| basis.is_outdated()),
            move |workspace, is_outdated| {
                workspace.converse(id, |open| open.basis_checked(generation, is_outdated == Some(true)))
            },
        );
    }

    fn review_turn(&mut self, id: TabId, is_done: bool) {
        let Some((tab, open)) = self.tabs.get(id).and_then(|tab| Some((tab, tab.conversation()?))) else {
            return;
        };
        let (site, folder, search) = (self.site(tab), tab.folder.clone(), open.job_search());
        let is_unproven = is_done && !open.has_proof();
        let review = move || {
            let files = site.timeline().turn_ends().unwrap_or_default();
            let is_ours = |file: &&PathBuf| {
                site.place.folders.iter().any(|own| file.starts_with(own)) && proof::is_code(file)
            };
            let is_due = is_unproven && site.place.root.join(".git").exists();
            let unproven = files.iter().filter(|_| is_due).filter(is_ours).count();
            (Changes::to(&files, &folder), unproven, search.map(|search| search.list()))
        };
        self.workers.run(Some(id), review, move |workspace, found| {
            let Some((changes, unproven, jobs)) = found else { return };
            workspace.note_changes(id, changes);
            workspace.note_jobs(id, jobs.unwrap_or_default());
            if unproven > 0 {
                let files = text::counted(unproven, "file");
                let notice = format!("No proof for this turn, which changed {files}. /diff shows them.");
                workspace.converse(id, |conversation| conversation.record(Event::info(notice)));
            }
        });
    }

    /// The agent cannot see that a picture of its reply is not drawn.
    fn check_pictures(&mut self, id: TabId, reply: &str) {
        if reply.contains("![") {
            let (reply, paths) = (reply.to_owned(), self.host.paths.clone());
            self.workers.run(
                Some(id),
                move || shots::problems_in(&reply, &paths),
                move |workspace, problems| {
                    for problem in problems.into_iter().flatten() {
                        workspace.converse(id, |conversation| conversation.brief(&problem));
                    }
                },
            );
        }
    }

    pub(in crate::workspace) fn look_at_branch(&mut self, id: TabId) {
        let Some(folder) =
            self.tabs.get(id).filter(|tab| tab.conversation.is_some()).map(|tab| tab.folder.clone())
        else {
            return;
        };
        self.workers.run(
            None,
            move || Changes::to(&[], &folder),
            move |workspace, changes| {
                changes.into_iter().for_each(|changes| workspace.note_changes(id, changes))
            },
        );
    }

    fn note_changes(&mut self, id: TabId, Changes { identities, branch }: Changes) {
        let Some(tab) = self.tabs.get_mut(id) else { return };
        if std::mem::replace(&mut tab.branch, branch) != tab.branch {
            self.touch(id, Urgency::Leisure);
        }
        let mut shared: BTreeMap<TabId, Vec<PathBuf>> = BTreeMap::new();
        for file in identities {
            if let Some(other) = self.work.changers.insert(file.clone(), id).filter(|other| *other != id) {
                shared.entry(other).or_default().push(file);
            }
        }
        for (other, files) in shared {
            for (told, about) in [(id, other), (other, id)] {
                let Some(about) = self.tabs.get(about) else { continue };
                let name =
                    files[0].strip_prefix(self.projects.root_of(&files[0])).unwrap_or(&files[0]).display();
                let more =
                    if files.len() > 1 { format!(" and {} more", files.len() - 1) } else { String::new() };
                let warning =
                    format!("Tab {} {} has changed {name}{more} too.", about.id, text::quoted(&about.title));
                self.converse(told, |conversation| conversation.warn([warning]));
            }
        }
    }

    pub(in crate::workspace) fn look_for_jobs(&mut self, id: TabId) {
        let conversation = self.conversation(id).filter(|open| !open.jobs().is_empty());
        if let Some(search) = conversation.and_then(Conversation::job_search) {
            self.workers.run(
                None,
                move || search.list(),
                move |workspace, jobs| workspace.note_jobs(id, jobs.unwrap_or_default()),
            );
        }
    }

    pub(in crate::workspace) fn note_jobs(&mut self, id: TabId, jobs: Vec<Job>) {
        let mut vigils = JoinSet::new();
        for pid in jobs.iter().filter_map(|job| Pid::from_raw(job.pid?)) {
            let signals = self.host.signals.clone();
            vigils.spawn_local(async move {
                if process::ended(pid).await.is_some() {
                    _ = signals.send(Signal::then(move |workspace| workspace.look_for_jobs(id)));
                }
            });
        }
        self.work.vigils.insert(id, vigils);
        if self.conversation(id).is_some_and(|open| open.jobs() != jobs) {
            self.converse(id, |conversation| conversation.set_jobs(jobs));
        }
    }
}
