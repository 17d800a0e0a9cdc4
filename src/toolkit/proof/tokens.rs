//! Cutting a shell line into its commands and what joins them.
//!
//! Quotes, comments, substitutions and here-documents hold no command of the line's own.

use std::mem;

/// Of substitutions and of groups, which are read by recursion.
pub const MOST_DEPTH: usize = 32;
const OPERATORS: [&str; 9] = ["&&", "||", "|&", "|", ";", "\n", "&", "(", ")"];
const REDIRECTIONS: [&str; 11] = ["<<<", "<<-", "<<", "&>>", "&>", ">>", ">&", "<&", ">|", ">", "<"];
pub const OPENERS: [&str; 6] = ["if", "for", "while", "until", "case", "select"];
pub const CLOSERS: [&str; 3] = ["fi", "done", "esac"];
const OTHER_KEYWORDS: [&str; 6] = ["then", "elif", "else", "do", "{", "}"];

#[derive(Debug, PartialEq)]
pub enum Token {
    /// Its words, without what only sets it up, times it or sends its output somewhere.
    Command(Vec<String>),
    /// An operator or a keyword. A line break that ends a command is `;`.
    Mark(&'static str),
}

impl Token {
    pub fn words(&self) -> Option<&[String]> {
        match self {
            Self::Command(words) => Some(words),
            Self::Mark(_) => None,
        }
    }

    pub fn program(&self) -> Option<&str> {
        self.words()?.first().map(String::as_str)
    }
}

pub fn tokens(line: &str) -> Vec<Token> {
    let mut tokens = Cutter { rest: line, ..Cutter::default() }.cut().tokens;
    tokens.pop_if(|last| *last == Token::Mark(";"));
    tokens
}

#[derive(Default)]
struct Cutter<'a> {
    rest: &'a str,
    /// How many substitutions it is in.
    depth: usize,
    tokens: Vec<Token>,
    command: Option<Vec<String>>,
    /// The last lines of the here-documents that begin on the next line.
    delimiters: Vec<String>,
}

impl<'a> Cutter<'a> {
    /// Up to the end of the line, or of the substitution that it is in.
    fn cut(mut self) -> Self {
        let mut open_brackets = 0_usize;
        while self.skip_blanks() {
            if self.rest.starts_with('#') {
                self.rest = self.rest.trim_start_matches(|c| c != '\n');
            } else if let Some(redirection) = self.take_redirection() {
                self.skip_blanks();
                let target = unquoted(self.take_word());
                self.delimiters.extend(matches!(redirection, "<<" | "<<-").then_some(target));
                self.command.get_or_insert_default();
            } else if let Some(operator) = self.take_any(&OPERATORS) {
                match operator {
                    "(" => open_brackets += 1,
                    ")" if open_brackets == 0 && self.depth > 0 => break,
                    ")" => open_brackets = open_brackets.saturating_sub(1),
                    _ => {}
                }
                self.add_operator(operator);
            } else {
                let word = self.take_word();
                self.add_word(word);
            }
        }
        self.end_command();
        self
    }

    fn add_word(&mut self, word: &str) {
        let keyword = OPENERS.into_iter().chain(CLOSERS).chain(OTHER_KEYWORDS).find(|each| *each == word);
        match (&self.command, keyword) {
            (None, Some(keyword)) => self.tokens.push(Token::Mark(keyword)),
            (None, None) if word == "time" => {}
            _ => self.command.get_or_insert_default().push(unquoted(word)),
        }
    }

    fn add_operator(&mut self, operator: &'static str) {
        self.end_command();
        match operator {
            "\n" => {
                self.skip_here_documents();
                if self.is_after_group() || matches!(self.tokens.last(), Some(Token::Command(_))) {
                    self.tokens.push(Token::Mark(";"));
                }
            }
            "|&" => self.tokens.push(Token::Mark("|")),
            _ => self.tokens.push(Token::Mark(operator)),
        }
    }

    fn end_command(&mut self) {
        let is_preamble = |word: &String| {
            matches!(&**word, "env" | "time" | "timeout" | "nice")
                || word.contains('=')
                || word.starts_with(|c: char| c.is_ascii_digit())
        };
        // A group's redirections are no command.
        if let Some(words) = self.command.take().filter(|words| !(words.is_empty() && self.is_after_group()))
        {
            self.tokens.push(Token::Command(words.into_iter().skip_while(is_preamble).collect()));
        }
    }

    fn is_after_group(&self) -> bool {
        matches!(self.tokens.last(), Some(Token::Mark(mark)) if [")", "}"].contains(mark) || CLOSERS.contains(mark))
    }

    /// Whether anything is left.
    fn skip_blanks(&mut self) -> bool {
        while self.take_any(&[" ", "\t", "\\\n"]).is_some() {}
        !self.rest.is_empty()
    }

    fn skip_here_documents(&mut self) {
        for delimiter in mem::take(&mut self.delimiters) {
            while !self.rest.is_empty() {
                let (line, rest) = self.rest.split_once('\n').unwrap_or((self.rest, ""));
                self.rest = rest;
                if line.trim_start_matches('\t') == delimiter {
                    break;
                }
            }
        }
    }

    fn take_any(&mut self, choices: &[&'static str]) -> Option<&'static str> {
        let found = choices.iter().find(|choice| self.rest.starts_with(**choice))?;
        self.rest = &self.rest[found.len()..];
        Some(found)
    }

    fn take_redirection(&mut self) -> Option<&'static str> {
        let after_descriptor = self.rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let found = REDIRECTIONS.into_iter().find(|each| after_descriptor.starts_with(each))?;
        self.rest = after_descriptor.strip_prefix(found).filter(|rest| !rest.starts_with('('))?;
        Some(found)
    }

    fn take_word(&mut self) -> &'a str {
        let (start, mut quote) = (self.rest, None);
        while let Some(c) = self.rest.chars().next() {
            let substitutions: &[_] = match quote {
                None => &["$(", "<(", ">("],
                Some('"') => &["$("],
                Some(_) => &[],
            };
            if self.take_any(substitutions).is_some() {
                let inner = Self { rest: self.rest, depth: self.depth + 1, ..Self::default() };
                self.rest = if self.depth < MOST_DEPTH { inner.cut().rest } else { "" };
                continue;
            }
            if quote.is_none() && " \t\n;&|()<>".contains(c) {
                break;
            }
            let mut following = self.rest[c.len_utf8()..].chars();
            match (c, quote) {
                ('\\', _) if quote != Some('\'') => _ = following.next(),
                ('\'' | '"' | '`', None) => quote = Some(c),
                ('$', None) if self.rest.starts_with("${") => quote = Some('}'),
                _ if quote == Some(c) => quote = None,
                _ => {}
            }
            self.rest = following.as_str();
        }
        &start[..start.len() - self.rest.len()]
    }
}

fn unquoted(word: &str) -> String {
    shlex::split(word).map_or_else(|| word.into(), |parts| parts.join(" "))
}
