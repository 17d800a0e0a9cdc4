//! The benchmark as an agent. It speaks enough of Claude Code's protocols, and a prompt names what to do.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, process, thread};

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::trial::{median_time, ms};

pub const FLAG: &str = "--as-agent";
/// Is in every recited reply, so that any page of them shows it.
pub const RECITED: char = '\u{166e}';
/// The file in the home folder in which the agent leaves what it has to tell the benchmark.
pub const REPORT: &str = "report";
/// About as fast as the fastest models stream.
const BETWEEN_DELTAS: Duration = Duration::from_millis(20);
const DELTAS_IN_A_REPLY: usize = 100;

#[derive(Serialize, Deserialize)]
pub enum Script {
    /// Replies and tool calls, as fast as they are taken.
    Recite { events: usize },
    /// Replies and tool calls at a model's pace, for ever.
    Stream,
    /// Reports the path of its output pipe, for the benchmark to write to.
    Lend,
}

impl Script {
    pub fn prompt(&self) -> String {
        json!(self).to_string()
    }
}

/// The stream protocol, behind a transcript.
pub fn converse() -> anyhow::Result<()> {
    let out = &mut BufWriter::new(io::stdout().lock());
    for line in io::stdin().lines() {
        let heard: Value = serde_json::from_str(&line?)?;
        if heard["request"]["subtype"] == "initialize" {
            let response =
                json!({ "request_id": heard["request_id"], "response": { "hooks_applied": true } });
            say(out, [json!({ "type": "control_response", "response": response })])?;
        } else if let Some(prompt) = heard["message"]["content"][0]["text"].as_str() {
            say(out, [state("running")])?;
            match serde_json::from_str(prompt.lines().last().unwrap_or_default())? {
                Script::Recite { events } => {
                    say(out, (0..events / 4).flat_map(step))?;
                    let done = json!({ "type": "command_lifecycle", "state": "completed", "command_uuid": heard["uuid"] });
                    say(out, [json!({ "type": "result" }), done, state("idle")])?;
                }
                Script::Stream => stream(out)?,
                Script::Lend => report(&format!("/proc/{}/fd/1", process::id()))?,
            }
        }
    }
    Ok(())
}

fn stream(out: &mut impl Write) -> io::Result<()> {
    // Real agents are not in step with each other.
    thread::sleep(BETWEEN_DELTAS.mul_f64(fastrand::f64()));
    for number in 0.. {
        say(out, [block_start()])?;
        for _ in 0..DELTAS_IN_A_REPLY {
            say(out, [delta("a few more words ")])?;
            thread::sleep(BETWEEN_DELTAS);
        }
        say(out, tool_call(number))?;
    }
    Ok(())
}

/// Four events: a thought, a reply, and a tool call's start and end.
fn step(number: usize) -> impl Iterator<Item = Value> {
    let thought = json!({ "type": "thinking", "thinking": "The test fails only when the cache is cold." });
    let text = format!(
        "{RECITED} Step {number} changes **two** things in `src/cache.rs`:\n\n\
         - {}\n- the lock is held for less time\n\n```rust\nlet entry = cache.get({number})?;\n```",
        "a stale entry is dropped before it is read, ".repeat(1 + number % 7),
    );
    [assistant(thought), assistant(json!({ "type": "text", "text": text }))]
        .into_iter()
        .chain(tool_call(number))
}

fn tool_call(number: usize) -> [Value; 2] {
    let id = format!("call-{number}");
    let result =
        json!({ "type": "tool_result", "tool_use_id": id, "content": "test cache::cold ... ok\n".repeat(8) });
    [
        assistant(
            json!({ "type": "tool_use", "id": id, "name": "Bash", "input": { "command": "cargo test" } }),
        ),
        json!({ "type": "user", "message": { "content": [result] } }),
    ]
}

fn assistant(block: Value) -> Value {
    json!({ "type": "assistant", "message": { "id": "message", "content": [block] } })
}

fn state(state: &str) -> Value {
    json!({ "type": "system", "subtype": "session_state_changed", "state": state })
}

pub fn block_start() -> Value {
    json!({ "type": "stream_event", "event": { "type": "content_block_start" } })
}

pub fn delta(text: &str) -> Value {
    let event = json!({ "type": "content_block_delta", "delta": { "type": "text_delta", "text": text } });
    json!({ "type": "stream_event", "event": event })
}

pub fn say(out: &mut impl Write, messages: impl IntoIterator<Item = Value>) -> io::Result<()> {
    messages.into_iter().try_for_each(|message| out.write_all(format!("{message}\n").as_bytes()))?;
    out.flush()
}

/// The agent's own interface, which asks the gate through hooks. Reports how long an answer takes.
pub fn call_hooks() -> anyhow::Result<()> {
    hook(&json!({ "hook_event_name": "SessionStart" }))?;
    let gate = median_time(31, || time_gate("grep -rn cache src | head -n 20"))?;
    let todo = |args: &[&str]| {
        let called = Instant::now();
        ensure!(Command::new("v-code").arg("todo").args(args).output()?.status.success(), "todo failed");
        Ok(called.elapsed())
    };
    todo(&[&["add"][..], &["A step"; 40]].concat())?;
    let next = median_time(31, || todo(&["next", "--note", "It went well"]))?;
    let first_checkpoint = ms(time_gate("touch changed")?);
    let checkpoint = median_time(9, || {
        fs::write("changed", fastrand::u64(..).to_string())?;
        time_gate("touch changed")
    })?;
    Ok(report(&json!(Timings { gate, next, first_checkpoint, checkpoint }).to_string())?)
}

/// In milliseconds.
#[derive(Serialize, Deserialize)]
pub struct Timings {
    pub gate: f64,
    pub next: f64,
    pub first_checkpoint: f64,
    pub checkpoint: f64,
}

fn time_gate(command: &str) -> anyhow::Result<Duration> {
    let call = |event| json!({ "hook_event_name": event, "tool_use_id": "call", "tool_name": "Bash", "tool_input": { "command": command } });
    let asked = Instant::now();
    let answer = hook(&call("PreToolUse"))?;
    let took = asked.elapsed();
    ensure!(answer.contains(r#""allow""#), "the gate answered {answer}");
    hook(&call("PostToolUse"))?;
    thread::sleep(Duration::from_millis(5));
    Ok(took)
}

fn hook(payload: &Value) -> anyhow::Result<String> {
    let whole_program = PathBuf::from(std::env::var("VCODE_HOME")?).join("bin/whole/v-code");
    let mut hook =
        Command::new(whole_program).arg("__hook").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    hook.stdin.take().context("the hook has no input")?.write_all(payload.to_string().as_bytes())?;
    Ok(String::from_utf8(hook.wait_with_output()?.stdout)?)
}

/// In one step, since the benchmark may be looking.
pub fn report(text: &str) -> io::Result<()> {
    let home = PathBuf::from(std::env::var_os("HOME").unwrap_or_default());
    fs::write(home.join("draft"), text).and_then(|()| fs::rename(home.join("draft"), home.join(REPORT)))
}
