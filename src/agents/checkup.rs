//! How to ask each vendor's program whether it is ready. What it prints may hold part of a key, and is not passed on.

use serde_json::Value;

use crate::sys::run::Ran;

pub enum SignIn {
    Yes,
    No,
    Unclear,
}

type Args = &'static [&'static str];
type Reader = fn(&Ran) -> SignIn;

#[derive(Clone, Copy)]
pub struct Checkup {
    /// The command with which the user signs in.
    pub sign_in: &'static str,
    /// `None` if it has no command that tells.
    pub status: Option<(Args, Reader)>,
    /// Runs nothing, inside its sandbox.
    pub sandbox: Option<Args>,
}

impl Checkup {
    pub fn of(agent: &str) -> Option<Self> {
        let plain = |sign_in| Self { sign_in, status: None, sandbox: None };
        Some(match agent {
            "claude" => Self { status: Some((&["auth", "status"], claude)), ..plain("claude auth login") },
            "codex" => Self {
                sign_in: "codex login",
                status: Some((&["login", "status"], codex)),
                sandbox: Some(&["sandbox", "--", "/bin/sh", "-c", ":"]),
            },
            "opencode" => {
                Self { status: Some((&["auth", "list"], opencode)), ..plain("opencode auth login") }
            }
            "copilot" => plain("copilot login"),
            "gemini" => plain("gemini"),
            "cursor" => plain("cursor-agent login"),
            _ => return None,
        })
    }
}

fn claude(ran: &Ran) -> SignIn {
    match serde_json::from_str::<Value>(&ran.stdout).unwrap_or_default()["loggedIn"] {
        Value::Bool(true) => SignIn::Yes,
        Value::Bool(false) => SignIn::No,
        _ => SignIn::Unclear,
    }
}

fn codex(ran: &Ran) -> SignIn {
    match [&ran.stdout, &ran.stderr].iter().any(|words| words.contains("Not logged in")) {
        true => SignIn::No,
        false if ran.succeeded() => SignIn::Yes,
        false => SignIn::Unclear,
    }
}

fn opencode(ran: &Ran) -> SignIn {
    let says = |words| ran.stdout.contains(words) || ran.stderr.contains(words);
    if !ran.succeeded() {
        SignIn::Unclear
    } else if says(" 0 credentials") && !says("environment variable") {
        SignIn::No
    } else {
        SignIn::Yes
    }
}
