//! What `vcode doctor` and `/doctor` find, each with its fix. It runs programs and asks providers, so it blocks.

mod finding;

use std::process::Command;
use std::thread;
use std::time::Duration;

pub use self::finding::{Finding, report};
use crate::agents::checkup::{Checkup, SignIn};
use crate::agents::{Agent, builtin};
use crate::api::ServerInfo;
use crate::coder::models::{self, Unlisted};
use crate::coder::{auth, http};
use crate::config::{Credentials, Paths, Provider, Settings};
use crate::model::text;
use crate::sys::run::{Limits, Ran, run};
use crate::tty::Depth;
use crate::workspace::Setup;

const LIMITS: Limits = Limits { time: Duration::from_secs(10), bytes: 64 << 10 };

type Check<'a> = Box<dyn FnOnce() -> Vec<Finding> + Send + 'a>;

/// The first finding is about versions. `binary` is that of the installed program, if it can be told.
pub fn examine(paths: &Paths, binary: Option<&str>, server: Option<&ServerInfo>) -> Vec<Finding> {
    let Setup { config, agents, .. } = Setup::load(paths);
    let settings = &config.settings;
    let mut findings = vec![versions(binary, server)];

    let mut problems = config.problems.clone();
    problems.extend(
        server.iter().flat_map(|it| &it.problems).filter(|it| !config.problems.contains(it)).cloned(),
    );
    if problems.is_empty() {
        findings.push(Finding::good("config", text::from_home(&paths.config(), paths.user_home())));
    }
    findings.extend(problems.iter().map(|problem| match config.problems.contains(problem) {
        true => Finding::problem("config", problem).mended_by("correct or remove that entry; it is skipped"),
        false => Finding::problem("server", problem).mended_by(format!("see {}", paths.log().display())),
    }));
    let credentials = Credentials::load(paths).unwrap_or_else(|why| {
        findings.push(Finding::problem("sign-in", why));
        Credentials::default()
    });

    let providers = Provider::ready(settings, &credentials);
    if agents.installed().next().is_none() {
        let none = Finding::problem("agents", "there is none to talk to");
        findings.push(none.mended_by("vcode login, or install one of those below"));
    } else if providers.is_empty() {
        findings.push(Finding::absent("provider", "none for the built-in agent").mended_by("vcode login"));
    }
    let mut checks: Vec<Check<'_>> = Vec::new();
    for each in providers {
        let source = auth::source(each, &credentials);
        checks.push(Box::new(move || vec![provider(each, source, settings, paths)]));
    }
    for each in agents.all().iter().filter(|each| each.name != builtin::NAME) {
        checks.push(Box::new(move || vec![agent(each, settings)]));
    }
    checks
        .extend(agents.installed().map(|each| Box::new(move || Vec::from_iter(sandbox(each))) as Check<'_>));
    thread::scope(|scope| {
        let running: Vec<_> = checks.into_iter().map(|check| scope.spawn(check)).collect();
        let failed = |_| vec![Finding::problem("doctor", "one of the checks failed")];
        findings.extend(running.into_iter().flat_map(|check| check.join().unwrap_or_else(failed)));
    });
    findings
}

/// What the binary on the disk says, which a running server may be older than.
pub fn installed_version(paths: &Paths) -> Option<String> {
    let mut command = Command::new(paths.bin().join("v-code"));
    command.arg("--version");
    version_in(&run(command, &[], &LIMITS).ok()?)
}

fn version_in(ran: &Ran) -> Option<String> {
    let is_version = |word: &&str| word.starts_with(|c: char| c.is_ascii_digit()) && word.contains('.');
    let word = ran.stdout.split_whitespace().find(is_version).filter(|_| ran.succeeded())?;
    Some(word.trim_end_matches('.').into())
}

fn versions(binary: Option<&str>, server: Option<&ServerInfo>) -> Finding {
    match (binary, server.map(|server| server.version.as_str())) {
        (None, _) => {
            Finding::problem("version", "the binary that the server was started from no longer runs")
                .mended_by("install VCode again")
        }
        (Some(binary), None) => Finding::good("version", format!("{binary}; no server is running")),
        (Some(binary), Some(server)) if binary == server => {
            Finding::good("version", format!("{binary}, as is the server"))
        }
        (Some(binary), Some(server)) => {
            Finding::warning("version", format!("the binary is {binary}, but the server is {server}"))
                .mended_by("vcode server restart; shells and agents run on")
        }
    }
}

fn provider(provider: &Provider, source: Option<String>, settings: &Settings, paths: &Paths) -> Finding {
    let name = &provider.name;
    let about = format!("{name}, with {}", source.as_deref().unwrap_or("no credential"));
    let wanted = settings.model.as_ref().and_then(|model| model.strip_prefix(name)?.strip_prefix('/'));
    match http::block_on(models::try_list(provider, paths)).map_err(Unlisted::Other).flatten() {
        Ok(listed) => match wanted.filter(|wanted| listed.iter().all(|model| model.name != *wanted)) {
            Some(wanted) => {
                Finding::warning("provider", format!("{about}: it does not list the model {wanted}"))
                    .mended_by("/model lists them, and `vcode config set model` takes one")
            }
            None if listed.is_empty() => Finding::warning("provider", format!("{about}: it lists no models"))
                .mended_by(format!("give it one, or vcode config set model {name}/NAME")),
            None => Finding::good("provider", format!("{about}: {}", text::counted(listed.len(), "model"))),
        },
        Err(Unlisted::Refused(why)) => {
            let why = why.lines().next().unwrap_or_default();
            Finding::problem("provider", format!("{about}: {why}")).mended_by(format!("vcode login {name}"))
        }
        Err(Unlisted::Other(why)) => Finding::problem("provider", format!("{about}: {why}"))
            .mended_by(format!("check that it is up, and base_url in [providers.{name}]")),
    }
}

fn ask(agent: &Agent, args: &[&str]) -> Result<Ran, String> {
    let mut command = agent.command_with(args)?;
    // A repository's own settings for the agent must not come into it.
    command.current_dir("/");
    let ran = run(command, &[], &LIMITS).map_err(|error| format!("it cannot be run: {error}"))?;
    let late = || format!("`{}` gave no answer in {}", args.join(" "), text::duration(LIMITS.time.as_secs()));
    if ran.status.is_some() { Ok(ran) } else { Err(late()) }
}

fn agent(agent: &Agent, settings: &Settings) -> Finding {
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

fn sandbox(agent: &Agent) -> Option<Finding> {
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

/// `variable` gives an empty text for one that is unset.
pub fn terminal(variable: impl Fn(&str) -> String) -> Finding {
    let term = variable("TERM");
    let locale = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().map(&variable).find(|it| !it.is_empty());
    let is_utf8 = locale.is_some_and(|it| it.to_lowercase().replace('-', "").contains("utf8"));
    let colours = match Depth::of(&variable) {
        Depth::None => "no colour",
        Depth::Basic => "16 colours",
        Depth::Indexed => "256 colours",
        Depth::True => "true colour",
    };
    if matches!(&*term, "" | "dumb") {
        Finding::warning("terminal", "TERM names none that VCode can draw on")
            .mended_by("export TERM=xterm-256color")
    } else if !is_utf8 {
        Finding::warning("terminal", format!("{term}, {colours}, but the locale is not UTF-8"))
            .mended_by("export LANG=C.UTF-8, and unset LC_ALL")
    } else {
        Finding::good("terminal", format!("{term}, {colours}, UTF-8"))
    }
}
