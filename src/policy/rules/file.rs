//! One `settings.json`: its rules and its hooks.

use std::path::Path;

use jsonc_parser::cst::CstInputValue;

use super::rule::{Effect, Rule};
use crate::config::jsonc::{self, Node};
use crate::policy::hooks::{Hook, Moment};
use crate::policy::paths::resolve;

#[derive(Default)]
pub struct SettingsFile {
    pub rules: Vec<Rule>,
    pub hooks: Vec<Hook>,
    /// Entries that were skipped.
    pub problems: Vec<String>,
}

impl SettingsFile {
    /// Fails if the file as a whole cannot be understood.
    pub fn read(path: &Path, root: &Path, home: &Path) -> Result<Self, String> {
        let mut file = Self::default();
        let [root, home] = &[root, home].map(|folder| resolve(folder).unwrap_or_else(|| folder.into()));
        jsonc::read(path, |top| {
            top.fields()?.try_for_each(|(name, field)| match name {
                "permissions" => file.read_rules(field, root, home),
                "hooks" => file.read_hooks(field),
                "$schema" => Ok(()),
                _ => file.skip(field, name, "\"permissions\" and \"hooks\""),
            })
        })?;
        Ok(file)
    }

    fn read_rules(&mut self, permissions: Node<'_>, root: &Path, home: &Path) -> Result<(), String> {
        permissions.fields()?.try_for_each(|(name, list)| {
            let effect = match name {
                "allow" => Effect::Allow,
                "deny" => Effect::Deny,
                _ => return self.skip(list, name, "\"allow\" and \"deny\""),
            };
            for entry in list.elements() {
                match Rule::parse(effect, &entry.decode::<String>()?, root, home) {
                    Ok(rule) => self.rules.push(rule.found_at(entry.place())),
                    Err(why) => self.problems.push(entry.problem(why)),
                }
            }
            Ok(())
        })
    }

    fn read_hooks(&mut self, hooks: Node<'_>) -> Result<(), String> {
        hooks.fields()?.try_for_each(|(name, list)| {
            let Some(moment) = Moment::ALL.into_iter().find(|moment| moment.name() == name) else {
                return self.skip(list, name, "PreToolUse, PostToolUse and Stop");
            };
            for entry in list.elements() {
                let hook = Hook::new(moment, entry.decode()?, entry.place());
                self.problems.extend(hook.unknown_types().map(|why| entry.problem(why)));
                self.hooks.push(hook);
            }
            Ok(())
        })
    }

    fn skip(&mut self, field: Node<'_>, name: &str, known: &str) -> Result<(), String> {
        self.problems.push(field.problem(format!("`{name}` is not known here; there are {known}")));
        Ok(())
    }

    pub fn add_allowed(path: &Path, rules: &[String]) -> Result<(), String> {
        jsonc::edit(path, 0o666, |top| {
            let list = top.object_value_or_create("permissions")?.array_value_or_create("allow")?;
            let known: Vec<_> = list
                .elements()
                .iter()
                .filter_map(|entry| entry.as_string_lit()?.decoded_value().ok())
                .collect();
            for rule in rules.iter().filter(|rule| !known.contains(rule)) {
                list.append(CstInputValue::from(rule.as_str()));
            }
            Some(())
        })
    }
}
