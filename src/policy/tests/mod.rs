//! The gate's behaviour, on real folders.

mod actions;
mod commands;
mod properties;
mod rules;
mod settings;

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use tempfile::TempDir;

use super::{Asking, Gate, Place, Trust, Verdict};
use crate::model::{Action, Mode, Question};
use crate::policy::steps::Step;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Outcome {
    Allow,
    Ask,
    Deny,
}

/// A home folder with two project folders, VCode's state and a stranger's file in it.
struct World {
    home: PathBuf,
    place: Place,
    _folder: TempDir,
}

impl World {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path().canonicalize().unwrap();
        for file in [
            "site/README.md",
            "site/src/main.rs",
            "site/src/deep/lib.rs",
            "site/.git/config",
            "site/odd/--pre=sh",
            "site/settings/config.toml",
            "api/notes.txt",
            "site-old/secret.txt",
            ".vcode/state/token",
        ] {
            let path = home.join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "one\ntwo\nthree\n").unwrap();
        }
        for (link, target) in [
            ("away", "../site-old"),
            ("dangling", "../site-old/new.txt"),
            ("shortcut", "src/deep"),
            ("innocent", ".git/config"),
            ("state", "../.vcode/state"),
            ("loop", "loop"),
            (".codex", "settings"),
        ] {
            symlink(target, home.join("site").join(link)).unwrap();
        }
        let place = Place { folders: vec![home.join("site"), home.join("api")], ..Place::sample(&home) };
        Self { home, place, _folder: folder }
    }

    fn path(&self, from_site: &str) -> PathBuf {
        self.home.join("site").join(from_site)
    }

    fn put(&self, from_site: &str, text: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(from_site).parent().unwrap()).unwrap();
        fs::write(self.path(from_site), text).unwrap();
    }

    /// With these as the user's own rules.
    fn with_rules(allow: &[&str], deny: &[&str]) -> Self {
        let world = Self::new();
        world.put(
            "../.vcode/settings.json",
            serde_json::json!({ "permissions": { "allow": allow, "deny": deny } }).to_string(),
        );
        assert_eq!(world.place.survey().problems, [""; 0]);
        world
    }

    fn trust(&self) {
        let claims = self.place.survey().untrusted;
        Trust::extend(&self.place.paths, &self.place.repository(), &claims, || Ok(())).unwrap();
    }

    fn verdict(&self, mode: Mode, action: &Action) -> Verdict {
        self.place.rule_on(&Asking { action: action.clone(), mode, insists: false, is_new: true }).verdict
    }

    fn outcome(&self, mode: Mode, action: &Action) -> Outcome {
        match self.verdict(mode, action) {
            Verdict::Allow => Outcome::Allow,
            Verdict::Ask(_) => Outcome::Ask,
            Verdict::Deny(_) => Outcome::Deny,
        }
    }

    fn read(&self, path: &str) -> Action {
        Action::ReadFile { path: self.path(path) }
    }

    fn write(&self, path: &str) -> Action {
        Action::WriteFile { path: self.path(path), content: "one\n2\nthree\n".into() }
    }

    fn run(&self, command: &str) -> Action {
        Action::RunCommand { command: command.into(), folder: self.home.join("site") }
    }

    /// In plan, ask, acceptEdits and full.
    fn outcomes(&self, action: &Action) -> [Outcome; 4] {
        Mode::ALL.map(|mode| self.outcome(mode, action))
    }

    fn card(&self, action: &Action) -> Question {
        match Gate::at(&self.place).judge(action, &Step::all_in(action, &self.home), Mode::Ask, true).0 {
            Verdict::Ask(question) => question,
            other => panic!("no card for {action:?}: {other:?}"),
        }
    }
}
