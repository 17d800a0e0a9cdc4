//! Where the built-in agent gets its models: a `[providers.NAME]` table, or one of the three that need none.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::file::Entry;
use super::{Credentials, Settings};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Api {
    Anthropic,
    /// OpenAI's Chat Completions, which most other servers speak too.
    Chat,
    Responses,
}

#[derive(Clone, Debug)]
pub struct Provider {
    pub name: String,
    pub api: Api,
    base_url: Option<String>,
    pub key_variable: Option<String>,
    /// The user has given its address, in a file or by its usual variable.
    is_chosen: bool,
    pub context_tokens: Option<u64>,
    /// Dollars for a million tokens in and out, by model.
    pub prices: BTreeMap<String, [f64; 2]>,
    /// For single sign-on.
    pub issuer: Option<String>,
    pub client_id: Option<String>,
    pub scope: Option<String>,
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

impl Provider {
    pub(super) fn custom(name: &str) -> Self {
        Self {
            name: name.to_lowercase(),
            api: Api::Chat,
            base_url: None,
            key_variable: None,
            is_chosen: false,
            context_tokens: None,
            prices: BTreeMap::new(),
            issuer: None,
            client_id: None,
            scope: None,
        }
    }

    pub(super) fn built_in() -> BTreeMap<String, Self> {
        let usual = |name: &str, api, url: Option<String>, default: &str, key: Option<&str>| {
            let (is_chosen, base_url) = (url.is_some(), url.or(Some(default.into())));
            (
                name.into(),
                Self { api, base_url, is_chosen, key_variable: key.map(Into::into), ..Self::custom(name) },
            )
        };
        // A server that stands in for OpenAI seldom has its newer API.
        let openai = variable("OPENAI_BASE_URL");
        let openai_api = if openai.as_ref().is_none_or(|url| url.contains("api.openai.com")) {
            Api::Responses
        } else {
            Api::Chat
        };
        let ollama = variable("OLLAMA_HOST").map(|host| match (host.contains("://"), host.contains(':')) {
            (true, _) => host,
            (false, true) => format!("http://{host}"),
            (false, false) => format!("http://{host}:11434"),
        });
        BTreeMap::from([
            usual(
                "anthropic",
                Api::Anthropic,
                variable("ANTHROPIC_BASE_URL"),
                "https://api.anthropic.com",
                Some("ANTHROPIC_API_KEY"),
            ),
            usual("openai", openai_api, openai, "https://api.openai.com", Some("OPENAI_API_KEY")),
            usual("ollama", Api::Chat, ollama, "http://127.0.0.1:11434", None),
        ])
    }

    pub(super) fn set(&mut self, keys: &[&str], entry: &Entry<'_>) -> Result<(), String> {
        match keys {
            ["base_url"] => (self.base_url, self.is_chosen) = (Some(entry.value()?), true),
            ["api"] => self.api = entry.value()?,
            ["api_key_env"] => self.key_variable = Some(entry.value()?),
            ["context_tokens"] => self.context_tokens = Some(entry.value()?),
            ["prices", model] => _ = self.prices.insert((*model).into(), entry.value()?),
            ["issuer"] => self.issuer = Some(entry.value()?),
            ["client_id"] => self.client_id = Some(entry.value()?),
            ["scope"] => self.scope = Some(entry.value()?),
            _ => {
                let known = "base_url, api, api_key_env, context_tokens, prices, issuer, client_id and scope";
                return Err(format!(
                    "`{}` is not a setting of a provider; there are {known}",
                    keys.join(".")
                ));
            }
        }
        Ok(())
    }

    /// Its address, if the user has given one.
    pub fn chosen_url(&self) -> Option<&str> {
        self.base_url.as_deref().filter(|_| self.is_chosen)
    }

    /// With its version and a closing slash. Anthropic's is given without the version, and the others' with it.
    pub fn endpoint(&self) -> Result<String, String> {
        let url =
            self.base_url.as_ref().ok_or_else(|| format!("[providers.{}] needs a base_url", self.name))?;
        let url = url.trim_end_matches('/');
        let has_path = url.split_once("://").is_some_and(|(_, rest)| rest.contains('/'));
        let lacks_version = !has_path || (self.api == Api::Anthropic && !url.ends_with("/v1"));
        Ok(format!("{url}{}/", if lacks_version { "/v1" } else { "" }))
    }

    /// Ollama, unless the user has put it behind something that wants a credential.
    pub fn is_keyless(&self) -> bool {
        self.name == "ollama" && self.key_variable.is_none() && self.issuer.is_none()
    }

    /// Where its maker hands out keys.
    pub fn key_page(&self) -> Option<&'static str> {
        match &*self.name {
            _ if self.is_chosen => None,
            "anthropic" => Some("https://console.anthropic.com/settings/keys"),
            "openai" => Some("https://platform.openai.com/api-keys"),
            _ => None,
        }
    }

    pub fn key_from_environment(&self) -> Option<String> {
        variable(self.key_variable.as_ref()?)
    }

    fn has_key(&self, credentials: &Credentials) -> bool {
        self.key_from_environment().is_some() || credentials.of(&self.name).is_some()
    }

    fn awaits_sign_on(&self, credentials: &Credentials) -> bool {
        self.issuer.is_some() && !self.has_key(credentials)
    }

    /// Those that the user has given a key or an address: first the ones with a key, last any that await a sign-on.
    pub fn set_up<'a>(settings: &'a Settings, credentials: &Credentials) -> Vec<&'a Self> {
        let is_named = |provider: &Self| {
            settings.model.as_ref().is_some_and(|model| model.split('/').next() == Some(&provider.name))
        };
        let mut set_up: Vec<_> = settings
            .providers
            .values()
            .filter(|each| each.has_key(credentials) || each.is_chosen || is_named(each))
            .collect();
        set_up.sort_by_key(|each| (!each.has_key(credentials), each.awaits_sign_on(credentials)));
        set_up
    }

    /// Those of [`Self::set_up`] that can take a request now.
    pub fn ready<'a>(settings: &'a Settings, credentials: &Credentials) -> Vec<&'a Self> {
        let mut ready = Self::set_up(settings, credentials);
        ready.retain(|each| !each.awaits_sign_on(credentials));
        ready
    }
}
