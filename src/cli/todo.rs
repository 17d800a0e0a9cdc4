//! `v-code todo`.

use std::process::ExitCode;

use super::output::Output;
use crate::api::{Client, TodoRequest};
use crate::model::{Plan, Step, StepState};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Add steps; a finished plan is replaced
    Add {
        #[arg(required = true, value_name = "STEP")]
        steps: Vec<String>,
    },
    /// Close the running step and start the next
    Next {
        /// What came of the step that closes
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        note: Option<String>,
    },
    /// Print every step
    List,
}

impl Command {
    /// With the wording of its reply.
    pub(super) fn into_request(self) -> (TodoRequest, fn(&Plan) -> String) {
        match self {
            Self::Add { steps } => (TodoRequest::Add { steps }, progress),
            Self::Next { note } => (TodoRequest::Next { note }, progress),
            Self::List => (TodoRequest::List {}, |plan| plan.steps().iter().map(line).collect()),
        }
    }
}

pub(super) fn run(command: Command, client: Client, out: Output) -> anyhow::Result<ExitCode> {
    let (request, describe) = command.into_request();
    out.print(&client.call(request)?, describe)
}

fn progress(plan: &Plan) -> String {
    format!("Plan {}/{} {}", plan.done(), plan.steps().len(), plan.current().map(line).unwrap_or_default())
}

fn line(step: &Step) -> String {
    let glyph = match step.state {
        StepState::Waiting => '○',
        StepState::Running => '●',
        StepState::Done => '✓',
    };
    format!(
        "{glyph} {}{}\n",
        step.text,
        step.note.as_ref().map(|note| format!(": {note}")).unwrap_or_default()
    )
}
