//! The secret to send to a provider, refreshed when it must be.

use super::http;
use super::models::with_way_in;
use super::sign_on::{self, Lapse};
use crate::config::{Credential, Credentials, Paths, Provider, SignOn};
use crate::model::text;

/// A token with no more seconds left than this could expire on its way.
const MARGIN: u64 = 60;

pub struct Secret {
    pub value: String,
    /// An OAuth access token, rather than an API key.
    pub is_token: bool,
}

/// `None` for a provider that has been given none. `refused` is a secret that the provider has just turned down.
pub async fn secret(
    provider: &Provider,
    paths: &Paths,
    refused: Option<&str>,
) -> Result<Option<Secret>, String> {
    let stored = match Credentials::load(paths)?.of(&provider.name).cloned() {
        Some(Credential::SignOn(seen)) if is_stale(&seen, refused) => {
            let (name, paths, refused) = (provider.name.clone(), paths.clone(), refused.map(String::from));
            // On a thread, where a stop cannot come between spending a refresh token and saving the next.
            let renewal =
                tokio::task::spawn_blocking(move || renew(&name, &seen, &paths, refused.as_deref()));
            renewal.await.map_err(|error| error.to_string())??
        }
        stored => stored,
    };
    Ok(match stored {
        Some(Credential::Key { key }) => Some(Secret { value: key, is_token: false }),
        Some(Credential::SignOn(sign_on)) => {
            http::confidential(&provider.endpoint()?)?;
            Some(Secret { value: sign_on.access_token, is_token: true })
        }
        None => provider.key_from_environment().map(|value| Secret { value, is_token: false }),
    })
}

fn expires_within(sign_on: &SignOn, seconds: u64) -> bool {
    sign_on.expires_at.is_some_and(|at| at <= text::now() + seconds)
}

fn is_stale(sign_on: &SignOn, refused: Option<&str>) -> bool {
    refused == Some(&sign_on.access_token) || expires_within(sign_on, MARGIN)
}

fn renew(
    name: &str,
    seen: &SignOn,
    paths: &Paths,
    refused: Option<&str>,
) -> Result<Option<Credential>, String> {
    let mut credentials = Credentials::lock(paths)?;
    let old = match credentials.of(name) {
        Some(Credential::SignOn(old)) if old == seen => old.clone(),
        // Another tab, or the user, has been here first.
        newer => return Ok(newer.cloned()),
    };
    let is_usable = refused != Some(&old.access_token) && !expires_within(&old, 0);
    let new = match http::block_on(sign_on::refresh(&old))? {
        Ok(new) => Credential::SignOn(new),
        Err(_) if is_usable => return Ok(Some(Credential::SignOn(old))),
        Err(Lapse::Ended(why)) => {
            return Err(with_way_in(&format!("Your sign-in to {name} has ended: {why}."), name));
        }
        Err(Lapse::Unreachable(why)) => {
            return Err(format!("Your sign-in to {name} could not be renewed: {why}."));
        }
    };
    credentials.save(name, Some(new.clone()))?;
    Ok(Some(new))
}

/// Where a provider's secret comes from, in words that give none of it away.
pub fn source(provider: &Provider, credentials: &Credentials) -> Option<String> {
    match credentials.of(&provider.name) {
        Some(Credential::Key { .. }) => Some("a stored API key".into()),
        Some(Credential::SignOn(sign_on)) => {
            let account = sign_on.account.as_ref().map(|name| format!(" as {name}")).unwrap_or_default();
            let is_over = sign_on.refresh_token.is_none() && expires_within(sign_on, 0);
            Some(format!("single sign-on{account}{}", if is_over { ", expired" } else { "" }))
        }
        None => provider
            .key_from_environment()
            .and(provider.key_variable.as_ref())
            .map(|it| format!("the key in ${it}")),
    }
}
