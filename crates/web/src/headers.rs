//! The headers that both servers read before any route, and add after it.

use std::net::IpAddr;

use http::header::{self, AsHeaderName};
use http::uri::Authority;
use http::{HeaderMap, HeaderValue};

pub fn text(headers: &HeaderMap, name: impl AsHeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

pub fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = text(headers, header::AUTHORIZATION)?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

/// Whether `Host` is this machine or `public_host`. Any other name could be one that a web site has
/// pointed here. The port may be a tunnel's.
pub fn has_own_host(headers: &HeaderMap, bound: IpAddr, public_host: Option<&str>) -> bool {
    let is_bound = |address: IpAddr| address.is_loopback() || address == bound || bound.is_unspecified();
    text(headers, header::HOST).and_then(|host| host.parse::<Authority>().ok()).is_some_and(|authority| {
        let host = authority.host();
        public_host.into_iter().chain(["localhost"]).any(|own| host.eq_ignore_ascii_case(own))
            || host.trim_matches(['[', ']']).parse().is_ok_and(is_bound)
    })
}

/// Whether the request comes from no page, from one at its own `Host`, or from one at `public_url`.
pub fn has_own_origin(headers: &HeaderMap, public_url: Option<&str>) -> bool {
    headers.get(header::ORIGIN).is_none_or(|origin| {
        let direct = format!("http://{}", text(headers, header::HOST).unwrap_or_default());
        public_url
            .into_iter()
            .chain([direct.as_str()])
            .any(|own| origin.as_bytes().eq_ignore_ascii_case(own.as_bytes()))
    })
}

/// Adds to a response the protections that its route has not chosen otherwise.
pub fn protect(headers: &mut HeaderMap, content_security_policy: &'static str) {
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, content_security_policy),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        headers.entry(name).or_insert(HeaderValue::from_static(value));
    }
}
