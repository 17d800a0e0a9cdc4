//! The slash commands that VCode answers itself, whichever agent the tab has.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slash {
    Help,
    Status,
    Cost,
    Clear,
    Compact,
    Stop,
    Model,
    Effort,
    Mode,
    Plan,
    Terminals,
    Permissions,
    Rewind,
    Diff,
    Memory,
    Init,
    Mcp,
    Doctor,
    Handoff,
    Commander,
}

/// Each command with its name and what it does.
pub const TABLE: &[(Slash, &str, &str)] = &[
    (Slash::Help, "help", "List the commands"),
    (Slash::Status, "status", "Show this tab's agent, model, mode and folder"),
    (Slash::Cost, "cost", "Show tokens, context, cost and usage limits"),
    (Slash::Clear, "clear", "Start a fresh conversation"),
    (Slash::Compact, "compact", "Have the agent sum up the conversation, to free its context"),
    (Slash::Stop, "stop", "Stop the turn"),
    (Slash::Model, "model", "Choose the model"),
    (Slash::Effort, "effort", "Choose how hard the model thinks"),
    (Slash::Mode, "mode", "Choose the permission mode"),
    (Slash::Plan, "plan", "Turn plan mode on or off"),
    (Slash::Terminals, "terminals", "List or stop what the agent has running in the background"),
    (
        Slash::Permissions,
        "permissions",
        "Show the rules in force, and why the last action was allowed or refused",
    ),
    (Slash::Rewind, "rewind", "Put the files back as they were at a checkpoint"),
    (Slash::Diff, "diff", "Show what the last turn changed; or turn N, or all"),
    (Slash::Memory, "memory", "Edit the notes that every agent is given"),
    (Slash::Init, "init", "Have the agent write this project's VCODE.md"),
    (Slash::Mcp, "mcp", "List the MCP servers and their tools"),
    (Slash::Doctor, "doctor", "Check agents, sign-ins and settings, and say how to mend them"),
    (Slash::Handoff, "handoff", "Carry on this conversation with another agent"),
    (Slash::Commander, "commander", "Open the Commander"),
    (Slash::Commander, "vcode", "Open the Commander"),
];

/// The name and the argument of a text that has the form of a slash command, as a path has not.
pub fn split(text: &str) -> Option<(&str, &str)> {
    let line = text.strip_prefix('/')?;
    let (name, argument) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    (!name.is_empty() && !name.contains(['/', '.'])).then_some((name, argument.trim()))
}

/// The words of a `#note`. A heading with more below it, or an issue's number, is a message.
pub fn note(text: &str) -> Option<&str> {
    let note =
        text.strip_prefix('#').filter(|rest| !rest.starts_with(|c: char| c == '#' || c.is_ascii_digit()))?;
    Some(note.trim()).filter(|note| !note.is_empty() && !note.contains('\n'))
}

/// The memory files, by the names that `/memory` takes.
pub const MEMORIES: [(&str, &str); 3] = [
    ("project", "VCODE.md, shared with your team"),
    ("local", "VCODE.local.md, yours in this project"),
    ("personal", "yours in every project"),
];

/// One of our own commands, with its argument.
pub fn parse(text: &str) -> Option<(Slash, &str)> {
    let (name, argument) = split(text)?;
    TABLE.iter().find(|row| row.1 == name).map(|row| (row.0, argument))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_not_a_command() {
        assert_eq!(parse("/model  opus\n"), Some((Slash::Model, "opus")));
        assert_eq!(split("/review the diff"), Some(("review", "the diff")));
        assert_eq!(["/etc/hosts is wrong", "/ 2", "x /stop"].map(split), [None; 3]);
    }
}
