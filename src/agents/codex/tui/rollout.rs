//! Exit codes, which no hook tells. They are in the record that Codex keeps of each thread.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use serde_json::Value;

/// A command that has just ended is at the end, so no more than this is read.
const TAIL_BYTES: u64 = 512 * 1024;

pub(super) fn exit_code(rollout: &Path, call: &str) -> Option<i64> {
    let size = rollout.metadata().ok().filter(|found| found.is_file())?.len();
    let (mut file, mut tail) = (File::open(rollout).ok()?, Vec::new());
    file.seek(SeekFrom::Start(size.saturating_sub(TAIL_BYTES))).ok()?;
    file.take(TAIL_BYTES).read_to_end(&mut tail).ok()?;
    let lines = tail.rsplit(|byte| *byte == b'\n').filter_map(|line| str::from_utf8(line).ok());
    lines.filter(|line| line.contains(call)).find_map(|line| code_in(&serde_json::from_str(line).ok()?, call))
}

fn code_in(record: &Value, call: &str) -> Option<i64> {
    let payload = &record["payload"];
    if payload["item"]["id"] == call {
        return payload["item"]["exit_code"].as_i64();
    }
    // A command that the sandbox refuses at once makes no item, only a result for the model.
    let result = payload["output"].as_str().filter(|_| payload["call_id"] == call)?;
    let mut heading = result.lines().take_while(|line| *line != "Output:");
    heading.find_map(|line| line.strip_prefix("Process exited with code ")?.parse().ok())
}
