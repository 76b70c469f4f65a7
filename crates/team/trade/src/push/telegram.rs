//! One call of the Bot API's `sendMessage`.

use std::time::Duration;

use reqwest::{Client, StatusCode};
use serde::Deserialize;

use crate::config::{Bot, Endpoint};
use crate::sources::{Fault, MAX_RETRY_AFTER, body_of, client_for, retry_after};
use crate::text::one_line;

/// A preview would have Telegram fetch, and show, whatever a stranger's text links to.
const NO_PREVIEW: &str = r#"{"is_disabled":true}"#;

pub(super) struct Telegram {
    client: Client,
    /// It holds the token.
    url: String,
    timeout: Duration,
}

#[derive(Debug)]
pub(super) enum Answer {
    Accepted,
    Limited(Duration),
    ChatMoved(String),
    /// Sending the same again would not help.
    Refused {
        cause: String,
        concerns_bot: bool,
    },
    Failed {
        cause: String,
        may_have_arrived: bool,
    },
}

#[derive(Deserialize)]
struct Reply {
    ok: bool,
    error_code: Option<u16>,
    #[serde(default)]
    description: String,
    #[serde(default)]
    parameters: Parameters,
}

#[derive(Default, Deserialize)]
struct Parameters {
    retry_after: Option<u64>,
    migrate_to_chat_id: Option<i64>,
}

impl Telegram {
    pub(super) fn new(endpoint: &Endpoint, bot: &Bot, timeout: Duration) -> reqwest::Result<Self> {
        let url = format!("{endpoint}/bot{}/sendMessage", bot.token);
        Ok(Self { client: client_for(endpoint, timeout)?, url, timeout })
    }

    /// With no `parse_mode`, the text stays text.
    pub(super) async fn send(&self, chat: &str, text: &str) -> Answer {
        let fields = [("chat_id", chat), ("text", text), ("link_preview_options", NO_PREVIEW)];
        let response = match self.client.post(&self.url).form(&fields).send().await {
            Ok(response) => response,
            Err(error) => {
                let may_have_arrived = !error.is_connect();
                return Answer::Failed {
                    cause: Fault::of(error, self.timeout).to_string(),
                    may_have_arrived,
                };
            }
        };
        let (status, wait) = (response.status(), retry_after(&response));
        let body = body_of(response, self.timeout).await.unwrap_or_default();
        match (serde_json::from_slice::<Reply>(&body), wait) {
            (Ok(reply), _) => reply.answer(chat, status, wait),
            (Err(_), Some(wait)) if status == StatusCode::TOO_MANY_REQUESTS => Answer::Limited(wait),
            // These are a proxy's words, or half of Telegram's.
            (Err(_), _) => Answer::Failed {
                cause: format!("HTTP {status}, with no answer from Telegram in it"),
                may_have_arrived: status.is_success() || status == StatusCode::GATEWAY_TIMEOUT,
            },
        }
    }
}

impl Reply {
    fn answer(self, chat: &str, status: StatusCode, wait: Option<Duration>) -> Answer {
        let code = self.error_code.unwrap_or(status.as_u16());
        let cause = format!("{code} {}", one_line(&self.description, 1000));
        let wait = self.parameters.retry_after.map(Duration::from_secs).or(wait);
        let moved_to = self.parameters.migrate_to_chat_id.map(|id| id.to_string()).filter(|id| id != chat);
        match (code, wait, moved_to) {
            _ if self.ok => Answer::Accepted,
            (_, _, Some(chat)) => Answer::ChatMoved(chat),
            (_, Some(wait), _) => Answer::Limited(wait.min(MAX_RETRY_AFTER)),
            (400..500, ..) if code != 408 && code != 429 => {
                // "Chat not found" and "not enough rights to send text messages to the chat" come as 400.
                let concerns_bot = code != 400 || self.description.contains("chat");
                Answer::Refused { cause, concerns_bot }
            }
            _ => Answer::Failed { cause, may_have_arrived: code == 504 },
        }
    }
}
