//! Previews.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum PreviewRequest {
    List {},
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum PreviewReply {
    List(Vec<()>),
}

impl PreviewRequest {
    pub fn only_reads(&self) -> bool {
        matches!(self, Self::List {})
    }
}
