//! The one way that VCode makes an HTTP client.

use std::error::Error;
use std::net::IpAddr;
use std::time::Duration;

use reqwest::Url;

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
    // A proxy would take it off this machine.
    let builder =
        if Url::parse(url).is_ok_and(|url| is_loopback(&url)) { builder.no_proxy() } else { builder };
    builder.build().map_err(|error| cause(&error))
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

/// The address, if nobody on the way could read a token sent there.
pub fn confidential(address: &str) -> Result<Url, String> {
    let url = Url::parse(address).map_err(|error| format!("`{address}` is not a URL: {error}"))?;
    let is_safe = url.scheme() == "https" || (url.scheme() == "http" && is_loopback(&url));
    is_safe.then_some(url).ok_or_else(|| format!("single sign-on needs https, except on loopback: {address}"))
}

/// For a caller that has no runtime of its own.
pub fn block_on<T>(work: impl Future<Output = T>) -> Result<T, String> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(|error| error.to_string())?;
    let result = runtime.block_on(work);
    // A look-up of a name may outlast its request's time limit.
    runtime.shutdown_background();
    Ok(result)
}

/// The innermost error says what happened, and the outer ones only where.
pub fn cause(error: &(dyn Error + 'static)) -> String {
    std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error).to_string()
}

#[cfg(test)]
mod tests {
    use super::confidential;

    #[test]
    fn plain_http_is_confidential_only_on_loopback() {
        for url in ["https://id.example", "http://localhost:1", "http://127.0.0.2/a", "http://[::1]:1"] {
            assert!(confidential(url).is_ok(), "{url}");
        }
        for url in [
            "http://id.example",
            "http://localhost.example",
            "http://127.0.0.1@id.example",
            "file:///a",
            "id",
        ] {
            assert!(confidential(url).is_err(), "{url}");
        }
    }
}
