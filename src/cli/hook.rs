//! `vcode __hook [EVENT]`, which vendors' hooks run: it passes its standard input to the tab's driver
//! and prints the answer. Whatever goes wrong, it fails in the way that vendors take for a refusal.

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Context;
use serde_json::Value;

use super::output::warn;
use crate::agents::HOOK_SECONDS;
use crate::api::{self, AgentRequest, CallError, Client, Request};
use crate::config::Paths;
use crate::model::random_hex;

const BLOCKED: u8 = 2;

pub fn run(paths: Paths) -> ExitCode {
    relay(paths).map_or_else(
        |error| {
            warn(&format!("the permission gate gave no answer, so this is refused: {error:#}"));
            BLOCKED.into()
        },
        |()| ExitCode::SUCCESS,
    )
}

fn relay(paths: Paths) -> anyhow::Result<()> {
    let payload = serde_json::from_str(&io::read_to_string(io::stdin())?)?;
    let event = std::env::args().nth(2).unwrap_or_default();
    let request = Request::Agent(AgentRequest::Hook { id: random_hex::<8>(), event, payload });
    // Some vendors let an action run when its hook times out, so we refuse just before they would.
    let client = Client::new(paths).within(Some(Duration::from_secs(HOOK_SECONDS - 60))).patient();
    let answer: Value = loop {
        let socket = api::connect(client.paths())?.context("the server has stopped")?;
        match client.call_on(socket, &request) {
            Err(error) if matches!(error.downcast_ref(), Some(CallError::Unanswered)) => {}
            answer => break answer?,
        }
    };
    if !answer.is_null() {
        io::stdout().write_all(format!("{answer}\n").as_bytes())?;
    }
    Ok(())
}
