//! Which key runs which command, and where.

use super::file::{BuiltIn, Entry};
use super::{Command, Key};

pub(super) const DEFAULT: &str = "default";
pub(super) const BUILT_IN: BuiltIn = &[
    (DEFAULT, include_str!("../../keymaps/default.toml")),
    ("ctrl-a", include_str!("../../keymaps/ctrl-a.toml")),
    ("no-prefix", include_str!("../../keymaps/no-prefix.toml")),
];

/// A table of a keymap file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Prefixed,
    /// Everywhere, with no prefix.
    Global,
    Transcript,
    Terminal,
}

#[derive(Debug, Default)]
pub struct Keymap {
    prefix: Option<Key>,
    /// In the order of their files, so that a command's first key is the one to show.
    bindings: Vec<(Scope, Key, Command)>,
}

impl Keymap {
    pub fn prefix(&self) -> Option<Key> {
        self.prefix
    }

    pub fn command(&self, scope: Scope, key: Key) -> Option<Command> {
        self.bindings.iter().find(|binding| (binding.0, binding.1) == (scope, key)).map(|binding| binding.2)
    }

    /// The keys that run `command` in `scope`, as the screen names them.
    pub fn keys(&self, scope: Scope, command: Command) -> impl Iterator<Item = String> {
        let bound = self.bindings.iter().filter(move |binding| (binding.0, binding.2) == (scope, command));
        bound.filter_map(move |(_, key, _)| match scope {
            Scope::Prefixed => Some(format!("{} {key}", self.prefix?)),
            _ => Some(key.to_string()),
        })
    }

    /// The handiest way to run `command` from `scope`.
    pub fn shortest(&self, scope: Scope, command: Command) -> Option<String> {
        [scope, Scope::Global, Scope::Prefixed].into_iter().find_map(|scope| self.keys(scope, command).next())
    }

    pub(super) fn set(&mut self, entry: &Entry<'_>) -> Result<(), String> {
        let value: String = entry.value()?;
        let value = Some(value.trim()).filter(|value| *value != "none");
        let (scope, key) = match entry.keys[..] {
            ["prefix"] => {
                self.prefix = value.map(str::parse).transpose()?;
                return Ok(());
            }
            ["prefixed", key] => (Scope::Prefixed, key.parse()?),
            ["global", key] => (Scope::Global, key.parse()?),
            ["transcript", key] => (Scope::Transcript, key.parse()?),
            ["terminal", key] => (Scope::Terminal, key.parse()?),
            _ => {
                return Err(format!(
                    "`{}` belongs under [prefixed], [global], [transcript] or [terminal]",
                    entry.name()
                ));
            }
        };
        let command = value.map(str::parse).transpose()?;
        self.bindings.retain(|binding| (binding.0, binding.1) != (scope, key));
        self.bindings.extend(command.map(|command| (scope, key, command)));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::fmt::Write;

    use super::*;
    use crate::config::{Config, Paths};

    #[test]
    fn the_manual_lists_every_command_with_its_keys() {
        let keymap = Config::load(&Paths::at("/nowhere".into(), "/nowhere".into())).keymap;
        let mut table = String::new();
        for &(command, name, meaning) in Command::TABLE {
            let keys = |scope| {
                keymap.keys(scope, command).map(|key| format!("`{key}`")).collect::<Vec<_>>().join(" ")
            };
            _ = writeln!(
                table,
                "| {meaning} | {} | {} | `{name}` |",
                keys(Scope::Prefixed),
                keys(Scope::Transcript)
            );
        }
        assert!(include_str!("../../docs/keys.md").contains(&table), "docs/keys.md should hold:\n{table}");
    }
}
