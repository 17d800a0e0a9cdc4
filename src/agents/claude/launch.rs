//! Claude Code's command line and first message.

use serde_json::json;

use super::{Claude, Gate, HANDSHAKE, request};
use crate::agents::{Launch, Session, Startup};
use crate::model::Mode;

/// How long a card, or one of the Commander's waits, may last.
const DAY_SECONDS: u32 = 86_400;

const FIXED_ARGS: &[&str] = &[
    "--print",
    "--verbose",
    "--input-format=stream-json",
    "--output-format=stream-json",
    "--include-partial-messages",
    "--thinking-display=summarized",
    "--permission-prompt-tool=stdio",
    // A resumed conversation would otherwise keep the instructions of its first run.
    "--system-prompt-snapshot=off",
    // Print mode has no trust dialog, and would run the hooks and MCP servers of any repository.
    "--setting-sources=user",
    // Simple mode skips our callbacks while claiming to have applied them.
    r#"--settings={"env":{"CLAUDE_CODE_SIMPLE":"0"}}"#,
];

/// Our gate decides in every mode. Claude only needs to know when it is planning.
pub(super) fn vendor_mode(mode: Mode) -> &'static str {
    if mode == Mode::Plan { "plan" } else { "default" }
}

pub(in crate::agents) fn start(launch: &Launch<'_>, startup: &mut Startup) -> Session {
    let Startup { program, output: out, .. } = startup;
    let day_ms = (DAY_SECONDS * 1000).to_string();
    let mut env = vec![
        ("CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS", "1"),
        // With `--add-dir`, this brings back the CLAUDE.md files that leaving out project settings drops.
        ("CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD", "1"),
    ];
    let mut withheld = vec!["AskUserQuestion"];
    if launch.is_commander {
        env.push(("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "1"));
        env.extend([("BASH_DEFAULT_TIMEOUT_MS", day_ms.as_str()), ("BASH_MAX_TIMEOUT_MS", &day_ms)]);
        withheld.extend(["CronCreate", "Monitor", "ScheduleWakeup", "Workflow"]);
    }
    program.env.extend(env.into_iter().map(|(name, value)| (name.into(), Some(value.into()))));

    let withheld = withheld.join(",");
    let options = [
        ("permission-mode", Some(vendor_mode(launch.mode))),
        ("append-system-prompt", Some(&launch.instructions)),
        ("disallowed-tools", Some(&withheld)),
        ("resume", launch.resume),
        ("model", launch.model),
        ("effort", launch.effort),
    ];
    program.args.extend(FIXED_ARGS.iter().map(ToString::to_string));
    program.args.extend(options.into_iter().filter_map(|(name, value)| Some(format!("--{name}={}", value?))));
    program
        .args
        .extend(launch.project_folders.iter().map(|folder| format!("--add-dir={}", folder.display())));

    let callback = json!([{ "hookCallbackIds": ["gate"], "timeout": DAY_SECONDS, "onFailure": "block" }]);
    let hooks = json!({ "PreToolUse": callback, "PreSkillShellCommand": callback });
    out.send(&request(HANDSHAKE, json!({ "subtype": "initialize", "hooks": hooks })));
    Session::Claude(Box::new(Claude { gate: Gate::new(launch.folder), ..Claude::default() }))
}
