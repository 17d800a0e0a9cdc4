//! Watches.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum WatchRequest {
    List {},
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum WatchReply {
    List(Vec<()>),
}

impl WatchRequest {
    pub fn only_reads(&self) -> bool {
        matches!(self, Self::List {})
    }
}
