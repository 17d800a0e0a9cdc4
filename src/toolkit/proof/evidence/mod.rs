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
    Ran,
    Failed,
    /// It may not have run, or the line's failure may or may not be its own.
    Nothing,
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
            return leads_to_proof(&line, &check).then_some(Some(Evidence::Seen));
        };
        let is_whole_line = line == wanted && line.last() != Some(&Token::Mark("&"));
        let showing = match state {
            ToolState::Done if is_whole_line || success_shows_a_run(&line, &check) => Showing::Ran,
            ToolState::Done => Showing::Nothing,
            ToolState::Failed if is_whole_line => Showing::Failed,
            ToolState::Failed => shown_by_failure(&line, &check, claim),
            _ => return None,
        };
        Some(match showing {
            Showing::Nothing => None,
            Showing::Failed if claim != Claim::Failed => Some(Evidence::Contradicted),
            _ if last_change() > ended => Some(Evidence::Stale),
            _ => Some(Evidence::Seen),
        })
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

/// The line that makes the proof has yet to end, but all before its `&&` has succeeded.
fn leads_to_proof(line: &[Token], check: &[usize]) -> bool {
    let (before, rest) = line.split_at(check.last().map_or(0, |last| last + 1));
    matches!(rest, [Token::Mark("&&"), Token::Command(words), ..] if words.iter().take(2).eq(["v-code", "proof"]))
        && success_shows_a_run(before, check)
}

fn success_shows_a_run(line: &[Token], check: &[usize]) -> bool {
    let courses = courses(line, check).unwrap_or_default();
    holds_for_all(courses.iter().filter(|course| !course.has_failed), |course| {
        course.check_commands_run == check.len()
    })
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
