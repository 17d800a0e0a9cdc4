//! The command lines by which another box is reached. The user's own SSH settings do the rest.

use super::dialing::Occasion;
use crate::api::{BoxRecord, link};

/// A link that has gone silent is given up within about fifteen seconds.
const OPTIONS: [&str; 4] =
    ["-oConnectTimeout=8", "-oServerAliveInterval=4", "-oClearAllForwardings=yes", "-oRemoteCommand=none"];
/// A command over SSH gets no login shell, and so often none of the folders that people install into.
const USUAL_COMMAND: &str = r#"sh -c 'PATH="$PATH:$HOME/.local/bin:$HOME/.cargo/bin" exec vcode "$@"' vcode"#;
/// 255 is `ssh`'s own failure. Any other leaves its message to be read.
const KEEP_TRYING: &str = r#"until ssh "$@"; do
    [ $? = 255 ] || { printf 'Press Enter to close.'; read -r _; exit; }
    printf '\033[?1049lThe box is out of reach. Trying again…\r\n'; sleep 2
done"#;

fn args(record: &BoxRecord, own: &[&str], remote: &str) -> Vec<String> {
    let command = format!("{} {remote}", record.command.as_deref().unwrap_or(USUAL_COMMAND));
    own.iter()
        .chain(&OPTIONS)
        .chain(&["--", &record.destination, &command])
        .map(ToString::to_string)
        .collect()
}

/// For `ssh`. Nobody is there to answer a prompt.
pub fn link_args(record: &BoxRecord, occasion: Occasion) -> Vec<String> {
    let flag = if occasion == Occasion::Upkeep { link::UNLESS_STOPPED } else { "" };
    args(record, &["-T", "-oBatchMode=yes"], &format!("__relay {flag}"))
}

/// For `sh`. `tab` is an id or `commander`.
pub fn portal_args(record: &BoxRecord, tab: &str) -> Vec<String> {
    args(record, &["-c", KEEP_TRYING, "sh", "-t", "-enone", "-oLogLevel=ERROR"], &format!("--solo {tab}"))
}
