//! Copilot's command line, and the plug-in that it is given.

use serde_json::{Map, json};

use super::{Copilot, Tui, gate, project};
use crate::agents::acp::Acp;
use crate::agents::{HOOK_SECONDS, Launch, Session, Startup, mcp_scripts};
use crate::keeper::Program;
use crate::model::Face;

const EXTENSION: &str = include_str!("extension.mjs");

pub(in crate::agents) fn start(launch: &Launch<'_>, startup: &mut Startup) -> Session {
    project::admit(Face::Transcript, launch, startup);
    prepare(launch, Copilot::WATCHED, startup);
    startup.program.args.push("--acp".into());
    Session::Copilot(Box::new(Acp::start(Copilot::new(launch), launch, startup)))
}

pub(in crate::agents) fn start_tui(launch: &Launch<'_>, startup: &mut Startup) -> Session {
    project::admit(Face::Terminal, launch, startup);
    prepare(launch, &[], startup);
    let extension = format!("const VCODE = {};\n{EXTENSION}", json!(launch.vcode.to_string_lossy()));
    startup.files.push((launch.files.join("copilot/extensions/vcode/extension.mjs"), extension));
    // `--experimental` would do this too, and save itself in the user's settings.
    add_to_list("COPILOT_CLI_ENABLED_FEATURE_FLAGS", "EXTENSIONS", &mut startup.program);
    startup.program.args.extend(launch.resume.map(|session| format!("--resume={session}")));
    Session::CopilotTui(Box::new(Tui::new(launch)))
}

fn prepare(launch: &Launch<'_>, watched: &[&str], startup: &mut Startup) {
    add_servers(launch, startup);
    let Startup { program, files, .. } = startup;
    let hook = |event: &&str| {
        let command = format!("{} {event}", launch.hook_command());
        (event.to_string(), json!([{ "type": "command", "bash": command, "timeoutSec": HOOK_SECONDS }]))
    };
    let hooks: Map<_, _> = gate::HOOKS.iter().chain(watched).map(hook).collect();
    let (plugin, instructions) = (launch.files.join("copilot"), launch.files.join("copilot-instructions"));
    files.extend([
        (plugin.join("plugin.json"), json!({ "name": gate::PLUGIN, "hooks": "hooks.json" }).to_string()),
        (plugin.join("hooks.json"), json!({ "version": 1, "hooks": hooks }).to_string()),
        (instructions.join("vcode.instructions.md"), launch.instructions.clone()),
    ]);
    add_to_list("COPILOT_CUSTOM_INSTRUCTIONS_DIRS", &instructions.to_string_lossy(), program);

    // Our gate judges paths and hosts. `--add-dir` would trust a folder's skills and agents as well.
    program.args.extend(["--allow-all-paths", "--allow-all-urls"].map(Into::into));
    program.args.push(format!("--plugin-dir={}", plugin.display()));
    program.args.extend(launch.model.map(|model| format!("--model={model}")));
    program.args.extend(launch.effort.map(|effort| format!("--reasoning-effort={effort}")));
}

/// Over ACP it drops the servers of a session that speak on standard input.
fn add_servers(launch: &Launch<'_>, startup: &mut Startup) {
    let server = |(name, script): (&str, _)| {
        (
            name.into(),
            json!({ "type": "local", "command": mcp_scripts::SHELL, "args": [script], "tools": ["*"] }),
        )
    };
    let servers: Map<_, _> = mcp_scripts::write(launch, startup).into_iter().map(server).collect();
    if !servers.is_empty() {
        startup.program.args.push(format!("--additional-mcp-config={}", json!({ "mcpServers": servers })));
    }
}

/// Keeps what the user has in a variable that holds a list.
fn add_to_list(name: &str, item: &str, program: &mut Program) {
    let theirs = std::env::var(name).ok().filter(|theirs| !theirs.is_empty());
    program.set_env(name, theirs.map_or(item.into(), |theirs| format!("{theirs},{item}")));
}
