//! What stands before every route: Host, Origin and protocol version.

use std::cmp::Ordering;
use std::net::{IpAddr, SocketAddr};

use axum::extract::{Request, State};
use axum::http::{HeaderMap, header};
use axum::middleware::Next;
use axum::response::{IntoResponse as _, Response};
use kingsentry_messages::refusal as say;
use kingsentry_notify::http::is_loopback;
use kingsentry_protocol::{Token, VERSION, VERSION_HEADER};
pub(super) use kingsentry_web::headers::text;
use kingsentry_web::headers::{has_own_host, has_own_origin, protect};

use super::metrics;
use crate::PublicUrl;
use crate::error::{Error, Result};
use crate::server::local_url;
use crate::service::App;

/// For all but the page's own files.
const NOTHING_RUNS: &str = "default-src 'none'; frame-ancestors 'none'; sandbox";

/// The names that the server goes by.
pub(crate) struct Site {
    bound: IpAddr,
    url: PublicUrl,
}

impl Site {
    pub(crate) fn new(address: SocketAddr, public_url: Option<&str>) -> Result<Self> {
        Ok(Self { bound: address.ip(), url: public_url.unwrap_or(&local_url(address)).parse()? })
    }

    /// For links that others follow.
    pub(crate) fn url(&self) -> &str {
        &self.url.origin
    }

    pub(crate) fn is_local_only(&self) -> bool {
        is_loopback(self.url())
    }

    pub(crate) fn login_link(&self, token: &Token) -> String {
        self.url.login_link(token)
    }

    fn check(&self, path: &str, headers: &HeaderMap) -> Result<()> {
        // Prometheus calls each replica by whatever name it has found, and cannot send another.
        // A balancer's probe may send no name at all, which a browser never does.
        let is_probe =
            path == metrics::PATH || path == metrics::HEALTH && !headers.contains_key(header::HOST);
        if !is_probe && !has_own_host(headers, self.bound, Some(&self.url.host)) {
            return Err(Error::Forbidden(say::wrong_host()));
        }
        if !has_own_origin(headers, Some(self.url())) {
            return Err(Error::Forbidden(say::other_origin()));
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
        Ordering::Less => say::this_computer(),
        Ordering::Greater => say::the_server(),
    };
    let release = env!("CARGO_PKG_VERSION");
    Err(Error::Version(say::other_protocol(release, VERSION, theirs, &older)))
}
