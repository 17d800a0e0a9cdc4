//! The settings that Codex gets in either face. All are flags, so the user's `config.toml` stays as it is.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::{PROJECT_FILES, instructions, mcp};
use crate::agents::{HOOK_SECONDS, Launch, Startup, repository};
use crate::api::env;
use crate::model::Mode;

const READ_PROFILE: &str = "vcode-read";
const WRITE_PROFILE: &str = "vcode-write";
pub(super) const NO_SANDBOX: &str = ":danger-full-access";

/// The hooks of [`super::gate`].
pub(super) const GATE_HOOKS: [&str; 3] = ["PreToolUse", "PermissionRequest", "PostToolUse"];

pub(super) fn profile(mode: Mode) -> &'static str {
    match mode {
        Mode::Plan => READ_PROFILE,
        Mode::Ask | Mode::AcceptEdits => WRITE_PROFILE,
        Mode::Full => NO_SANDBOX,
    }
}

/// `never` does not mean "allow": it refuses whatever Codex would have asked about.
pub(super) fn approval_policy(mode: Mode) -> &'static str {
    if mode == Mode::Plan { "never" } else { "on-request" }
}

/// Searches run on the vendor's servers and pass no hook. The tool is given or withheld at launch.
pub(super) fn may_search(mode: Mode) -> bool {
    mode == Mode::Full
}

pub(super) fn flag(key: &str, value: impl Into<Value>) -> [String; 2] {
    let value = toml::Value::try_from(value.into()).map(|value| value.to_string()).unwrap_or_default();
    ["-c".into(), format!("{key}={value}")]
}

fn hook_handler(event: &str, launch: &Launch<'_>) -> Value {
    let command = launch.hook_command();
    match event {
        "PreToolUse" | "UserPromptSubmit" => {
            json!({ "type": "command", "command": command, "timeout": HOOK_SECONDS, "onFailure": "block" })
        }
        "PermissionRequest" => json!({ "type": "command", "command": command, "timeout": HOOK_SECONDS }),
        // These only tell. A failure would replace a tool's result, or keep a turn from ending.
        _ => {
            let timeout = if event == "Interrupt" { 3 } else { 60 };
            json!({ "type": "command", "command": format!("{command} || true"), "timeout": timeout })
        }
    }
}

pub(super) fn flags(launch: &Launch<'_>, hooks: &[&str], startup: &mut Startup) -> Vec<String> {
    startup.needs_mailbox = true;
    let mut flags: Vec<_> = hooks
        .iter()
        .map(|event| flag(&format!("hooks.{event}"), json!([{ "hooks": [hook_handler(event, launch)] }])))
        .collect();
    let text = |path: &Path| path.to_string_lossy().into_owned();
    // Other tabs' mailboxes could lie in a folder that is writable, such as the home folder.
    let all_mailboxes = launch.mailbox.parent().unwrap_or(launch.home);
    let mailbox = json!({ text(all_mailboxes): "read", text(launch.mailbox): "write" });
    let mut writable = mailbox.clone();
    writable[text(launch.shots)] = "write".into();
    let roots: Map<_, _> = launch.project_folders.iter().map(|folder| (text(folder), true.into())).collect();
    flags.extend([
        flag("features.hooks", true),
        flag("hooks.SessionStart", instructions::hooks(launch, startup)),
        // What the model types into a running program passes no hook.
        flag("features.unified_exec_tty", false),
        // Without the snapshot, a login shell resets `PATH`.
        flag("features.shell_snapshot", true),
        flag("shell_environment_policy.set", shell_variables(launch, startup)),
        flag("approvals_reviewer", "user"),
        flag("default_permissions", profile(launch.mode)),
        flag(
            &format!("permissions.{READ_PROFILE}"),
            json!({ "extends": ":read-only", "filesystem": mailbox }),
        ),
        flag(
            &format!("permissions.{WRITE_PROFILE}"),
            json!({ "extends": ":workspace", "filesystem": writable, "workspace_roots": roots }),
        ),
    ]);
    flags.extend((!may_search(launch.mode)).then(|| flag("web_search", "disabled")));
    flags.extend(launch.is_commander.then(|| flag("features.goals", false)));
    flags.extend(mcp::flags(launch, startup));

    if has_own_settings(launch.folder) {
        let level = if loads_project(launch) { "trusted" } else { "untrusted" };
        let rate = |folder| (text(folder), json!({ "trust_level": level }));
        flags.push(flag("projects", Map::from_iter(repository::folders(launch.folder).map(rate))));
    }
    flags.into_iter().flatten().collect()
}

/// What `v-code` needs, whatever the user's policy drops. Any user can read a flag, so no token is among them.
fn shell_variables(launch: &Launch<'_>, startup: &Startup) -> Value {
    let passed =
        startup.program.env.iter().filter(|(name, _)| ["PATH", env::THREAD].contains(&name.as_str()));
    let passed = passed.filter_map(|(name, value)| Some((name.as_str(), value.as_deref()?)));
    let ours = [(env::HOME, launch.home.as_os_str()), (env::MAILBOX, launch.mailbox.as_os_str())];
    Value::from_iter(passed.chain(ours).map(|(name, value)| (name, value.to_string_lossy())))
}

pub(super) fn loads_project(launch: &Launch<'_>) -> bool {
    repository::may_load(launch, PROJECT_FILES)
}

/// Distrust keeps a repository's hooks, rules and MCP servers from running, even if the user has told Codex
/// to trust it. It turns off AGENTS.md as well, so only a repository that could have any gets it.
pub(super) fn hides_agents_file(launch: &Launch<'_>) -> bool {
    has_own_settings(launch.folder) && !loads_project(launch)
}

fn has_own_settings(folder: &Path) -> bool {
    repository::folders(folder).any(|folder| repository::holds(folder, &[".codex"]))
}
