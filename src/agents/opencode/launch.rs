//! opencode's command line and environment, which load our plug-in and instructions for this run alone.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::plugin::{Plugin, SLOW_START};
use super::{Opencode, Tui};
use crate::agents::acp::Acp;
use crate::agents::{HOOK_SECONDS, Launch, Session, Startup};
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
    startup.refusal = repository(launch.folder).find_map(plugins_in).map(|source| {
        format!(
            "opencode would run this repository's own plug-ins, which pass no gate: {}\n\
             Move them to opencode's global settings if you trust them, or use another agent here.",
            source.display()
        )
    });

    let (plugin, instructions) = (launch.files.join("vcode.js"), launch.files.join("vcode.md"));
    let options = json!({ "vcode": launch.vcode.to_string_lossy(), "isTerminal": face == Face::Terminal });
    let users = std::env::var(CONFIG).ok().and_then(|text| serde_json::from_str(&text).ok());
    let mut config = users.filter(Value::is_object).unwrap_or_else(|| json!({}));
    append(&mut config["plugin"], json!([plugin.to_string_lossy(), options]));
    for file in [&instructions].into_iter().chain(&guides(launch.folder)) {
        append(&mut config["instructions"], file.to_string_lossy().into());
    }
    startup.files.push((plugin, include_str!("plugin.js").into()));
    startup.files.push((instructions, launch.instructions.clone()));

    let program = &mut startup.program;
    program.set_env(CONFIG, config.to_string());
    // A repository's settings can start MCP servers and tools of their own.
    program.set_env("OPENCODE_DISABLE_PROJECT_CONFIG", "1");
    // Its HTTP server can answer permission requests, and is otherwise open to everyone on the machine.
    program.set_env("OPENCODE_SERVER_PASSWORD", random_hex::<16>());
    if launch.is_commander {
        program.set_env("OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS", (HOOK_SECONDS * 1000).to_string());
    } else {
        program.set_env("OPENCODE_ENABLE_QUESTION_TOOL", "1");
    }
    startup.output.set_alarm(SLOW_START);
    Plugin::new(face)
}

fn append(list: &mut Value, item: Value) {
    match list.as_array_mut() {
        Some(list) => list.push(item),
        None => *list = json!([item]),
    }
}

/// The folders in which opencode looks for a project's files: up to the root of the repository, if any.
fn repository(folder: &Path) -> impl Iterator<Item = &Path> {
    let root = folder.ancestors().position(|folder| folder.join(".git").exists());
    folder.ancestors().take(root.map_or(usize::MAX, |root| root + 1))
}

/// opencode drops these along with the repository's settings.
fn guides(folder: &Path) -> Vec<PathBuf> {
    let named =
        |name| repository(folder).map(|folder| folder.join(name)).filter(|file| file.is_file()).collect();
    ["AGENTS.md", "CLAUDE.md"]
        .into_iter()
        .map(named)
        .find(|files: &Vec<_>| !files.is_empty())
        .unwrap_or_default()
}

/// opencode has a second loader of plug-ins, which pays no heed to `OPENCODE_DISABLE_PROJECT_CONFIG`.
fn plugins_in(folder: &Path) -> Option<PathBuf> {
    if std::env::home_dir().is_some_and(|home| home == folder) {
        return None;
    }
    let own = folder.join(".opencode");
    let is_filled = |path: &PathBuf| fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_some());
    // A key can also be spelled with escapes.
    let names_one = |text: String| text.contains("\"plugin") || text.contains("\\u00");
    let settings =
        [folder, &own].map(|place| ["opencode.json", "opencode.jsonc"].map(|name| place.join(name)));
    let may_load = |file: &PathBuf| {
        file.is_file() && fs::read(file).is_ok_and(|bytes| names_one(String::from_utf8_lossy(&bytes).into()))
    };
    let scripts = ["plugin", "plugins"].into_iter().map(|name| own.join(name)).find(is_filled);
    scripts.or_else(|| settings.into_iter().flatten().find(may_load))
}
