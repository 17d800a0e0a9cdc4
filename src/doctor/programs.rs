//! The checks that run a program: each agent's, and our own.

use std::process::Command;
use std::thread;
use std::time::Duration;

use super::Finding;
use crate::agents::Agent;
use crate::agents::checkup::{Checkup, SignIn};
use crate::config::{Paths, Settings};
use crate::model::text;
use crate::sys::run::{Limits, Ran, run};

const LIMITS: Limits = Limits { time: Duration::from_secs(10), bytes: 64 << 10 };

/// What the binary on the disk says, which a running server may be older than.
pub fn installed_version(paths: &Paths) -> Option<String> {
    let mut command = Command::new(paths.whole_program());
    command.arg("--version");
    version_in(&run(command, &[], &LIMITS).ok()?)
}

fn version_in(ran: &Ran) -> Option<String> {
    let is_version = |word: &&str| word.starts_with(|c: char| c.is_ascii_digit()) && word.contains('.');
    let word = ran.stdout.split_whitespace().find(is_version).filter(|_| ran.succeeded())?;
    Some(word.trim_end_matches('.').into())
}

fn ask(agent: &Agent, args: &[&str]) -> Result<Ran, String> {
    let mut command = agent.command_with(args)?;
    // A repository's own settings for the agent must not come into it.
    command.current_dir("/");
    let ran = run(command, &[], &LIMITS).map_err(|error| format!("it cannot be run: {error}"))?;
    let late = || format!("`{}` gave no answer in {}", args.join(" "), text::duration(LIMITS.time.as_secs()));
    if ran.status.is_some() { Ok(ran) } else { Err(late()) }
}

pub fn agent(agent: &Agent, settings: &Settings) -> Finding {
    let name = &agent.name;
    if agent.locate().is_err() {
        let is_wanted =
            [&settings.agent, &settings.commander.agent].iter().any(|it| it.as_ref() == Some(name));
        return match is_wanted {
            true => Finding::problem(name, "config.toml names it, but it is not on PATH").mended_by(
                if agent.install.is_empty() { "install it, or name another" } else { agent.install },
            ),
            false => Finding::absent(name, "not on PATH").mended_by(agent.install),
        };
    }
    let Some(checkup) = Checkup::of(name) else { return Finding::good(name, "found") };
    let (version, status) = thread::scope(|scope| {
        let status =
            scope.spawn(|| checkup.status.map(|(args, read)| ask(agent, args).map(|ran| read(&ran))));
        (ask(agent, &["--version"]), status.join().ok().flatten())
    });
    let version = match version {
        Ok(ran) if ran.succeeded() => version_in(&ran).unwrap_or("found".into()),
        Ok(ran) => {
            return Finding::problem(name, format!("it does not start: {}", ran.stderr))
                .mended_by(agent.install);
        }
        // A busy machine is as likely as a broken program.
        Err(why) => {
            return Finding::warning(name, why).mended_by("run it yourself, to see whether it is only slow");
        }
    };
    let doubt =
        |words: &str| Finding::warning(name, format!("{version}, {words}")).mended_by(checkup.sign_in);
    match status {
        None => {
            Finding::good(name, format!("{version}; if it asks you to sign in, run `{}`", checkup.sign_in))
        }
        Some(Ok(SignIn::Yes)) => Finding::good(name, format!("{version}, signed in")),
        Some(Ok(SignIn::No)) => doubt("not signed in"),
        Some(Ok(SignIn::Unclear)) => doubt("but it does not say whether it is signed in"),
        Some(Err(why)) => doubt(&format!("but {why}")),
    }
}

pub fn sandbox(agent: &Agent) -> Option<Finding> {
    let cause = match ask(agent, Checkup::of(&agent.name)?.sandbox?) {
        Ok(ran) if ran.succeeded() => {
            return Some(Finding::good("sandbox", format!("{}'s starts", agent.label)));
        }
        Ok(ran) => text::one_line(&ran.stderr, 160),
        Err(why) => why,
    };
    let words = format!("{}'s cannot start, so VCode's gate alone decides: {cause}", agent.label);
    Some(
        Finding::warning("sandbox", words)
            .mended_by("allow unprivileged user namespaces on this machine or container"),
    )
}
