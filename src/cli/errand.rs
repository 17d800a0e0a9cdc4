//! Both ends of an [`errand`]: trying one, and what the server makes of its words.

use std::cell::RefCell;
use std::env;
use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::ffi::OsStringExt;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};

use super::output::Output;
use super::{Cli, Group, complain, dispatch, tab, todo};
use crate::api::{Client, Reply, Request, TabRequest, errand};
use crate::config::Paths;
use crate::model::{Plan, random_hex, text};

/// `None` if this call is no errand, or no server is in reach.
pub(super) fn attempt() -> Option<anyhow::Result<ExitCode>> {
    let words = Vec::from_iter(env::args_os().skip(1).map(OsString::into_vec));
    errand::is_worth_trying(words.iter().map(Vec::as_slice)).then_some(())?;
    let client = Client::new(Paths::from_env().ok()?);
    let socket = client.dial()?;
    // These cost nothing while the server wakes.
    let (key, mut stdout) = (random_hex::<{ errand::KEY_LENGTH / 2 }>(), io::stdout());
    Some(match Client::errand(socket, &key, &words) {
        Some(text) => stdout.write_all(&text).map(|()| ExitCode::SUCCESS).map_err(Into::into),
        None => dispatch(Cli::parse(), client.repeating(key)),
    })
}

/// Takes over from `v-code`, which gives its errand's key in the place of the program's name.
/// A real name is no key, or all calls made under it would count as one.
pub fn take_over(paths: Paths) -> ExitCode {
    let is_key = |name: &String| {
        name.len() == errand::KEY_LENGTH && name.bytes().all(|byte| byte.is_ascii_lowercase())
    };
    let client = match env::args_os().next().and_then(|name| name.into_string().ok()).filter(is_key) {
        Some(key) => Client::new(paths).repeating(key),
        None => Client::new(paths),
    };
    let words = ["v-code".into()].into_iter().chain(env::args_os().skip(2));
    dispatch(Cli::parse_from(words), client).unwrap_or_else(complain)
}

#[derive(Parser)]
#[command(no_binary_name = true)]
enum Words {
    Tab(Group<tab::Command>),
    Todo(Group<todo::Command>),
}

/// How an errand's reply is to be worded.
pub struct Wording(Output, Subject);

enum Subject {
    Tabs,
    Plan(fn(&Plan) -> String),
}

pub fn understand<'a>(words: impl Iterator<Item = &'a str>) -> Option<(Request, Wording)> {
    thread_local!(static PARSER: RefCell<clap::Command> = Words::command().into());
    let mut matches = PARSER.with_borrow_mut(|parser| parser.try_get_matches_from_mut(words)).ok()?;
    match Words::from_arg_matches_mut(&mut matches).ok()? {
        Words::Tab(Group { json, command: tab::Command::List }) => {
            Some((TabRequest::List {}.into(), Wording(Output { json }, Subject::Tabs)))
        }
        Words::Tab(_) => None,
        Words::Todo(Group { json, command }) => {
            let (request, describe) = command.into_request();
            Some((request.into(), Wording(Output { json }, Subject::Plan(describe))))
        }
    }
}

impl Wording {
    /// `None` if a terminal and a pipe would get different text, since only the caller knows which it has.
    pub fn of(&self, reply: &Reply) -> Option<String> {
        let text = match (self, reply) {
            (Self(out, Subject::Tabs), Reply::Tabs(tabs)) => out.text(tabs, |tabs| tab::listing(tabs)),
            (Self(out, Subject::Plan(describe)), Reply::Plan(plan)) => out.text(plan, describe),
            _ => return None,
        };
        text.ok().filter(|text| text::printable(text) == *text)
    }
}
