//! A repository's own hooks, extensions, settings and MCP servers: loaded if it is trusted, else kept out.

use std::path::{Path, PathBuf};

use super::PROJECT_FILES;
use crate::agents::repository::{find, may_load_all, may_set, refusal};
use crate::agents::{Launch, Startup};
use crate::config::jsonc;
use crate::model::Face;
use crate::sys::files;

const TRUST: &str = "COPILOT_ALLOW_ALL";
const SERVERS: &[&str] = &[".mcp.json", ".github/mcp.json"];
const SETTINGS: &[&str] = &[
    ".github/copilot/settings.json",
    ".github/copilot/settings.local.json",
    ".claude/settings.json",
    ".claude/settings.local.json",
];

pub(super) fn admit(face: Face, launch: &Launch<'_>, startup: &mut Startup) {
    let program = &mut startup.program;
    // It is the only way to trust a folder for one run. It also skips Copilot's questions, but not our gate.
    if may_load_all(launch, PROJECT_FILES) {
        return program.set_env(TRUST, "true");
    }
    program.env.push((TRUST.into(), None));

    // Copilot may trust the folder on its own account.
    let mut unavoidable = unavoidable(face, launch.folder);
    for file in find(launch.folder, SERVERS) {
        let Some(names) = server_names(&file) else {
            unavoidable.get_or_insert(file);
            continue;
        };
        // One of ours takes the place of its namesake.
        let theirs = names.iter().filter(|name| !launch.mcp_servers.contains_key(*name));
        program.args.extend(theirs.map(|name| format!("--disable-mcp-server={name}")));
    }
    startup.refusal = unavoidable.map(|source| refusal("Copilot", &source.to_string_lossy()));
}

/// Over ACP it loads no extensions, and the hooks of settings are left to the check before the first prompt.
fn unavoidable(face: Face, folder: &Path) -> Option<PathBuf> {
    let (code, keys): (&[_], &[_]) = match face {
        Face::Transcript => (&[".github/hooks", ".github/lsp.json"], &["enabledPlugins"]),
        Face::Terminal => {
            (&[".github/hooks", ".github/lsp.json", ".github/extensions"], &["enabledPlugins", "hooks"])
        }
    };
    find(folder, code).next().or_else(|| find(folder, SETTINGS).find(|file| may_set(file, keys)))
}

/// Servers stand under `mcpServers`, or at the top. `None` if the file cannot be read.
fn server_names(file: &Path) -> Option<Vec<String>> {
    let top = jsonc::value(&files::read_text(file).ok()??)?;
    let servers = top["mcpServers"].as_object().or(top.as_object());
    Some(servers.into_iter().flat_map(|servers| servers.keys().cloned()).collect())
}
