//! Changing one setting in `config.toml`, without disturbing the rest of the file.

use toml_edit::{DocumentMut, Key, Table, TableLike, Value};

use super::file::Source;
use super::{Paths, Setting, Settings};
use crate::sys::files;

impl Setting {
    /// Writes the value to the user's file, comments and all else kept. An empty one removes the setting.
    /// The name may lead into a table, as `providers.local.base_url` does.
    pub fn write(name: &str, typed: &str, paths: &Paths) -> Result<(), String> {
        let keys = Key::parse(name).unwrap_or_default();
        let (key, tables) = match keys.split_last() {
            Some((key, tables @ [kind, _, ..])) if ["agents", "providers"].contains(&kind.get()) => {
                (key.get(), tables)
            }
            _ => (Self::named(name)?.name, &[][..]),
        };
        let value = (!typed.is_empty()).then(|| Self::parse(name, typed, paths)).transpose()?;
        let path = paths.config();
        let failed = |cause: &dyn std::fmt::Display| format!("cannot change {}: {cause}", path.display());
        let text = files::read_text(&path).map_err(|error| failed(&error))?.unwrap_or_default();
        let mut file: DocumentMut = text.parse().map_err(|error| failed(&error))?;
        let mut implicit = Table::new();
        implicit.set_implicit(true);
        let mut table: &mut dyn TableLike = file.as_table_mut();
        for inner in tables {
            let item = table.entry(inner.get()).or_insert(implicit.clone().into());
            table = item.as_table_like_mut().ok_or_else(|| failed(&format!("`{inner}` is not a table")))?;
        }
        match (value, table.get_mut(key).and_then(|item| item.as_value_mut())) {
            (None, _) => _ = table.remove(key),
            (Some(mut value), Some(old)) => {
                *value.decor_mut() = old.decor().clone();
                *old = value;
            }
            (Some(value), None) => _ = table.insert(key, value.into()),
        }
        files::replace(&path, file.to_string(), 0o600).map_err(|error| failed(&error))
    }

    /// Words are text unless the setting wants a number, a truth or a list.
    fn parse(name: &str, typed: &str, paths: &Paths) -> Result<Value, String> {
        if matches!(name, "theme" | "keymap") {
            let choices = Self::named(name)?.choices(paths);
            if !choices.iter().any(|choice| choice == typed) {
                return Err(format!("there is no {name} `{typed}`; choose from: {}", choices.join(", ")));
            }
        }
        let check = |value: Value| {
            let mut outcome = Ok(value.clone());
            let line = Source::of(format!("{name} = {value}"));
            line.apply(&mut Vec::new(), |entry| {
                Settings::default().set(entry).inspect_err(|why| outcome = Err(why.clone()))
            });
            outcome
        };
        check(typed.into()).or_else(|why| typed.parse().map_or(Err(why), check))
    }
}
