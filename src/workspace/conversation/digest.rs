//! A conversation retold for the agent that takes it over.

use crate::model::{Item, Level, Voice, text};

/// About 25,000 tokens, which leaves any model room to work.
const MOST_BYTES: usize = 100_000;
const ITEM_BYTES: usize = 8_000;
const RESULT_BYTES: usize = 400;

/// The first message, which states the task, and as much of the end as fits.
pub(super) fn of(items: &[Item], former_agent: &str) -> Option<String> {
    let (first, rest) = items.split_first()?;
    let mut room = MOST_BYTES;
    let fits = |entry: &String| room.checked_sub(entry.len()).map(|left| room = left).is_some();
    let mut entries: Vec<_> = rest.iter().rev().map(entry).take_while(fits).collect();
    entries
        .extend((entries.len() < rest.len()).then(|| "(some of the conversation is left out here)".into()));
    entries.push(entry(first));
    let quoted: String =
        entries.iter().rev().flat_map(|entry| entry.lines()).map(|line| format!("> {line}\n")).collect();
    Some(format!(
        "[You are taking this conversation over from {former_agent}, in the same folder. Its work is on the disk. \
         This is what was said and done:\n{quoted}The user's next message follows.]"
    ))
}

fn entry(item: &Item) -> String {
    let entry = match item {
        Item::Message { from: crate::model::Sender::User, text } => format!("User: {text}"),
        Item::Message { from, text } => format!("{}: {text}", from.label()),
        Item::Prose { voice: Voice::Reply, text } => format!("Agent: {text}"),
        Item::Tool { call, state, output } => {
            format!(
                "Tool ({state:?}): {} {}\n{}",
                call.name,
                call.in_full(),
                text::abridged(output, RESULT_BYTES)
            )
        }
        Item::Ran { command, exit_code, output } => {
            format!("The user ran `{command}` (exit {exit_code}):\n{output}")
        }
        Item::Notice { level: Level::Error, text } => format!("Error: {text}"),
        Item::Prose { .. }
        | Item::Changes { .. }
        | Item::Proof(_)
        | Item::Unsent { .. }
        | Item::Notice { .. }
        | Item::HandedOff { .. } => String::new(),
    };
    text::abridged(&entry, ITEM_BYTES)
}
