//! Telling which run each clause of a result speaks of. "Before" alone does not settle that: "2 failed as
//! before" and "crashed before the summary" are of the final run.

use super::tallies::{is_listed, is_of_counts, tallies, words};

/// What "before" may be followed by, besides counts, for it surely to mean an earlier run.
const THE_WORK: &str = "the my this these that fix fixes fixing change changes patch edit edits commit refactor \
                        implementation implementing";
/// In a clause with "before", they carry it on to the final run.
const ONGOING: &str = "as like than too also both still already";
/// Anywhere in a result, they suggest that an earlier failure is still there.
const LINGERING: &str = "still same unchanged unrelated existing preexisting remain remains remaining";

#[derive(Clone, Copy, PartialEq)]
pub enum When {
    Final,
    Earlier,
    Unsure,
}

pub fn clauses(result: &str) -> Vec<(When, &str)> {
    let mut found = Vec::new();
    // Brackets and semicolons set a run apart. Commas are part of one run's counts too.
    for (number, part) in result.split(['(', ')', ';']).enumerate() {
        let is_aside =
            number > 0 && part.split(',').any(|clause| when(clause).is_some_and(|own| own != When::Final));
        let mut unmarked = if is_aside { When::Unsure } else { When::Final };
        for clause in part.split(',') {
            let own = when(clause);
            found.push((own.unwrap_or(unmarked), clause));
            unmarked = match own {
                Some(When::Earlier) if words(clause).next() == Some("before") => When::Earlier,
                Some(When::Earlier) => When::Unsure,
                Some(_) => When::Final,
                None => unmarked,
            };
        }
    }
    // As in "2 failed before, and after".
    let is_echo = |clause| when(clause) == Some(When::Final) && tallies(clause).is_empty();
    if words(result).any(|word| is_listed(LINGERING, word)) || found.iter().any(|(_, clause)| is_echo(clause))
    {
        found
            .iter_mut()
            .filter(|(when, _)| *when == When::Earlier)
            .for_each(|(when, _)| *when = When::Unsure);
    }
    found
}

/// Whether it has nothing but counts, and words that say when.
pub fn is_about_the_run(clause: &str) -> bool {
    let is_known = |word| {
        [ONGOING, "before after now and did not same my change"].iter().any(|list| is_listed(list, word))
    };
    words(clause).all(|word| word != "was" && (is_of_counts(word) || is_known(word)))
}

/// `None` if the clause does not say.
fn when(clause: &str) -> Option<When> {
    let has = |list| words(clause).any(|word| is_listed(list, word));
    let is_plain = |word| word == "before" || is_of_counts(word) || is_listed(THE_WORK, word);
    if !has("before") {
        has("after now").then_some(When::Final)
    } else if has(ONGOING) || clause.contains("before and after") {
        Some(When::Final)
    } else if words(clause).all(is_plain) {
        Some(When::Earlier)
    } else {
        Some(When::Unsure)
    }
}
