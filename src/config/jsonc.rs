//! JSON as people write it, with comments and trailing commas: read with each value's line, and changed in place.

use std::fmt::Display;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;
use jsonc_parser::cst::{CstObject, CstRootNode};
use jsonc_parser::errors::ParseError;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use serde::de::DeserializeOwned;

use crate::sys::files;

/// Two edits at once must not lose each other's change.
static EDITING: Mutex<()> = Mutex::new(());

/// A value within a file. Every error here starts with the file and the line.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    value: &'a Value<'a>,
    path: &'a Path,
    line_ends: &'a [usize],
}

impl<'a> Node<'a> {
    pub fn place(self) -> String {
        let line = self.line_ends.partition_point(|&end| end < self.value.start()) + 1;
        format!("{}:{line}", self.path.display())
    }

    pub fn problem(self, what: impl Display) -> String {
        format!("{}: {what}", self.place())
    }

    /// A name that is given twice comes twice.
    pub fn fields(self) -> Result<impl Iterator<Item = (&'a str, Self)>, String> {
        let object =
            self.value.as_object().ok_or_else(|| self.problem("this should be an object, in { }"))?;
        Ok(object
            .properties
            .iter()
            .map(move |field| (field.name.as_str(), Self { value: &field.value, ..self })))
    }

    /// A lone value counts as a list of one.
    pub fn elements(self) -> impl Iterator<Item = Self> {
        let values = match self.value {
            Value::Array(array) => &array.elements[..],
            Value::NullKeyword(_) => &[],
            lone => std::slice::from_ref(lone),
        };
        values.iter().map(move |value| Self { value, ..self })
    }

    pub fn decode<T: DeserializeOwned>(self) -> Result<T, String> {
        serde_json::from_value(self.value.clone().into()).map_err(|error| self.problem(error))
    }
}

/// Hands the file's top value to `take`, unless the file is missing or empty.
pub fn read(path: &Path, take: impl FnOnce(Node<'_>) -> Result<(), String>) -> Result<(), String> {
    let text = text_of(path)?;
    let parsed = parse_to_ast(&text, &CollectOptions::default(), &ParseOptions::default());
    let line_ends: Vec<_> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
    let top = parsed.map_err(|error| unreadable(path, &error))?.value;
    top.as_ref().map_or(Ok(()), |value| take(Node { value, path, line_ends: &line_ends }))
}

/// For another program's settings, whose faults are not ours to report.
pub fn value(text: &str) -> Option<serde_json::Value> {
    jsonc_parser::parse_to_serde_value(text, &ParseOptions::default()).ok()
}

/// Keeps the comments and the order. `change` gives `None` if it meets a value of the wrong kind.
pub fn edit(
    path: &Path,
    mode_if_new: u32,
    change: impl FnOnce(CstObject) -> Option<()>,
) -> Result<(), String> {
    let _alone = EDITING.lock().unwrap_or_else(PoisonError::into_inner);
    let root = CstRootNode::parse(&text_of(path)?, &ParseOptions::default())
        .map_err(|error| unreadable(path, &error))?;
    root.object_value_or_create().and_then(change).ok_or_else(|| {
        format!("{} does not have the expected shape, so it is left as it is", path.display())
    })?;
    files::replace(path, root.to_string(), mode_if_new)
        .map_err(|error| format!("cannot change {}: {error}", path.display()))
}

fn text_of(path: &Path) -> Result<String, String> {
    files::read_text(path)
        .map(Option::unwrap_or_default)
        .map_err(|error| format!("{}: {error}", path.display()))
}

fn unreadable(path: &Path, error: &ParseError) -> String {
    format!("{}:{}: {}", path.display(), error.line_display(), error.kind())
}
