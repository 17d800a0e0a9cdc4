//! Reads a command line as a flat list of steps.
//!
//! Tree-sitter's grammar is made for highlighting: it groups operators loosely, and at times takes a line
//! break for a space. So its tree only proposes the tokens. Each must be of a listed kind, and the text
//! between them must separate them for the shell as well.

use std::mem;
use std::ops::Range;
use std::path::Path;

use tree_sitter::Node;

use super::word::{self, Word};
use crate::policy::paths::Access;
use crate::sys::bash::{self, children};

const MAX_DEPTH: usize = 100;

/// Lower-case variables that steer zsh or the programs that it starts, as do `*path` and `*_proxy`.
const STEERING_VARIABLES: &[&str] =
    &["aliases", "argv", "commands", "functions", "galiases", "histchars", "options", "prompt", "saliases"];

/// A simple command, an assignment or a subshell.
#[derive(Default)]
pub struct Step {
    pub words: Vec<Word>,
    pub redirects: Vec<(Access, Word)>,
    /// The scripts in its `(…)` and `$(…)`.
    pub subshells: Vec<Vec<Step>>,
    /// What joins it to the next step.
    pub link: Link,
    /// Some of it was not understood, so the fields above are incomplete.
    pub obscure: bool,
    pub source: String,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Link {
    #[default]
    Then,
    And,
    Or,
    Pipe,
}

#[derive(PartialEq, Eq)]
enum Gap {
    Nothing,
    Space,
    LineBreak,
}

pub fn parse(line: &str, home: &Path) -> Vec<Step> {
    let reader = Reader { line, home, position: 0, depth: 0, done: Vec::new(), step: Step::default() };
    bash::parse(line)
        .and_then(|tree| reader.script(&children(tree.root_node()), line.len()))
        .unwrap_or_else(|| vec![Step { obscure: true, source: line.into(), ..Step::default() }])
}

struct Reader<'a> {
    line: &'a str,
    home: &'a Path,
    /// Every byte before this is accounted for.
    position: usize,
    depth: usize,
    done: Vec<Step>,
    step: Step,
}

impl<'a> Reader<'a> {
    fn script(mut self, nodes: &[Node], end: usize) -> Option<Vec<Step>> {
        nodes.iter().for_each(|&node| self.read(node));
        self.skip_to(end)?;
        self.end_step(Link::Then);
        Some(self.done)
    }

    /// Carries on after a part that is not understood, since the rest may still deserve a refusal.
    fn read(&mut self, node: Node) {
        self.depth += 1;
        if self.depth > MAX_DEPTH || self.try_read(node).is_none() {
            self.step.obscure = true;
            self.take(node.byte_range());
        }
        self.depth -= 1;
    }

    fn try_read(&mut self, node: Node) -> Option<()> {
        match node.kind() {
            "list" | "pipeline" | "redirected_statement" | "variable_assignments" => {
                children(node).into_iter().for_each(|child| self.read(child));
                Some(())
            }
            ";" => self.operator(node, Link::Then),
            "&&" => self.operator(node, Link::And),
            "||" => self.operator(node, Link::Or),
            "|" | "|&" => self.operator(node, Link::Pipe),
            "command" => self.command(node),
            "variable_assignment" => self.assignment(node),
            "subshell" => {
                self.begin_step(node)?;
                self.subshell(node).map(|range| self.take(range))
            }
            "file_redirect" | "herestring_redirect" => self.redirect(node),
            "heredoc_redirect" => self.heredoc(node),
            "comment" => {
                let gap = self.skip_to(node.start_byte())?;
                (gap != Gap::Nothing || self.step.source.is_empty()).then(|| self.position = node.end_byte())
            }
            _ => None,
        }
    }

    fn operator(&mut self, node: Node, link: Link) -> Option<()> {
        self.skip_to(node.start_byte())?;
        (self.text(node)? == node.kind() && !self.step.source.is_empty()).then_some(())?;
        self.position = node.end_byte();
        self.end_step(link);
        Some(())
    }

    fn command(&mut self, node: Node) -> Option<()> {
        self.begin_step(node)?;
        for child in children(node) {
            if child.kind().ends_with("_redirect") {
                self.try_read(child)?;
            } else {
                (self.skip_to(child.start_byte())? == Gap::Space || self.position == node.start_byte())
                    .then_some(())?;
                let word = self.word(child)?;
                self.step.words.push(word);
            }
        }
        Some(())
    }

    fn assignment(&mut self, node: Node) -> Option<()> {
        self.skip_to(node.start_byte())?;
        let (name, _) = self.text(node)?.split_once('=')?;
        (is_plain_variable(name) && self.step.words.is_empty()).then_some(())?;
        self.word(node).map(drop)
    }

    fn redirect(&mut self, node: Node) -> Option<()> {
        let (operator, rest) = self.redirect_operator(node)?;
        let [target] = rest[..] else { return None };
        (self.skip_to(target.start_byte())? != Gap::LineBreak).then_some(())?;
        let word = self.word(target)?;
        match operator {
            "<" => self.step.redirects.push((Access::Read, word)),
            ">" | ">>" | ">|" | "&>" | "&>>" => self.step.redirects.push((Access::Edit, word)),
            ">&" if matches!(self.text(target)?, "1" | "2") => {}
            "<<<" => {}
            _ => return None,
        }
        Some(())
    }

    /// Only a quoted delimiter keeps the body from being expanded.
    fn heredoc(&mut self, node: Node) -> Option<()> {
        let ("<<", parts) = self.redirect_operator(node)? else { return None };
        let [start, ref rest_of_line @ .., body, end] = parts[..] else { return None };
        let delimiter = self.text(end)?;
        let quoted =
            [format!("'{delimiter}'"), format!("\"{delimiter}\"")].contains(&self.text(start)?.into());
        let plain = delimiter.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        (quoted && plain && body.kind() == "heredoc_body").then_some(())?;
        (self.skip_to(start.start_byte())? != Gap::LineBreak).then_some(())?;
        self.take(start.byte_range());

        let line_end = self.position + self.line.get(self.position..)?.find('\n')?;
        rest_of_line.iter().for_each(|&part| self.read(part));
        self.skip_to(line_end)?;
        // Tree-sitter and the shell must agree on the line that ends the body.
        let ends_there = line_end + self.line.get(line_end..)?.find(&format!("\n{delimiter}"))? + 1;
        let alone = matches!(self.line.get(end.end_byte()..)?.chars().next(), None | Some('\n'));
        (ends_there == end.start_byte() && alone).then(|| self.position = end.end_byte())
    }

    /// Takes a redirection's descriptor and operator, and returns the operator and the nodes after it.
    fn redirect_operator<'t>(&mut self, node: Node<'t>) -> Option<(&'a str, Vec<Node<'t>>)> {
        // In `0<file` and `{name}>file`, tree-sitter takes the descriptor for an argument.
        let touches_word = self.skip_to(node.start_byte())? == Gap::Nothing;
        if touches_word && self.step.source.ends_with(|c: char| c.is_ascii_digit() || c == '}') {
            return None;
        }
        let mut parts = children(node).into_iter().skip_while(|part| part.kind() == "file_descriptor");
        let operator = parts.next()?;
        let descriptor = self.line.get(node.start_byte()..operator.start_byte())?;
        let numbered = matches!(descriptor, "1" | "2") && !operator.kind().starts_with('&');
        (descriptor.is_empty() || numbered).then_some(())?;
        self.take(node.start_byte()..operator.end_byte());
        Some((self.text(operator)?, parts.collect()))
    }

    fn word(&mut self, node: Node) -> Option<Word> {
        let mut substitutions = Vec::new();
        for substitution in word::substitutions(node)? {
            let range = self.subshell(substitution)?;
            substitutions.push(range.start.checked_sub(node.start_byte())?..range.end - node.start_byte());
        }
        let word = word::read(self.text(node)?, &substitutions, self.home)?;
        self.take(node.byte_range());
        Some(word)
    }

    /// Returns the range of the parentheses and all within them.
    fn subshell(&mut self, node: Node) -> Option<Range<usize>> {
        let [open, ref inside @ .., close] = children(node)[..] else { return None };
        let range = open.end_byte().checked_sub(1)?..close.end_byte();
        let text = self.line.get(range.clone())?;
        // `((` is arithmetic, which can run commands and set variables.
        (text.starts_with('(') && !text.starts_with("((") && text.ends_with(')')).then_some(())?;
        let reader = Reader { position: open.end_byte(), done: Vec::new(), step: Step::default(), ..*self };
        self.step.subshells.push(reader.script(inside, range.end - 1)?);
        Some(range)
    }

    fn begin_step(&mut self, node: Node) -> Option<()> {
        self.skip_to(node.start_byte())?;
        self.step.source.is_empty().then_some(())
    }

    fn end_step(&mut self, link: Link) {
        if !self.step.source.is_empty() || self.step.obscure {
            self.done.push(Step { link, ..mem::take(&mut self.step) });
        }
    }

    /// Passes over what must be blank. A line break ends the step, whatever the tree says.
    fn skip_to(&mut self, end: usize) -> Option<Gap> {
        let blank = self.line.get(self.position..end)?.replace("\\\n", "");
        blank.chars().all(|c| matches!(c, ' ' | '\t' | '\n')).then(|| self.position = end)?;
        if blank.contains('\n') {
            self.end_step(Link::Then);
            return Some(Gap::LineBreak);
        }
        Some(if blank.is_empty() { Gap::Nothing } else { Gap::Space })
    }

    fn take(&mut self, range: Range<usize>) {
        self.position = range.end;
        self.step.source.extend([" ", self.line.get(range).unwrap_or_default()]);
    }

    fn text(&self, node: Node) -> Option<&'a str> {
        self.line.get(node.byte_range())
    }
}

fn is_plain_variable(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_')
        && !(STEERING_VARIABLES.contains(&name) || name.ends_with("path") || name.ends_with("_proxy"))
}
