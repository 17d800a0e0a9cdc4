//! The one way that VCode makes an HTTP client.

use std::error::Error;
use std::time::Duration;

/// It follows no redirect, which could carry a key or a fetch somewhere unasked.
pub fn client_for(url: &str) -> Result<reqwest::Client, String> {
    #[expect(deprecated, reason = "the other provider is a large C library that every command would load")]
    let provider = rustls::crypto::ring::default_provider();
    _ = provider.install_default();
    let builder = reqwest::Client::builder()
        .user_agent(concat!("vcode/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(Duration::from_secs(15))
        .redirect(reqwest::redirect::Policy::none());
    // Plain HTTP is spared the reading of the system's certificates.
    let builder = if url.starts_with("http://") { builder.tls_certs_only([]) } else { builder };
    builder.build().map_err(|error| cause(&error))
}

/// The innermost error says what happened, and the outer ones only where.
pub fn cause(error: &(dyn Error + 'static)) -> String {
    std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error).to_string()
}
