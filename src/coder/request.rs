//! One streamed request to a model, made again until it succeeds or is hopeless.

use std::time::{Duration, SystemTime};

use futures_util::StreamExt;
use genai::adapter::AdapterKind;
use genai::chat::{CacheControl, ChatOptions, ChatRequest, ChatStreamEvent, ReasoningEffort, StreamEnd};
use genai::resolver::{AuthData, Endpoint};
use genai::{ModelIden, ServiceTarget};
use reqwest::header::HeaderMap;
use serde_json::{Value, json};

use super::agent::Agent;
use super::auth::{self, Secret};
use super::http;
use super::models::{Model, with_way_in};
use crate::agents::Update;
use crate::config::Api;
use crate::model::{Event, Voice, text};

const MOST_TRIES: u32 = 8;
/// A provider that wants a longer pause is left alone, and the user told.
const LONGEST_PAUSE: Duration = Duration::from_secs(300);
/// A large local model can take minutes over a long prompt.
const LONGEST_SILENCE: Duration = Duration::from_secs(600);

pub enum Failure {
    /// The conversation does not fit the model.
    TooLong(String),
    /// The provider will not take this request, however often it is made.
    Refused(String),
    Other(String),
}

impl From<Failure> for String {
    fn from(failure: Failure) -> Self {
        let (Failure::TooLong(why) | Failure::Refused(why) | Failure::Other(why)) = failure;
        why
    }
}

struct Mishap {
    status: Option<u16>,
    words: String,
    /// From the provider's `Retry-After`.
    pause: Option<Duration>,
}

impl Agent {
    /// With `is_shown`, its thoughts and words stream into the transcript.
    pub(super) async fn request(
        &self,
        model: &Model,
        request: &ChatRequest,
        is_shown: bool,
    ) -> Result<StreamEnd, Failure> {
        let (mut tries, mut refused) = (0, None);
        loop {
            let secret = auth::secret(&model.provider, &self.paths, refused.as_deref())
                .await
                .map_err(Failure::Other)?;
            secret.iter().for_each(|secret| self.secrets.add(&secret.value));
            let Mishap { status, words, pause } =
                match self.attempt(model, request, secret.as_ref(), is_shown).await? {
                    Ok(end) => return Ok(end),
                    Err(mishap) => mishap,
                };
            tries += 1;
            let name = &model.provider.name;
            let why = status.map_or(format!("The request to {name} failed: {words}"), |status| {
                format!("{name} answered {status}: {words}")
            });
            // A limit for each minute is called a quota too, but says when to come back.
            let is_spent = words.contains("quota") && pause.is_none();
            let pause = pause
                .unwrap_or_else(|| Duration::from_millis(250 << tries).mul_f64(0.75 + fastrand::f64() / 2.0));
            match status {
                Some(401) if refused.is_none() && secret.as_ref().is_some_and(|secret| secret.is_token) => {
                    refused = secret.map(|secret| secret.value)
                }
                Some(401) => return Err(Failure::Other(with_way_in(&why, name))),
                Some(400 | 413 | 422) | None if is_about_length(&words) || status == Some(413) => {
                    return Err(Failure::TooLong(why));
                }
                Some(429) if is_spent => return Err(Failure::Other(why)),
                Some(408 | 409 | 429 | 500..) | None if tries < MOST_TRIES && pause <= LONGEST_PAUSE => {
                    let wait = text::duration(pause.as_secs_f64().ceil() as u64);
                    self.link.tell(Update::Retrying(
                        self.secrets
                            .hidden_in(&format!("{}. Trying again in {wait}", why.trim_end_matches('.'))),
                    ));
                    tokio::time::sleep(pause).await;
                }
                Some(400 | 422) => return Err(Failure::Refused(why)),
                Some(404) => {
                    return Err(Failure::Other(format!("{why}\n/model lists the models that there are.")));
                }
                _ => return Err(Failure::Other(why)),
            }
        }
    }

    async fn attempt(
        &self,
        model: &Model,
        request: &ChatRequest,
        secret: Option<&Secret>,
        is_shown: bool,
    ) -> Result<Result<StreamEnd, Mishap>, Failure> {
        let endpoint = model.provider.endpoint().map_err(Failure::Other)?;
        let client = self.client_for(&endpoint).map_err(Failure::Other)?;
        let options = self.options(model).map_err(Failure::Other)?;
        let stream = async {
            let mut events = client
                .exec_chat_stream(target(model, endpoint, secret), request.clone(), Some(&options))
                .await?
                .stream;
            let mut speaking = None;
            while let Some(event) = events.next().await {
                let (voice, text) = match event? {
                    // In this dialect the library reports an end even when the connection merely closes.
                    ChatStreamEvent::End(end)
                        if model.provider.api == Api::Responses && end.captured_stop_reason.is_none() =>
                    {
                        break;
                    }
                    ChatStreamEvent::End(end) => return Ok(Some(end)),
                    ChatStreamEvent::Chunk(chunk) => (Voice::Reply, chunk.content),
                    ChatStreamEvent::ReasoningChunk(chunk) => (Voice::Thought, chunk.content),
                    _ => continue,
                };
                match is_shown && !text.is_empty() {
                    true if speaking.replace(voice) == Some(voice) => self.link.record(Event::More { text }),
                    true => self.link.record(Event::Said { voice, text }),
                    false => {}
                }
            }
            Ok(None)
        };
        let cut_short = || Mishap { status: None, words: "its reply was cut short".into(), pause: None };
        Ok(stream.await.map_err(|error| Mishap::of(&error)).and_then(|end| end.ok_or_else(cut_short)))
    }

    /// One connection serves a whole turn.
    fn client_for(&self, endpoint: &str) -> Result<genai::Client, String> {
        let mut kept = self.client.borrow_mut();
        if let Some((_, client)) = kept.as_ref().filter(|(known, _)| known == endpoint) {
            return Ok(client.clone());
        }
        let client = genai::Client::builder()
            .with_reqwest(http::client_for(endpoint)?)
            .build()
            .map_err(|error| error.to_string())?;
        Ok(kept.insert((endpoint.into(), client)).1.clone())
    }

    fn options(&self, model: &Model) -> Result<ChatOptions, String> {
        let mut options = ChatOptions::default()
            .with_capture_usage(true)
            .with_capture_content(true)
            .with_capture_reasoning_content(true)
            .with_capture_tool_calls(true)
            .with_stream_header_timeout(LONGEST_SILENCE)
            .with_stream_read_timeout(LONGEST_SILENCE);
        let effort = self.effort.borrow().clone().or(model.thinks().then(|| "medium".into()));
        let known = |effort: String| {
            ReasoningEffort::from_keyword(&effort)
                .ok_or(format!("There is no effort `{effort}`; /effort lists them."))
        };
        options.reasoning_effort = effort.map(known).transpose()?;
        // The library would take the end of a name such as `qwen3-max` for an effort, and ask another model.
        if options.reasoning_effort.is_none() && ReasoningEffort::from_model_name(&model.name).0.is_some() {
            let effort = if model.provider.api == Api::Responses { "reasoning" } else { "reasoning_effort" };
            options = options.with_extra_body(json!({ "model": model.name, effort: null }));
        }
        Ok(match model.provider.api {
            Api::Responses => options.with_prompt_cache_key(&self.cache_key),
            Api::Anthropic | Api::Chat => options,
        })
    }
}

/// Anthropic caches only up to the marks that it is given: the unchanging start, and all that has been said.
pub fn mark_for_caching(request: &mut ChatRequest, api: Api) {
    let last = request.messages.len().saturating_sub(1);
    for (_, message) in request
        .messages
        .iter_mut()
        .enumerate()
        .filter(|(at, _)| api == Api::Anthropic && [0, last].contains(at))
    {
        message.options = Some(CacheControl::Ephemeral.into());
    }
}

fn target(model: &Model, endpoint: String, secret: Option<&Secret>) -> ServiceTarget {
    let adapter = match model.provider.api {
        Api::Anthropic => AdapterKind::Anthropic,
        Api::Chat => AdapterKind::OpenAI,
        Api::Responses => AdapterKind::OpenAIResp,
    };
    let auth = match secret {
        Some(token) if token.is_token && adapter == AdapterKind::Anthropic => {
            let headers = [
                ("authorization", format!("Bearer {}", token.value)),
                ("anthropic-version", "2023-06-01".into()),
            ];
            AuthData::RequestOverride { url: format!("{endpoint}messages"), headers: headers.into() }
        }
        // A local server takes any key.
        _ => AuthData::from_single(secret.map_or("none", |secret| &secret.value)),
    };
    ServiceTarget {
        endpoint: Endpoint::from_owned(endpoint),
        auth,
        model: ModelIden::new(adapter, model.name.clone()),
    }
}

impl Mishap {
    fn of(error: &genai::Error) -> Self {
        let (status, words) = match error {
            genai::Error::WebStream { error, .. } => match error.downcast_ref() {
                Some(inner) => return Self::of(inner),
                None => (None, http::cause(&**error)),
            },
            genai::Error::HttpError { status, body, .. } => (
                Some(status.as_u16()),
                serde_json::from_str(body).map_or_else(|_| body.clone(), |body| message(&body)),
            ),
            genai::Error::ChatResponse { body, .. } => (None, message(body)),
            other => (None, other.to_string()),
        };
        Self { status, words: text::one_line(&words, 600), pause: error.headers().and_then(pause) }
    }
}

fn message(body: &Value) -> String {
    [&body["error"]["message"], &body["error"], &body["message"]]
        .into_iter()
        .find_map(Value::as_str)
        .map_or_else(|| body.to_string(), Into::into)
}

fn pause(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let seconds =
        |text: &str, each: f64| Duration::try_from_secs_f64(text.trim().parse::<f64>().ok()? * each).ok();
    let until = |date: &str| {
        Some(httpdate::parse_http_date(date).ok()?.duration_since(SystemTime::now()).unwrap_or_default())
    };
    header("retry-after-ms")
        .and_then(|text| seconds(text, 1e-3))
        .or_else(|| header("retry-after").and_then(|text| seconds(text, 1.0).or_else(|| until(text))))
}

fn is_about_length(words: &str) -> bool {
    let words = words.to_lowercase();
    ["prompt is too long", "context length", "context window", "context size", "context limit"]
        .iter()
        .any(|sign| words.contains(sign))
}
