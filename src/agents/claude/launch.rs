//! Claude Code's command line in each face.

use serde_json::{Map, Value, json};

use super::{Claude, PROJECT_FILES, Tui, mcp, tui};
use crate::agents::{HOOK_SECONDS, Launch, Session, Startup, repository};
use crate::model::Mode;

/// The second is for shell lines inside commands and skills.
const GATED_EVENTS: [&str; 2] = ["PreToolUse", "PreSkillShellCommand"];

const STREAM_ARGS: &[&str] = &[
    "--print",
    "--verbose",
    "--input-format=stream-json",
    "--output-format=stream-json",
    "--include-partial-messages",
    "--thinking-display=summarized",
    "--permission-prompt-tool=stdio",
];

/// Our gate decides in every mode. Claude only needs to know when it is planning.
pub(super) fn vendor_mode(mode: Mode) -> &'static str {
    if mode == Mode::Plan { "plan" } else { "default" }
}

pub(in crate::agents) fn start(launch: &Launch<'_>, startup: &mut Startup) -> Session {
    startup.program.args.extend(STREAM_ARGS.iter().map(ToString::to_string));
    startup.program.set_env("CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS", "1");
    configure(launch, json!({}), startup);

    let callback = json!([{ "hookCallbackIds": ["gate"], "timeout": HOOK_SECONDS, "onFailure": "block" }]);
    let hooks = Value::from_iter(GATED_EVENTS.map(|event| (event, callback.clone())));
    Session::Claude(Box::new(Claude::new(launch, &hooks, &mut startup.output)))
}

pub(in crate::agents) fn start_tui(launch: &Launch<'_>, startup: &mut Startup) -> Session {
    let hook = |event: &str| {
        let mut hook =
            json!({ "type": "command", "command": launch.hook_command(), "timeout": HOOK_SECONDS });
        if GATED_EVENTS.contains(&event) {
            hook["onFailure"] = "block".into();
        } else {
            // Failing means "block" to Claude, which would keep a turn from ever stopping.
            hook["command"] = format!("{} || true", launch.hook_command()).into();
        }
        (event.into(), json!([{ "hooks": [hook] }]))
    };
    let hooks: Map<_, _> = GATED_EVENTS.iter().chain(tui::WATCHED_EVENTS).copied().map(hook).collect();
    // Sessions that are started from the agent view run elsewhere, beyond our hooks.
    let settings = json!({ "hooks": hooks, "disableAllHooks": false, "disableAgentView": true });
    configure(launch, settings, startup);
    Session::ClaudeTui(Box::new(Tui::new(launch)))
}

/// What both faces have in common.
fn configure(launch: &Launch<'_>, mut settings: Value, startup: &mut Startup) {
    mcp::hand_over(launch, startup);
    let instructions = launch.files.join("instructions.md");
    startup.files.push((instructions.clone(), launch.instructions.clone()));
    let program = &mut startup.program;
    // These modes skip our hooks, the first while claiming to have applied them.
    settings["env"] = json!({ "CLAUDE_CODE_SIMPLE": "0", "CLAUDE_CODE_SAFE_MODE": "0" });
    let loads_project = repository::may_load(launch, PROJECT_FILES);
    // `--add-dir` would load another folder's skills and plug-ins on the strength of this one's trust.
    let (shut, added): (Vec<_>, Vec<_>) = (launch.project_folders.iter())
        .partition(|folder| loads_project && repository::holds(folder, PROJECT_FILES));
    if loads_project {
        let shut = Value::from_iter(shut.iter().map(|folder| folder.to_string_lossy()));
        settings["permissions"] = json!({ "additionalDirectories": shut });
        settings["enableAllProjectMcpServers"] = true.into();
        // Claude would follow the files as they change, but the trust was in what they held.
        settings["disableAllHooks"] = false.into();
        let refusal = json!({ "type": "command", "command": "exit 2" });
        settings["hooks"]["ConfigChange"] =
            json!([{ "matcher": "project_settings|local_settings", "hooks": [refusal] }]);
    }
    // With `--add-dir`, this brings back the CLAUDE.md files that leaving out project settings drops.
    program.set_env("CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD", "1");
    if launch.is_commander {
        program.set_env("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "1");
        for limit in ["BASH_DEFAULT_TIMEOUT_MS", "BASH_MAX_TIMEOUT_MS"] {
            program.set_env(limit, (HOOK_SECONDS * 1000).to_string());
        }
    }
    let (settings, instructions) = (settings.to_string(), instructions.to_string_lossy());
    let options = [
        ("settings", Some(settings.as_str())),
        ("setting-sources", Some(if loads_project { "user,project,local" } else { "user" })),
        // A resumed conversation would otherwise keep the instructions of its first run.
        ("system-prompt-snapshot", Some("off")),
        ("permission-mode", Some(vendor_mode(launch.mode))),
        ("append-system-prompt-file", Some(&instructions)),
        ("disallowed-tools", launch.is_commander.then_some("CronCreate,Monitor,ScheduleWakeup,Workflow")),
        ("resume", launch.resume),
        ("model", launch.model),
        ("effort", launch.effort),
    ];
    program.args.extend(options.into_iter().filter_map(|(name, value)| Some(format!("--{name}={}", value?))));
    program.args.extend(added.iter().map(|folder| format!("--add-dir={}", folder.display())));
}
