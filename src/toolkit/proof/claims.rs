//! Reading `COMMAND: RESULT`, where the result leads with the final run and may go on to a run from "before".

use super::clauses::{When, clauses, is_about_the_run};
use super::tallies::{Tally, is_listed, kind, tallies, with_whole_numbers, words};
use crate::model::{Claim, text};

/// At the first colon and space that are outside quotes.
pub fn split(check: &str) -> Result<(&str, &str), String> {
    let cuts = check.match_indices(": ").map(|(at, _)| (check[..at].trim(), check[at + 1..].trim()));
    let mut whole =
        cuts.filter(|(command, result)| !command.is_empty() && !result.is_empty()).take(20).peekable();
    let first = whole.peek().copied();
    whole.find(|(command, _)| shlex::split(command).is_some()).or(first).ok_or_else(|| {
        format!(
            "`{}` has no result; write it as --check \"npm test: pass 12, fail 0\"",
            text::one_line(check, 100)
        )
    })
}

/// The claim about the final run, and whether an earlier one is told of.
pub fn read(result: &str) -> (Claim, bool) {
    let result = with_whole_numbers(&result.to_lowercase());
    let clauses = clauses(&result);
    let of = |wanted| clauses.iter().filter(move |(when, _)| *when == wanted).map(|(_, clause)| *clause);
    let last: Vec<_> = of(When::Final).flat_map(tallies).collect();
    let failures = |clause| tallies(clause).into_iter().filter(is_failure);
    // After "fail 0", a count of failed tests can only be another run's.
    let says_none_failed = of(When::Final)
        .any(|clause| clause.contains("fail") && tallies(clause).contains(&(Claim::Failed, Some(0))));
    let (other_runs, doubts): (Vec<_>, Vec<_>) =
        of(When::Unsure).filter(|clause| failures(clause).next().is_some()).partition(|clause| {
            says_none_failed && clause.contains("fail") && failures(clause).all(|(_, count)| count.is_some())
        });
    // Further on, a count amid other words may be of anything, as in "45/50 lines" or "a 404 error".
    let is_telling = |&(at, clause): &(usize, &str)| at == 0 || is_about_the_run(clause);
    let telling = Vec::from_iter(
        of(When::Final).enumerate().filter(is_telling).flat_map(|(_, clause)| tallies(clause)),
    );
    let claim = match claim(&telling, of(When::Final).next().unwrap_or_default()) {
        Claim::Passed if last.iter().any(is_failure) || !doubts.is_empty() => Claim::Unclear,
        claim => claim,
    };
    (claim, of(When::Earlier).next().is_some() || !other_runs.is_empty())
}

fn is_failure(&(kind, count): &Tally) -> bool {
    kind == Claim::Failed && count != Some(0)
}

fn claim(tallies: &[Tally], first_clause: &str) -> Claim {
    let count =
        |wanted| tallies.iter().filter(|(kind, _)| *kind == wanted).filter_map(|(_, count)| *count).max();
    match (count(Claim::Passed), count(Claim::Failed)) {
        (_, Some(1..)) => Claim::Failed,
        (Some(0), _) => Claim::Unclear,
        (Some(_), _) | (None, Some(0)) => Claim::Passed,
        // One word counts only where it leads.
        (None, None) => words(first_clause)
            .find(|word| !is_listed("all checks tests", word))
            .and_then(kind)
            .unwrap_or(Claim::Unclear),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[rustfmt::skip]
    fn a_result_is_read_by_its_final_run() {
        let cases: [(Claim, &[&str]); 3] = [
            (Claim::Passed, &[
                "pass 412, fail 0", "ok", "OK.", "pass 12, fail 0 (5 failed before the fix)", "12 passed 0 failed", "pass 12 fail 0",
                "pass 12, fail 0, before: pass 7, fail 5", "ok; before it failed", "no errors", "exit 0", "12/12 passed", "all green",
                "test result: ok. 5 passed; 0 failed; 1 ignored", "5 failed before the fix, 12 pass after", "clean, 3 warnings",
                "failed before, passes now", "12 passed, 5 failed before the fix", "pass 12, fail 0 (5 failed, 7 passed before the fix)",
                "pass 12, fail 0 (3 failed before the parser was rewritten)", "1,204 passed, 0 failed", "12 of 12 passed",
                "ok, without errors", "12 passed, errors: none", "ok in 3 s exit 0", "All checks passed!", "no issues found", "0 problems",
            ]),
            (Claim::Failed, &["pass 11, fail 1", "failed", "ok, 3 failed", "3 tests failed (5 before)", "exit code 2", "11/12", "2 errors"]),
            (Claim::Unclear, &["pass 0, fail 0", "looks about right", "5 failed before the fix", "not ok", "it did not pass"]),
        ];
        for (claim, results) in cases {
            for result in results {
                assert_eq!(read(result), (claim, result.contains("before")), "{result}");
            }
        }
    }

    #[test]
    #[rustfmt::skip]
    fn a_failure_that_may_be_the_final_runs_is_never_read_as_passed() {
        let cases: [(Claim, &[&str]); 2] = [
            (Claim::Failed, &[
                "40 passed, 2 failed as before", "40 passed, 2 failed before and after", "40 passed (2 failed, same as before)",
                "12 passed; crashed before the summary, exit 139", "40 passed (2 failed before my change too)",
                "1,204 passed, 1,000 failed", "1.204 passed, 1.000 failed", "1 204 passed, 1 000 failed", "38 of 40 passed",
                "12 passed, 2 did not pass", "12 passed, exited with code 1",
            ]),
            (Claim::Unclear, &[
                "12 passed; crashed before the summary", "pass 12, fail 0 (crashed before the summary)", "12 passed, lint failed",
                "40 passed, 2 failures that were there before", "40 passed, 2 failed before my change (unrelated)",
                "12 passed, two failed", "ok, then timed out", "40 passed, 2 failed before, and after",
                "pass 12, fail 0 (2 failed on main)", "12 passed (incl. 3 error handling tests)", "12 passed, coverage 45/50 lines",
                "ok, returns 404 error as expected", "12 passed (was 5 failing)", "pass 12, fail 0 (5 failed without the fix)",
            ]),
        ];
        for (claim, results) in cases {
            for result in results {
                assert_eq!(read(result), (claim, false), "{result}");
            }
        }
    }

    #[test]
    fn a_colon_in_the_command_or_in_the_result_stays_there() {
        assert_eq!(split("npm run test:unit: result: ok"), Ok(("npm run test:unit", "result: ok")));
        assert_eq!(split("grep 'a: b' x: ok"), Ok(("grep 'a: b' x", "ok")));
        assert!(split("npm test").unwrap_err().contains("--check"));
    }
}
