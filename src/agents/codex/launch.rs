//! The settings that Codex gets in either face. All are flags, so the user's `config.toml` stays as it is.

use std::path::Path;

use serde_json::{Map, Value, json};

use crate::agents::{HOOK_SECONDS, Launch, Startup};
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
    let roots: Map<_, _> = launch.project_folders.iter().map(|folder| (text(folder), true.into())).collect();
    flags.extend([
        flag("features.hooks", true),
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
            json!({ "extends": ":workspace", "filesystem": mailbox, "workspace_roots": roots }),
        ),
    ]);
    flags.extend((!may_search(launch.mode)).then(|| flag("web_search", "disabled")));
    flags.extend(launch.is_commander.then(|| flag("features.goals", false)));

    if has_own_settings(launch.folder) {
        let distrust = |folder| (text(folder), json!({ "trust_level": "untrusted" }));
        flags.push(flag("projects", Map::from_iter(repository_folders(launch.folder).map(distrust))));
    }
    flags.into_iter().flatten().collect()
}

pub(super) fn instructions(launch: &Launch<'_>) -> String {
    let reminder = "\n\nThis project's AGENTS.md files are not loaded for you. Read those that apply first.";
    format!("{}{}", launch.instructions, if has_own_settings(launch.folder) { reminder } else { "" })
}

/// What `v-code` needs, whatever the user's policy drops. Any user can read a flag, so no token is among them.
fn shell_variables(launch: &Launch<'_>, startup: &Startup) -> Value {
    let passed =
        startup.program.env.iter().filter(|(name, _)| ["PATH", env::THREAD].contains(&name.as_str()));
    let passed = passed.filter_map(|(name, value)| Some((name.as_str(), value.as_deref()?)));
    let ours = [(env::HOME, launch.home.as_os_str()), (env::MAILBOX, launch.mailbox.as_os_str())];
    Value::from_iter(passed.chain(ours).map(|(name, value)| (name, value.to_string_lossy())))
}

/// From `folder` up to its repository's root, which is where Codex looks for a project's settings.
fn repository_folders(folder: &Path) -> impl Iterator<Item = &Path> {
    let depth = folder.ancestors().position(|folder| folder.join(".git").exists()).unwrap_or(0);
    folder.ancestors().take(depth + 1)
}

/// Distrust keeps a repository's hooks, rules and MCP servers from running, even if the user has told Codex
/// to trust it. It turns off AGENTS.md as well, so only a repository that could have any gets it.
fn has_own_settings(folder: &Path) -> bool {
    let home = std::env::home_dir();
    repository_folders(folder).any(|folder| Some(folder) != home.as_deref() && folder.join(".codex").exists())
}
