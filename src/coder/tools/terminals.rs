//! The commands that the model has started. Each one's output goes to a private file, so that all of it stays within reach.

use std::cell::{Cell, RefCell};
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::Stdio;
use std::rc::Rc;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe;
use tokio::process::{Child, ChildStdin, Command};
use tokio::sync::watch;
use tokio::task::spawn_local;
use tokio::time::timeout;

use super::RESULT_BYTES;
use crate::agents::builtin::Setup;
use crate::model::text;

/// The file of a command that prints more starts again, so that it has the end.
const MOST_KEPT: u64 = 64 << 20;
const MOST_TERMINALS_KEPT: usize = 50;
/// What a command has left running may hold its pipe for ever.
const LAST_WORDS: Duration = Duration::from_millis(20);

pub struct Terminals {
    folder: PathBuf,
    /// Its commands wait for other tabs, and it must start no turn by itself.
    pub is_commander: bool,
    started: Cell<usize>,
    kept: RefCell<Vec<Rc<Terminal>>>,
}

pub struct Terminal {
    id: usize,
    pub command: String,
    group: Option<Pid>,
    pub input: tokio::sync::Mutex<Option<ChildStdin>>,
    /// What has been typed of a line that is not yet ended.
    pub unended: RefCell<String>,
    pub output: File,
    /// How much of the output the model has been given.
    told: Cell<u64>,
    pub exit_code: watch::Sender<Option<i32>>,
}

/// A stop drops the call, and with it the command.
pub struct Leash<'a>(pub &'a Terminal);

impl Drop for Leash<'_> {
    fn drop(&mut self) {
        self.0.kill();
    }
}

impl Terminals {
    pub fn new(setup: &Setup) -> io::Result<Self> {
        fs::create_dir_all(&setup.scratch)?;
        Ok(Self {
            folder: setup.scratch.clone(),
            is_commander: setup.is_commander,
            started: Cell::new(0),
            kept: RefCell::default(),
        })
    }

    pub fn find(&self, id: usize) -> Option<Rc<Terminal>> {
        self.kept.borrow().iter().find(|terminal| terminal.id == id).cloned()
    }

    pub fn start(
        &self,
        line: &str,
        is_background: bool,
        hidden_variables: &[String],
    ) -> io::Result<Rc<Terminal>> {
        self.started.update(|count| count + 1);
        let (id, (reader, writer)) = (self.started.get(), io::pipe()?);
        // With no name, it is gone with this process however that ends.
        let path = self.folder.join(id.to_string());
        let output = File::options().create(true).read(true).append(true).open(&path)?;
        fs::remove_file(path)?;
        let mut command = Command::new(which::which_global("bash").unwrap_or_else(|_| "/bin/sh".into()));
        command.args(["-c", line]).process_group(0).envs([
            ("PAGER", "cat"),
            ("GIT_TERMINAL_PROMPT", "0"),
            ("NO_COLOR", "1"),
        ]);
        hidden_variables.iter().for_each(|name| _ = command.env_remove(name));
        command
            .stdin(if is_background { Stdio::piped() } else { Stdio::null() })
            .stdout(writer.try_clone()?)
            .stderr(writer);
        let mut child = command.spawn()?;
        let terminal = Rc::new(Terminal {
            id,
            command: line.into(),
            group: child.id().and_then(|id| Pid::from_raw(id.cast_signed())),
            input: child.stdin.take().into(),
            unended: RefCell::default(),
            output,
            told: Cell::new(0),
            exit_code: watch::Sender::new(None),
        });
        spawn_local(terminal.clone().attend(child, pipe::Receiver::from_owned_fd(reader.into())?));
        let mut kept = self.kept.borrow_mut();
        kept.retain(|old| old.is_running() || old.id + MOST_TERMINALS_KEPT > id);
        kept.push(terminal.clone());
        Ok(terminal)
    }
}

impl Terminal {
    async fn attend(self: Rc<Self>, mut child: Child, mut pipe: pipe::Receiver) {
        let this = self.clone();
        let mut keeping = spawn_local(async move {
            let mut chunk = Vec::with_capacity(64 * 1024);
            while pipe.read_buf(&mut chunk).await.is_ok_and(|count| count > 0) {
                if this.size() > MOST_KEPT && this.output.set_len(0).is_ok() {
                    this.told.set(0);
                    _ = writeln!(
                        &this.output,
                        "[Over {} MB came before this, and are not kept.]",
                        MOST_KEPT >> 20
                    );
                }
                _ = (&this.output).write_all(&chunk);
                chunk.clear();
            }
        });
        let code = child
            .wait()
            .await
            .ok()
            .and_then(|status| status.code().or(status.signal().map(|signal| 128 + signal)));
        _ = timeout(LAST_WORDS, &mut keeping).await;
        self.exit_code.send_replace(Some(code.unwrap_or(-1)));
    }

    pub fn is_running(&self) -> bool {
        self.exit_code.borrow().is_none()
    }

    pub async fn await_end(&self, patience: Duration) {
        _ = timeout(patience, self.exit_code.subscribe().wait_for(Option::is_some)).await;
    }

    pub fn kill(&self) {
        self.group.filter(|_| self.is_running()).map(|group| kill_process_group(group, Signal::KILL));
    }

    pub fn size(&self) -> u64 {
        self.output.metadata().map_or(0, |file| file.len())
    }

    pub fn text(&self, from: u64, to: u64) -> String {
        let mut bytes = vec![0; to.saturating_sub(from) as usize];
        let count = self.output.read_at(&mut bytes, from).unwrap_or(0);
        text::without_escapes(&String::from_utf8_lossy(&bytes[..count])).into()
    }

    /// What has come since it was last asked: the start and the end of that, if it is long.
    pub fn news(&self) -> String {
        let (size, third) = (self.size(), RESULT_BYTES as u64 / 3);
        let from = self.told.replace(size);
        if size.saturating_sub(from) <= 3 * third {
            return self.text(from, size);
        }
        let (head, tail, id) = (from + third, size - 2 * third, self.id);
        let gap = format!(
            "[{} bytes are left out. `terminal` with id {id} and from_byte {head} reads them.]",
            tail - head
        );
        format!("{}\n{gap}\n{}", self.text(from, head), self.text(tail, size))
    }

    pub fn standing(&self) -> String {
        self.exit_code.borrow().map_or(format!("[It runs on as terminal {}.]", self.id), |code| {
            format!("[It exited with {code}.]")
        })
    }
}
