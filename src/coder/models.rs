//! Which models there are, which one to use, and what it costs.

use std::time::Duration;

use genai::chat::Usage;
use serde_json::Value;

use super::auth::{self, Secret};
use super::http;
use crate::config::{Api, Credentials, Paths, Provider, Settings};

const TIME_TO_LIST: Duration = Duration::from_secs(10);
/// Dollars for a million tokens in and out, as their makers list them.
const PRICES: &[(&str, [f64; 2])] = &[
    ("anthropic/claude-haiku-4-5", [1.0, 5.0]),
    ("anthropic/claude-sonnet-4-5", [3.0, 15.0]),
    ("anthropic/claude-opus-4-5", [5.0, 25.0]),
    ("openai/gpt-5", [1.25, 10.0]),
    ("openai/gpt-5-mini", [0.25, 2.0]),
];
/// As shares of the price of input.
const CACHE_READ: f64 = 0.1;
const CACHE_WRITE: f64 = 1.25;

#[derive(Clone)]
pub struct Model {
    pub provider: Provider,
    pub name: String,
}

pub struct Listed {
    pub name: String,
    pub context_tokens: Option<u64>,
}

pub enum Unlisted {
    /// The provider does not take the credential.
    Refused(String),
    Other(String),
}

impl From<String> for Unlisted {
    fn from(why: String) -> Self {
        Self::Other(why)
    }
}

/// The newest first.
pub async fn list(provider: &Provider, paths: &Paths) -> Result<Vec<Listed>, String> {
    try_list(provider, paths).await.map_err(|(Unlisted::Refused(why) | Unlisted::Other(why))| why)
}

pub async fn try_list(provider: &Provider, paths: &Paths) -> Result<Vec<Listed>, Unlisted> {
    let secret = auth::secret(provider, paths, None).await.map_err(Unlisted::Refused)?;
    match (list_with(provider, secret.as_ref()).await, secret) {
        (Err(Unlisted::Refused(_)), Some(token)) if token.is_token => {
            let renewed =
                auth::secret(provider, paths, Some(&token.value)).await.map_err(Unlisted::Refused)?;
            list_with(provider, renewed.as_ref()).await
        }
        (listed, _) => listed,
    }
}

pub async fn list_with(provider: &Provider, secret: Option<&Secret>) -> Result<Vec<Listed>, Unlisted> {
    let endpoint = provider.endpoint()?;
    let query = if provider.api == Api::Anthropic { "?limit=1000" } else { "" };
    let request = http::client_for(&endpoint)?.get(format!("{endpoint}models{query}")).timeout(TIME_TO_LIST);
    let request = match (secret, provider.api) {
        (Some(secret), Api::Anthropic) if !secret.is_token => request.header("x-api-key", &secret.value),
        (Some(secret), _) => request.bearer_auth(&secret.value),
        (None, _) => request,
    };
    let request = if provider.api == Api::Anthropic {
        request.header("anthropic-version", "2023-06-01")
    } else {
        request
    };
    let response =
        request.send().await.map_err(|error| format!("cannot reach {endpoint}: {}", http::cause(&error)))?;
    if !response.status().is_success() {
        // A 403 may be for a good key that is only not allowed to list.
        let kind = if response.status() == 401 { Unlisted::Refused } else { Unlisted::Other };
        return Err(kind(format!("{endpoint} answers {}", response.status())));
    }
    let mut page: Value = response.json().await.map_err(|_| format!("{endpoint} lists no models"))?;
    let mut models = page["data"].as_array_mut().map(std::mem::take).unwrap_or_default();
    models.sort_by_key(|model| std::cmp::Reverse(model["created"].as_u64()));
    let listed = |model: &Value| {
        let context_tokens = ["max_input_tokens", "context_length", "max_model_len"]
            .iter()
            .find_map(|field| model[field].as_u64())
            // Where llama.cpp puts it.
            .or(model["meta"]["n_ctx"].as_u64());
        Some(Listed {
            name: model["id"].as_str()?.into(),
            context_tokens: context_tokens.filter(|tokens| *tokens > 0),
        })
    };
    Ok(models
        .iter()
        .filter_map(listed)
        .filter(|model| provider.name != "openai" || can_chat(&model.name))
        .collect())
}

/// A provider's refusal, ending with the command that signs in to it.
pub fn with_way_in(refusal: &str, provider: &str) -> String {
    let advice = format!("\nRun `vcode login {provider}`.");
    format!("{}{advice}", refusal.trim_end_matches(&advice))
}

fn can_chat(name: &str) -> bool {
    ![
        "audio",
        "dall-e",
        "embedding",
        "image",
        "moderation",
        "realtime",
        "sora",
        "transcribe",
        "tts",
        "whisper",
    ]
    .iter()
    .any(|other| name.contains(other))
}

impl Model {
    /// What was asked for, else the user's usual one, else the newest everyday model of the first provider.
    pub async fn choose(wanted: Option<&str>, settings: &Settings, paths: &Paths) -> Result<Self, String> {
        let wanted = wanted.or(settings.model.as_deref());
        if let Some((provider, name)) = wanted.and_then(|wanted| wanted.split_once('/'))
            && let Some(provider) = settings.providers.get(provider)
        {
            return Ok(Self { provider: provider.clone(), name: name.into() });
        }
        let providers = || Vec::from_iter(settings.providers.keys().map(String::as_str)).join(", ");
        if let Some(wanted) = wanted.filter(|wanted| wanted.contains('/')) {
            return Err(format!(
                "`{wanted}` names no provider. A model is PROVIDER/NAME, and the providers are {}.",
                providers()
            ));
        }
        let advice = "VCode's own agent has no model provider yet. Run `vcode login`, or install another agent: `vcode doctor` says how.";
        let provider =
            (*Provider::set_up(settings, &Credentials::load(paths)?).first().ok_or(advice)?).clone();
        let name = match wanted {
            Some(name) => name.into(),
            None => {
                let unknown = |why| {
                    format!(
                        "VCode cannot tell which model to use: {why}. Name one with `/model {}/NAME`.",
                        provider.name
                    )
                };
                let listed = try_list(&provider, paths).await.map_err(|unlisted| match unlisted {
                    Unlisted::Refused(why) => with_way_in(&why, &provider.name),
                    Unlisted::Other(why) => unknown(why),
                })?;
                let is_everyday = |name: &str| {
                    name.contains("sonnet")
                        || name.strip_prefix("gpt-").is_some_and(|version| version.parse::<f32>().is_ok())
                };
                let usual = listed.iter().find(|model| is_everyday(&model.name)).or(listed.first());
                usual.ok_or_else(|| unknown("the provider has none".into()))?.name.clone()
            }
        };
        Ok(Self { provider, name })
    }

    pub fn id(&self) -> String {
        format!("{}/{}", self.provider.name, self.name)
    }

    /// For when neither the user nor the provider says.
    pub fn usual_context_tokens(&self) -> u64 {
        match &*self.provider.name {
            "anthropic" | "openai" => 200_000,
            _ => 32_768,
        }
    }

    pub fn thinks(&self) -> bool {
        let is_new_gpt = self
            .name
            .strip_prefix("gpt-")
            .is_some_and(|version| version.starts_with(|c| ('5'..='9').contains(&c)));
        (self.provider.api == Api::Anthropic && self.name.starts_with("claude-"))
            || (self.provider.api == Api::Responses && is_new_gpt)
    }

    /// `None` if its price is not known.
    pub fn cost(&self, usage: &Usage) -> Option<f64> {
        let id = self.id();
        let is_it = |known: &str| {
            id.strip_prefix(known).is_some_and(|rest| rest.is_empty() || rest.starts_with("-20"))
        };
        let listed = PRICES.iter().find(|(known, _)| is_it(known)).map(|(_, prices)| prices);
        let [input, output] = *self.provider.prices.get(&self.name).or(listed)?;
        let count = |tokens: Option<i32>| f64::from(tokens.unwrap_or(0));
        let details = usage.prompt_tokens_details.as_ref();
        let (read, written) = details
            .map_or((0.0, 0.0), |cache| (count(cache.cached_tokens), count(cache.cache_creation_tokens)));
        let weighted =
            count(usage.prompt_tokens) - read - written + read * CACHE_READ + written * CACHE_WRITE;
        Some((weighted * input + count(usage.completion_tokens) * output) / 1e6)
    }
}
