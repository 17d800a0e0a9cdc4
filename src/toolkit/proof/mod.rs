//! Making a proof: the diff, the shots, and each check set against what the tab really ran.

mod basis;
mod claims;
mod clauses;
mod courses;
mod diff;
mod evidence;
mod renames;
mod shots;
mod tallies;
mod tokens;
mod tracked;

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

pub use self::basis::Basis;
use self::diff::Listing;
pub use self::diff::TOO_LARGE;
pub use self::evidence::Run;
use super::git;
use crate::model::{Check, Evidence, Proof, text};

const MOST_CHECKS: usize = 50;
const MOST_SHOTS: usize = 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Offer {
    pub base: String,
    pub shots: Vec<PathBuf>,
    pub checks: Vec<String>,
}

pub struct Grounds<'a> {
    /// Where the work is.
    pub folder: &'a Path,
    /// The tab's commands, oldest first.
    pub runs: &'a [Run],
    pub shots_folder: &'a Path,
    /// Why the agent may not read this file, if that is so.
    pub objection: &'a dyn Fn(&Path) -> Option<String>,
    /// A time by which this deleted file had gone, if one is known.
    pub gone_by: &'a dyn Fn(&Path) -> Option<SystemTime>,
}

pub fn make(offer: &Offer, grounds: &Grounds<'_>) -> Result<(Proof, Basis), String> {
    if offer.checks.len() > MOST_CHECKS || offer.shots.len() > MOST_SHOTS {
        return Err(format!(
            "a proof takes at most {MOST_CHECKS} checks and {MOST_SHOTS} shots; give those that matter"
        ));
    }
    let checks = offer.checks.iter().map(|check| claims::split(check)).collect::<Result<Vec<_>, _>>()?;
    let root = git::root(grounds.folder).map_err(|why| {
        format!("{why}. A proof needs git: run it in the repository that holds the work, or else list your checks in your reply")
    })?;
    let listing = Listing::from_merge_base(&root, &offer.base)?;
    let basis = Basis::of(&root, &listing);
    let files = diff::with_hunks(&root, listing, grounds.objection)?;
    let shots = offer.shots.iter().map(|shot| shots::keep(shot, grounds)).collect::<Result<_, _>>()?;
    let last_change = std::cell::LazyCell::new(|| diff::last_change(&root, &files, grounds.gone_by));
    let judge = |(command, result): (&str, &str)| {
        let (claim, has_before) = claims::read(result);
        let evidence = evidence::weigh(command, claim, grounds.runs, || *last_change);
        Check {
            command: text::one_line(command, 400),
            result: text::one_line(result, 400),
            claim,
            has_before,
            evidence: evidence.unwrap_or(Evidence::NotSeen),
            must_run_alone: evidence.is_none(),
        }
    };
    let checks = checks.into_iter().map(judge).collect();
    Ok((Proof { base: text::one_line(&offer.base, 100), files, shots, checks }, basis))
}

pub fn is_code(path: &Path) -> bool {
    path.extension().is_none_or(|kind| {
        !["md", "png", "jpg", "jpeg", "gif", "mp4", "log"].iter().any(|other| kind == *other)
    })
}
