//! The layout of VCode's home folder.

use std::path::{Path, PathBuf};
use std::{env, io};

use crate::sys::files;

/// SQLite opens no file whose path is over 512 bytes.
const LONGEST_ROOT: usize = 450;
const USUAL_ROOT: &str = ".vcode";

#[derive(Clone, Debug)]
pub struct Paths {
    root: PathBuf,
    user_home: PathBuf,
}

impl Paths {
    pub fn from_env() -> io::Result<Self> {
        let user_home =
            env::home_dir().ok_or_else(|| io::Error::other("there is no home folder; set HOME"))?;
        let root = env::var_os("VCODE_HOME").filter(|root| !root.is_empty());
        let root = std::path::absolute(root.map_or_else(|| user_home.join(USUAL_ROOT), PathBuf::from))?;
        Ok(Self::at(root, user_home))
    }

    pub fn at(root: PathBuf, user_home: PathBuf) -> Self {
        Self { root, user_home }
    }

    /// Makes the folders that are VCode's own, closed to other users.
    pub fn create(&self) -> io::Result<()> {
        let resolved = self.root.canonicalize().unwrap_or_else(|_| self.root.clone());
        if resolved.as_os_str().len() > LONGEST_ROOT {
            return Err(io::Error::other(format!("its path is too long: the most is {LONGEST_ROOT} bytes")));
        }
        let own = [self.bin(), self.worktop(), self.commander(), self.mailboxes(), self.pasted()];
        self.private().iter().chain(&own).try_for_each(|folder| files::private_folder(folder))?;
        // Someone may have made these first. A home that the user chose may be shared, and keeps its mode.
        let usual = [self.user_home.join(USUAL_ROOT), self.shots()];
        usual.iter().filter(|folder| folder.is_dir()).for_each(|folder| _ = files::private_folder(folder));
        Ok(())
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn user_home(&self) -> &Path {
        &self.user_home
    }

    /// With a leading `~` as the home folder.
    pub fn expand(&self, path: &Path) -> PathBuf {
        path.strip_prefix("~").map_or_else(|_| path.into(), |rest| self.user_home.join(rest))
    }

    /// The folders that no agent may read or write.
    pub fn private(&self) -> [PathBuf; 2] {
        [self.root.join("run"), self.root.join("state")]
    }

    pub fn socket(&self) -> PathBuf {
        self.root.join("run/socket")
    }

    /// A link to the binary that serves, for calls that gain nothing from the runner in [`Self::bin`].
    pub fn whole_program(&self) -> PathBuf {
        self.bin().join("whole/v-code")
    }

    pub fn lock(&self) -> PathBuf {
        self.root.join("run/lock")
    }

    /// A link to the binary that the next server is to run.
    pub fn upgrade(&self) -> PathBuf {
        self.root.join("run/upgrade")
    }

    /// Why the last upgrade did not take, if it did not.
    pub fn rejection(&self) -> PathBuf {
        self.root.join("run/rejection")
    }

    /// A copy of the binary that serves, made if it is needed after its own file has gone.
    pub fn spare_binary(&self) -> PathBuf {
        self.root.join("run/vcode")
    }

    /// Why the last server could not start, if it could not.
    pub fn failure(&self) -> PathBuf {
        self.root.join("run/failure")
    }

    /// Where the files of one tab's agent go, such as its instructions and its gate's plug-in.
    pub fn agent_files(&self, tab: crate::model::TabId) -> PathBuf {
        self.root.join(format!("run/agents/{tab}"))
    }

    /// Holds a folder for each tab whose agent's sandbox forbids sockets.
    pub fn mailboxes(&self) -> PathBuf {
        self.root.join("mail")
    }

    pub fn mailbox(&self, tab: crate::model::TabId) -> PathBuf {
        self.mailboxes().join(tab.to_string())
    }

    /// A link that leads to the SSH agent of the newest connection.
    pub fn ssh_agent(&self) -> PathBuf {
        self.root.join("run/ssh-agent")
    }

    /// Where agents put the pictures that they show.
    pub fn shots(&self) -> PathBuf {
        self.user_home.join(".v-code-shots")
    }

    /// Images from the clipboard.
    pub fn pasted(&self) -> PathBuf {
        self.root.join("pasted")
    }

    pub fn database(&self) -> PathBuf {
        self.root.join("state/vcode.db")
    }

    pub fn log(&self) -> PathBuf {
        self.root.join("state/server.log")
    }

    /// Holds `v-code`, and leads `PATH` inside tabs.
    pub fn bin(&self) -> PathBuf {
        self.root.join("bin")
    }

    pub fn worktop(&self) -> PathBuf {
        self.root.join("worktop")
    }

    pub fn commander(&self) -> PathBuf {
        self.root.join("commander")
    }

    pub fn config(&self) -> PathBuf {
        self.root.join("config.toml")
    }

    /// What the user has trusted in each repository.
    pub fn trust(&self) -> PathBuf {
        self.root.join("state/trust.json")
    }

    pub fn credentials(&self) -> PathBuf {
        self.root.join("state/credentials.json")
    }

    /// What the built-in agent remembers of a tab's conversations.
    pub fn histories(&self, tab: crate::model::TabId) -> PathBuf {
        self.root.join(format!("state/histories/{tab}"))
    }

    pub fn checkpoints(&self) -> PathBuf {
        self.root.join("state/checkpoints")
    }

    pub fn rules(&self) -> PathBuf {
        self.root.join("settings.json")
    }

    pub fn mcp(&self) -> PathBuf {
        self.root.join("mcp.json")
    }

    pub fn memory(&self) -> PathBuf {
        self.root.join("VCODE.md")
    }

    pub(super) fn commands(&self) -> PathBuf {
        self.root.join("commands")
    }

    pub(super) fn keymaps(&self) -> PathBuf {
        self.root.join("keymaps")
    }

    pub(super) fn themes(&self) -> PathBuf {
        self.root.join("themes")
    }
}
