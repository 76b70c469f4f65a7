//! What stands before every route: Host, Origin and protocol version.

use std::cmp::Ordering;
use std::net::{IpAddr, SocketAddr};

use axum::extract::{Request, State};
use axum::http::{HeaderMap, Uri};
use axum::middleware::Next;
use axum::response::{IntoResponse as _, Response};
use kingsentry_protocol::{Token, VERSION, VERSION_HEADER};
pub(super) use kingsentry_web::headers::text;
use kingsentry_web::headers::{has_own_host, has_own_origin, protect};

use super::metrics;
use crate::error::{Error, Result};
use crate::server::local_url;
use crate::service::App;

/// For all but the page's own files.
const NOTHING_RUNS: &str = "default-src 'none'; frame-ancestors 'none'; sandbox";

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
        // A browser leaves the usual port out of `Origin`.
        let usual_port = if url.starts_with("https:") { ":443" } else { ":80" };
        let url = url.strip_suffix(usual_port).unwrap_or(&url).to_owned();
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

    pub(crate) fn login_link(&self, token: &Token) -> String {
        format!("{}/?token={}", self.url, token.reveal())
    }

    fn check(&self, path: &str, headers: &HeaderMap) -> Result<()> {
        // Prometheus calls each replica by whatever name it has found, and cannot send another.
        if path != metrics::PATH && !has_own_host(headers, self.bound, self.public_host.as_deref()) {
            return Err(Error::Forbidden(
                "the Host header does not name this server; give the server its public address",
            ));
        }
        if !has_own_origin(headers, Some(&self.url)) {
            return Err(Error::Forbidden("requests from other origins are refused"));
        }
        text(headers, VERSION_HEADER).map_or(Ok(()), check_version)
    }
}

pub(super) async fn screen(State(app): State<App>, request: Request, next: Next) -> Response {
    let mut response = match app.site.check(request.uri().path(), request.headers()) {
        Ok(()) => next.run(request).await,
        Err(refusal) => refusal.into_response(),
    };
    protect(response.headers_mut(), NOTHING_RUNS);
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
