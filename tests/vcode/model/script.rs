//! The script language, apart from any wire format.
//!
//! | Line | The model |
//! |---|---|
//! | `%% run COMMAND` | calls the shell tool |
//! | `%% write PATH TEXT` | calls the tool that writes a file; `\n` breaks a line |
//! | `%% read PATH` | calls the tool that reads a file |
//! | `%% tool NAME JSON` | calls the named tool with that input |
//! | `%% think TEXT` | reasons |
//! | `%% say TEXT` | speaks; `\n` breaks a line, and `{result}` is what the last tool returned |
//! | `%% slow COUNT MS` | says `w0 w1 …`, and waits `MS` before each word of this reply |
//! | `%% await PATH` | falls silent until that file exists, for a minute at most |
//! | `%% fail STATUS` | returns that HTTP error |
//!
//! The latest user message with such lines is the script. Nothing is remembered between requests: each
//! tool result since that message marks one call as made. With nothing left to say, the model says
//! `done: {result}`, or `ok` if it made no call.

use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use super::tools::{Call, Tools};

const LONGEST_HOLD: Duration = Duration::from_secs(60);

/// What the model has been told, in the order of the conversation.
pub enum Heard {
    User(String),
    ToolResult(String),
}

#[derive(Debug, PartialEq)]
pub struct Failure {
    pub status: u16,
    pub message: String,
}

#[derive(Debug, Default, PartialEq)]
pub struct Reply {
    pub thought: Option<String>,
    pub call: Option<Call>,
    pub beats: Vec<Beat>,
    pub pace: Duration,
}

#[derive(Debug, PartialEq)]
pub enum Beat {
    Word(String),
    Await(PathBuf),
}

impl Reply {
    pub fn to(conversation: &[Heard], tools: &Tools) -> Result<Self, Failure> {
        // An agent offers no tools when it only wants a title or a summary.
        let (steps, result) = if tools.is_empty() { Default::default() } else { steps_left(conversation) };
        let mut reply = Self::default();
        for step in steps {
            reply.take(step, result.unwrap_or_default(), tools)?;
            if reply.call.is_some() {
                return Ok(reply);
            }
        }
        if !reply.beats.iter().any(|beat| matches!(beat, Beat::Word(_))) {
            reply.beats.push(Beat::Word(result.map_or("ok".into(), |result| format!("done: {result}"))));
        }
        Ok(reply)
    }

    /// Yields each word when it is due, blocking in between.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.beats.iter().filter_map(|beat| match beat {
            Beat::Word(word) => {
                thread::sleep(self.pace);
                Some(word.as_str())
            }
            Beat::Await(path) => {
                hold_until_exists(path);
                None
            }
        })
    }

    fn take(&mut self, step: Step, result: &str, tools: &Tools) -> Result<(), Failure> {
        let (first, others) = split_word(step.rest);
        match step.verb {
            "run" => self.call = Some(tools.run(step.rest)),
            "write" => self.call = Some(tools.write(first, &others.replace("\\n", "\n"))),
            "read" => self.call = Some(tools.read(first)),
            "tool" => {
                let input = step.parse(if others.is_empty() { "{}" } else { others })?;
                self.call = Some(Call { name: first.into(), input });
            }
            "think" => self.thought = Some(step.rest.into()),
            "say" => self.say(&step.rest.replace("\\n", "\n").replace("{result}", result)),
            "slow" => {
                self.beats.extend((0..step.parse::<usize>(first)?).map(|n| Beat::Word(format!("w{n} "))));
                self.pace = Duration::from_millis(step.parse(others)?);
            }
            "await" => self.beats.push(Beat::Await(step.rest.trim().into())),
            "fail" => {
                let status = step.parse(first)?;
                return Err(Failure { status, message: format!("scripted {status}") });
            }
            _ => return Err(step.mistake()),
        }
        Ok(())
    }

    /// Each word carries the white space before it.
    fn say(&mut self, text: &str) {
        let mut rest = text.trim_end();
        while !rest.is_empty() {
            let start = rest.len() - rest.trim_start().len();
            let end = rest[start..].find(char::is_whitespace).map_or(rest.len(), |length| start + length);
            self.beats.push(Beat::Word(rest[..end].into()));
            rest = &rest[end..];
        }
    }
}

#[derive(Clone, Copy)]
struct Step<'a> {
    verb: &'a str,
    rest: &'a str,
}

impl<'a> Step<'a> {
    fn on(line: &'a str) -> Option<Self> {
        let (verb, rest) = split_word(line.trim_start().strip_prefix("%% ")?);
        Some(Self { verb, rest })
    }

    fn is_call(&self) -> bool {
        matches!(self.verb, "run" | "write" | "read" | "tool")
    }

    fn parse<T: std::str::FromStr>(&self, text: &str) -> Result<T, Failure> {
        text.trim().parse().map_err(|_| self.mistake())
    }

    /// A typo in a test fails the turn, with a status that agents do not retry.
    fn mistake(&self) -> Failure {
        Failure { status: 400, message: format!("bad script line: %% {} {}", self.verb, self.rest) }
    }
}

/// The steps after the last call that was answered, and that answer.
fn steps_left(conversation: &[Heard]) -> (Vec<Step<'_>>, Option<&str>) {
    let (mut steps, mut result) = (Vec::new(), None);
    for heard in conversation {
        match heard {
            Heard::User(text) => {
                let script: Vec<_> = text.lines().filter_map(Step::on).collect();
                if !script.is_empty() {
                    (steps, result) = (script, None);
                }
            }
            Heard::ToolResult(text) => {
                if let Some(answered) = steps.iter().position(Step::is_call) {
                    steps.drain(..=answered);
                }
                result = Some(text.as_str());
            }
        }
    }
    (steps, result)
}

fn split_word(text: &str) -> (&str, &str) {
    text.split_once(' ').unwrap_or((text, ""))
}

fn hold_until_exists(path: &Path) {
    let start = Instant::now();
    while !path.exists() && start.elapsed() < LONGEST_HOLD {
        thread::sleep(Duration::from_millis(10));
    }
}
