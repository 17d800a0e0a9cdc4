//! `v-code proof`.

use std::path::PathBuf;
use std::process::ExitCode;

use super::output::Output;
use super::{Json, folder_or_here};
use crate::api::{Client, ProofRequest};
use crate::model::{Check, Claim, Evidence, Proof, text};
use crate::toolkit::proof::TOO_LARGE;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The branch that the work started from
    #[arg(long, value_name = "BRANCH")]
    base: String,
    /// A screenshot of a visible change
    #[arg(long, value_name = "PNG")]
    shot: Vec<PathBuf>,
    /// A check that was run, as in "npm test: pass 12, fail 0 (5 failed before the fix)"
    #[arg(long, value_name = "COMMAND: RESULT")]
    check: Vec<String>,
    #[command(flatten)]
    form: Json,
}

pub(super) fn run(Args { base, shot, check, form }: Args, client: &Client) -> anyhow::Result<ExitCode> {
    let shots = shot.into_iter().map(std::path::absolute).collect::<Result<_, _>>()?;
    let proof =
        client.call(ProofRequest::Make { folder: folder_or_here(None)?, base, shots, checks: check })?;
    Output { json: form.json }.print(&proof, describe)
}

fn describe(proof: &Proof) -> String {
    let mut lines =
        vec![format!("Proof of {}, with {}.", proof.summary(), text::counted(proof.shots.len(), "shot"))];
    lines.extend(proof.checks.iter().map(reading));
    if proof.files.is_empty() {
        lines.push("Nothing differs. Run this where the work is, before merging it, with the branch that it started from.".into());
    }
    if proof.files.iter().any(|file| file.hunks == TOO_LARGE) {
        lines.push("Some of the diff is too large to show. If it is not all your work, run this again with a closer --base.".into());
    }
    lines.join("\n")
}

fn reading(check: &Check) -> String {
    let before = if check.has_before { " (with a run from before)" } else { "" };
    let advice = match (check.claim, check.evidence) {
        (_, Evidence::Contradicted) => {
            " Its last run exited with an error. Mend that, or report it as failed."
        }
        _ if check.must_run_alone => {
            " Its line does not show whether it ran, or which command failed. Run it alone."
        }
        (_, Evidence::NotSeen) => {
            " This tab has not run that very command. Run it, or name it as you ran it."
        }
        (_, Evidence::Stale) => " Files have changed since. Run it again.",
        (Claim::Unclear, _) => {
            " Lead the result with the final run's counts or one word, as in `pass 12, fail 0` or `ok`, and name no other failure but as in `(5 failed before the fix)`."
        }
        (_, Evidence::StatusHidden) => {
            " Its line would not have shown a failure. For a tick, run it alone or after `set -o pipefail`."
        }
        _ => "",
    };
    format!(
        "{} {}: read as {}{before}; {}.{advice}",
        check.glyph(),
        check.command,
        check.claim.name(),
        check.evidence.name()
    )
}
