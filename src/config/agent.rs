//! An `[agents.NAME]` table, which adds an agent or adjusts a known one.

use serde::Deserialize;

use super::file::Entry;
use crate::model::{Face, Mode};

#[derive(Clone, Debug, Default)]
pub struct AgentSettings {
    /// The program and its first arguments.
    pub command: Option<Vec<String>>,
    pub protocol: Option<Protocol>,
    pub label: Option<String>,
    /// The face of a new tab.
    pub face: Option<Face>,
    pub permission_mode: Option<Mode>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Protocol {
    Acp,
    Terminal,
    /// A terminal program that reads plain lines, and never asks for bracketed paste.
    Lines,
}

impl AgentSettings {
    pub(super) fn set(&mut self, setting: &str, entry: &Entry<'_>) -> Result<(), String> {
        match setting {
            "command" => {
                let words =
                    entry.value::<String>().map_or_else(|_| entry.value().ok(), |line| shlex::split(&line));
                let words = words.filter(|words: &Vec<String>| !words.is_empty());
                self.command = Some(
                    words.ok_or("a command looks like \"my-agent --acp\" or [\"my-agent\", \"--acp\"]")?,
                );
            }
            "protocol" => self.protocol = Some(entry.value()?),
            "label" => self.label = Some(entry.value()?),
            "face" => self.face = Some(entry.value()?),
            "permission_mode" => self.permission_mode = Some(entry.value()?),
            _ => {
                return Err(format!(
                    "`{setting}` is not a setting of an agent; there are command, protocol, label, face and permission_mode"
                ));
            }
        }
        Ok(())
    }
}
