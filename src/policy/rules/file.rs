//! One `settings.json`: its rules and its hooks.

use std::path::Path;

use jsonc_parser::cst::CstInputValue;

use super::rule::{Effect, Rule};
use crate::config::jsonc::{self, Node};
use crate::policy::hooks::{Hook, Moment};
use crate::policy::paths::resolve;

/// Events of Claude Code's that guard no action.
const OTHER_EVENTS: &[&str] =
    &["notification", "precompact", "sessionend", "sessionstart", "subagentstop", "userpromptsubmit"];

#[derive(Default)]
pub struct SettingsFile {
    pub rules: Vec<Rule>,
    pub hooks: Vec<Hook>,
    /// Entries that were skipped.
    pub problems: Vec<String>,
    /// Those that may have been meant to forbid something.
    pub lost_guards: Vec<String>,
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
                _ => {
                    let content = field.decode::<serde_json::Value>()?.to_string().to_lowercase();
                    let guards = meant(name, &["permissions", "hooks", "deny", "pretooluse"]).is_some()
                        || ["\"deny\"", "\"pretooluse\""].iter().any(|key| content.contains(key));
                    file.skip(unknown(field, name, "\"permissions\" and \"hooks\""), guards);
                    Ok(())
                }
            })
        })?;
        Ok(file)
    }

    fn read_rules(&mut self, permissions: Node<'_>, root: &Path, home: &Path) -> Result<(), String> {
        for (name, list) in permissions.fields()? {
            let effect = match name {
                "allow" => Effect::Allow,
                "deny" => Effect::Deny,
                _ => {
                    let guards = meant(name, &["allow", "disallow"]) != Some("allow");
                    self.skip(unknown(list, name, "\"allow\" and \"deny\""), guards);
                    continue;
                }
            };
            for entry in list.elements() {
                let parse =
                    |text: String| Rule::parse(effect, &text, root, home).map_err(|why| entry.problem(why));
                match entry.decode().and_then(parse) {
                    Ok(rule) => self.rules.push(rule.found_at(entry.place())),
                    Err(problem) => self.skip(problem, effect == Effect::Deny),
                }
            }
        }
        Ok(())
    }

    fn read_hooks(&mut self, hooks: Node<'_>) -> Result<(), String> {
        for (name, list) in hooks.fields()? {
            let Some(moment) = Moment::ALL.into_iter().find(|moment| moment.name() == name) else {
                let events = [&["pretooluse", "posttooluse", "stop"], OTHER_EVENTS].concat();
                let guards = meant(name, &events).is_none_or(|event| event == "pretooluse");
                self.skip(unknown(list, name, "PreToolUse, PostToolUse and Stop"), guards);
                continue;
            };
            for entry in list.elements() {
                let parse =
                    |fields| Hook::new(moment, fields, entry.place()).map_err(|why| entry.problem(why));
                match entry.decode().and_then(parse) {
                    Ok(hook) => {
                        let guards = moment == Moment::Before && hook.matches_nothing();
                        hook.unknown_types().for_each(|why| self.skip(entry.problem(why), guards));
                        self.hooks.push(hook);
                    }
                    Err(problem) => self.skip(problem, moment == Moment::Before),
                }
            }
        }
        Ok(())
    }

    fn skip(&mut self, problem: String, guards: bool) {
        if guards { &mut self.lost_guards } else { &mut self.problems }.push(problem);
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

fn unknown(field: Node<'_>, name: &str, known: &str) -> String {
    field.problem(format!("`{name}` is not known here; there are {known}"))
}

/// The one of these lowercase keys that `name` may be a misspelling of.
fn meant<'a>(name: &str, keys: &[&'a str]) -> Option<&'a str> {
    let name = name.to_lowercase();
    let closest = similar::get_close_matches(name.as_str(), keys, 1, 0.7).pop()?;
    keys.iter().copied().find(|key| *key == closest)
}
