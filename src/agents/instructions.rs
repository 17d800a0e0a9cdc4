//! What every agent is told about VCode, and what the Commander is told besides.

use std::path::Path;

use crate::model::Project;

const TOOLKIT: &str = include_str!("toolkit.md");
pub const INIT: &str = include_str!("init.md");
const WORKTREES: &str = "The user wants each code change made in a git worktree of its own under `worktrees/`, on a new \
    branch. Add `worktrees/` to .gitignore unless it is ignored already. Once the branch is merged, remove the worktree and \
    the branch; never one that still holds unmerged or uncommitted work.";
/// Goes ahead of new instructions, in a conversation that keeps its old ones.
pub(super) const REPLACING: &str = "These instructions replace those that VCode gave you before.";
const COMMANDER: &str = include_str!("commander.md");

/// `users` is the user's own system prompt, which adds to ours and cannot replace it.
pub fn for_commander(users: &str) -> String {
    joined(&[TOOLKIT, COMMANDER, users])
}

/// Where an agent is to make its changes.
pub enum Workplace<'a> {
    Folder,
    /// In worktrees that it makes.
    Worktrees,
    /// In the one that it starts in, on this branch.
    OwnWorktree(&'a str),
}

pub fn for_tab(users: &str, project: &Project, start: &Path, workplace: Workplace<'_>) -> String {
    let workplace = match workplace {
        Workplace::Folder => String::new(),
        Workplace::Worktrees => WORKTREES.into(),
        Workplace::OwnWorktree(branch) => format!(
            "You start in a git worktree of your own, on the branch {branch}. Make your changes and commits there, not in the \
             main checkout. VCode removes it when this tab is closed, if all of it has been merged."
        ),
    };
    let line = |folder: &Path| {
        format!("\n- {}{}", folder.display(), if folder == start { " (you started here)" } else { "" })
    };
    let folders = (!project.other_folders.is_empty()).then(|| {
        let (name, folders) = (&project.name, project.folders().map(line).collect::<String>());
        format!("This tab's project, {name}, spans several folders. Use full paths to work in any:{folders}")
    });
    joined(&[TOOLKIT, &workplace, users, &folders.unwrap_or_default()])
}

/// For the first message to an agent that has no better way to be told.
pub(super) fn as_block(instructions: &str) -> String {
    format!("<vcode-system>\n{instructions}\n</vcode-system>")
}

fn joined(parts: &[&str]) -> String {
    parts.iter().map(|part| part.trim()).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}
