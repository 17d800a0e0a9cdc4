//! What `vcode doctor` and `/doctor` find, each with its fix. It runs programs and asks providers, so it blocks.

mod finding;
mod programs;

use std::thread;

pub use self::finding::{Finding, report};
pub use self::programs::installed_version;

use crate::agents::builtin;
use crate::api::ServerInfo;
use crate::coder::models::{self, Unlisted};
use crate::coder::{auth, http};
use crate::config::{Credentials, Paths, Provider, Settings};
use crate::model::text;

use crate::tty::Depth;
use crate::workspace::Setup;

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

    let providers = Provider::set_up(settings, &credentials);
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
        checks.push(Box::new(move || vec![programs::agent(each, settings)]));
    }
    checks.extend(
        agents.installed().map(|each| Box::new(move || Vec::from_iter(programs::sandbox(each))) as Check<'_>),
    );
    thread::scope(|scope| {
        let running: Vec<_> = checks.into_iter().map(|check| scope.spawn(check)).collect();
        let failed = |_| vec![Finding::problem("doctor", "one of the checks failed")];
        findings.extend(running.into_iter().flat_map(|check| check.join().unwrap_or_else(failed)));
    });
    findings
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
