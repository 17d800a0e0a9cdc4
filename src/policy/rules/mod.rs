//! The rules and hooks in force for a tab. They are read afresh for each decision, so an edit applies at once.

mod file;
mod path_glob;
pub mod rule;

use std::path::{Path, PathBuf};

use self::file::SettingsFile;
use self::rule::{Effect, Rule};
use super::hooks::Hook;
use super::trust::{Claim, Trust};
use crate::config::{Paths, Repository};
use crate::sys::files;

#[derive(Debug, Default)]
pub struct Rulebook {
    pub rules: Vec<Rule>,
    pub hooks: Vec<Hook>,
    /// All that the tab's own repository asks for, in force or not.
    pub claims: Vec<Claim>,
    /// Entries that were skipped.
    pub problems: Vec<String>,
    /// Files and entries that could not be read. They may have forbidden something, so meanwhile everything asks.
    pub unreadable: Vec<String>,
}

impl Rulebook {
    /// The project's `others` folders add their rules, but not their hooks.
    pub fn load(own: &Repository, others: &[PathBuf], paths: &Paths, trust: &Trust) -> Self {
        let mut book = Self::default();
        let personal = book.read(&paths.rules(), &own.root, paths);
        (book.rules, book.hooks) = (personal.rules, personal.hooks);
        let others =
            others.iter().filter(|folder| !folder.starts_with(&own.root)).map(|root| Repository::at(root));
        for repository in [own.clone()].into_iter().chain(others) {
            for path in repository.rules().into_iter().filter(|path| *path != paths.rules()) {
                let SettingsFile { mut rules, mut hooks, .. } = book.read(&path, &repository.root, paths);
                let mut claims = Vec::new();
                let mut is_trusted = |claim: Claim| {
                    claims.push(claim.clone());
                    trust.covers(&repository, &claim)
                };
                rules.retain(|rule| {
                    rule.effect == Effect::Deny || is_trusted(Claim::to_allow(&rule.to_string()))
                });
                hooks.retain(|hook| is_trusted(Claim::of_hook(hook)));
                book.rules.extend(rules);
                if repository == *own {
                    book.hooks.extend(hooks);
                    book.claims.extend(claims);
                }
            }
        }
        // A worktree and its repository mostly have the same ones.
        let mut seen = std::collections::HashSet::new();
        book.hooks.retain(|hook| seen.insert(hook.to_string()));
        book
    }

    fn read(&mut self, path: &Path, root: &Path, paths: &Paths) -> SettingsFile {
        let mut file = SettingsFile::read(path, root, paths.user_home()).unwrap_or_else(|why| {
            self.unreadable.push(why);
            SettingsFile::default()
        });
        self.problems.append(&mut file.problems);
        self.unreadable.append(&mut file.lost_guards);
        file
    }

    pub fn all_problems(&self) -> Vec<String> {
        let unreadable =
            self.unreadable.iter().map(|why| format!("{why}. Every action asks until this is mended."));
        unreadable.chain(self.problems.iter().cloned()).collect()
    }

    /// Those with this effect on any of these action types.
    pub fn on(&self, effect: Effect, types: &[&str]) -> impl Iterator<Item = &Rule> + Clone {
        self.rules
            .iter()
            .filter(move |rule| rule.effect == effect && types.iter().any(|each| rule.is_for(each)))
    }
}

/// Adds allow rules to the repository's personal file. They are the user's own choice, and so trusted.
pub fn allow_always(rules: &[String], repository: &Repository, paths: &Paths) -> Result<(), String> {
    let path = repository.local_rules();
    let ignore = path.with_file_name(".gitignore");
    [&path, &ignore].into_iter().try_for_each(|file| super::check_inside(file, repository))?;
    let ignored = files::read_text(&ignore).map_err(|error| format!("{}: {error}", ignore.display()))?;
    let wanted = match ignored {
        None => Some(".gitignore\nsettings.local.json\n".into()),
        Some(text) if text.lines().any(|line| line.trim() == "settings.local.json") => None,
        Some(text) => Some(format!("{}\nsettings.local.json\n", text.trim_end())),
    };
    if let Some(text) = wanted {
        files::replace(&ignore, &text, 0o666)
            .map_err(|error| format!("cannot write {}: {error}", ignore.display()))?;
    }
    let claims: Vec<_> = rules.iter().map(|rule| Claim::to_allow(rule)).collect();
    Trust::extend(paths, repository, &claims, || SettingsFile::add_allowed(&path, rules))
}
