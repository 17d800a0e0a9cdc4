//! What every agent is told about VCode, and what the Commander is told besides.

use std::path::Path;

use crate::model::Project;

const TOOLKIT: &str = include_str!("toolkit.md");
pub const INIT: &str = include_str!("init.md");
const COMMANDER: &str = include_str!("commander.md");

/// `users` is the user's own system prompt, which adds to ours and cannot replace it.
pub fn for_commander(users: &str) -> String {
    joined(&[TOOLKIT, COMMANDER, users])
}

pub fn for_tab(users: &str, project: &Project, start: &Path) -> String {
    if project.other_folders.is_empty() {
        return joined(&[TOOLKIT, users]);
    }
    let line = |folder: &Path| {
        format!("\n- {}{}", folder.display(), if folder == start { " (you started here)" } else { "" })
    };
    let folders: String = project.folders().map(line).collect();
    let name = &project.name;
    joined(&[
        TOOLKIT,
        users,
        &format!(
            "This tab's project, {name}, spans several folders. Use full paths to work in any:{folders}"
        ),
    ])
}

/// For the first message to an agent that has no better way to be told.
pub(super) fn as_block(instructions: &str) -> String {
    format!("<vcode-system>\n{instructions}\n</vcode-system>")
}

fn joined(parts: &[&str]) -> String {
    parts.iter().map(|part| part.trim()).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}
