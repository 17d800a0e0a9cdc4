//! The counts of passes and failures in a result's words.

use crate::model::Claim;

const GOOD: &str = "ok okay pass passed passes passing clean green success succeeded successful";
const BAD: &str = "fail failed fails failing failure failures error errors errored red broken crash crashed crashes \
                   panicked aborted killed segfault segfaulted timed issue issues problem problems";
const ZERO: &str = "no none nothing zero without";
const FILLERS: &str = "test tests it they all new was with exit exited code status";

/// What is counted, and how many if it says.
pub type Tally = (Claim, Option<u64>);

pub fn is_listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

pub fn words(clause: &str) -> impl Iterator<Item = &str> {
    clause.split(|c: char| !c.is_alphanumeric() && c != '/').filter(|word| !word.is_empty())
}

pub fn kind(word: &str) -> Option<Claim> {
    is_listed(GOOD, word).then_some(Claim::Passed).or(is_listed(BAD, word).then_some(Claim::Failed))
}

pub fn is_of_counts(word: &str) -> bool {
    kind(word).is_some() || count(word).is_some() || fraction(word).is_some() || is_listed(FILLERS, word)
}

/// Makes one word of `1,204`, of `1 000` and of `11 of 12`.
pub fn with_whole_numbers(result: &str) -> String {
    let (mut whole, mut rest) = (String::new(), result);
    while let Some(c) = rest.chars().next() {
        let is_digit = |c: char| c.is_ascii_digit();
        let is_after_number = whole.ends_with(is_digit);
        let total = [" of ", " out of "].iter().find_map(|of| rest.strip_prefix(of));
        if let Some(total) = total.filter(|total| is_after_number && total.starts_with(is_digit)) {
            whole.push('/');
            rest = total;
            continue;
        }
        rest = &rest[c.len_utf8()..];
        let digits = rest.len() - rest.trim_start_matches(is_digit).len();
        // Other signs than a comma also part two numbers, but no number starts with a zero.
        let is_grouping =
            (c == ',' && digits == 3) || (!c.is_alphanumeric() && digits > 1 && rest.starts_with('0'));
        if !(is_after_number && is_grouping) {
            whole.push(c);
        }
    }
    whole
}

/// Takes `pass 12 fail 0`, `12 tests passed`, `no errors`, `2 did not pass`, `11/12` and `exit 1`.
pub fn tallies(clause: &str) -> Vec<Tally> {
    let (mut found, mut number) = (Vec::new(), None);
    let mut words = words(clause).peekable();
    while let Some(word) = words.next() {
        if let Some((part, all)) = fraction(word) {
            words.next_if(|next| matches!(*next, "test" | "tests"));
            let has_failed = words.next_if(|next| kind(next).is_some()).and_then(kind) == Some(Claim::Failed);
            let failed = if has_failed { part } else { all.saturating_sub(part) };
            found.extend([(Claim::Passed, Some(all.saturating_sub(failed))), (Claim::Failed, Some(failed))]);
        } else if let Some(count) = count(word) {
            number = Some(count);
        } else if word == "not" && words.next_if(|next| kind(next) == Some(Claim::Passed)).is_some() {
            found.push((Claim::Failed, number.take()));
        } else if matches!(word, "exit" | "exited") {
            while words.next_if(|next| matches!(*next, "code" | "with" | "status")).is_some() {}
            let status = words.next_if(|next| count(next).is_some()).and_then(count);
            found.extend(status.map(|status| (Claim::Failed, Some(status))));
        } else if let Some(kind) = kind(word) {
            words.next_if(|next| matches!(*next, "code" | "with" | "status"));
            let takes_next = number.is_none() && !matches!(word, "ok" | "okay");
            let following =
                words.next_if(|next| takes_next && (*next == "none" || next.parse::<u64>().is_ok()));
            found.push((kind, number.take().or(following.and_then(count))));
        }
    }
    found
}

fn count(word: &str) -> Option<u64> {
    word.parse().ok().or(is_listed(ZERO, word).then_some(0))
}

fn fraction(word: &str) -> Option<(u64, u64)> {
    let (part, all) = word.split_once('/')?;
    Some((part.parse().ok()?, all.parse().ok()?))
}
