//! Finding a check among the commands that a tab ran.

use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::model::{Claim, Evidence, ToolState};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub call: String,
    pub line: String,
    pub began: SystemTime,
    /// `None` while it runs, as the line that makes the proof does.
    pub ended: Option<(SystemTime, ToolState)>,
}

/// A simple command's words, and the operator after it.
type Piece = (Vec<String>, &'static str);

pub fn weigh(command: &str, claim: Claim, runs: &[Run], last_change: impl Fn() -> SystemTime) -> Evidence {
    let wanted = pieces(command);
    let sighting = |run: &Run| {
        let ran = pieces(&run.line);
        let is_it =
            |window: &[Piece]| window.iter().map(|piece| &piece.0).eq(wanted.iter().map(|piece| &piece.0));
        let last = ran.windows(wanted.len().max(1)).rposition(is_it).filter(|_| !wanted.is_empty())?
            + wanted.len()
            - 1;
        // Only `&&` carries a failure on to the end of the line.
        let decides = ran[last..].iter().all(|(_, operator)| matches!(*operator, "&&" | ""));
        match run.ended {
            Some((_, ToolState::Failed)) if decides && claim != Claim::Failed => Some(Evidence::Contradicted),
            Some((ended, ToolState::Done | ToolState::Failed)) if ran[last].1 != "&" => {
                Some(if last_change() > ended { Evidence::Stale } else { Evidence::Seen })
            }
            None => {
                let is_proof =
                    |piece: &Piece| piece.0.get(..2).is_some_and(|start| start == ["v-code", "proof"]);
                (ran[last].1 == "&&" && ran.get(last + 1).is_some_and(is_proof)).then_some(Evidence::Seen)
            }
            Some(_) => None,
        }
    };
    runs.iter().rev().find_map(sighting).unwrap_or(Evidence::NotSeen)
}

fn pieces(line: &str) -> Vec<Piece> {
    let line = line.trim().trim_end_matches(';').replace("\\\n", " ");
    let (mut found, mut start, mut quote, mut at) = (Vec::new(), 0, None, 0);
    while let Some(c) = line[at..].chars().next() {
        let is_redirection = line[..at].ends_with('>') || line[at..].starts_with("&>");
        let operator =
            ["&&", "||", "|", ";", "\n", "&"].into_iter().find(|each| line[at..].starts_with(each));
        match (c, quote, operator.filter(|_| !is_redirection)) {
            ('\\', None | Some('"'), _) => at += line[at + 1..].chars().next().map_or(0, char::len_utf8),
            ('\'' | '"', None, _) => quote = Some(c),
            (_, Some(open), _) if c == open => quote = None,
            (_, None, Some(operator)) => {
                found.push((essence(&line[start..at]), operator));
                (start, at) = (at + operator.len(), at + operator.len() - 1);
            }
            _ => {}
        }
        at += c.len_utf8();
    }
    found.push((essence(&line[start..]), ""));
    found.retain(|(words, _)| !words.is_empty());
    found
}

/// Without what only sets it up, times it or sends its output somewhere.
fn essence(command: &str) -> Vec<String> {
    let words = shlex::split(command.trim().trim_matches(['(', ')'])).unwrap_or_default();
    let is_preamble = |word: &String| {
        matches!(&**word, "env" | "time" | "timeout" | "nice")
            || word.contains('=')
            || word.starts_with(|c: char| c.is_ascii_digit())
    };
    let is_redirection = |word: &String| word.trim_start_matches(['1', '2', '&']).starts_with(['>', '<']);
    words.into_iter().skip_while(is_preamble).take_while(|word| !is_redirection(word)).collect()
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, UNIX_EPOCH};

    use super::*;

    fn after(lines: &[(&str, Option<ToolState>)], changed_at: u64) -> Evidence {
        let at = |seconds| UNIX_EPOCH + Duration::from_secs(seconds);
        let run = |&(line, state): &(&str, Option<ToolState>)| Run {
            call: String::new(),
            line: line.into(),
            began: at(4),
            ended: state.map(|state| (at(5), state)),
        };
        weigh("npm test", Claim::Passed, &Vec::from_iter(lines.iter().map(run)), || at(changed_at))
    }

    #[test]
    fn a_check_is_seen_only_if_that_very_command_ran() {
        for line in
            ["npm test", "cd web && CI=1 timeout 60 npm  test 2>&1 | tail -5", "(npm 'test' > log; cat log)"]
        {
            assert_eq!(after(&[(line, Some(ToolState::Done))], 0), Evidence::Seen, "{line}");
        }
        for line in [
            "echo npm test",
            "npm test -- one",
            "echo 'a; npm test'",
            "npm test &",
            "v-code proof --check \"npm test: ok\"",
        ] {
            assert_eq!(after(&[(line, Some(ToolState::Done))], 0), Evidence::NotSeen, "{line}");
        }
        assert_eq!(after(&[("npm test", Some(ToolState::Cut))], 0), Evidence::NotSeen);
        assert_eq!(after(&[("npm test && v-code proof --base main", None)], 9), Evidence::Seen);
    }

    #[test]
    fn the_latest_run_counts_and_a_later_change_makes_it_stale() {
        let (good, bad) =
            (("npm test", Some(ToolState::Done)), ("npm test && echo fine", Some(ToolState::Failed)));
        assert_eq!(
            [after(&[bad, good], 0), after(&[good, bad], 0), after(&[good], 6)],
            [Evidence::Seen, Evidence::Contradicted, Evidence::Stale]
        );
        assert_eq!(after(&[("npm test; grep x y", Some(ToolState::Failed))], 0), Evidence::Seen);
    }

    #[test]
    fn no_line_panics() {
        proptest::proptest!(crate::seeded(1_000), |(line in "[aé \\\\'\"&|;>\n()]{0,12}")| { pieces(&line); });
    }
}
