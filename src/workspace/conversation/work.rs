//! What a conversation knows of its agent's work: the commands that it ran, its proof, and what it left running.

use std::time::SystemTime;

use super::Conversation;
use crate::model::{Event, Evidence, Job, Proof, ToolCall, ToolState, text};
use crate::toolkit::jobs;
use crate::toolkit::proof::{Basis, Run};

const MOST_RUNS: usize = 100;
const LONGEST_RUN: usize = 2_000;

impl Conversation {
    /// Comes before the transcript has the event.
    pub(super) fn follow_work(&mut self, event: &Event) {
        match event {
            Event::ToolStarted { id, call } | Event::ToolChanged { id, call }
                if call.name == ToolCall::RUN =>
            {
                let line = text::abridged(&call.subject, LONGEST_RUN);
                match self.runs.iter_mut().find(|run| run.call == *id && run.ended.is_none()) {
                    Some(run) => run.line = line,
                    None => {
                        self.runs.push(Run { call: id.clone(), line, began: SystemTime::now(), ended: None })
                    }
                }
                self.runs.drain(..self.runs.len().saturating_sub(MOST_RUNS));
            }
            Event::ToolEnded { id, state, .. } => {
                // One that was refused never ran.
                let was_refused = self.denied_calls.contains(id)
                    || (*state == ToolState::Failed && self.is_gated() && !self.has_let_through(id));
                self.runs.retain(|run| !(was_refused && run.call == *id));
                let open = self.runs.iter_mut().filter(|run| run.call == *id && run.ended.is_none());
                open.for_each(|run| run.ended = Some((SystemTime::now(), *state)));
            }
            Event::TurnEnded { .. } => self
                .runs
                .iter_mut()
                .for_each(|run| _ = run.ended.get_or_insert((SystemTime::now(), ToolState::Cut))),
            _ => {}
        }
    }

    pub(in crate::workspace) fn runs(&self) -> &[Run] {
        &self.runs
    }

    /// It goes under the turn's reply, in place of any earlier one of this turn.
    pub(in crate::workspace) fn prove(&mut self, proof: Proof, basis: Basis) {
        (self.proof, self.basis) = (Some(proof.into()), Some(basis));
        if self.turn.is_none() {
            self.show_proof();
        }
    }

    pub(in crate::workspace) fn has_proof(&self) -> bool {
        self.proof.is_some() || self.transcript.has_proof()
    }

    pub(in crate::workspace) fn is_proof_due(&self) -> bool {
        self.proof.is_some() && self.turn.is_none()
    }

    /// Of the proof that has yet to be shown.
    pub(in crate::workspace) fn basis(&self) -> Option<&Basis> {
        self.basis.as_ref()
    }

    pub(in crate::workspace) fn basis_checked(&mut self, generation: u32, is_outdated: bool) {
        if generation != self.generation {
            return;
        }
        // A turn that has begun since has shown that proof, and may have one of its own.
        let mut which = "The last turn's";
        if let Some(proof) = self.proof.as_mut().filter(|_| self.turn.is_none()) {
            let seen = proof.checks.iter_mut().filter(|check| {
                is_outdated && matches!(check.evidence, Evidence::Seen | Evidence::StatusHidden)
            });
            seen.for_each(|check| check.evidence = Evidence::Stale);
            self.show_proof();
            which = "This";
        }
        if is_outdated {
            self.record(Event::warning(format!(
                "{which} proof is stale: the code changed after it was made."
            )));
        }
    }

    pub(super) fn show_proof(&mut self) {
        self.basis = None;
        self.proof.take().into_iter().for_each(|proof| self.record(Event::Proof(proof)));
    }

    /// `None` if the agent can have left nothing running.
    pub(in crate::workspace) fn job_search(&self) -> Option<jobs::Search> {
        let known = self.jobs().iter().filter_map(|job| job.pid).collect();
        Some(jobs::Search {
            warden: self.warden().filter(|_| !self.runs.is_empty())?,
            runs: self.runs.clone(),
            known,
        })
    }

    pub fn jobs(&self) -> &[Job] {
        self.process.as_ref().map_or(&[], |process| &process.jobs)
    }

    pub(in crate::workspace) fn set_jobs(&mut self, jobs: Vec<Job>) {
        self.process.iter_mut().for_each(|process| process.jobs.clone_from(&jobs));
    }

    /// What the agent itself says that it has running.
    fn tasks(&self) -> &[String] {
        self.process.as_ref().map_or(&[], |process| &process.background)
    }

    /// The processes, and after them what else the agent tells of, if it tells of more than there are.
    pub(in crate::workspace) fn jobs_and_tasks(&self) -> Vec<Job> {
        let (jobs, tasks) = (self.jobs(), self.tasks());
        let is_other =
            |task: &&String| jobs.len() < tasks.len() && !jobs.iter().any(|job| jobs::is_from(job, task));
        jobs.iter().cloned().chain(tasks.iter().filter(is_other).map(|task| Job::told_of(task))).collect()
    }

    /// A line for each thing that runs on. The vendor's own list has its subagents too, and ours what it has lost sight of.
    pub fn background(&self) -> Vec<&str> {
        let told = self.tasks();
        match self.jobs() {
            jobs if jobs.len() >= told.len() => jobs.iter().map(|job| job.command.as_str()).collect(),
            _ => told.iter().map(String::as_str).collect(),
        }
    }
}
