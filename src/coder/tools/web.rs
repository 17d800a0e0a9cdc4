//! `fetch_url`.

use std::time::Duration;

use encoding_rs::{Encoding, UTF_8};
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
            let (status, kind, mut bytes) =
                (response.status(), header(CONTENT_TYPE).unwrap_or_default(), Vec::new());
            while bytes.len() < LARGEST_PAGE
                && let Some(chunk) = response.chunk().await.map_err(failed)?
            {
                bytes.extend(chunk);
            }
            let part = page(&aside(move || readable(&bytes, &kind.to_lowercase())).await?, from_byte);
            return if status.is_success() { Ok(part) } else { Err(format!("{status}\n{part}")) };
        }
        Err("It redirects too often.".into())
    }
}

fn readable(bytes: &[u8], kind: &str) -> Result<String, String> {
    let label = kind.split(';').find_map(|part| part.trim().strip_prefix("charset="));
    let encoding = label.and_then(|label| Encoding::for_label(label.trim_matches('"').as_bytes()));
    let (text, ..) = encoding.unwrap_or(UTF_8).decode(bytes);
    let text = match kind.contains("html") {
        _ if text.contains('\0') => {
            return Err("It is not text. A command such as `curl -o` can save it.".into());
        }
        true => html2text::config::plain()
            .allow_width_overflow()
            .string_from_read(text.as_bytes(), 200)
            .map_err(|error| error.to_string())?,
        false => text.into(),
    };
    let is_cut = bytes.len() >= LARGEST_PAGE;
    Ok(text
        + if is_cut {
            "\n[The rest was not fetched. A command such as `curl -o` can save it all.]"
        } else {
            ""
        })
}

fn page(text: &str, from: usize) -> String {
    let (from, to) =
        (text.floor_char_boundary(from), text.floor_char_boundary(from.saturating_add(RESULT_BYTES)));
    let more = if to < text.len() { format!("\n[It goes on at byte {to}.]") } else { String::new() };
    format!("{}{more}", &text[from..to])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_is_read_in_its_own_encoding_and_says_where_it_is_cut() {
        assert_eq!(readable(b"<p>caf\xe9", "text/html; charset=\"iso-8859-1\"").unwrap(), "café\n");
        assert_eq!(readable(b"h\0i\0", "text/plain;charset=utf-16le").unwrap(), "hi");
        assert!(readable(&vec![b'x'; LARGEST_PAGE], "").unwrap().ends_with("save it all.]"));
    }
}
