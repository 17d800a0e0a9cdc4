//! Writing a draft or notes in the user's own editor, which takes the tab's pane until it exits.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::invalid;
use crate::api::{Refusal, TabName};
use crate::keeper::Program;
use crate::model::TabId;
use crate::workspace::Workspace;

/// As git does it, so that `EDITOR="code --wait"` works.
const SCRIPT: &str = r#"eval "${VISUAL:-${EDITOR:-vi}}" '"$1"'"#;

impl Workspace {
    fn draft_file(&self, id: TabId) -> PathBuf {
        self.host.paths.agent_files(id).join("message.md")
    }

    pub(super) fn open_editor(&mut self, name: &TabName) -> Result<(), Refusal> {
        let (tab, conversation) = self.agent_tab(name)?;
        if tab.sideline.is_some() {
            return Err(invalid("a command still runs in this tab"));
        }
        let (id, file) = (tab.id, self.draft_file(tab.id));
        let write = || -> io::Result<()> {
            fs::create_dir_all(self.host.paths.agent_files(id))
                .and_then(|()| fs::write(&file, conversation.draft()))
        };
        write().map_err(|error| invalid(format!("cannot write {}: {error}", file.display())))?;
        self.edit_file(id, &file)
    }

    pub(super) fn edit_file(&mut self, id: TabId, file: &Path) -> Result<(), Refusal> {
        let args = ["-c", SCRIPT, "sh", &file.to_string_lossy()].map(String::from).into();
        self.start_sideline(id, None, |shell| Program { path: "/bin/sh".into(), args, ..shell })
            .map_err(invalid)
    }

    /// An editor that fails, as vim does for `:cq`, leaves the draft as it was.
    pub(in crate::workspace) fn editor_exited(&mut self, id: TabId, code: i32) {
        let file = self.draft_file(id);
        match fs::read(&file).map(|bytes| String::from_utf8_lossy(&bytes).replace("\r\n", "\n")) {
            Ok(text) if code == 0 => {
                self.converse(id, |open| open.draft = text.trim_start_matches('\u{feff}').trim_end().into())
            }
            // It was for another file.
            Err(_) if code == 0 => self.converse(id, |_| {}),
            _ => {
                self.changes.complaints.push(format!(
                    "The editor exited with code {code}, so nothing is taken from it. $EDITOR names it."
                ));
                self.converse(id, |_| {});
            }
        }
        _ = fs::remove_file(file);
    }
}
