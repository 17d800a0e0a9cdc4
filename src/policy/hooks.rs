//! The user's shell commands that run before and after actions, and at the end of a turn.

use std::fmt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::rules::rule;
use super::{Place, shell};
use crate::model::text;
use crate::sys::run::{self, Limits};

const LIMITS: Limits = Limits { time: Duration::from_secs(30), bytes: 64 * 1024 };
const SCRIPT_KINDS: &[&str] = &["sh", "bash", "py", "js", "mjs", "cjs", "ts", "rb", "pl"];
const LONGEST_COMPLAINT: usize = 8 * 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    Before,
    After,
    Stop,
}

impl Moment {
    pub const ALL: [Self; 3] = [Self::Before, Self::After, Self::Stop];

    pub fn name(self) -> &'static str {
        match self {
            Self::Before => "PreToolUse",
            Self::After => "PostToolUse",
            Self::Stop => "Stop",
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(expecting = "a hook, as in {\"matcher\": \"*\", \"command\": \"…\"}")]
pub struct Entry {
    #[serde(default)]
    matcher: String,
    command: Option<String>,
}

#[derive(Debug)]
pub struct Hook {
    moment: Moment,
    matcher: String,
    command: String,
    /// Its file and line.
    pub place: String,
}

impl Hook {
    pub fn new(
        moment: Moment,
        Entry { matcher, command }: Entry,
        place: String,
    ) -> Result<Self, &'static str> {
        let command = command.ok_or(
            "a hook needs its own `command`, as in {\"matcher\": \"*\", \"command\": \"…\"}; \
             Claude Code's inner `hooks` list is not read",
        )?;
        let is_for_all = matcher.trim().is_empty() || moment == Moment::Stop;
        Ok(Self { moment, matcher: if is_for_all { "*".into() } else { matcher }, command, place })
    }

    fn globs(&self) -> impl Iterator<Item = &str> {
        self.matcher.split('|').map(str::trim)
    }

    pub fn unknown_types(&self) -> impl Iterator<Item = String> {
        self.globs().filter_map(|glob| rule::check_type(glob).err())
    }

    pub fn matches_nothing(&self) -> bool {
        self.unknown_types().count() == self.globs().count()
    }

    /// The files that its command names. Whoever can edit one can run anything.
    pub fn scripts(&self, root: &Path, home: &Path) -> Vec<PathBuf> {
        let command = ["$VCODE_PROJECT_DIR", "${VCODE_PROJECT_DIR}", "$PWD", "${PWD}"]
            .iter()
            .fold(self.command.clone(), |command, root| command.replace(root, "."));
        let is_script = |path: &PathBuf| {
            let is_code =
                path.extension().is_some_and(|kind| SCRIPT_KINDS.iter().any(|known| kind == *known));
            path.metadata().is_ok_and(|file| file.is_file() && (is_code || file.mode() & 0o111 != 0))
        };
        shell::guess_paths(&command, home).map(|path| root.join(path)).filter(is_script).collect()
    }

    /// The first of an action's types that it is for.
    pub fn wants<'a>(&self, moment: Moment, types: &'a [String]) -> Option<&'a String> {
        types
            .iter()
            .find(|each| self.moment == moment && self.globs().any(|glob| rule::covers_type(glob, each)))
    }

    /// Fails with what to tell about it.
    fn run(&self, facts: &Value, place: &Place) -> Result<(), String> {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", &self.command]).current_dir(&place.root).env("VCODE_PROJECT_DIR", &place.root);
        command.envs(place.env.iter().map(|(name, value)| (name, value)));
        let which = format!("The {} hook `{}`", self.moment.name(), self.command);
        let ran = run::run(command, format!("{facts}\n").as_bytes(), &LIMITS)
            .map_err(|error| format!("{which} could not start: {error}"))?;
        let ending = match ran.status.map(|status| status.code()) {
            Some(Some(0)) => return Ok(()),
            Some(Some(code)) => format!("exited with {code}"),
            Some(None) => "was killed".into(),
            None => format!("did not finish in {} seconds", LIMITS.time.as_secs()),
        };
        let said =
            text::abridged(text::without_escapes(&(ran.stdout + &ran.stderr)).trim(), LONGEST_COMPLAINT);
        Err(format!("{which} {ending}{}{said}", if said.is_empty() { "." } else { ":\n" }))
    }
}

impl fmt::Display for Hook {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}: {}", self.moment.name(), self.matcher, self.command)
    }
}

/// Runs the hooks that are due one by one, as their failures are asked for.
pub fn failures<'a>(
    hooks: &'a [Hook],
    moment: Moment,
    types: &'a [String],
    mut facts: Value,
    place: &'a Place,
) -> impl Iterator<Item = String> {
    facts["event"] = json!(moment.name());
    hooks.iter().filter_map(move |hook| {
        let action_type = hook.wants(moment, types)?;
        if moment != Moment::Stop {
            facts["action_type"] = json!(action_type);
        }
        hook.run(&facts, place).err()
    })
}
