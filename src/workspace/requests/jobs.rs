//! Listing and ending what an agent has left running.

use super::{Carried, invalid};
use crate::api::{Refusal, Reply, TabName};
use crate::model::{Event, Job, TabId};
use crate::workspace::Workspace;

/// Which jobs to end.
#[derive(Clone, Copy)]
pub(super) enum Stop {
    Nothing,
    One(i32),
    All,
}

impl Workspace {
    pub(super) fn jobs(&mut self, name: &TabName, stop: Stop) -> Result<Carried, Refusal> {
        self.look_at_jobs(name, stop, |_, _, jobs| Reply::Jobs(jobs))
    }

    /// `/terminals`, which answers in the transcript.
    pub(super) fn show_jobs(&mut self, id: TabId, argument: &str) -> Result<Carried, Refusal> {
        let stop = match argument.strip_prefix("stop").map(str::trim) {
            None => Stop::Nothing,
            Some("" | "all") => Stop::All,
            Some(pid) => Stop::One(
                pid.parse().map_err(|_| invalid("`/terminals stop` takes a pid, or ends them all"))?,
            ),
        };
        self.look_at_jobs(&id.into(), stop, |workspace, id, jobs| {
            workspace.converse(id, |conversation| conversation.record(Event::info(report(&jobs))));
            Reply::Jobs(jobs)
        })
    }

    /// Has `answer` tell of those that are left.
    fn look_at_jobs(
        &mut self,
        name: &TabName,
        stop: Stop,
        answer: fn(&mut Self, TabId, Vec<Job>) -> Reply,
    ) -> Result<Carried, Refusal> {
        let (tab, conversation) = self.agent_tab(name)?;
        let (id, search) = (tab.id, conversation.job_search());
        let look = move || {
            let Some(search) = search else { return (false, Vec::new()) };
            let has_ended = match stop {
                Stop::Nothing => false,
                Stop::One(pid) => search.stop(Some(pid)),
                Stop::All => search.stop(None),
            };
            (has_ended, search.list())
        };
        Ok(Carried::after(None, look, move |workspace, (has_ended, mut jobs)| {
            workspace.note_jobs(id, jobs.clone());
            if has_ended {
                workspace.converse(id, |conversation| {
                    if conversation.elapsed().is_none() {
                        conversation
                            .brief("The user has ended some of what you had left running in the background.");
                    }
                });
            } else if let Stop::One(pid) = stop {
                return Err(invalid(format!(
                    "{pid} is not one of that tab's jobs; `vcode tab jobs {id}` lists them"
                )));
            } else {
                // Only now can the agent's own list be believed. It is slow to notice what has been ended.
                jobs = workspace.agent_tab(&id.into())?.1.jobs_and_tasks();
            }
            Ok(answer(workspace, id, jobs))
        }))
    }
}

fn report(jobs: &[Job]) -> String {
    if jobs.is_empty() {
        return "Nothing of the agent's runs in the background.".into();
    }
    let lines: String = jobs.iter().map(|job| format!("\n{} ({})", job.command, job.note())).collect();
    format!("Running in the background:{lines}")
}
