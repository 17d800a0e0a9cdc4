//! Single sign-on: finding an issuer's endpoints, the device flow of RFC 8628, refreshing and revoking.

use std::time::Duration;

use oauth2::basic::{BasicClient, BasicTokenResponse};
use oauth2::{
    ClientId, DeviceAuthorizationUrl, DeviceCodeErrorResponseType, ErrorResponse, HttpRequest, HttpResponse,
    RefreshToken, RequestTokenError, Scope, StandardDeviceAuthorizationResponse, TokenResponse, TokenUrl,
};
use reqwest::Url;
use serde::Deserialize;
use serde_json::Value;

use super::http;
use crate::config::{Grant, Provider, SignOn};
use crate::model::text;

const TIME_TO_ANSWER: Duration = Duration::from_secs(20);
const SHORTEST_INTERVAL: Duration = Duration::from_millis(250);
/// Asked for where the issuer lists them and the user has named none: a name to show, and a refresh token.
const USUAL_SCOPES: [&str; 3] = ["openid", "email", "offline_access"];

#[derive(Deserialize)]
struct Metadata {
    issuer: String,
    token_endpoint: String,
    device_authorization_endpoint: Option<String>,
    revocation_endpoint: Option<String>,
    userinfo_endpoint: Option<String>,
    #[serde(default)]
    scopes_supported: Vec<String>,
}

/// What the user must do in a browser.
pub struct Invitation<'a> {
    pub url: &'a Url,
    pub code: &'a str,
    pub expires_in: Duration,
}

pub enum Lapse {
    /// The issuer has said no, so only a new sign-in helps.
    Ended(String),
    Unreachable(String),
}

/// Returns once the user has approved, refused, or let the code expire.
pub async fn begin(provider: &Provider, invite: impl FnOnce(Invitation<'_>)) -> Result<SignOn, String> {
    let (Some(issuer), Some(client_id)) = (&provider.issuer, &provider.client_id) else {
        return Err(format!("[providers.{}] needs both an issuer and a client_id", provider.name));
    };
    http::confidential(&provider.endpoint()?)?;
    let metadata = discover(issuer).await?;
    let device_url = (metadata.device_authorization_endpoint.as_ref())
        .ok_or_else(|| format!("{issuer} does not offer the device flow"))?;
    let client = BasicClient::new(ClientId::new(client_id.clone()))
        .set_device_authorization_url(DeviceAuthorizationUrl::from_url(http::confidential(device_url)?))
        .set_token_uri(TokenUrl::from_url(http::confidential(&metadata.token_endpoint)?));
    let scopes: Vec<_> = match &provider.scope {
        Some(scope) => scope.split_whitespace().collect(),
        None => USUAL_SCOPES
            .into_iter()
            .filter(|ours| metadata.scopes_supported.iter().any(|it| it == ours))
            .collect(),
    };
    let asking = client.exchange_device_code().add_scopes(scopes.into_iter().map(|it| Scope::new(it.into())));
    let device: StandardDeviceAuthorizationResponse =
        asking.request_async(&exchange).await.map_err(|error| explained(&error))?;
    let page =
        device.verification_uri_complete().map_or(device.verification_uri().as_str(), |url| url.secret());
    invite(Invitation {
        url: &http::confidential(page)?,
        code: device.user_code().secret(),
        expires_in: device.expires_in(),
    });

    let pause = |interval: Duration| tokio::time::sleep(interval.max(SHORTEST_INTERVAL));
    let tokens = client.exchange_device_access_token(&device).request_async(&exchange, pause, None).await;
    let tokens = tokens.map_err(|error| {
        let refusal =
            if let RequestTokenError::ServerResponse(it) = &error { Some(it.error()) } else { None };
        match refusal {
            Some(DeviceCodeErrorResponseType::AccessDenied) => "the sign-in was denied".into(),
            Some(DeviceCodeErrorResponseType::ExpiredToken) => {
                "the code expired before it was approved; run `vcode login` again".into()
            }
            _ => explained(&error),
        }
    })?;
    let grant = Grant {
        client_id: client_id.clone(),
        token_url: metadata.token_endpoint,
        revocation_url: metadata.revocation_endpoint,
    };
    let account = account(metadata.userinfo_endpoint.as_deref(), tokens.access_token().secret()).await;
    Ok(renewed(SignOn { grant, account, ..SignOn::default() }, &tokens))
}

pub async fn refresh(old: &SignOn) -> Result<SignOn, Lapse> {
    let token = old.refresh_token.clone().ok_or(Lapse::Ended("the issuer gave no refresh token".into()))?;
    let url = TokenUrl::from_url(http::confidential(&old.grant.token_url).map_err(Lapse::Ended)?);
    let client = BasicClient::new(ClientId::new(old.grant.client_id.clone())).set_token_uri(url);
    match client.exchange_refresh_token(&RefreshToken::new(token)).request_async(&exchange).await {
        Ok(tokens) => Ok(renewed(old.clone(), &tokens)),
        Err(error) => {
            let why =
                old.secrets().fold(explained(&error), |why, secret| why.replace(secret, "[a credential]"));
            let is_passing = |code: &str| matches!(code, "server_error" | "temporarily_unavailable");
            Err(match error {
                RequestTokenError::ServerResponse(it) if !is_passing(it.error().as_ref()) => {
                    Lapse::Ended(why)
                }
                _ => Lapse::Unreachable(why),
            })
        }
    }
}

/// Has the issuer end the sign-in too, if it offers that (RFC 7009).
pub async fn revoke(sign_on: &SignOn) -> Result<(), String> {
    let Some(url) = &sign_on.grant.revocation_url else { return Ok(()) };
    let token = sign_on.refresh_token.as_ref().unwrap_or(&sign_on.access_token);
    let request = http::client_for(url)?.post(http::confidential(url)?).timeout(TIME_TO_ANSWER);
    let response = request.form(&[("token", token), ("client_id", &sign_on.grant.client_id)]).send().await;
    response.and_then(reqwest::Response::error_for_status).map(drop).map_err(|error| http::cause(&error))
}

/// An issuer that sends no new refresh token means the old one to stay.
fn renewed(old: SignOn, tokens: &BasicTokenResponse) -> SignOn {
    SignOn {
        access_token: tokens.access_token().secret().clone(),
        refresh_token: tokens.refresh_token().map(|token| token.secret().clone()).or(old.refresh_token),
        expires_at: tokens.expires_in().map(|life| text::now().saturating_add(life.as_secs())),
        ..old
    }
}

/// OpenID Connect puts its document after the issuer's path, and RFC 8414 before it.
async fn discover(issuer: &str) -> Result<Metadata, String> {
    let (url, issuer) = (http::confidential(issuer)?, issuer.trim_end_matches('/'));
    let (origin, path) = (url.origin().ascii_serialization(), url.path().trim_end_matches('/'));
    for place in [
        format!("{issuer}/.well-known/openid-configuration"),
        format!("{origin}/.well-known/oauth-authorization-server{path}"),
    ] {
        let response = http::client_for(&place)?.get(&place).timeout(TIME_TO_ANSWER).send().await;
        let response = response.map_err(|error| format!("cannot reach {issuer}: {}", http::cause(&error)))?;
        match response.json::<Metadata>().await {
            Ok(found) if found.issuer.trim_end_matches('/') == issuer => return Ok(found),
            Ok(found) => return Err(format!("{issuer} says that the issuer is {}", found.issuer)),
            Err(_) => {}
        }
    }
    Err(format!("{issuer} publishes no OAuth metadata under /.well-known; is it the issuer's address?"))
}

/// Only to be shown, so a sign-in does without it.
async fn account(userinfo: Option<&str>, token: &str) -> Option<String> {
    let url = http::confidential(userinfo?).ok()?;
    let request = http::client_for(url.as_str()).ok()?.get(url).bearer_auth(token).timeout(TIME_TO_ANSWER);
    let claims: Value = request.send().await.ok()?.json().await.ok()?;
    let name =
        ["email", "preferred_username", "name", "sub"].iter().find_map(|claim| claims[claim].as_str())?;
    Some(text::one_line(name, 100))
}

async fn exchange(request: HttpRequest) -> std::io::Result<HttpResponse> {
    let client = http::client_for(&request.uri().to_string()).map_err(std::io::Error::other)?;
    let exchanged = async {
        let mut request = reqwest::Request::try_from(request)?;
        *request.timeout_mut() = Some(TIME_TO_ANSWER);
        let response = client.execute(request).await?;
        let mut answer = HttpResponse::default();
        (*answer.status_mut(), *answer.headers_mut()) = (response.status(), response.headers().clone());
        *answer.body_mut() = response.bytes().await?.into();
        Ok::<_, reqwest::Error>(answer)
    };
    exchanged.await.map_err(|error| std::io::Error::other(http::cause(&error)))
}

fn explained(error: &RequestTokenError<std::io::Error, impl ErrorResponse>) -> String {
    match error {
        RequestTokenError::ServerResponse(refusal) => format!("the issuer answers {refusal}"),
        RequestTokenError::Request(error) => format!("cannot reach the issuer: {error}"),
        // The parser's complaint could quote a token.
        RequestTokenError::Parse(..) => "the issuer's answer is not OAuth".into(),
        RequestTokenError::Other(why) => format!("the issuer's answer is not OAuth: {why}"),
    }
}
