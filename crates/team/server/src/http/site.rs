//! What stands before every route: Host, Origin and protocol version.

use std::cmp::Ordering;
use std::net::{IpAddr, SocketAddr};

use axum::extract::{Request, State};
use axum::http::header::{self, AsHeaderName, HeaderName};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, Uri};
use axum::middleware::Next;
use axum::response::{IntoResponse as _, Response};
use kingsentry_protocol::{VERSION, VERSION_HEADER};

use crate::error::{Error, Result};
use crate::server::local_url;
use crate::service::App;

const PROTECTIONS: [(HeaderName, &str); 4] = [
    (header::CONTENT_SECURITY_POLICY, "default-src 'none'; frame-ancestors 'none'; sandbox"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "no-referrer"),
    (header::CACHE_CONTROL, "no-store"),
];

/// The names that the server goes by.
pub(crate) struct Site {
    bound: IpAddr,
    url: String,
    public_host: Option<String>,
}

impl Site {
    pub(crate) fn new(address: SocketAddr, public_url: Option<&str>) -> Result<Self> {
        let Some(url) = public_url.map(|url| url.trim().trim_end_matches('/').to_lowercase()) else {
            return Ok(Self { bound: address.ip(), url: local_url(address), public_host: None });
        };
        let is_origin = |uri: &Uri| matches!(uri.scheme_str(), Some("http" | "https")) && uri.path() == "/";
        let Some(host) = url.parse().ok().filter(is_origin).and_then(|uri| uri.host().map(str::to_owned))
        else {
            return Err(Error::Invalid(format!(
                "the public address `{url}` is not like https://team.example.com"
            )));
        };
        Ok(Self { bound: address.ip(), url, public_host: Some(host) })
    }

    /// For links that others follow.
    pub(crate) fn url(&self) -> &str {
        &self.url
    }

    fn check(&self, headers: &HeaderMap) -> Result<()> {
        let host = text(headers, header::HOST).unwrap_or_default();
        if !host.parse().is_ok_and(|authority| self.goes_by(&authority)) {
            return Err(Error::Forbidden(
                "the Host header does not name this server; give the server its public address",
            ));
        }
        let is_own = |origin: &HeaderValue| {
            [&format!("http://{host}"), &self.url]
                .iter()
                .any(|own| origin.as_bytes().eq_ignore_ascii_case(own.as_bytes()))
        };
        if !headers.get(header::ORIGIN).is_none_or(is_own) {
            return Err(Error::Forbidden("requests from other origins are refused"));
        }
        text(headers, VERSION_HEADER).map_or(Ok(()), check_version)
    }

    /// Any other name could be one that a web site has pointed here. The port may be a tunnel's.
    fn goes_by(&self, authority: &Authority) -> bool {
        let host = authority.host().to_lowercase();
        let is_bound =
            |address: IpAddr| address.is_loopback() || address == self.bound || self.bound.is_unspecified();
        host == "localhost"
            || self.public_host.as_ref() == Some(&host)
            || host.trim_matches(['[', ']']).parse().is_ok_and(is_bound)
    }
}

pub(super) async fn screen(State(app): State<App>, request: Request, next: Next) -> Response {
    let mut response = match app.site.check(request.headers()) {
        Ok(()) => next.run(request).await,
        Err(refusal) => refusal.into_response(),
    };
    for (name, value) in PROTECTIONS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

fn check_version(theirs: &str) -> Result<()> {
    let theirs = theirs.trim().parse::<u32>().unwrap_or(0);
    let older = match theirs.cmp(&VERSION) {
        Ordering::Equal => return Ok(()),
        Ordering::Less => "this computer",
        Ordering::Greater => "the server",
    };
    let release = env!("CARGO_PKG_VERSION");
    Err(Error::Version(format!(
        "the server (king-ai {release}) speaks protocol {VERSION} and this computer {theirs}; upgrade king-ai on {older}"
    )))
}

pub(super) fn text(headers: &HeaderMap, name: impl AsHeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}
