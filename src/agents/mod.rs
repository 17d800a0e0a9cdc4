//! The agents that VCode can run. A driver turns its vendor's wire into [`Update`]s and our [`Op`]s
//! into its wire. Drivers do no I/O, and nothing outside this module names a vendor.

mod claude;
pub mod instructions;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::keeper::Program;
use crate::model::{Action, Event, Mode, Outcome};

pub struct Agent {
    /// What `--agent` takes.
    pub name: &'static str,
    /// What transcripts call it.
    pub label: &'static str,
    command: &'static str,
    /// The command that installs it.
    pub install: &'static str,
    start: fn(&Launch<'_>, &mut Program, &mut Output) -> Session,
}

/// In the order in which a default is looked for.
pub const AGENTS: &[Agent] = &[Agent {
    name: "claude",
    label: "Claude",
    command: "claude",
    install: "npm install -g @anthropic-ai/claude-code",
    start: claude::start,
}];

/// How one run of an agent begins.
pub struct Launch<'a> {
    pub folder: &'a Path,
    pub project_folders: &'a [PathBuf],
    pub instructions: String,
    pub model: Option<&'a str>,
    pub effort: Option<&'a str>,
    pub mode: Mode,
    /// The vendor's id of the conversation to resume.
    pub resume: Option<&'a str>,
    /// It must start no turn by itself, and its commands may wait for hours.
    pub is_commander: bool,
}

impl Agent {
    pub fn named(name: &str) -> Result<&'static Self, String> {
        AGENTS.iter().find(|agent| agent.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            let known: Vec<_> = AGENTS.iter().map(|agent| agent.name).collect();
            format!("there is no agent called `{name}`; choose from: {}", known.join(", "))
        })
    }

    pub fn installed() -> Vec<&'static Self> {
        AGENTS.iter().filter(|agent| agent.locate().is_ok()).collect()
    }

    pub fn locate(&self) -> Result<PathBuf, String> {
        which::which_global(self.command).map_err(|_| {
            format!(
                "{} is not installed: there is no `{}` on the server's PATH. Install it with `{}`. If your own \
                 PATH has it, `vcode server stop` lets the next server see that.",
                self.label, self.command, self.install
            )
        })
    }

    /// What to run, and the session that will talk to it. `out` gets the first lines to send.
    pub fn start(&self, launch: &Launch<'_>, out: &mut Output) -> Result<(Program, Session), String> {
        let mut program =
            Program { path: self.locate()?, folder: launch.folder.into(), ..Program::default() };
        let session = (self.start)(launch, &mut program, out);
        Ok((program, session))
    }
}

/// A driver's state for one process. It is stored with the events, so a new server picks it up.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Session {
    Claude(claude::Claude),
}

impl Session {
    pub fn driver(&mut self) -> &mut dyn Driver {
        match self {
            Self::Claude(driver) => driver,
        }
    }
}

pub trait Driver {
    /// Takes one line of the agent's output. What it does not know it skips, or answers with an error.
    fn hear(&mut self, line: &str, out: &mut Output);
    fn perform(&mut self, op: Op, out: &mut Output);
}

#[derive(Debug)]
pub enum Op {
    /// Starts a turn, or joins the running one.
    Prompt {
        text: String,
        author: Author,
    },
    Interrupt,
    Answer {
        ask: String,
        answer: Answer,
    },
    SetMode(Mode),
}

/// Only the user's own words may use the vendor's shortcuts, such as `@file`, which pass no gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Author {
    User,
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// The gate saw no need for a card.
    Allowed,
    /// Someone approved its card.
    Approved,
    Denied(String),
}

#[derive(Debug, PartialEq)]
pub enum Update {
    Event(Event),
    /// The agent is at work, perhaps of its own accord.
    Began,
    /// Every prompt so far has been dealt with.
    Ended(Outcome),
    /// The agent waits for an [`Op::Answer`]. If it `insists`, only `full` mode spares the user a card.
    Ask {
        id: String,
        action: Action,
        insists: bool,
    },
    Withdrawn(String),
    /// The id under which the conversation can be resumed.
    Resumable(String),
    Model(String),
    Context {
        tokens: u64,
    },
    Cost {
        usd: f64,
    },
    Background {
        tasks: usize,
    },
    /// This process is of no more use. The next message starts another.
    Spent,
}

#[derive(Debug, Default)]
pub struct Output {
    pub updates: Vec<Update>,
    /// For the agent's standard input.
    pub lines: Vec<String>,
}

impl Output {
    fn update(&mut self, update: Update) {
        self.updates.push(update);
    }

    fn event(&mut self, event: Event) {
        self.update(Update::Event(event));
    }

    fn send(&mut self, message: &serde_json::Value) {
        self.lines.push(message.to_string());
    }
}
