//! Finding a check among the commands that a tab ran.

use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::courses::{Course, courses, is_setup};
use super::tokens::{Token, tokens};
use crate::model::{Claim, Evidence, ToolState};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub call: String,
    pub line: String,
    pub began: SystemTime,
    /// `None` while it runs, as the line that makes the proof does.
    pub ended: Option<(SystemTime, ToolState)>,
}

/// What a line's exit status shows of a check in it.
#[derive(Clone, Copy, PartialEq)]
enum Showing {
    Passed,
    /// And no more than that.
    Ran,
    Failed,
    /// It may not have run, or the line's failure may or may not be its own.
    Nothing,
}

impl Showing {
    fn evidence(self, claim: Claim, is_stale: impl FnOnce() -> bool) -> Option<Evidence> {
        match self {
            Self::Nothing => None,
            Self::Failed if claim != Claim::Failed => Some(Evidence::Contradicted),
            _ if is_stale() => Some(Evidence::Stale),
            Self::Ran if claim != Claim::Failed => Some(Evidence::StatusHidden),
            _ => Some(Evidence::Seen),
        }
    }
}

/// `None` if the latest line with the command leaves open whether it ran, or whether it was what failed.
pub fn weigh(
    command: &str,
    claim: Claim,
    runs: &[Run],
    last_change: impl Fn() -> SystemTime,
) -> Option<Evidence> {
    let wanted = tokens(command).unwrap_or_default();
    let sighting = |run: &Run| {
        let Some(line) = tokens(&run.line) else { return run.line.contains(command).then_some(None) };
        let check = last_places(&wanted, &line)?;
        let Some((ended, state)) = run.ended else {
            return line
                .iter()
                .any(is_proof)
                .then(|| shown_by_proof(&line, &check).evidence(claim, || false));
        };
        let is_whole_line = line == wanted && line.last() != Some(&Token::Mark("&"));
        let showing = match state {
            ToolState::Done if is_whole_line => Showing::Passed,
            ToolState::Done => shown_by_success(&line, &check),
            ToolState::Failed if is_whole_line => Showing::Failed,
            ToolState::Failed => shown_by_failure(&line, &check, claim),
            _ => return None,
        };
        // What follows it in the line may have made the change.
        let ran_by = if is_last(&line, &check) { ended } else { run.began };
        Some(showing.evidence(claim, || last_change() > ran_by))
    };
    runs.iter().rev().find_map(sighting).unwrap_or(Some(Evidence::NotSeen))
}

/// Where the line last has the wanted commands, one after another.
fn last_places(wanted: &[Token], line: &[Token]) -> Option<Vec<usize>> {
    fn commands(tokens: &[Token]) -> (Vec<usize>, Vec<&[String]>) {
        let placed = tokens.iter().enumerate().filter_map(|(place, token)| Some((place, token.words()?)));
        placed.filter(|(_, words)| !words.is_empty()).unzip()
    }
    let ((_, wanted), (places, ran)) = (commands(wanted), commands(line));
    let first = ran.windows(wanted.len().max(1)).rposition(|window| window == wanted)?;
    Some(places[first..first + wanted.len()].to_vec())
}

fn split_after<'a>(line: &'a [Token], check: &[usize]) -> (&'a [Token], &'a [Token]) {
    line.split_at(check.last().map_or(0, |last| last + 1))
}

/// Whether nothing follows it but the rest of its pipeline, and the proof.
fn is_last(line: &[Token], check: &[usize]) -> bool {
    let mut following = split_after(line, check).1.windows(2).filter(|pair| pair[1].words().is_some());
    following.all(|pair| pair[0] == Token::Mark("|") || is_proof(&pair[1]))
}

fn is_proof(token: &Token) -> bool {
    token.words().is_some_and(|words| words.iter().take(2).eq(["v-code", "proof"]))
}

/// Of the line that makes the proof, which has yet to end. All before its `&&` has succeeded.
fn shown_by_proof(line: &[Token], check: &[usize]) -> Showing {
    match split_after(line, check) {
        (before, [Token::Mark("&&"), next, ..]) if is_proof(next) => shown_by_success(before, check),
        _ => Showing::Nothing,
    }
}

fn shown_by_success(line: &[Token], check: &[usize]) -> Showing {
    let courses = courses(line, check).unwrap_or_default();
    let succeeding = || courses.iter().filter(|course| !course.has_failed);
    if !holds_for_all(succeeding(), |course| course.check_commands_run == check.len()) {
        Showing::Nothing
    } else if succeeding().any(|course| course.has_check_failed) {
        Showing::Ran
    } else {
        Showing::Passed
    }
}

fn shown_by_failure(line: &[Token], check: &[usize], claim: Claim) -> Showing {
    let (failing, succeeding): (Vec<Course>, Vec<Course>) =
        courses(line, check).into_iter().flatten().partition(|course| course.has_failed);
    if holds_for_all(failing.iter().filter(|course| !course.has_setup_failed), |course| {
        course.has_check_failed
    }) {
        return Showing::Failed;
    }
    // A line fails too when it is killed, as an earlier command that hangs would have it.
    let is_first = line.iter().take(check[0]).all(|token| token.words().is_none() || is_setup(token));
    let has_run = is_first && holds_for_all(&failing, |course| course.check_commands_run == check.len());
    // `pipefail` and `exit $status` carry a failure further than the operators do.
    let is_blameless = succeeding.iter().any(|course| course.has_check_failed)
        && !line.iter().any(|token| matches!(token.program(), Some("set" | "exit")));
    if has_run && (is_blameless || claim == Claim::Failed) { Showing::Ran } else { Showing::Nothing }
}

/// No course at all shows nothing.
fn holds_for_all<'a>(courses: impl IntoIterator<Item = &'a Course>, rule: impl Fn(&Course) -> bool) -> bool {
    let mut courses = courses.into_iter().peekable();
    courses.peek().is_some() && courses.all(rule)
}

#[cfg(test)]
mod tests;
