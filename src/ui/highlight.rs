//! Colouring code. The grammars load on first use and run off the loop; until then code is plain.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::rc::Rc;
use std::sync::LazyLock;

use two_face::re_exports::syntect::easy::ScopeRegionIterator;
use two_face::re_exports::syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxSet};

use super::errands::{Errands, Wakeup};
use crate::config::Role;

/// Past these, grammars get slow and nobody is reading.
const LARGEST_BLOCK: usize = 64 * 1024;
const LONGEST_LINE: usize = 2_000;
const MOST_KEPT: usize = 500;

/// Scopes become the theme's own few colours. The innermost scope that is listed decides.
const ROLES: &[(&str, Option<Role>)] = &[
    ("comment", Some(Role::Comment)),
    ("string", Some(Role::Literal)),
    ("constant", Some(Role::Literal)),
    ("keyword.operator", None),
    ("keyword", Some(Role::Keyword)),
    ("storage", Some(Role::Keyword)),
    ("entity.name", Some(Role::Name)),
    ("support", Some(Role::Name)),
    ("variable.function", Some(Role::Name)),
    ("markup.inserted", Some(Role::Added)),
    ("markup.deleted", Some(Role::Removed)),
];

static GRAMMARS: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);

/// Runs of bytes that together cover the code, or none for a language that we do not know.
pub type Runs = Vec<(usize, Option<Role>)>;

pub struct Highlighter {
    /// `None` while it is being worked out.
    blocks: RefCell<HashMap<u64, Option<Rc<Runs>>>>,
    hasher: RandomState,
    errands: Errands<(u64, Runs)>,
    arrivals: Cell<u64>,
}

impl Highlighter {
    pub fn new(wake_loop: Wakeup) -> Self {
        Self {
            blocks: RefCell::default(),
            hasher: RandomState::new(),
            errands: Errands::new(wake_loop),
            arrivals: Cell::new(0),
        }
    }

    /// `None` means not yet: ask again when [`Self::arrivals`] has changed.
    pub fn runs(&self, language: &str, code: &str) -> Option<Rc<Runs>> {
        if language.is_empty()
            || code.len() > LARGEST_BLOCK
            || code.lines().any(|line| line.len() > LONGEST_LINE)
        {
            return Some(Rc::default());
        }
        let (key, mut blocks) = (self.hasher.hash_one((language, code)), self.blocks.borrow_mut());
        if blocks.len() > MOST_KEPT {
            blocks.retain(|_, runs| runs.is_none());
        }
        let order = || {
            let (language, code) = (language.to_owned(), code.to_owned());
            self.errands.run(move || (key, runs(&language, &code).unwrap_or_default()));
            None
        };
        blocks.entry(key).or_insert_with(order).clone()
    }

    pub fn arrivals(&self) -> u64 {
        self.arrivals.get()
    }

    /// Says whether anything has arrived.
    pub fn collect(&self) -> bool {
        let arrived = self.errands.collect();
        self.arrivals.set(self.arrivals() + arrived.len() as u64);
        let any = !arrived.is_empty();
        self.blocks.borrow_mut().extend(arrived.into_iter().map(|(key, runs)| (key, Some(Rc::new(runs)))));
        any
    }
}

fn runs(language: &str, code: &str) -> Option<Runs> {
    let roles: Vec<_> =
        ROLES.iter().filter_map(|(scope, role)| Some((Scope::new(scope).ok()?, *role))).collect();
    let role =
        |scope: &Scope| roles.iter().find(|(listed, _)| listed.is_prefix_of(*scope)).map(|(_, role)| *role);
    let (mut parser, mut stack, mut runs) =
        (ParseState::new(GRAMMARS.find_syntax_by_token(language)?), ScopeStack::new(), Runs::new());
    for line in code.split_inclusive('\n') {
        for (text, change) in ScopeRegionIterator::new(&parser.parse_line(line, &GRAMMARS).ok()?, line) {
            stack.apply(change).ok()?;
            runs.push((text.len(), stack.as_slice().iter().rev().find_map(role).flatten()));
        }
    }
    Some(runs)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keywords_literals_and_comments_get_their_roles() {
        let (code, mut at) = ("true // x\n", 0);
        let piece = |(length, role)| {
            at += length;
            (&code[at - length..at], role)
        };
        let pieces: Vec<_> = runs("json", code).unwrap().into_iter().map(piece).collect();
        assert!(
            pieces.contains(&("true", Some(Role::Literal))) && pieces.contains(&("//", Some(Role::Comment)))
        );
        assert_eq!((at, runs("no-such-language", code)), (code.len(), None));
    }
}
