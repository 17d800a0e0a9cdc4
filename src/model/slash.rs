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
    (Slash::Terminals, "terminals", "List what the agent has running in the background"),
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
