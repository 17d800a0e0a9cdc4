//! Exit codes, which no hook tells. They are in the record that Codex keeps of each thread.

use std::path::Path;

use serde_json::Value;

use crate::agents::record;
use crate::model::ToolState;

pub(super) fn ending(rollout: &Path, call: &str) -> Option<ToolState> {
    record::about(call, rollout, |entry| code_in(entry, call)).map(ToolState::of_exit)
}

/// Whether Codex has told its model that the command runs on.
pub(super) fn was_left_running(rollout: &Path, call: &str) -> bool {
    record::about(call, rollout, |entry| heading(entry, call, "Process running ").map(drop)).is_some()
}

fn code_in(record: &Value, call: &str) -> Option<i64> {
    let payload = &record["payload"];
    if payload["item"]["id"] == call {
        return payload["item"]["exit_code"].as_i64();
    }
    // A command that the sandbox refuses at once makes no item, only a result for the model.
    heading(record, call, "Process exited with code ")?.parse().ok()
}

/// What follows `start` on a line above the output, in the result that the model got.
fn heading<'a>(record: &'a Value, call: &str, start: &str) -> Option<&'a str> {
    let result = record["payload"]["output"].as_str().filter(|_| record["payload"]["call_id"] == call)?;
    result.lines().take_while(|line| *line != "Output:").find_map(|line| line.strip_prefix(start))
}
