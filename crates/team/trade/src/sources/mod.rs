//! The services that are read, and what they have in common.

mod okx;
mod panews;
mod yahoo;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use kingsentry_notify::http;
pub(crate) use okx::{Candle, Okx};
pub(crate) use panews::{Article, Panews};
use reqwest::{Client, RequestBuilder, StatusCode, Url};
use serde::de::DeserializeOwned;
pub(crate) use yahoo::{Quote, Yahoo};

use crate::Clock;
use crate::clock::Backoff;
use crate::config::Endpoint;

const TIMEOUT: Duration = Duration::from_secs(15);
const LONGEST_BACKOFF: Duration = Duration::from_mins(30);
/// Yahoo turns away a client that does not begin like a browser.
const USER_AGENT: &str = concat!("Mozilla/5.0 (compatible; king-ai/", env!("CARGO_PKG_VERSION"), ")");
const ANOTHER_WAY: &str = "set HTTPS_PROXY or another address in `endpoints`";

#[derive(Debug, Clone, thiserror::Error)]
pub(crate) enum Fault {
    #[error(transparent)]
    Http(#[from] http::Fault),
    #[error("no answer within {0:?}")]
    Slow(Duration),
    #[error("HTTP {0}")]
    Status(StatusCode),
    #[error("HTTP {0}; the service may be closed to this region, so {ANOTHER_WAY}")]
    Closed(StatusCode),
    #[error(
        "backing off after HTTP 429 or 503; if that lasts for hours, the service turns this client away, so {ANOTHER_WAY}"
    )]
    Limited,
    #[error("the reply is not the expected JSON")]
    Garbled,
    #[error("the reply lacks {0}")]
    Lacks(&'static str),
    #[error("the price {price} cannot be right beside a previous close of {previous}")]
    Absurd { price: f64, previous: f64 },
    #[error("the service says: {0}")]
    Declined(String),
}

/// A service's address, and the back-offs that all its readers share.
pub(crate) struct Service {
    client: Client,
    base: String,
    first_backoff: Duration,
    /// One for each request, or a symbol that is always turned away would hide all that follow it.
    backoffs: RefCell<BTreeMap<Url, Rc<Backoff>>>,
    clock: Rc<dyn Clock>,
}

impl Service {
    pub(crate) fn new(endpoint: &Endpoint, poll: Duration, clock: &Rc<dyn Clock>) -> reqwest::Result<Self> {
        Ok(Self {
            client: http::client(&endpoint.to_string(), TIMEOUT).user_agent(USER_AGENT).build()?,
            base: endpoint.to_string(),
            first_backoff: poll * 2,
            backoffs: RefCell::default(),
            clock: Rc::clone(clock),
        })
    }

    fn get(&self, path: &str, query: &[(&str, &str)]) -> RequestBuilder {
        self.client.get(format!("{}{path}", self.base)).query(query)
    }

    async fn fetch<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T, Fault> {
        let request = request.build().map_err(|error| http::Fault::of(error, TIMEOUT))?;
        let fresh = || Rc::new(Backoff::new(self.first_backoff, LONGEST_BACKOFF));
        let backoff =
            Rc::clone(self.backoffs.borrow_mut().entry(request.url().clone()).or_insert_with(fresh));
        if backoff.left(self.clock.now()).is_some() {
            return Err(Fault::Limited);
        }
        let response = self.client.execute(request).await.map_err(|error| http::Fault::of(error, TIMEOUT))?;
        match response.status() {
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => {
                backoff.fail(self.clock.now(), http::retry_after(&response).unwrap_or_default());
                Err(Fault::Limited)
            }
            status if status.is_success() => {
                backoff.succeed(self.clock.now());
                serde_json::from_slice(&http::body_of(response, TIMEOUT).await?).map_err(|_| Fault::Garbled)
            }
            status @ (StatusCode::FORBIDDEN | StatusCode::UNAVAILABLE_FOR_LEGAL_REASONS) => {
                Err(Fault::Closed(status))
            }
            status => Err(Fault::Status(status)),
        }
    }
}

pub(crate) fn percent_change(from: f64, to: f64) -> f64 {
    settled((to - from) / from * 100.0)
}

/// Between two yields, which are in percent.
pub(crate) fn basis_points(from: f64, to: f64) -> f64 {
    settled((to - from) * 100.0)
}

/// Without the noise of binary fractions, which would decide a move that is exactly on a threshold.
fn settled(change: f64) -> f64 {
    (change * 1000.0).round() / 1000.0 + 0.0
}

/// Feeds write zero for a price that they do not have.
fn real(price: Option<f64>) -> Option<f64> {
    price.filter(|price| price.is_finite() && *price > 0.0)
}
