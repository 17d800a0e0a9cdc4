//! `fetch_url`.

use std::time::Duration;

use reqwest::Url;
use reqwest::header::{CONTENT_TYPE, LOCATION};
use serde::Deserialize;

use super::{Call, RESULT_BYTES, aside};
use crate::coder::http;
use crate::model::Action;

const TIME_TO_FETCH: Duration = Duration::from_secs(30);
const LARGEST_PAGE: usize = 5 << 20;
const MOST_REDIRECTS: usize = 5;

#[derive(Deserialize)]
pub struct Fetch {
    url: String,
    #[serde(default)]
    from_byte: usize,
}

impl Call<'_> {
    pub(super) async fn fetch(&self, Fetch { url, from_byte }: Fetch) -> Result<String, String> {
        let failed = |error: reqwest::Error| format!("The fetch failed: {}", http::cause(&error));
        let mut url = Url::parse(&url).map_err(|error| format!("That is no URL: {error}."))?;
        // Each place that it is sent on to passes the gate too.
        for _ in 0..=MOST_REDIRECTS {
            if !matches!(url.scheme(), "http" | "https") {
                return Err("Only http and https can be fetched.".into());
            }
            self.pass_gate(Action::FetchUrl { url: url.to_string() }).await?;
            let mut response = http::client_for(url.as_str())?
                .get(url.clone())
                .timeout(TIME_TO_FETCH)
                .send()
                .await
                .map_err(failed)?;
            let header =
                |name| response.headers().get(name).and_then(|value| value.to_str().ok()).map(str::to_owned);
            if let Some(next) = header(LOCATION).filter(|_| response.status().is_redirection()) {
                url = url.join(&next).map_err(|_| "It redirects to no URL.")?;
                continue;
            }
            let (status, is_html, mut bytes) = (
                response.status(),
                header(CONTENT_TYPE).is_some_and(|kind| kind.contains("html")),
                Vec::new(),
            );
            while bytes.len() < LARGEST_PAGE
                && let Some(chunk) = response.chunk().await.map_err(failed)?
            {
                bytes.extend(chunk);
            }
            let part = page(&aside(move || readable(&bytes, is_html)).await?, from_byte);
            return if status.is_success() { Ok(part) } else { Err(format!("{status}\n{part}")) };
        }
        Err("It redirects too often.".into())
    }
}

fn readable(bytes: &[u8], is_html: bool) -> Result<String, String> {
    match is_html {
        _ if bytes.contains(&0) => Err("It is not text. A command such as `curl -o` can save it.".into()),
        true => html2text::config::plain()
            .allow_width_overflow()
            .string_from_read(bytes, 200)
            .map_err(|error| error.to_string()),
        false => Ok(String::from_utf8_lossy(bytes).into()),
    }
}

fn page(text: &str, from: usize) -> String {
    let (from, to) =
        (text.floor_char_boundary(from), text.floor_char_boundary(from.saturating_add(RESULT_BYTES)));
    let more = if to < text.len() { format!("\n[It goes on at byte {to}.]") } else { String::new() };
    format!("{}{more}", &text[from..to])
}
