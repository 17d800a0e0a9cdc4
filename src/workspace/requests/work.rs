//! Proofs, and what an agent has left running.

use std::path::Path;

use super::Carried;
use super::opening::invalid;
use crate::api::{ProofRequest, Refusal, Reply, TabName};
use crate::config::Repository;
use crate::model::{Event, Job};
use crate::policy::Gate;
use crate::toolkit::proof::{self, Grounds, Offer};
use crate::workspace::projects::resolve_folder;
use crate::workspace::{Caller, Workspace};

impl Workspace {
    pub(super) fn prove(&mut self, caller: Caller, request: ProofRequest) -> Result<Carried, Refusal> {
        let ProofRequest::Make { folder, base, shots, checks } = request;
        let id =
            caller.tab().ok_or_else(|| invalid("a proof belongs to an agent's tab; run this inside one"))?;
        let (tab, conversation) = self.agent_tab(&id.into())?;
        let (place, runs, folder) =
            (self.place_of(tab), conversation.runs().to_vec(), resolve_folder(&folder)?);
        let is_free = tab.mode() == crate::model::Mode::Full;
        let make = move || {
            let (gate, shots_folder) = (Gate::at(&place), place.paths.shots());
            let main = folder.ancestors().find(|each| each.join(".git").exists()).map(Repository::at);
            let mut open = [place.folders.clone(), vec![shots_folder.clone(), std::env::temp_dir()]].concat();
            // The project's worktrees count too, wherever they are.
            open.extend(main.filter(|each| place.folders.contains(&each.main)).map(|each| each.root));
            let open: Vec<_> = open.iter().filter_map(|each| each.canonicalize().ok()).collect();
            let is_open = |path: &Path| is_free || open.iter().any(|each| path.starts_with(each));
            if !is_open(&folder) {
                return Err(format!(
                    "{} is outside this tab's project; run this where the work is",
                    folder.display()
                ));
            }
            let objection = |path: &Path| {
                gate.forbids_reading(path)
                    .or((!is_open(path)).then(|| "it is outside this tab's project".into()))
            };
            proof::make(
                &Offer { base, shots, checks },
                &Grounds { folder: &folder, runs: &runs, shots_folder: &shots_folder, objection: &objection },
            )
        };
        Ok(Carried::after(None, make, move |workspace, proof| {
            let (proof, basis) = proof.map_err(invalid)?;
            workspace.converse(id, |conversation| conversation.prove(proof.clone(), basis));
            Ok(Reply::Proof(proof.into()))
        }))
    }

    /// Lists them, once those to `stop` have been ended: one, or with no id all.
    pub(super) fn jobs(
        &mut self,
        name: &TabName,
        stop: Option<Option<i32>>,
        is_for_transcript: bool,
    ) -> Result<Carried, Refusal> {
        let (tab, conversation) = self.agent_tab(name)?;
        let (id, search) = (tab.id, conversation.job_search());
        let look = move || {
            let was_there = search.as_ref().zip(stop).is_some_and(|(search, pid)| search.stop(pid));
            (was_there, search.map(|search| search.list()).unwrap_or_default())
        };
        Ok(Carried::after(None, look, move |workspace, (was_there, jobs): (_, Vec<Job>)| {
            workspace.note_jobs(id, jobs.clone());
            // The agent has yet to notice what has just been ended.
            let jobs = if was_there { jobs } else { workspace.agent_tab(&id.into())?.1.jobs_and_tasks() };
            if let Some(pid) = stop.flatten().filter(|_| !was_there) {
                return Err(invalid(format!(
                    "{pid} is not one of that tab's jobs; `vcode tab jobs {id}` lists them"
                )));
            }
            workspace.converse(id, |conversation| {
                if was_there && conversation.elapsed().is_none() {
                    conversation
                        .brief("The user has ended some of what you had left running in the background.");
                }
                if is_for_transcript {
                    let lines = jobs.iter().map(|job| format!("{} ({})", job.command, job.note()));
                    conversation.record(Event::info(match lines.collect::<Vec<_>>().join("\n") {
                        none if none.is_empty() => "Nothing of the agent's runs in the background.".into(),
                        some => format!("Running in the background:\n{some}"),
                    }));
                }
            });
            Ok(Reply::Jobs(jobs))
        }))
    }
}
