//! Reading `COMMAND: RESULT`, where the result leads with the final run and may go on to a run from "before".

use crate::model::{Claim, text};

const GOOD: &str = "ok okay pass passed passes passing clean green success succeeded successful";
const BAD: &str = "fail failed fails failing failure failures error errors red broken crashed";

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
    let result = result.to_lowercase();
    let is_earlier = |clause: &str| words(clause).any(|word| word == "before");
    // Brackets and semicolons set an earlier run apart as a whole. Commas are part of one run's counts too.
    let parts = result.split(['(', ')', ';']).enumerate().filter(|(at, part)| *at == 0 || !is_earlier(part));
    let mut clauses = Vec::new();
    for (_, part) in parts {
        let mut own = part.split(',');
        clauses.extend(own.by_ref().take_while(|clause| !is_earlier(clause)));
        clauses.extend(own.filter(|clause| words(clause).any(|word| matches!(word, "after" | "now"))));
    }
    (claim(&clauses), is_earlier(&result))
}

fn words(clause: &str) -> impl Iterator<Item = &str> {
    clause.split(|c: char| !c.is_alphanumeric() && c != '/').filter(|word| !word.is_empty())
}

fn claim(clauses: &[&str]) -> Claim {
    let tallies: Vec<_> = clauses.iter().flat_map(|clause| tallies(clause)).collect();
    let count =
        |wanted| tallies.iter().filter(|(kind, _)| *kind == wanted).filter_map(|(_, count)| *count).max();
    match (count(Claim::Passed), count(Claim::Failed)) {
        (_, Some(1..)) => Claim::Failed,
        (Some(0), _) => Claim::Unclear,
        (Some(_), _) | (None, Some(0)) => Claim::Passed,
        // One word counts only where it leads.
        (None, None) => clauses
            .first()
            .and_then(|clause| kind(words(clause).find(|word| *word != "all")?))
            .unwrap_or(Claim::Unclear),
    }
}

fn kind(word: &str) -> Option<Claim> {
    let is_in = |list: &str| list.split(' ').any(|listed| listed == word);
    is_in(GOOD).then_some(Claim::Passed).or(is_in(BAD).then_some(Claim::Failed))
}

/// Takes `pass 12 fail 0`, `12 tests passed`, `no errors`, `11/12` and `exit 1`.
fn tallies(clause: &str) -> Vec<(Claim, Option<u64>)> {
    let (mut found, mut number) = (Vec::<(Claim, Option<u64>)>::new(), None);
    let mut words = words(clause).peekable();
    while let Some(word) = words.next() {
        let fraction = word
            .split_once('/')
            .and_then(|(part, all)| Some((part.parse::<u64>().ok()?, all.parse::<u64>().ok()?)));
        if let Some((part, all)) = fraction {
            let has_failed = words.next_if(|next| kind(next).is_some()).and_then(kind) == Some(Claim::Failed);
            let failed = if has_failed { part } else { all.saturating_sub(part) };
            found.extend([(Claim::Passed, Some(all.saturating_sub(failed))), (Claim::Failed, Some(failed))]);
        } else if let Some(count) = word.parse().ok().or((word == "no").then_some(0)) {
            number = Some(count);
        } else if let Some(kind) = kind(word).or(matches!(word, "exit" | "exited").then_some(Claim::Failed)) {
            words.next_if(|next| matches!(*next, "code" | "with" | "status"));
            let takes_next = number.is_none() && !matches!(word, "ok" | "okay");
            let following = words.next_if(|next| takes_next && next.parse::<u64>().is_ok());
            found.push((kind, number.take().or(following.and_then(|count| count.parse().ok()))));
        }
    }
    found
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
    fn a_colon_in_the_command_or_in_the_result_stays_there() {
        assert_eq!(split("npm run test:unit: result: ok"), Ok(("npm run test:unit", "result: ok")));
        assert_eq!(split("grep 'a: b' x: ok"), Ok(("grep 'a: b' x", "ok")));
        assert!(split("npm test").unwrap_err().contains("--check"));
    }
}
