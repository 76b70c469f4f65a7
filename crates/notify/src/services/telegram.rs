//! The Bot API: messages, their buttons, and the presses of those.

use std::time::Duration;

use kingsentry_messages::Message;
use kingsentry_messages::call::verbatim;
use reqwest::RequestBuilder;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Answer, Reply, exchange, is_final};
use crate::http::MAX_RETRY_AFTER;
use crate::{Sender, Sending};

/// A preview would have Telegram fetch, and show, whatever a stranger's text links to.
const NO_PREVIEW: &str = r#"{"is_disabled":true}"#;

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Telegram {
    pub(crate) token: String,
    pub(crate) chat: String,
    /// The one who may press buttons. Without one, there are none.
    pub(crate) user: Option<u64>,
}

#[derive(Deserialize)]
pub(crate) struct Update {
    #[serde(rename = "update_id")]
    pub(crate) id: i64,
    #[serde(rename = "callback_query")]
    pub(crate) press: Option<Press>,
}

#[derive(Deserialize)]
pub(crate) struct Press {
    id: String,
    pub(crate) from: User,
    /// The sender's client can put anything here.
    #[serde(default)]
    pub(crate) data: String,
}

#[derive(Deserialize)]
pub(crate) struct User {
    pub(crate) id: u64,
    #[serde(default)]
    pub(crate) first_name: String,
}

#[derive(Deserialize)]
struct Envelope {
    ok: bool,
    #[serde(default)]
    result: Value,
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
    /// A private chat has its user's id. A group's is negative.
    pub(crate) fn new(token: &str, chat: &str) -> Self {
        Self { token: token.to_owned(), chat: chat.to_owned(), user: chat.parse().ok() }
    }
}

/// With no `parse_mode`, the text stays text.
pub(super) fn request(sender: &Sender, Sending { chat, text, buttons, .. }: &Sending) -> RequestBuilder {
    let buttons: Vec<_> =
        buttons.iter().map(|(label, data)| json!({ "text": label, "callback_data": data })).collect();
    let keyboard = (!buttons.is_empty()).then(|| json!({ "inline_keyboard": [buttons] }).to_string());
    let mut fields = vec![("chat_id", chat.as_str()), ("text", text), ("link_preview_options", NO_PREVIEW)];
    fields.extend(keyboard.as_deref().map(|keyboard| ("reply_markup", keyboard)));
    sender.method("sendMessage", &fields)
}

pub(super) fn answer(reply: &Reply) -> Answer {
    match result_of(reply) {
        Ok(message) => Answer::Accepted(message.get("message_id").and_then(Value::as_i64)),
        Err(failure) => failure,
    }
}

fn result_of(reply: &Reply) -> Result<Value, Answer> {
    let Envelope { ok, result, error_code, description, parameters } =
        serde_json::from_slice(&reply.body).map_err(|_| reply.foreign("Telegram"))?;
    let code = error_code.unwrap_or(reply.status.as_u16());
    let cause = format!("{code} {description}");
    let wait = parameters.retry_after.map(Duration::from_secs).or(reply.retry_after);
    Err(match (wait, parameters.migrate_to_chat_id) {
        _ if ok => return Ok(result),
        (_, Some(chat)) => Answer::ChatMoved(chat.to_string()),
        (Some(wait), _) => Answer::Limited(wait.min(MAX_RETRY_AFTER)),
        // "Chat not found" and "not enough rights to send text messages to the chat" come as 400.
        _ if is_final(code) => {
            Answer::Refused { cause, concerns_bot: code != 400 || description.contains("chat") }
        }
        _ => Answer::Failed { cause: verbatim(cause), may_have_arrived: code == 504 },
    })
}

impl Sender {
    fn method(&self, name: &str, fields: &[(&str, &str)]) -> RequestBuilder {
        self.client.post(format!("{}/{name}", self.destination.url)).form(fields)
    }

    /// Waits up to `patience` for presses. Telegram forgets those before `offset`.
    pub(crate) async fn updates(&self, offset: i64, patience: Duration) -> Result<Vec<Update>, Answer> {
        let (offset, seconds) = (offset.to_string(), patience.as_secs().to_string());
        let fields = [
            ("offset", offset.as_str()),
            ("timeout", &seconds),
            ("allowed_updates", r#"["callback_query"]"#),
        ];
        let reply = exchange(self.method("getUpdates", &fields), patience + self.timeout).await?;
        serde_json::from_value(result_of(&reply)?).map_err(|_| reply.foreign("Telegram"))
    }

    /// Shows `text` to the one who pressed. Nothing depends on that, so a failure is dropped.
    pub(crate) async fn acknowledge(&self, press: &Press, text: &Message) {
        let text = text.render(self.destination.language);
        let fields = [("callback_query_id", press.id.as_str()), ("text", &text)];
        let _ = exchange(self.method("answerCallbackQuery", &fields), self.timeout).await;
    }

    /// A button that stays answers nothing, so a failure is dropped.
    pub(crate) async fn remove_buttons(&self, chat: &str, message: i64) {
        let message = message.to_string();
        let fields =
            [("chat_id", chat), ("message_id", &message), ("reply_markup", r#"{"inline_keyboard":[]}"#)];
        let _ = exchange(self.method("editMessageReplyMarkup", &fields), self.timeout).await;
    }
}
