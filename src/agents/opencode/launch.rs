//! opencode's command line and environment, which load our plug-in and instructions for this run alone.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::plugin::{Plugin, SLOW_START};
use super::{Opencode, PROJECT_FILES, Tui};
use crate::agents::acp::Acp;
use crate::agents::mcp_scripts::{self, ServerNames};
use crate::agents::{HOOK_SECONDS, Launch, Session, Startup, repository};
use crate::config::jsonc;
use crate::model::{Face, Mode, random_hex};

const CONFIG: &str = "OPENCODE_CONFIG_CONTENT";

pub(in crate::agents) fn start(launch: &Launch<'_>, startup: &mut Startup) -> Session {
    let plugin = prepare(Face::Transcript, launch, startup);
    startup.program.args.push("acp".into());
    Session::Opencode(Box::new(Acp::start(Opencode { plugin }, launch, startup)))
}

pub(in crate::agents) fn start_tui(launch: &Launch<'_>, startup: &mut Startup) -> Session {
    let plugin = prepare(Face::Terminal, launch, startup);
    let agent = (launch.mode == Mode::Plan).then_some("plan");
    let options = [("session", launch.resume), ("model", launch.model), ("agent", agent)];
    let option = |(name, value): (_, Option<_>)| Some(format!("--{name}={}", value?));
    startup.program.args.extend(options.into_iter().filter_map(option));
    // It would show the box before any plug-in is in place.
    startup.program.env.push(("OPENCODE_FAST_BOOT".into(), None));
    Session::OpencodeTui(Box::new(Tui::new(plugin, launch)))
}

fn prepare(face: Face, launch: &Launch<'_>, startup: &mut Startup) -> Plugin {
    if !repository::may_load_all(launch, PROJECT_FILES) {
        startup.program.set_env("OPENCODE_DISABLE_PROJECT_CONFIG", "1");
        startup.refusal =
            plugins(launch.folder).map(|source| repository::refusal("opencode", &source.to_string_lossy()));
    }

    let (plugin, instructions) = (launch.files.join("vcode.js"), launch.files.join("vcode.md"));
    let options = json!({ "vcode": launch.vcode.to_string_lossy(), "isTerminal": face == Face::Terminal });
    let users = std::env::var(CONFIG).ok().and_then(|text| jsonc::value(&text));
    let mut config = users.filter(Value::is_object).unwrap_or_else(|| json!({}));
    append(&mut config["plugin"], json!([plugin.to_string_lossy(), options]));
    for file in [&instructions].into_iter().chain(&guides(launch.folder)) {
        append(&mut config["instructions"], file.to_string_lossy().into());
    }
    if !config["mcp"].is_object() {
        config["mcp"] = json!({});
    }
    for (name, script) in mcp_scripts::write(launch, startup) {
        config["mcp"][name] =
            json!({ "type": "local", "command": [mcp_scripts::SHELL, script], "enabled": true });
    }
    startup.files.push((plugin, include_str!("plugin.js").into()));
    startup.files.push((instructions, launch.instructions.clone()));

    let program = &mut startup.program;
    program.set_env(CONFIG, config.to_string());
    // Its HTTP server can answer permission requests, and is otherwise open to everyone on the machine.
    program.set_env("OPENCODE_SERVER_PASSWORD", random_hex::<16>());
    if launch.is_commander {
        program.set_env("OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS", (HOOK_SECONDS * 1000).to_string());
    } else {
        program.set_env("OPENCODE_ENABLE_QUESTION_TOOL", "1");
    }
    startup.output.set_alarm(SLOW_START);
    Plugin::new(face, ServerNames::of(launch))
}

fn append(list: &mut Value, item: Value) {
    match list.as_array_mut() {
        Some(list) => list.push(item),
        None => *list = json!([item]),
    }
}

/// opencode drops these along with the repository's settings.
fn guides(folder: &Path) -> Vec<PathBuf> {
    let mut named = ["AGENTS.md", "CLAUDE.md"].into_iter().map(|name| repository::notes(folder, name));
    named.find(|files| !files.is_empty()).unwrap_or_default()
}

/// opencode has a second loader of plug-ins, which pays no heed to `OPENCODE_DISABLE_PROJECT_CONFIG`.
fn plugins(folder: &Path) -> Option<PathBuf> {
    let settings = ["opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"];
    let scripts = repository::find(folder, &[".opencode/plugin", ".opencode/plugins"]).next();
    scripts
        .or_else(|| repository::find(folder, &settings).find(|file| repository::may_set(file, &["plugin"])))
}
