//! Calls of outside services, with limits of time and size.

use std::error::Error;
use std::iter;
use std::net::IpAddr;
use std::time::Duration;

use kingsentry_messages::{Message, notify as say};
use reqwest::header::RETRY_AFTER;
use reqwest::redirect::Policy;
use reqwest::{Client, ClientBuilder, Response, Url};

/// The longest real reply, ten years of daily prices, is about 300 KB.
const MAX_BODY_BYTES: usize = 8 << 20;
pub(crate) const MAX_RETRY_AFTER: Duration = Duration::from_hours(24);

/// Why no reply was read. It never holds the address, which may have a token in it.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{0}")]
pub struct Fault(pub(crate) Message);

impl Fault {
    pub fn of(error: reqwest::Error, timeout: Duration) -> Self {
        if error.is_timeout() && !error.is_connect() {
            return Self(say::no_answer(format!("{timeout:?}")));
        }
        let error = error.without_url();
        let causes = iter::successors(Some(&error as &dyn Error), |error| (*error).source());
        Self(say::no_connection(causes.last().map(ToString::to_string).unwrap_or_default()))
    }
}

/// A client for the service at `address`.
pub fn client(address: &str, timeout: Duration) -> ClientBuilder {
    let client = Client::builder()
        .user_agent(concat!("kingsentry/", env!("CARGO_PKG_VERSION")))
        .redirect(Policy::none())
        .timeout(timeout)
        // Shorter, so that a request that never left is known as one.
        .connect_timeout(timeout * 2 / 3)
        // A connection that died while the machine slept would swallow a request.
        .pool_max_idle_per_host(0);
    if is_loopback(address) { client.no_proxy() } else { client }
}

pub fn is_loopback(address: &str) -> bool {
    let is_loopback = |host: &str| {
        host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    };
    Url::parse(address).is_ok_and(|url| url.host_str().is_some_and(is_loopback))
}

pub async fn body_of(mut response: Response, timeout: Duration) -> Result<Vec<u8>, Fault> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|error| Fault::of(error, timeout))? {
        if body.len() + chunk.len() > MAX_BODY_BYTES {
            return Err(Fault(say::reply_too_long(MAX_BODY_BYTES >> 20)));
        }
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

pub fn retry_after(response: &Response) -> Option<Duration> {
    let seconds = response.headers().get(RETRY_AFTER)?.to_str().ok()?.parse().ok()?;
    Some(Duration::from_secs(seconds).min(MAX_RETRY_AFTER))
}
