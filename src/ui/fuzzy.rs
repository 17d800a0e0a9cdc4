//! Finding things by what is typed.

use std::cmp::Reverse;

use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};
use regex::{Regex, RegexBuilder};

/// A pattern for exactly these words. Small letters fit capitals too, unless it has some of its own.
pub fn exactly(words: &str) -> Option<Regex> {
    let pattern = RegexBuilder::new(&regex::escape(words))
        .case_insensitive(!words.contains(char::is_uppercase))
        .build();
    pattern.ok().filter(|_| !words.is_empty())
}

/// A pattern for any of the words in `text`, in either case.
pub fn any_word(text: &str) -> Option<Regex> {
    let words: Vec<_> = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    RegexBuilder::new(&words.join("|")).case_insensitive(true).build().ok().filter(|_| !words.is_empty())
}

/// The indices of the best `most` candidates. Those that fit equally well keep their order.
pub fn best<'a>(query: &str, candidates: impl Iterator<Item = &'a str>, most: usize) -> Vec<usize> {
    if query.trim().is_empty() {
        return (0..candidates.take(most).count()).collect();
    }
    let pattern = Pattern::new(query, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy);
    let (mut matcher, mut chars) = (Matcher::new(Config::DEFAULT.match_paths()), Vec::new());
    let score =
        |(at, text)| Some((Reverse(pattern.score(Utf32Str::new(text, &mut chars), &mut matcher)?), at));
    let mut scored: Vec<_> = candidates.enumerate().filter_map(score).collect();
    if scored.len() > most {
        scored.select_nth_unstable(most);
        scored.truncate(most);
    }
    scored.sort_unstable();
    scored.into_iter().map(|(_, at)| at).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_closest_fit_comes_first() {
        let files = ["docs/long-guide-index.md", "src/main.rs", "src/auth/login.ts"];
        assert_eq!(super::best("login", files.into_iter(), 5), [2, 0]);
    }
}
