//! The presets as the user's settings change them and add to them, and finding each one's program.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::presets::{PRESETS, Preset, Way, ungated};
use super::{Launch, Session, Startup, acp, builtin, terminal};
use crate::config::{AgentSettings, Protocol};
use crate::model::Face;

#[derive(Clone)]
pub struct Agent {
    /// What `--agent` takes.
    pub name: String,
    /// What transcripts call it.
    pub label: String,
    /// The command that installs it; empty if we know of none.
    pub install: &'static str,
    command: Vec<String>,
    transcript: Option<Way>,
    terminal: Option<Way>,
    preferred_face: Face,
    was_found: bool,
}

pub struct Catalog {
    agents: Vec<Agent>,
}

impl Catalog {
    pub fn new(settings: &BTreeMap<String, AgentSettings>, problems: &mut Vec<String>) -> Self {
        let mut agents: Vec<_> = PRESETS.iter().map(Agent::from).collect();
        for (name, settings) in settings {
            match agents.iter_mut().find(|agent| agent.name == *name) {
                Some(known) => known.adjust(settings),
                None if settings.command.is_none() || settings.protocol.is_none() => {
                    problems.push(format!("config.toml: [agents.{name}] needs a command, and a protocol of \"acp\" or \"terminal\""));
                }
                None => {
                    let mut agent =
                        Agent { name: name.clone(), label: name.clone(), ..Agent::from(&Preset::default()) };
                    agent.adjust(settings);
                    agents.push(agent);
                }
            }
        }
        agents.iter_mut().for_each(|agent| agent.was_found = agent.locate().is_ok());
        Self { agents }
    }

    /// Our own agent is always there, but counts as found only once it has a provider.
    pub fn with_builtin_found(mut self, is_found: bool) -> Self {
        self.agents
            .iter_mut()
            .filter(|agent| agent.name == builtin::NAME)
            .for_each(|agent| agent.was_found = is_found);
        self
    }

    pub fn all(&self) -> &[Agent] {
        &self.agents
    }

    /// Those that were on `PATH` when the settings were last read.
    pub fn installed(&self) -> impl Iterator<Item = &Agent> {
        self.agents.iter().filter(|agent| agent.was_found)
    }

    pub fn named(&self, name: &str) -> Result<&Agent, String> {
        self.agents.iter().find(|agent| agent.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            let known: Vec<_> = self.agents.iter().map(|agent| agent.name.as_str()).collect();
            format!("there is no agent called `{name}`; choose from: {}", known.join(", "))
        })
    }
}

impl From<&Preset> for Agent {
    fn from(preset: &Preset) -> Self {
        Self {
            name: preset.name.into(),
            label: preset.label.into(),
            install: preset.install,
            command: preset.command.split(' ').map(Into::into).collect(),
            transcript: preset.transcript,
            terminal: preset.terminal,
            preferred_face: Face::Transcript,
            was_found: false,
        }
    }
}

impl Agent {
    fn adjust(&mut self, settings: &AgentSettings) {
        let AgentSettings { command, protocol, label, face, .. } = settings.clone();
        self.command = command.unwrap_or(std::mem::take(&mut self.command));
        self.label = label.unwrap_or(std::mem::take(&mut self.label));
        self.preferred_face = face.unwrap_or_default();
        match protocol {
            Some(Protocol::Acp) => (self.transcript, self.terminal) = (ungated(acp::start), None),
            Some(Protocol::Terminal) => (self.transcript, self.terminal) = (None, ungated(terminal::start)),
            Some(Protocol::Lines) => {
                (self.transcript, self.terminal) = (None, ungated(terminal::start_on_lines))
            }
            None => {}
        }
    }

    fn way(&self, face: Face) -> Result<Way, String> {
        let (way, what) = match face {
            Face::Transcript => (self.transcript, "runs only in its own terminal interface"),
            Face::Terminal => (self.terminal, "runs only behind the transcript"),
        };
        way.ok_or_else(|| format!("{} {what}", self.label))
    }

    /// Whether all that it does in this face passes our gate, or why it has no such face.
    pub fn is_gated(&self, face: Face) -> Result<bool, String> {
        self.way(face).map(|way| way.gated)
    }

    pub fn first_face(&self) -> Face {
        [self.preferred_face, Face::Transcript]
            .into_iter()
            .find(|face| self.way(*face).is_ok())
            .unwrap_or(Face::Terminal)
    }

    /// Whether it may be taken for a user who has named none.
    pub fn is_ready(&self) -> bool {
        if self.name == builtin::NAME { self.was_found } else { self.locate().is_ok() }
    }

    pub fn locate(&self) -> Result<PathBuf, String> {
        if self.name == builtin::NAME {
            return Ok(PathBuf::new());
        }
        which::which_global(&self.command[0]).map_err(|_| {
            let how = if self.install.is_empty() {
                String::new()
            } else {
                format!(" Install it with `{}`.", self.install)
            };
            format!(
                "{} is not installed: there is no `{}` on the server's PATH.{how} If your own PATH has it, \
                 `vcode server stop`, which ends every shell and agent, lets the next server see that.",
                self.label, self.command[0]
            )
        })
    }

    /// Its program, asked for something other than a conversation.
    pub fn command_with(&self, args: &[&str]) -> Result<std::process::Command, String> {
        let mut command = std::process::Command::new(self.locate()?);
        command.args(self.command[1..].iter().filter(|word| *word != "acp")).args(args);
        Ok(command)
    }

    /// Fills in `startup`, and returns the session that will talk to the agent.
    pub fn start(&self, face: Face, launch: &Launch<'_>, startup: &mut Startup) -> Result<Session, String> {
        (startup.program.path, startup.program.args) = (self.locate()?, self.command[1..].to_vec());
        let session = (self.way(face)?.start)(launch, startup);
        startup.refusal.take().map_or(Ok(session), Err)
    }
}
