//! The gate's behaviour, on real folders.

mod actions;
mod commands;
mod properties;

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use tempfile::TempDir;

use super::{Gate, Verdict};
use crate::model::{Action, Mode, Question};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Outcome {
    Allow,
    Ask,
    Deny,
}

/// A home folder with two project folders, VCode's state and a stranger's file in it.
struct World {
    home: PathBuf,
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
            ".vcode/token",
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
            ("state", "../.vcode"),
            ("loop", "loop"),
            (".codex", "settings"),
        ] {
            symlink(target, home.join("site").join(link)).unwrap();
        }
        Self { home, _folder: folder }
    }

    fn path(&self, from_site: &str) -> PathBuf {
        self.home.join("site").join(from_site)
    }

    fn gate(&self, mode: Mode) -> Gate {
        Gate {
            agents_settings: crate::agents::SETTINGS_NAMES,
            mode,
            folders: vec![self.home.join("site"), self.home.join("api")],
            grants: Vec::new(),
            home: self.home.clone(),
            private: vec![self.home.join(".vcode")],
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
        Mode::ALL.map(|mode| outcome(&self.gate(mode), action))
    }

    fn card(&self, action: &Action) -> Question {
        self.gate(Mode::Ask).question(action)
    }
}

fn outcome(gate: &Gate, action: &Action) -> Outcome {
    match gate.judge(action) {
        Verdict::Allow => Outcome::Allow,
        Verdict::Ask(_) => Outcome::Ask,
        Verdict::Deny(_) => Outcome::Deny,
    }
}
