//! The full-text index of all conversations.

use regex::RegexBuilder;
use rusqlite::{Connection, params};
use unicode_width::UnicodeWidthChar;

use super::Store;
use crate::model::{TabId, text};

const MOST_WORDS: usize = 32;
/// How far a caller that may see few tabs is searched for.
const MOST_SKIPPED: usize = 50_000;
const EXCERPT_WIDTH: usize = 160;

#[derive(Debug, PartialEq)]
pub struct Passage {
    pub tab: TabId,
    pub generation: u32,
    pub item: u32,
    pub who: String,
    pub words: String,
}

pub(super) fn add(
    db: &Connection,
    Passage { tab, generation, item, who, words }: &Passage,
) -> rusqlite::Result<()> {
    let insert = "INSERT INTO passages (tab, generation, item, who, words) VALUES (?, ?, ?, ?, ?)";
    let number = db.prepare_cached(insert)?.insert(params![tab.to_string(), generation, item, who, words])?;
    db.prepare_cached("INSERT INTO search (rowid, words) VALUES (?, ?)")?
        .execute(params![number, spaced(words)])
        .map(drop)
}

/// Chinese and Japanese have no spaces, so each of their characters counts as a word.
fn spaced(words: &str) -> String {
    let mut spaced = String::with_capacity(words.len());
    for c in words.chars() {
        match c {
            '\0' => spaced.push(' '),
            _ if !c.is_ascii() && c.width() == Some(2) => spaced.extend([' ', c, ' ']),
            _ => spaced.push(c),
        }
    }
    spaced
}

impl Store {
    /// The newest passages that hold every word, each with its time and cut to an excerpt. The last word may be unfinished.
    pub fn search(
        &self,
        query: &str,
        most: usize,
        is_wanted: impl Fn(TabId) -> bool,
    ) -> anyhow::Result<Vec<(Passage, u64)>> {
        let words = query.split_whitespace().filter(|word| word.contains(char::is_alphanumeric));
        let words: Vec<_> =
            words.take(MOST_WORDS).map(|word| &word[..word.floor_char_boundary(200)]).collect();
        let Some(last) = words.last() else { return Ok(Vec::new()) };
        // Inside quotes nothing is syntax.
        let phrases: Vec<_> =
            words.iter().map(|word| format!("\"{}\"", spaced(word).replace('"', " "))).collect();
        let is_open =
            last.chars().rev().take_while(|c| c.is_alphanumeric() && c.width() == Some(1)).count() > 1;
        let expression = phrases.join(" ") + if is_open { "*" } else { "" };
        let first = regex::escape(words[0].trim_matches(|c: char| !c.is_alphanumeric()));
        let first = RegexBuilder::new(&first).case_insensitive(true).build()?;

        let mut select = self.db.prepare_cached(
            "SELECT tab, generation, item, who, passages.words, at FROM search JOIN passages ON number = search.rowid
             WHERE search MATCH ? ORDER BY search.rowid DESC LIMIT ?",
        )?;
        let mut rows =
            select.query(params![expression, most.saturating_add(MOST_SKIPPED).min(1 << 30) as i64])?;
        let mut found = Vec::new();
        while found.len() < most
            && let Some(row) = rows.next()?
        {
            let Some(tab) = row.get_ref(0)?.as_str()?.parse().ok().filter(|tab| is_wanted(*tab)) else {
                continue;
            };
            let words = row.get_ref(4)?.as_str()?;
            let words = excerpt(words, first.find(words).map_or(0, |found| found.start()));
            let passage =
                Passage { tab, generation: row.get(1)?, item: row.get(2)?, who: row.get(3)?, words };
            found.push((passage, row.get::<_, i64>(5)?.cast_unsigned()));
        }
        Ok(found)
    }
}

fn excerpt(words: &str, around: usize) -> String {
    let start = words.floor_char_boundary(around.saturating_sub(24));
    match words[start..around].find(char::is_whitespace) {
        _ if start == 0 => text::one_line(words, EXCERPT_WIDTH),
        gap => format!("…{}", text::one_line(&words[start + gap.unwrap_or(0)..], EXCERPT_WIDTH)),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn holding(texts: &[&str]) -> Store {
        let store = Store::open(":memory:".as_ref()).unwrap();
        for (words, item) in texts.iter().zip(0..) {
            let passage = Passage {
                tab: TabId::new(1),
                generation: 0,
                item,
                who: String::new(),
                words: (*words).into(),
            };
            add(&store.db, &passage).unwrap();
        }
        store
    }

    #[test]
    fn every_word_must_be_there_in_any_case_and_script() {
        let store = holding(&["Fix the Café login", "src/auth/login.ts OR NOT", "ログイン画面を直す"]);
        let items =
            |query| Vec::from_iter(store.search(query, 9, |_| true).unwrap().iter().map(|hit| hit.0.item));
        assert_eq!(
            [items("LOGI"), items("login cafe"), items("auth/login.ts \"NOT"), items("画面"), items("* -")],
            [&[1, 0][..], &[0], &[1], &[2], &[]]
        );
    }

    #[test]
    fn any_text_is_a_valid_search() {
        let store = holding(&["a b"]);
        proptest!(crate::seeded(500), |(query in prop_oneof![any::<String>(), "[ab\"*^:(){}+ \0-]{0,12}( NEAR| AND)?"])| {
            prop_assert!(store.search(&query, 9, |_| true).is_ok());
        });
    }
}
