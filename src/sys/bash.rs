//! Parses a shell line with tree-sitter, and keeps from that the input that its C scanner cannot survive.

use tree_sitter::{Node, Parser, Tree};

const MAX_BYTES: usize = 64 * 1024;

/// The syntax tree of a line that has no errors.
pub fn parse(line: &str) -> Option<Tree> {
    let has_controls = line.contains(|c: char| c.is_ascii_control() && c != '\n' && c != '\t');
    if line.len() > MAX_BYTES || has_controls {
        return None;
    }
    // The scanner passes code points to `isdigit`, which is undefined beyond a byte. To the shell they
    // are all just letters, so masking them changes neither the structure nor the offsets.
    let masked: Vec<u8> = line.bytes().map(|byte| if byte.is_ascii() { byte } else { b'x' }).collect();
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok()?;
    parser.parse(masked, None).filter(|tree| !tree.root_node().has_error())
}

pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.children(&mut node.walk()).collect()
}
