//! Reading and rewriting headers, so that an app seems to itself to be visited at `localhost`.

use hyper::header::{self, HeaderMap, HeaderName, HeaderValue};

pub(super) const COOKIE_PREFIX: &str = "vcode-preview-";
const OWN_NAMES: [&str; 5] = ["localhost", "127.0.0.1", "[::1]", "0.0.0.0", "[::]"];

pub(super) fn set(headers: &mut HeaderMap, name: HeaderName, value: impl TryInto<HeaderValue>) {
    if let Ok(value) = value.try_into() {
        headers.insert(name, value);
    }
}

pub(super) fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

/// The items of a list, as bytes, since an app's cookies need not be text.
fn items(value: &HeaderValue, separator: u8) -> impl Iterator<Item = &[u8]> {
    value.as_bytes().split(move |byte| *byte == separator).map(<[u8]>::trim_ascii)
}

fn crumbs(headers: &HeaderMap) -> impl Iterator<Item = &[u8]> {
    headers.get_all(header::COOKIE).iter().flat_map(|line| items(line, b';'))
}

pub(super) fn cookies<'a>(headers: &'a HeaderMap, name: &'a str) -> impl Iterator<Item = &'a str> {
    crumbs(headers).filter_map(move |crumb| str::from_utf8(crumb).ok()?.strip_prefix(name)?.strip_prefix('='))
}

fn is_ours(cookie: &[u8]) -> bool {
    cookie.starts_with(COOKIE_PREFIX.as_bytes())
}

/// What follows the host and port, if `url` has these.
fn within<'a>(url: &'a str, authority: &str) -> Option<&'a str> {
    let rest = ["http://", "https://", "//"].iter().find_map(|scheme| url.strip_prefix(scheme))?;
    rest.strip_prefix(authority).filter(|rest| rest.is_empty() || rest.starts_with(['/', '?', '#']))
}

/// `SameSite` is not enough: to a cookie, another port of the same host is the same site.
pub(super) fn is_cross_site(headers: &HeaderMap) -> bool {
    let host = text(headers, "host").unwrap_or_default();
    let is_foreign = |name| text(headers, name).is_some_and(|url| within(url, host).is_none());
    match text(headers, "sec-fetch-site") {
        Some(site) => !matches!(site, "same-origin" | "none"),
        // Browsers leave that out on WebSockets, and over plain HTTP beyond loopback.
        None => is_foreign("origin") || is_foreign("referer"),
    }
}

/// Drops what concerns one connection only, but for an upgrade, which the next is to share.
fn drop_hop(headers: &mut HeaderMap) {
    let upgrade = headers.remove(header::UPGRADE);
    let named = headers.get_all(header::CONNECTION).iter().flat_map(|line| items(line, b','));
    for name in Vec::from_iter(named.flat_map(HeaderName::from_bytes)) {
        headers.remove(name);
    }
    for name in ["connection", "keep-alive", "proxy-connection", "proxy-authorization", "te"] {
        headers.remove(name);
    }
    if let Some(protocol) = upgrade {
        set(headers, header::CONNECTION, "upgrade");
        set(headers, header::UPGRADE, protocol);
    }
}

/// For a request that came to `host`, on its way to the app on `port`.
pub(super) fn inward(headers: &mut HeaderMap, host: &str, port: u16) {
    drop_hop(headers);
    let theirs = Vec::from_iter(crumbs(headers).filter(|crumb| !is_ours(crumb))).join(&b"; "[..]);
    headers.remove(header::COOKIE);
    if !theirs.is_empty() {
        set(headers, header::COOKIE, theirs);
    }
    set(headers, header::HOST, format!("localhost:{port}"));
    for name in [header::ORIGIN, header::REFERER] {
        if let Some(rest) = text(headers, name.as_str()).and_then(|url| within(url, host)) {
            let url = format!("http://localhost:{port}{rest}");
            set(headers, name, url);
        }
    }
}

/// For the app's response.
pub(super) fn outward(headers: &mut HeaderMap, host: &str, port: u16) {
    drop_hop(headers);
    let own = |url| OWN_NAMES.iter().find_map(|name| within(url, &format!("{name}:{port}")));
    if let Some(url) = text(headers, "location").and_then(own).map(|rest| format!("//{host}{rest}")) {
        set(headers, header::LOCATION, url);
    }
    // A browser would refuse a cookie for the domain that the app believes itself to have.
    let is_domain = |part: &[u8]| part.get(..7).is_some_and(|name| name.eq_ignore_ascii_case(b"domain="));
    let cookies = headers.get_all(header::SET_COOKIE).iter().filter(|cookie| !is_ours(cookie.as_bytes()));
    let cookies = Vec::from_iter(cookies.flat_map(|cookie| {
        let parts = items(cookie, b';').enumerate().filter(|(at, part)| *at == 0 || !is_domain(part));
        HeaderValue::try_from(Vec::from_iter(parts.map(|(_, part)| part)).join(&b"; "[..]))
    }));
    headers.remove(header::SET_COOKIE);
    headers.extend(cookies.into_iter().map(|cookie| (header::SET_COOKIE, cookie)));
}
