//! A shell line as its commands and what joins them. Tree-sitter groups operators loosely, so only the order
//! of its nodes is used.

use tree_sitter::Node;

use crate::sys::bash::{self, children};

pub const OPENERS: [&str; 6] = ["if", "for", "while", "until", "case", "select"];
pub const CLOSERS: [&str; 3] = ["fi", "done", "esac"];
const OTHER_MARKS: [&str; 14] =
    ["&&", "||", "|", ";", ";;", "&", "(", ")", "{", "}", "then", "elif", "else", "do"];
/// With those that end in `_statement`. Any other node is one word, and holds no command of the line's own.
const STRUCTURES: &str = "program list pipeline subshell command negated_command declaration_command \
                          function_definition do_group elif_clause else_clause case_item heredoc_redirect";
const WORDLESS: &str =
    "comment herestring_redirect file_descriptor << <<- heredoc_start heredoc_body heredoc_end";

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

    fn can_end_a_statement(&self) -> bool {
        match self {
            Self::Command(_) => true,
            Self::Mark(mark) => [")", "}"].contains(mark) || CLOSERS.contains(mark),
        }
    }
}

/// `None` if it is not valid shell.
pub fn tokens(line: &str) -> Option<Vec<Token>> {
    let tree = bash::parse(line)?;
    let (mut tokens, mut position) = (Vec::new(), 0);
    for (node, is_kept) in leaves(tree.root_node()) {
        let gap = line.get(position..node.start_byte()).unwrap_or_default().replace("\\\n", "");
        if gap.contains('\n') && tokens.last().is_some_and(Token::can_end_a_statement) {
            tokens.push(Token::Mark(";"));
        }
        position = node.end_byte();
        if is_kept {
            add(&mut tokens, node, line.get(node.byte_range())?);
        }
    }
    tokens.pop_if(|last| *last == Token::Mark(";"));
    Some(tokens)
}

/// In the line's order, each with whether it is a word or a mark.
fn leaves(root: Node<'_>) -> Vec<(Node<'_>, bool)> {
    let (mut leaves, mut unread) = (Vec::new(), vec![root]);
    while let Some(node) = unread.pop() {
        let is_among = |kinds: &str| kinds.split(' ').any(|kind| kind == node.kind());
        if is_among(STRUCTURES) || node.kind().ends_with("_statement") {
            unread.extend(children(node).into_iter().rev());
        } else if node.kind() == "file_redirect" {
            // It takes in the command's further words too.
            let target = node.child_by_field_name("destination").unwrap_or(node);
            leaves.extend(
                children(node).into_iter().map(|part| (part, part.start_byte() >= target.end_byte())),
            );
        } else {
            leaves.push((node, !is_among(WORDLESS)));
        }
    }
    leaves
}

fn add(tokens: &mut Vec<Token>, node: Node<'_>, text: &str) {
    let kind = if node.kind() == "|&" { "|" } else { node.kind() };
    if let Some(mark) = OPENERS.into_iter().chain(CLOSERS).chain(OTHER_MARKS).find(|mark| *mark == kind) {
        // The `time` of `time (…)` is no command.
        tokens.pop_if(|last| mark == "(" && *last == Token::Command(Vec::new()));
        return tokens.push(Token::Mark(mark));
    }
    let word = shlex::split(text).map_or_else(|| text.into(), |parts| parts.join(" "));
    let is_preamble = matches!(&*word, "env" | "time" | "timeout" | "nice")
        || word.contains('=')
        || word.starts_with(|c: char| c.is_ascii_digit());
    match tokens.last_mut() {
        Some(Token::Command(words)) => words.extend((!is_preamble || !words.is_empty()).then_some(word)),
        _ => tokens.push(Token::Command(Vec::from_iter((!is_preamble).then_some(word)))),
    }
}
