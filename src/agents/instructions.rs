//! What every agent is told about VCode, and what the Commander is told besides.

use std::fmt::Write;
use std::path::Path;

use crate::model::Project;

pub const TOOLKIT: &str = include_str!("toolkit.md");
pub const COMMANDER: &str = include_str!("commander.md");

pub fn for_commander() -> String {
    format!("{TOOLKIT}\n{COMMANDER}")
}

pub fn for_tab(project: &Project, start: &Path) -> String {
    let mut text = TOOLKIT.to_owned();
    if !project.other_folders.is_empty() {
        _ = writeln!(
            text,
            "\nThis tab's project, {}, spans several folders. Use full paths to work in any:",
            project.name
        );
        for folder in project.folders() {
            _ = writeln!(
                text,
                "- {}{}",
                folder.display(),
                if folder == start { " (you started here)" } else { "" }
            );
        }
    }
    text
}
