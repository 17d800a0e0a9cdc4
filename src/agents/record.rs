//! The records that vendors keep of their sessions, a line of JSON at a time, for what their wires leave out.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use serde_json::Value;

/// A call that has just ended is at the end, so no more than this is read.
const TAIL_BYTES: u64 = 512 * 1024;

/// The first thing that `pick` finds among the entries that name this call, going back from the newest.
pub(super) fn about<T>(call: &str, record: &Path, pick: impl Fn(&Value) -> Option<T>) -> Option<T> {
    let size = record.metadata().ok().filter(|found| found.is_file())?.len();
    let (mut file, mut tail) = (File::open(record).ok()?, Vec::new());
    file.seek(SeekFrom::Start(size.saturating_sub(TAIL_BYTES))).ok()?;
    file.take(TAIL_BYTES).read_to_end(&mut tail).ok()?;
    let lines = tail.rsplit(|byte| *byte == b'\n').filter_map(|line| str::from_utf8(line).ok());
    lines.filter(|line| line.contains(call)).find_map(|line| pick(&serde_json::from_str(line).ok()?))
}
