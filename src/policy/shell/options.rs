//! Splits a program's arguments into options and operands, accepting only the options listed.

use super::Argument;
use crate::policy::paths::{Access, Touch};

/// The options of one program that neither write, run, follow links nor name a file to read.
///
/// Both lists are separated by spaces. Names must match in full, so an abbreviation is refused.
pub struct Options {
    /// These stand alone, or have their value after `=`.
    pub flags: &'static str,
    /// These always take a value, which may be the next argument.
    pub valued: &'static str,
}

#[derive(Default)]
pub struct Parsed<'a> {
    /// Each option, with its value if it has one.
    given: Vec<(&'static str, &'a str)>,
    pub operands: Vec<&'a Argument>,
}

impl Options {
    pub fn parse<'a>(&self, arguments: &'a [Argument]) -> Option<Parsed<'a>> {
        let mut parsed = Parsed::default();
        let mut arguments = arguments.iter();
        while let Some(argument) = arguments.next() {
            match argument {
                Argument::Unknown => return None,
                Argument::Text(text) if text == "--" => parsed.operands.extend(&mut arguments),
                Argument::Text(text) if text.starts_with('-') && text != "-" => {
                    if self.read(text, &mut parsed.given)? == Value::Follows {
                        // Should some version of the program take no value here, it would see an option.
                        parsed.given.last_mut()?.1 =
                            arguments.next()?.text().filter(|value| !looks_like_option(value))?;
                    }
                }
                _ => parsed.operands.push(argument),
            }
        }
        Some(parsed)
    }

    /// Reads one `--name`, `--name=value` or cluster of letters.
    fn read<'a>(&self, text: &'a str, given: &mut Vec<(&'static str, &'a str)>) -> Option<Value> {
        if text.starts_with("--") || listed(self.flags, text).is_some() {
            let (name, value) = text.split_once('=').unwrap_or((text, ""));
            let valued = listed(self.valued, name);
            given.push((valued.or(listed(self.flags, name))?, value));
            return Some(if valued.is_some() && name == text { Value::Follows } else { Value::Settled });
        }
        // Digits are a count, as in `head -20` or `git diff -U0`.
        for (at, letter) in text.char_indices().skip(1).filter(|(_, c)| !c.is_ascii_digit()) {
            let name = format!("-{letter}");
            if let Some(valued) = listed(self.valued, &name) {
                given.push((valued, &text[at + 1..]));
                return Some(if at + 1 == text.len() { Value::Follows } else { Value::Settled });
            }
            given.push((listed(self.flags, &name)?, ""));
        }
        Some(Value::Settled)
    }
}

#[derive(PartialEq, Eq)]
enum Value {
    Follows,
    Settled,
}

impl Parsed<'_> {
    pub fn has_any(&self, names: &str) -> bool {
        self.values(names).next().is_some()
    }

    pub fn values(&self, names: &str) -> impl Iterator<Item = &str> {
        self.given.iter().filter(move |(name, _)| listed(names, name).is_some()).map(|&(_, value)| value)
    }

    /// Takes off the first operand, which is a pattern or a script rather than a path.
    pub fn take_first(&mut self) -> Option<&str> {
        (!self.operands.is_empty()).then(|| self.operands.remove(0))?.text()
    }

    pub fn paths(&self, access: Access) -> Option<Vec<Touch>> {
        let mut touches = Vec::new();
        for operand in &self.operands {
            touches.extend(operand.paths()?.iter().map(|path| (access, path.into())));
        }
        Some(touches)
    }

    pub fn paths_or_here(&self, access: Access) -> Option<Vec<Touch>> {
        if self.operands.is_empty() { Some(vec![(access, ".".into())]) } else { self.paths(access) }
    }
}

impl<'a> From<&'a [Argument]> for Parsed<'a> {
    fn from(operands: &'a [Argument]) -> Self {
        Self { given: Vec::new(), operands: operands.iter().collect() }
    }
}

pub fn listed<'a>(names: &'a str, name: &str) -> Option<&'a str> {
    names.split_ascii_whitespace().find(|listed| *listed == name)
}

fn looks_like_option(text: &str) -> bool {
    text.strip_prefix('-').is_some_and(|rest| !rest.chars().all(|c| c.is_ascii_digit()))
}
