//! `run_command` and `terminal`. A command's output goes to a private file, so that all of it stays within reach.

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
use serde::Deserialize;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::unix::pipe;
use tokio::process::{Child, ChildStdin, Command};
use tokio::sync::watch;
use tokio::task::spawn_local;
use tokio::time::timeout;

use super::{Call, Output, RESULT_BYTES};
use crate::agents::builtin::Setup;
use crate::agents::wire;
use crate::model::{Action, Event, ToolState, text};

const USUAL_SECONDS: u64 = 120;
const LONGEST_SECONDS: u64 = 86_400;
/// The file of a command that prints more starts again, so that it has the end.
const MOST_KEPT: u64 = 64 << 20;
const MOST_TERMINALS_KEPT: usize = 50;
/// What a command has left running may hold its pipe for ever.
const LAST_WORDS: Duration = Duration::from_millis(20);
const BETWEEN_PRINTS: Duration = Duration::from_millis(100);
const FIRST_WORDS: Duration = Duration::from_millis(500);

#[derive(Deserialize)]
pub struct Run {
    command: String,
    timeout_seconds: Option<u64>,
    #[serde(default)]
    background: bool,
}

#[derive(Deserialize)]
pub struct Visit {
    id: usize,
    from_byte: Option<u64>,
    wait_seconds: Option<u64>,
    input: Option<String>,
    #[serde(default)]
    stop: bool,
}

pub struct Terminals {
    folder: PathBuf,
    /// Its commands wait for other tabs, and it must start no turn by itself.
    is_commander: bool,
    started: Cell<usize>,
    kept: RefCell<Vec<Rc<Terminal>>>,
}

struct Terminal {
    id: usize,
    command: String,
    group: Option<Pid>,
    input: tokio::sync::Mutex<Option<ChildStdin>>,
    output: File,
    /// How much of the output the model has been given.
    told: Cell<u64>,
    exit_code: watch::Sender<Option<i32>>,
}

/// A stop drops the call, and with it the command.
struct Leash<'a>(&'a Terminal);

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

    fn start(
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

    fn is_running(&self) -> bool {
        self.exit_code.borrow().is_none()
    }

    async fn await_end(&self, patience: Duration) {
        _ = timeout(patience, self.exit_code.subscribe().wait_for(Option::is_some)).await;
    }

    fn kill(&self) {
        self.group.filter(|_| self.is_running()).map(|group| kill_process_group(group, Signal::KILL));
    }

    fn size(&self) -> u64 {
        self.output.metadata().map_or(0, |file| file.len())
    }

    fn text(&self, from: u64, to: u64) -> String {
        let mut bytes = vec![0; to.saturating_sub(from) as usize];
        let count = self.output.read_at(&mut bytes, from).unwrap_or(0);
        text::without_escapes(&String::from_utf8_lossy(&bytes[..count])).into()
    }

    /// What has come since it was last asked: the start and the end of that, if it is long.
    fn news(&self) -> String {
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

    fn standing(&self) -> String {
        self.exit_code.borrow().map_or(format!("[It runs on as terminal {}.]", self.id), |code| {
            format!("[It exited with {code}.]")
        })
    }
}

impl Call<'_> {
    pub(super) async fn run(
        &self,
        Run { command, timeout_seconds, background }: Run,
    ) -> Result<Output, String> {
        let terminals = &self.agent.tools.terminals;
        if background && terminals.is_commander {
            return Err("The Commander has no background commands. Open a tab for the work.".into());
        }
        self.pass_gate(Action::RunCommand { command: command.clone(), folder: self.agent.folder.clone() })
            .await?;
        let terminal = terminals
            .start(&command, background, &self.agent.secrets.variables)
            .map_err(|error| format!("It could not be started: {error}"))?;
        let seconds = timeout_seconds
            .unwrap_or(if terminals.is_commander { LONGEST_SECONDS } else { USUAL_SECONDS })
            .clamp(1, LONGEST_SECONDS);
        let mut ending = None;
        if background {
            terminal.await_end(FIRST_WORDS).await;
        } else {
            let leash = Leash(&terminal);
            if timeout(Duration::from_secs(seconds), self.show_output(&terminal)).await.is_err() {
                drop(leash);
                terminal.await_end(FIRST_WORDS).await;
                ending = Some(format!(
                    "[It was ended after {}. Give it a longer timeout_seconds, or run it in the background.]",
                    text::counted(seconds as usize, "second")
                ));
            }
        }
        let (printed, exit_code) = (terminal.news(), *terminal.exit_code.borrow());
        let state = exit_code
            .map_or(ToolState::Cut, |code| if code == 0 { ToolState::Done } else { ToolState::Failed });
        let ending = ending.or((state != ToolState::Done).then(|| terminal.standing()));
        let text = [Some(printed.trim_end().to_owned()).filter(|text| !text.is_empty()), ending]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join("\n");
        Ok(Output { state, ..text.into() })
    }

    /// Streams whole lines into the call's row until the command has ended.
    async fn show_output(&self, terminal: &Terminal) {
        let mut shown = 0;
        loop {
            terminal.await_end(BETWEEN_PRINTS).await;
            if !terminal.is_running() {
                return;
            }
            let (size, mut bytes) = (terminal.size(), [0; 4_096]);
            let from = shown.clamp(size.saturating_sub(bytes.len() as u64), size);
            let count = terminal.output.read_at(&mut bytes, from).unwrap_or(0);
            if let Some(last) = memchr::memrchr(b'\n', &bytes[..count]) {
                shown = from + last as u64 + 1;
                let text = self.agent.secrets.hidden_in(&String::from_utf8_lossy(&bytes[..=last]));
                self.agent.link.record(Event::ToolPrinted { id: self.id.clone(), text });
            }
        }
    }

    pub(super) async fn visit(
        &self,
        Visit { id, from_byte, wait_seconds, input, stop }: Visit,
    ) -> Result<String, String> {
        let terminal =
            self.agent.tools.terminals.kept.borrow().iter().find(|terminal| terminal.id == id).cloned();
        let terminal = terminal.ok_or_else(|| format!("There is no terminal {id}."))?;
        self.show(wire::named_row(if stop { "Stop" } else { "Terminal" }, &terminal.command));
        if let Some(typed) = input.as_ref().filter(|typed| !typed.is_empty()) {
            // The program may be a shell, so this is judged as a command, and asked about as well.
            self.agent
                .link
                .permission(
                    "",
                    Action::RunCommand { command: typed.clone(), folder: self.agent.folder.clone() },
                )
                .await?;
            let described = serde_json::json!({ "command": terminal.command, "input": typed }).to_string();
            self.agent
                .link
                .permission(&self.id, Action::Other { name: "terminal".into(), input: described })
                .await?;
            let write =
                async { terminal.input.lock().await.as_mut()?.write_all(typed.as_bytes()).await.ok() };
            timeout(FIRST_WORDS, write).await.ok().flatten().ok_or("It takes no input.")?;
        }
        stop.then(|| terminal.kill());
        let usual = if stop || input.is_some() { FIRST_WORDS } else { Duration::ZERO };
        terminal
            .await_end(
                wait_seconds.map_or(usual, |seconds| Duration::from_secs(seconds.min(LONGEST_SECONDS))),
            )
            .await;
        let printed = match from_byte.map(|from| (from, from.saturating_add(RESULT_BYTES as u64))) {
            Some((from, to)) if to < terminal.size() => {
                format!("{}\n[It goes on at byte {to}.]", terminal.text(from, to))
            }
            Some((from, _)) => terminal.text(from, terminal.size()),
            None => terminal.news(),
        };
        Ok(format!("{}\n{}", printed.trim_end(), terminal.standing()))
    }
}
