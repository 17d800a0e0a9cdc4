use std::time::{Duration, UNIX_EPOCH};

use super::*;
use crate::model::text;

const DONE: Option<ToolState> = Some(ToolState::Done);
const FAILED: Option<ToolState> = Some(ToolState::Failed);
const SEEN: Option<Evidence> = Some(Evidence::Seen);
const HIDDEN: Option<Evidence> = Some(Evidence::StatusHidden);
const NOT_SEEN: Option<Evidence> = Some(Evidence::NotSeen);
const CONTRADICTED: Option<Evidence> = Some(Evidence::Contradicted);
const IN_DOUBT: Option<Evidence> = None;

type Line<'a> = (&'a str, Option<ToolState>);

fn weighed(command: &str, claim: Claim, lines: &[Line<'_>], changed_at: u64) -> Option<Evidence> {
    let at = |seconds| UNIX_EPOCH + Duration::from_secs(seconds);
    let run = |&(line, state): &Line<'_>| Run {
        call: String::new(),
        line: line.into(),
        began: at(4),
        ended: state.map(|state| (at(5), state)),
    };
    weigh(command, claim, &Vec::from_iter(lines.iter().map(run)), || at(changed_at))
}

fn after(lines: &[Line<'_>], changed_at: u64) -> Option<Evidence> {
    weighed("npm test", Claim::Passed, lines, changed_at)
}

#[track_caller]
fn each_gives(evidence: Option<Evidence>, state: Option<ToolState>, lines: &[&str]) {
    for line in lines {
        assert_eq!(after(&[(line, state)], 0), evidence, "{line}");
    }
}

#[test]
#[rustfmt::skip]
fn a_check_that_surely_passed_is_seen() {
    each_gives(SEEN, DONE, &[
        "npm test", "cd web && CI=1 timeout 60 npm  test 2>&1", "(npm 'test' > log && cat log)", "cd app && npm test",
        "make &&\n  npm test && echo fine;", "cd app || exit 1\nnpm \\\n test>log # it's quick", "set -e; make; npm test",
        "{ make; npm test; } > log", "serve & npm test", "for f in a b; do touch $f; done\nnpm test",
        "cat > a <<'EOF'\nit's && (\nEOF\nnpm test", "cat > a <<EOF && npm test\nx\nEOF", "ls | sort | head\nnpm test 2>&1",
        "[ -f a ] || exit 1; export A=1; B=2; npm test <<< y", "set -euo pipefail; cd app && npm test 2>&1 | tail -5",
        "git commit -m \"$(cat <<'EOF'\nIt's 5\" (long\nEOF\n)\" && npm test",
    ]);
}

#[test]
#[rustfmt::skip]
fn a_check_whose_failure_would_not_have_shown_gets_no_tick() {
    each_gives(HIDDEN, DONE, &[
        "cd web && npm test 2>&1 | tail -5", "(npm test > log; cat log)", "make; npm test; echo \"rc $?\"", "npm test || true",
        "time (cd app; npm test) 2>&1 |& tail", "(set -o pipefail); npm test | tail", "set +o pipefail; npm test | tail",
        "set -o pipefail; npm test | tail; ls",
    ]);
    each_gives(HIDDEN, FAILED, &["npm test; grep x y", "npm test | grep FAIL"]);
}

#[test]
fn a_change_during_the_line_counts_if_a_later_command_may_have_made_it() {
    let lines = ["sed -i s/a/b/ x && npm test", "npm test | tee log", "npm test && npm run format"];
    assert_eq!(lines.map(|line| after(&[(line, DONE)], 5)), [SEEN, HIDDEN, Some(Evidence::Stale)]);
}

#[test]
#[rustfmt::skip]
fn words_that_are_not_that_very_command_are_not_seen() {
    each_gives(NOT_SEEN, DONE, &[
        "echo npm test", "npm test -- one", "npm test > log -- one", "echo 'a; npm test'", "v-code proof --check \"npm test: ok\"",
        "cat > t.sh <<EOF\nnpm test\nEOF", "ls # ; npm test", "echo $(make && npm test )", "echo `make && npm test `", "! npm test",
        "echo ${a:-; npm test ;}",
    ]);
    each_gives(NOT_SEEN, Some(ToolState::Cut), &["npm test"]);
}

#[test]
#[rustfmt::skip]
fn a_check_that_may_have_been_skipped_is_in_doubt() {
    each_gives(IN_DOUBT, DONE, &[
        "sh bad.sh && npm test; echo \"rc $?\"", "make && npm test || true", "make || npm test", "make || npm test && ls",
        "cd app && npm test | tail\nls", "(make && npm test) | tail", "make && { ls; npm test; }; ls", "made=$(make) && npm test; ls",
        "if make; then\n npm test\nfi", "for f in $none; do ls; npm test; done", "while make; do\nnpm test\ndone",
        "case $a in\n b) ls; npm test;;\nesac", "check() {\n npm test\n}", "function check {\n npm test\n}",
        "npm test 'unclosed", "exit 0; npm test", "make || exit 0; npm test", "if make; then exit; fi; npm test", "exec make; npm test",
        "(set -e; make; npm test); ls", "set -e; { make; npm test; } | tail", "npm test &", "npm test && ls &",
        &text::abridged("ls; ls; ls; cat > t.sh <<EOF\nmake\nmake\nnpm test\nEOF", 32),
    ]);
    each_gives(IN_DOUBT, FAILED, &["make && npm test | tail", "cd app && npm test | grep FAIL", "sleep 999; npm test; ls"]);
}

#[test]
#[rustfmt::skip]
fn a_failure_contradicts_a_check_only_if_no_other_command_can_have_caused_it() {
    each_gives(CONTRADICTED, FAILED, &[
        "npm test", "cd app && npm test", "(cd app && npm test 2>&1)", "make; npm test", "make || npm test", "npm test || exit 1",
        "set -e; cd app; npm test",
    ]);
    each_gives(IN_DOUBT, FAILED, &[
        "npm test && sh bad.sh", "npm test && echo fine", "make && npm test", "set -e; make; npm test", "set -e; npm test; ls",
        "set -o pipefail; npm test | tail", "npm test; status=$?; exit $status",
    ]);
}

#[test]
fn a_failure_that_is_owned_up_to_is_seen_if_the_check_ran() {
    let lines = ["cd app && npm test", "npm test && ls", "make && npm test"];
    let found = lines.map(|line| weighed("npm test", Claim::Failed, &[(line, FAILED)], 0));
    assert_eq!(found, [SEEN, SEEN, IN_DOUBT]);
}

#[test]
fn a_check_of_several_commands_is_weighed_as_one() {
    for (check, line, evidence) in [
        ("a && b", ("cd app && a && b | tail", DONE), HIDDEN),
        ("a && b", ("cd app && a && b", FAILED), CONTRADICTED),
        ("a && b", ("a && b; ls", DONE), IN_DOUBT),
        ("for f in *; do sh $f; done", ("for f in *; do sh $f; done", DONE), SEEN),
    ] {
        assert_eq!(weighed(check, Claim::Passed, &[line], 0), evidence, "{line:?}");
    }
}

#[test]
fn the_line_that_makes_the_proof_shows_the_check_just_before_it() {
    assert_eq!(after(&[("cd app && npm test && v-code proof --base main", None)], 9), SEEN);
    each_gives(IN_DOUBT, None, &["make || npm test && v-code proof", "npm test; v-code proof"]);
}

#[test]
fn the_latest_run_counts_and_a_later_change_makes_it_stale() {
    let (good, bad, mixed) = (("npm test", DONE), ("npm test", FAILED), ("npm test && make", FAILED));
    assert_eq!(
        [after(&[bad, good], 0), after(&[good, bad], 0), after(&[good, mixed], 0), after(&[good], 6)],
        [SEEN, CONTRADICTED, IN_DOUBT, Some(Evidence::Stale)]
    );
}

#[test]
fn no_line_panics() {
    proptest::proptest!(crate::seeded(2_000), |(line in "([aé2 \\\\'\"`$#&|;<>\n(){}]|if |fi|exit|; a;){0,12}")| {
        for state in [DONE, FAILED, None] {
            weighed("a", Claim::Passed, &[(&line, state)], 0);
        }
    });
    for opener in ["(", "$("] {
        assert_ne!(after(&[(&(opener.repeat(100_000) + "npm test"), DONE)], 0), SEEN);
    }
}
