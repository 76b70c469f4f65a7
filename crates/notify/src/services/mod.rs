//! What each service is sent, and what its reply means.

mod feishu;
pub(crate) mod telegram;
mod webhook;

use std::time::Duration;

use kingsentry_messages::{Message, notify as say};
use reqwest::{RequestBuilder, StatusCode};
pub(crate) use telegram::Telegram;

use crate::http::{Fault, body_of, retry_after};
use crate::{Sender, Sending};

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Service {
    /// A webhook that is sent plain text, as ntfy wants it.
    Text,
    Json,
    Slack,
    Feishu {
        secret: Option<String>,
    },
    Telegram(Telegram),
}

/// What came of one request.
#[derive(Debug)]
pub enum Answer {
    /// With Telegram's id for the message.
    Accepted(Option<i64>),
    Limited(Duration),
    ChatMoved(String),
    /// Sending the same again would not help.
    Refused {
        cause: String,
        /// The fault is the address's, and not this message's.
        concerns_bot: bool,
    },
    Failed {
        cause: Message,
        may_have_arrived: bool,
    },
}

struct Reply {
    status: StatusCode,
    retry_after: Option<Duration>,
    body: Vec<u8>,
}

impl Service {
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Text | Self::Json => "webhook",
            Self::Slack => "Slack",
            Self::Feishu { .. } => "Feishu",
            Self::Telegram(_) => "Telegram",
        }
    }

    /// How the service measures a message.
    pub(crate) fn units(&self) -> fn(char) -> usize {
        if matches!(self, Self::Telegram(_)) { char::len_utf16 } else { char::len_utf8 }
    }
}

impl Sender {
    pub async fn send(&self, sending: &Sending) -> Answer {
        let post = || self.client.post(&self.destination.url);
        let (request, read): (_, fn(&Reply) -> Answer) = match &self.destination.service {
            Service::Text => (webhook::text(post(), sending), webhook::answer),
            Service::Json => (webhook::json(post(), sending), webhook::answer),
            Service::Slack => (webhook::slack(post(), sending), webhook::slack_answer),
            Service::Feishu { secret } => {
                (feishu::request(post(), sending, secret.as_deref()), feishu::answer)
            }
            Service::Telegram(_) => (telegram::request(self, sending), telegram::answer),
        };
        match exchange(request, self.timeout).await {
            Ok(reply) => read(&reply),
            Err(failure) => failure,
        }
    }
}

async fn exchange(request: RequestBuilder, timeout: Duration) -> Result<Reply, Answer> {
    let response = request.timeout(timeout).send().await.map_err(|error| {
        let may_have_arrived = !error.is_connect();
        Answer::Failed { cause: Fault::of(error, timeout).0, may_have_arrived }
    })?;
    let (status, retry_after) = (response.status(), retry_after(&response));
    Ok(Reply { status, retry_after, body: body_of(response, timeout).await.unwrap_or_default() })
}

impl Reply {
    /// For a proxy's words, or half of the service's.
    fn foreign(&self, service: &str) -> Answer {
        match (self.status, self.retry_after) {
            (StatusCode::TOO_MANY_REQUESTS, Some(wait)) => Answer::Limited(wait),
            (status, _) => Answer::Failed {
                cause: say::foreign_reply(status.to_string(), service),
                may_have_arrived: status.is_success() || status == StatusCode::GATEWAY_TIMEOUT,
            },
        }
    }
}

/// Whether an HTTP status says that the same request would fail again.
fn is_final(status: u16) -> bool {
    (300..500).contains(&status) && status != 408 && status != 429
}
