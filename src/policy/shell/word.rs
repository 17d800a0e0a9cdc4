//! Removes the quotes from one shell word, and tells how much of its value is known.

use std::ops::Range;
use std::path::Path;
use std::str::Chars;

use tree_sitter::Node;

use crate::sys::bash::children;

/// Stands for any run of characters in a pattern's shape. No command line holds it.
pub const WILDCARD: char = '\0';

pub enum Word {
    Text(String),
    /// A glob. `shape` matches at least all that `text` does.
    Pattern {
        text: String,
        shape: String,
    },
    /// Expanding it runs nothing but its substitutions, yet may give any words at all.
    Unknown,
}

/// The outermost `$(…)` in a word, provided that all its other parts are of the plain kinds.
pub fn substitutions(word: Node<'_>) -> Option<Vec<Node<'_>>> {
    let (mut found, mut pending) = (Vec::new(), vec![word]);
    while let Some(node) = pending.pop() {
        match node.kind() {
            "command_substitution" => found.push(node),
            "variable_assignment"
            | "command_name"
            | "concatenation"
            | "string"
            | "simple_expansion"
            | "expansion" => pending.extend(children(node)),
            "word"
            | "number"
            | "raw_string"
            | "ansi_c_string"
            | "string_content"
            | "variable_name"
            | "special_variable_name" => {}
            _ if !node.is_named() => {}
            _ => return None,
        }
    }
    Some(found)
}

/// Fails unless the shell too would take `source` for exactly one word, with no substitutions but those
/// whose parentheses are at the given ranges.
pub fn read(source: &str, substitutions: &[Range<usize>], home: &Path) -> Option<Word> {
    let mut lexer = Lexer {
        source,
        substitutions,
        rest: source.chars(),
        text: String::new(),
        shape: String::new(),
        in_brackets: false,
        unknown: false,
    };
    if source == "~" || source.starts_with("~/") {
        lexer.rest.next();
        home.to_str()?.chars().for_each(|c| lexer.push(c));
    } else {
        // `~user`, and zsh's `=program`.
        lexer.unknown = source.starts_with(['~', '=']);
    }
    (!source.starts_with('#')).then(|| lexer.unquoted())??;
    let Lexer { text, shape, unknown, .. } = lexer;
    Some(match (unknown, shape.contains(WILDCARD)) {
        (true, _) => Word::Unknown,
        (false, true) => Word::Pattern { text, shape },
        (false, false) => Word::Text(text),
    })
}

struct Lexer<'a> {
    source: &'a str,
    substitutions: &'a [Range<usize>],
    rest: Chars<'a>,
    text: String,
    shape: String,
    /// From a `[` to the end of that file name, the shape matches anything.
    in_brackets: bool,
    unknown: bool,
}

impl Lexer<'_> {
    fn unquoted(&mut self) -> Option<()> {
        while let Some(c) = self.rest.next() {
            match c {
                ' ' | '\t' | '\n' | ';' | '&' | '|' | '<' | '>' | '(' | ')' | '`' => return None,
                '\\' => self.escaped().map(|c| self.push(c))?,
                '\'' => self.single_quoted()?,
                '"' => self.double_quoted()?,
                '$' if self.eat('\'') => self.c_quoted()?,
                '$' => self.expansion()?,
                '*' | '?' | '[' => self.push_wildcard(c),
                '{' => {
                    let (within, _) = self.rest.as_str().rsplit_once('}').unwrap_or_default();
                    self.unknown |= within.contains(',') || within.contains("..");
                    self.push(c);
                }
                _ => self.push(c),
            }
        }
        Some(())
    }

    fn single_quoted(&mut self) -> Option<()> {
        while !self.eat('\'') {
            self.rest.next().map(|c| self.push(c))?;
        }
        Some(())
    }

    fn double_quoted(&mut self) -> Option<()> {
        loop {
            match self.rest.next()? {
                '"' => return Some(()),
                '`' => return None,
                '\\' => {
                    let c = self.escaped()?;
                    if !matches!(c, '$' | '`' | '"' | '\\') {
                        self.push('\\');
                    }
                    self.push(c);
                }
                '$' if self.is_at_any(&["\"", " ", "|", ")", "/", "\\|"]) => self.push('$'),
                '$' => self.expansion()?,
                c => self.push(c),
            }
        }
    }

    fn c_quoted(&mut self) -> Option<()> {
        loop {
            match self.rest.next()? {
                '\'' => return Some(()),
                '\\' => match self.escaped()? {
                    'n' => self.push('\n'),
                    't' => self.push('\t'),
                    c @ ('\\' | '\'' | '"') => self.push(c),
                    _ => self.unknown = true,
                },
                c => self.push(c),
            }
        }
    }

    /// After a `$`: a substitution, `name`, `{name}` or `?`. Other forms can assign or run.
    fn expansion(&mut self) -> Option<()> {
        let offset = self.source.len() - self.rest.as_str().len();
        if let Some(substitution) = self.substitutions.iter().find(|range| range.start == offset) {
            self.rest = self.source.get(substitution.end..)?.chars();
        } else if !self.eat('?') {
            let braced = self.eat('{');
            let before = self.rest.as_str();
            let after = before.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
            self.rest = after.chars();
            (after.len() < before.len() && (!braced || self.eat('}'))).then_some(())?;
        }
        self.unknown = true;
        // To zsh this is a subscript, and so arithmetic.
        (!self.is_at_any(&["["])).then_some(())
    }

    /// A line continuation could split any of the tokens that are looked for here.
    fn escaped(&mut self) -> Option<char> {
        self.rest.next().filter(|&c| c != '\n')
    }

    fn push(&mut self, c: char) {
        self.in_brackets &= c != '/';
        self.text.push(c);
        if !self.in_brackets {
            self.shape.push(c);
        }
    }

    fn push_wildcard(&mut self, c: char) {
        // In zsh `**` descends to any depth.
        self.unknown |= c == '*' && self.is_at_any(&["*"]);
        self.in_brackets |= c == '[';
        self.text.push(c);
        self.shape.push(WILDCARD);
    }

    fn is_at_any(&self, prefixes: &[&str]) -> bool {
        prefixes.iter().any(|prefix| self.rest.as_str().starts_with(prefix))
    }

    fn eat(&mut self, c: char) -> bool {
        self.rest.as_str().strip_prefix(c).map(|rest| self.rest = rest.chars()).is_some()
    }
}
