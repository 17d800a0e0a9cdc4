//! What an agent says about itself and its account.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Offers {
    pub models: Vec<ModelOffer>,
    pub commands: Vec<CommandOffer>,
    pub meters: Vec<Meter>,
}

impl Offers {
    /// The meters whose window has not run out since they were read.
    pub fn current_meters(&self) -> impl Iterator<Item = &Meter> {
        let now = super::text::now();
        self.meters.iter().filter(move |meter| meter.resets_at.is_none_or(|at| at > now))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModelOffer {
    /// What `--model` takes.
    pub id: String,
    pub label: String,
    pub note: String,
    pub efforts: Vec<String>,
}

/// One of the agent's own slash commands, named without the slash.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CommandOffer {
    pub name: String,
    pub note: String,
}

/// How much of a usage limit is gone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Meter {
    /// Such as `5h` or `7d`.
    pub window: String,
    pub percent: u8,
    /// In seconds since 1970.
    pub resets_at: Option<u64>,
}
