//! A TOML file as a list of entries, each of which can fail alone.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use crate::sys::files;

/// Files compiled into the binary, by name. The first is the default, which all others build on.
pub(super) type BuiltIn = &'static [(&'static str, &'static str)];

pub(super) struct Source {
    path: PathBuf,
    text: String,
}

pub(super) struct Entry<'a> {
    /// The tables that it lies in, then its own key.
    pub keys: Vec<&'a str>,
    offset: usize,
    value: &'a Spanned<DeValue<'a>>,
}

impl Entry<'_> {
    pub fn name(&self) -> String {
        self.keys.join(".")
    }

    pub fn value<T: DeserializeOwned>(&self) -> Result<T, String> {
        T::deserialize(ValueDeserializer::from(self.value.clone()))
            .map_err(|error| format!("{}: {}", self.name(), error.message()))
    }
}

impl Source {
    pub fn of(text: String) -> Self {
        Self { path: PathBuf::new(), text }
    }

    /// The built-in names, then those of the user's other files in `folder`.
    pub fn names(folder: &Path, built_in: BuiltIn) -> Vec<String> {
        let files = folder.read_dir().into_iter().flatten().flatten();
        let mut own: Vec<String> =
            files.filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".toml")?.into())).collect();
        own.retain(|name| built_in.iter().all(|(known, _)| known != name));
        own.sort();
        built_in.iter().map(|(name, _)| (*name).into()).chain(own).collect()
    }

    /// A missing file is no problem.
    pub fn read(path: PathBuf, problems: &mut Vec<String>) -> Option<Self> {
        let text =
            files::read_text(&path).map_err(|error| problems.push(format!("{}: {error}", path.display())));
        Some(Self { text: text.ok()??, path })
    }

    /// The built-in default, the built-in file called `name`, then the user's own of that name.
    pub fn layers(folder: &Path, built_in: BuiltIn, name: &str, problems: &mut Vec<String>) -> Vec<Self> {
        let path = folder.join(format!("{name}.toml"));
        if !path.exists() && built_in.iter().all(|(known, _)| *known != name) {
            let known: Vec<_> = built_in.iter().map(|(known, _)| *known).collect();
            problems.push(format!(
                "{}: no such file; the built-in choices are {}",
                path.display(),
                known.join(", ")
            ));
        }
        let wanted = built_in.iter().filter(|(known, _)| [built_in[0].0, name].contains(known));
        let compiled = wanted.map(|(known, text)| Self { path: known.into(), text: (*text).into() });
        compiled.chain(Self::read(path, problems)).collect()
    }

    pub fn apply(&self, problems: &mut Vec<String>, mut set: impl FnMut(&Entry<'_>) -> Result<(), String>) {
        let line_ends: Vec<_> = memchr::memchr_iter(b'\n', self.text.as_bytes()).collect();
        let line_of = |offset: usize| line_ends.partition_point(|&end| end < offset) + 1;
        let (table, errors) = DeTable::parse_recoverable(&self.text);
        let mut found = std::collections::BTreeMap::new();
        for error in errors {
            found
                .entry(line_of(error.span().map_or(0, |span| span.start)))
                .or_insert(error.message().to_owned());
        }
        let mut entries = Vec::new();
        flatten(table.get_ref(), &[], &mut entries);
        entries.sort_by_key(|entry| entry.offset);
        for entry in entries {
            // What the parser salvages from a broken line is a guess.
            if !found.contains_key(&line_of(entry.offset))
                && let Err(problem) = set(&entry)
            {
                found.insert(line_of(entry.offset), problem);
            }
        }
        problems
            .extend(found.iter().map(|(line, problem)| format!("{}:{line}: {problem}", self.path.display())));
    }
}

fn flatten<'a>(table: &'a DeTable<'a>, within: &[&'a str], entries: &mut Vec<Entry<'a>>) {
    for (key, value) in table {
        let keys = [within, &[key.get_ref().as_ref()]].concat();
        match value.get_ref() {
            DeValue::Table(inner) => flatten(inner, &keys, entries),
            _ => entries.push(Entry { keys, offset: key.span().start, value }),
        }
    }
}
