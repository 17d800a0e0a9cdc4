//! What Codex is told. A resumed thread keeps the text that it began with, so a hook brings it any other.

use serde_json::{Value, json};

use super::launch::hides_agents_file;
use crate::agents::instructions::REPLACING;
use crate::agents::{Launch, Startup};

/// These take the digest of the text, the file that has the digest of the last one told, and the news.
const NOTE: &str = r#"echo "$1" > "$2""#;
const TELL: &str = r#"[ "$(cat "$2")" = "$1" ] || { cat "$3" && echo "$1" > "$2"; }"#;

/// It would otherwise learn this from a failure, which costs the user a card.
const SANDBOX_NOTE: &str = "In your sandbox, git cannot write and no server can listen, even on 127.0.0.1. \
    While you have one, ask for escalated permissions for such a command on the first try. \
    `v-code` and ~/.v-code-shots need none.";

pub(super) fn text(launch: &Launch<'_>) -> String {
    let reminder = "\n\nThis project's AGENTS.md files are not loaded for you. Read those that apply first.";
    format!(
        "{}\n\n{SANDBOX_NOTE}{}",
        launch.instructions,
        if hides_agents_file(launch) { reminder } else { "" }
    )
}

/// The hooks for `SessionStart`, which comes with a process's first turn.
pub(super) fn hooks(launch: &Launch<'_>, startup: &mut Startup) -> Value {
    let text = text(launch);
    let digest = blake3::hash(text.as_bytes()).to_hex();
    let (told, news) = (launch.files.join("told"), launch.files.join("news.json"));
    let context = format!("{REPLACING}\n\n{text}");
    let output = json!({ "hookEventName": "SessionStart", "additionalContext": context });
    startup.files.push((news.clone(), json!({ "hookSpecificOutput": output }).to_string()));

    let (told, news) = (told.to_string_lossy(), news.to_string_lossy());
    let hook = |sources: &str, script: &str| {
        let command =
            shlex::try_join(["/bin/sh", "-c", script, "sh", &digest, &told, &news]).unwrap_or_default();
        // With a limit, the model would get only the ends of a long text.
        let handler = json!({ "type": "command", "command": command, "additionalContextLimit": 0 });
        json!({ "matcher": sources, "hooks": [handler] })
    };
    json!([hook("startup|clear", NOTE), hook("resume", TELL)])
}
