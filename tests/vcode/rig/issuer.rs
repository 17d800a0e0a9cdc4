//! An OAuth issuer on loopback, and behind it the scripted model, which takes only the newest access token.
//! Each refresh token is good once.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;

use serde_json::{Value, json};
use tiny_http::{Request, Response, Server};

use super::Devbox;
use super::builtin::KEY;

pub struct Issuer {
    server: Arc<Server>,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
pub struct State {
    /// The errors that polls get, before one succeeds.
    pub polls: VecDeque<&'static str>,
    /// Seconds for which new tokens are said to be good.
    pub life: u64,
    pub metadata: Value,
    /// How many pairs of tokens it has made. Pair `n` is `access-secret-n` and `refresh-secret-n`.
    pub issued: u32,
    pub refuses_access: bool,
    pub refuses_refresh: bool,
    /// The path and the body of each request to the issuer.
    pub heard: Vec<String>,
}

impl Issuer {
    pub fn start() -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let issuer = Self { server: server.clone(), state: Arc::default() };
        let (url, state) = (issuer.url(), issuer.state.clone());
        let metadata = json!({
            "issuer": url,
            "device_authorization_endpoint": format!("{url}/device"),
            "token_endpoint": format!("{url}/token"),
            "userinfo_endpoint": format!("{url}/userinfo"),
            "revocation_endpoint": format!("{url}/revoke"),
            "scopes_supported": ["openid", "offline_access", "admin"],
        });
        *issuer.state() = State { metadata, life: 3600, ..State::default() };
        thread::spawn(move || {
            for request in server.incoming_requests() {
                let state = state.clone();
                thread::spawn(move || answer(request, &state));
            }
        });
        issuer
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.server.server_addr())
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// One whose provider `corp` is signed in to by single sign-on.
    pub fn devbox(&self) -> Devbox {
        let (devbox, url) = (Devbox::new(), self.url());
        devbox.add_tools(&["setsid"]);
        let table =
            format!("[providers.corp]\nbase_url = '{url}'\nissuer = '{url}'\nclient_id = 'vcode-cli'\n");
        devbox.write("~/.vcode/config.toml", &table);
        devbox
    }
}

impl Drop for Issuer {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

fn answer(mut request: Request, state: &Mutex<State>) -> std::io::Result<()> {
    let mut state = state.lock().unwrap();
    let token = format!("Bearer access-secret-{}", state.issued);
    let is_let_in = request.headers().iter().any(|header| {
        (header.value == *token && !state.refuses_access) || header.value.as_str().ends_with(KEY)
    });
    if request.url().starts_with("/v1/") && is_let_in {
        drop(state);
        return crate::model::answer(request, &Mutex::default());
    }
    let form = std::io::read_to_string(request.as_reader())?;
    let refusal = |error: &str| (400, json!({ "error": error }));
    let (status, body) = match request.url() {
        "/.well-known/openid-configuration" => (200, state.metadata.clone()),
        "/device" => {
            let page = format!("{}/approve", state.metadata["issuer"].as_str().unwrap());
            let codes = json!({
                "device_code": "device-secret", "user_code": "WDJB-MJHT",
                "verification_uri": page, "expires_in": 600, "interval": 0,
            });
            (200, codes)
        }
        "/token" if form.contains("device_code=device-secret") => {
            state.polls.pop_front().map_or_else(|| state.issue(), refusal)
        }
        "/token" if form.contains(&format!("=refresh-secret-{}", state.issued)) && !state.refuses_refresh => {
            state.issue()
        }
        "/token" => refusal("invalid_grant"),
        "/userinfo" if is_let_in => (200, json!({ "sub": "7", "email": "ada@example.com" })),
        "/revoke" => (200, json!({})),
        _ => (401, json!({ "error": { "message": "who are you?" } })),
    };
    state.heard.push(format!("{} {form}", request.url()));
    let json: tiny_http::Header = "content-type: application/json".parse().unwrap();
    request.respond(Response::from_string(body.to_string()).with_status_code(status).with_header(json))
}

impl State {
    fn issue(&mut self) -> (u16, Value) {
        (self.issued, self.refuses_access) = (self.issued + 1, false);
        let [access, refresh] = ["access", "refresh"].map(|kind| format!("{kind}-secret-{}", self.issued));
        let tokens = json!({ "access_token": access, "refresh_token": refresh, "token_type": "Bearer", "expires_in": self.life });
        (200, tokens)
    }
}
