//! `vcode login`, `logout` and `whoami`: the built-in agent's credentials, which never pass through the server.

use std::io::{self, IsTerminal, Read};
use std::process::{Command, ExitCode, Stdio};

use anyhow::{Context, Error, bail, ensure};
use serde::Serialize;

use super::output::{Output, table, warn};
use crate::api::{self, Client, Request, SettingsRequest};
use crate::coder::auth::{self, Secret};
use crate::coder::http;
use crate::coder::models::{self, Unlisted};
use crate::coder::sign_on::{self, Invitation};
use crate::config::{Config, Credential, Credentials, Provider, Setting, Settings};
use crate::model::text;

const LONGEST_KEY: usize = 8192;
const PLAIN: Output = Output { json: false };

#[derive(clap::Args)]
#[command(after_help = "Example: vcode login anthropic < key.txt")]
pub(super) struct Args {
    /// anthropic, openai, ollama, or a NAME of [providers.NAME] in config.toml
    provider: Option<String>,
}

#[derive(clap::Args)]
pub(super) struct LogoutArgs {
    /// Only this one, rather than all
    provider: Option<String>,
}

fn settings_with_warnings(client: &Client) -> Settings {
    let Config { settings, problems, .. } = Config::load(client.paths());
    problems.iter().for_each(|problem| warn(problem));
    settings
}

pub(super) fn login(args: Args, client: &Client) -> anyhow::Result<ExitCode> {
    tell_server(client)?;
    let settings = settings_with_warnings(client);
    let provider = match args.provider {
        Some(name) => named(&name, &settings)?,
        None => choose(&settings)?,
    };
    let report = if provider.is_keyless() {
        adopt(provider, client)?
    } else {
        let credential = if provider.issuer.is_some() {
            let signed_on = http::block_on(sign_on::begin(provider, invite)).flatten();
            Credential::SignOn(signed_on.map_err(Error::msg)?)
        } else {
            Credential::Key { key: checked_key(provider)? }
        };
        let mut credentials = Credentials::lock(client.paths()).map_err(Error::msg)?;
        credentials.save(&provider.name, Some(credential)).map_err(Error::msg)?;
        format!(
            "Signed in to {} with {}.",
            provider.name,
            auth::source(provider, &credentials).unwrap_or_default()
        )
    };
    tell_server(client)?;
    PLAIN.print(&report, Clone::clone)
}

pub(super) fn logout(args: LogoutArgs, client: &Client) -> anyhow::Result<ExitCode> {
    tell_server(client)?;
    let (settings, wanted) = (settings_with_warnings(client), args.provider.map(|it| it.to_lowercase()));
    let is_meant = |name: &String| wanted.as_ref().is_none_or(|wanted| wanted == name);
    let mut credentials = Credentials::lock(client.paths()).map_err(Error::msg)?;
    let leaving: Vec<_> = credentials
        .all()
        .filter(|(name, _)| is_meant(name))
        .map(|(name, it)| (name.clone(), it.clone()))
        .collect();
    if let (Some(name), []) = (&wanted, &leaving[..]) {
        named(name, &settings)?;
    }
    leaving.iter().try_for_each(|(name, _)| credentials.save(name, None)).map_err(Error::msg)?;
    drop(credentials);
    tell_server(client)?;
    for (name, credential) in &leaving {
        if let Credential::SignOn(sign_on) = credential
            && let Err(why) = http::block_on(sign_on::revoke(sign_on)).flatten()
        {
            warn(&format!("the token for {name} is deleted here, but its issuer did not revoke it: {why}"));
        }
    }
    for provider in settings.providers.values().filter(|each| is_meant(&each.name)) {
        if let Some(source) = auth::source(provider, &Credentials::default()) {
            warn(&format!("{} still has {source}", provider.name));
        }
    }
    PLAIN.print(&Vec::from_iter(leaving.iter().map(|(name, _)| name.as_str())), |names| match names[..] {
        [] => "No sign-in was stored.".into(),
        _ => format!("Signed out of {}.", names.join(", ")),
    })
}

pub(super) fn whoami(client: &Client, out: Output) -> anyhow::Result<ExitCode> {
    #[derive(Serialize)]
    struct Identity {
        provider: String,
        credential: Option<String>,
    }
    let settings = settings_with_warnings(client);
    let credentials = Credentials::load(client.paths()).map_err(Error::msg)?;
    let identities: Vec<_> = Provider::ready(&settings, &credentials)
        .into_iter()
        .map(|each| Identity { provider: each.name.clone(), credential: auth::source(each, &credentials) })
        .collect();
    ensure!(!identities.is_empty(), "you are not signed in; run `vcode login`");
    let row =
        |it: &Identity| [it.provider.clone(), it.credential.as_deref().unwrap_or("no credential").into()];
    out.print(&identities, |all| table(&Vec::from_iter(all.iter().map(row))))
}

/// A running server reads the credentials again, and refuses an agent. With no server there are no agents.
fn tell_server(client: &Client) -> anyhow::Result<()> {
    if client.is_sandboxed() || api::connect(client.paths())?.is_some() {
        client.call::<serde_json::Value>(Request::Settings(SettingsRequest::SignIn {}))?;
    }
    Ok(())
}

fn names(settings: &Settings) -> String {
    Vec::from_iter(settings.providers.keys().map(String::as_str)).join(", ")
}

fn named<'a>(name: &str, settings: &'a Settings) -> anyhow::Result<&'a Provider> {
    // The word is not repeated, since it may be a key that was typed in the wrong place.
    settings.providers.get(&name.to_lowercase()).with_context(|| {
        format!(
            "there is no such provider; choose from {}, or add [providers.NAME] to config.toml",
            names(settings)
        )
    })
}

fn choose(settings: &Settings) -> anyhow::Result<&Provider> {
    if let [only] = Vec::from_iter(settings.providers.values().filter(|each| each.issuer.is_some()))[..] {
        return Ok(only);
    }
    ensure!(io::stdin().is_terminal(), "name the provider: one of {}", names(settings));
    let mut providers = Vec::from_iter(settings.providers.values());
    providers.sort_by_key(|provider| provider.is_keyless());
    let row = |(number, provider): (usize, &&Provider)| {
        let way = match provider.issuer {
            Some(_) => "single sign-on",
            None if provider.is_keyless() => "local, no key",
            None => "API key",
        };
        [format!("  {number}"), provider.name.clone(), way.into()]
    };
    let rows = table(&Vec::from_iter((1..).zip(&providers).map(row)));
    eprintln!("\nChoose a model provider:\n\n{}", text::printable(&rows));
    eprintln!("For another server, add\n[providers.NAME] to config.toml.\n");
    loop {
        eprint!("Provider [1]: ");
        let answer = io::stdin().lines().next().context("no provider was chosen")??;
        let answer = if answer.trim().is_empty() { "1" } else { answer.trim() };
        let is_it = |(number, it): &(usize, &&Provider)| answer.parse() == Ok(*number) || it.name == answer;
        if let Some((_, provider)) = (1..).zip(&providers).find(is_it) {
            return Ok(provider);
        }
    }
}

fn checked_key(provider: &Provider) -> anyhow::Result<String> {
    let endpoint = provider.endpoint().map_err(Error::msg)?;
    if endpoint.starts_with("http://") && http::confidential(&endpoint).is_err() {
        warn(&format!("{endpoint} is plain HTTP, so the key will cross the network unencrypted"));
    }
    let typed = if io::stdin().is_terminal() {
        provider.key_page().inspect(|page| eprintln!("Keys are made at {page}"));
        rpassword::prompt_password("API key (not shown): ")
    } else {
        io::read_to_string(io::stdin().take(2 * LONGEST_KEY as u64))
    };
    let key = typed.context("cannot read the key")?.trim_start_matches('\u{feff}').trim().to_owned();
    ensure!(!key.is_empty(), "no key was given");
    ensure!(
        key.len() <= LONGEST_KEY && key.bytes().all(|byte| byte.is_ascii_graphic()),
        "that is not an API key, which is one word of ASCII"
    );
    let secret = Secret { value: key.clone(), is_token: false };
    match http::block_on(models::list_with(provider, Some(&secret))).map_err(Error::msg)? {
        Ok(_) => {}
        Err(Unlisted::Refused(why)) => bail!("the key was refused, and is not stored: {why}"),
        Err(Unlisted::Other(why)) => warn(&format!("the key could not be checked: {why}")),
    }
    Ok(key)
}

/// A provider that needs no key is taken into use by naming one of its models.
fn adopt(provider: &Provider, client: &Client) -> anyhow::Result<String> {
    let settings = settings_with_warnings(client);
    let listed = http::block_on(models::list(provider, client.paths())).flatten();
    let listed = listed.map_err(|why| anyhow::anyhow!("{why}; start it with `ollama serve`"))?;
    let newest = listed.first().context("Ollama has no models; fetch one with `ollama pull NAME`")?;
    let prefix = format!("{}/", provider.name);
    let model = settings.model.filter(|model| model.starts_with(&prefix)).unwrap_or(prefix + &newest.name);
    Setting::write("model", &model, client.paths()).map_err(Error::msg)?;
    Ok(format!("{} needs no key. The model is now {model}.", provider.name))
}

fn invite(Invitation { url, code, expires_in }: Invitation<'_>) {
    let (code, time) = (text::one_line(code, 64), text::duration(expires_in.as_secs()));
    // Each has a line to itself, so that a narrow screen does not break the code.
    eprintln!("Open this page:\n  {url}\nEnter or confirm this code:\n  {code}\nWaiting for up to {time}…");
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let opener = if cfg!(target_os = "macos") { "open" } else { "xdg-open" };
    // With no desktop, `xdg-open` would start a text browser over the code.
    if cfg!(target_os = "macos") || ["DISPLAY", "WAYLAND_DISPLAY"].into_iter().any(is_set) {
        let mut browser = Command::new(opener);
        _ = browser
            .arg(url.as_str())
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn();
    }
}
