//! `run_command` and `terminal`.

use std::os::unix::fs::FileExt;
use std::time::Duration;

use serde::Deserialize;
use tokio::io::AsyncWriteExt;
use tokio::time::timeout;

use super::terminals::{Leash, Terminal};
use super::{Call, Output, RESULT_BYTES};
use crate::agents::wire;
use crate::coder::agent::Agent;
use crate::model::{Action, Event, ToolState, text};

const USUAL_SECONDS: u64 = 120;
const LONGEST_SECONDS: u64 = 86_400;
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
            .start(&command, background, &self.agent.secrets.variables())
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
        let unfinished = if background { ToolState::Background } else { ToolState::Cut };
        let state = exit_code.map_or(unfinished, |code| ToolState::of_exit(code.into()));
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

    /// The program may be a shell, so whole lines are judged as a command, and the typing is asked about as well.
    async fn type_into(&self, terminal: &Terminal, typed: &str) -> Result<(), String> {
        let Agent { link, folder, .. } = self.agent;
        let lines = format!("{}{typed}", terminal.unended.borrow());
        link.permission("", Action::RunCommand { command: lines.clone(), folder: folder.clone() }).await?;
        let described = serde_json::json!({ "command": terminal.command, "input": typed }).to_string();
        link.permission(&self.id, Action::Other { name: "terminal".into(), input: described }).await?;
        let mut ends = lines.rmatch_indices('\n').map(|(at, _)| at);
        let ended = ends.find(|at| !lines[..*at].ends_with('\\')).map_or(0, |at| at + 1);
        terminal.unended.replace(lines[ended..].into());
        let write = async { terminal.input.lock().await.as_mut()?.write_all(typed.as_bytes()).await.ok() };
        timeout(FIRST_WORDS, write).await.ok().flatten().ok_or_else(|| "It takes no input.".into())
    }

    pub(super) async fn visit(
        &self,
        Visit { id, from_byte, wait_seconds, input, stop }: Visit,
    ) -> Result<String, String> {
        let terminal = self.agent.tools.terminals.find(id);
        let terminal = terminal.ok_or_else(|| format!("There is no terminal {id}."))?;
        self.show(wire::named_row(if stop { "Stop" } else { "Terminal" }, &terminal.command));
        if let Some(typed) = input.as_ref().filter(|typed| !typed.is_empty()) {
            self.type_into(&terminal, typed).await?;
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
