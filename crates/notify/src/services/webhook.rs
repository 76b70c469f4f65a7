//! Services that answer by their HTTP status: any webhook, ntfy and Slack.

use kingsentry_messages::call::verbatim;
use reqwest::header::CONTENT_TYPE;
use reqwest::{RequestBuilder, StatusCode};
use serde_json::json;

use super::{Answer, Reply, is_final};
use crate::{Kind, Sending};

/// ntfy reads both headers. Without a title it would show the topic, which is its password.
pub(super) fn text(request: RequestBuilder, sending: &Sending) -> RequestBuilder {
    let request = identified(request, sending)
        .header(CONTENT_TYPE, "text/plain; charset=utf-8")
        .header("Title", "KingSentry")
        .body(sending.text.clone());
    let is_urgent = matches!(sending.push.kind, Some(Kind::Approval | Kind::Loss));
    if is_urgent { request.header("X-Priority", "high") } else { request }
}

pub(super) fn json(request: RequestBuilder, sending: &Sending) -> RequestBuilder {
    let Sending { push, text, .. } = sending;
    identified(request, sending).json(&json!({
        "id": key(sending), "event": push.kind, "time": push.queued_at, "title": push.title, "text": text,
    }))
}

pub(super) fn slack(request: RequestBuilder, sending: &Sending) -> RequestBuilder {
    // Every mention and link is written between angle brackets.
    let text = sending.text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    request.json(&json!({
        "text": text, "mrkdwn": false, "parse": "none", "unfurl_links": false, "unfurl_media": false,
    }))
}

/// A resend has the same key, so that a receiver can drop it.
fn identified(request: RequestBuilder, sending: &Sending) -> RequestBuilder {
    request.header("Idempotency-Key", key(sending))
}

fn key(Sending { push, .. }: &Sending) -> String {
    format!("{}-{}", push.id, push.accepted_parts)
}

/// The body is left out, since an error page may quote the address.
pub(super) fn answer(reply: &Reply) -> Answer {
    by_status(reply, format!("HTTP {}", reply.status))
}

/// Slack names its error in one word, such as `channel_is_archived`.
pub(super) fn slack_answer(reply: &Reply) -> Answer {
    let body = String::from_utf8_lossy(&reply.body);
    let is_word = body.len() < 64 && body.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    if is_word { by_status(reply, format!("HTTP {} {body}", reply.status)) } else { answer(reply) }
}

fn by_status(reply: &Reply, cause: String) -> Answer {
    match (reply.status, reply.retry_after) {
        (status, _) if status.is_success() => Answer::Accepted(None),
        (status, _) if is_final(status.as_u16()) => {
            let concerns_bot = !matches!(status, StatusCode::BAD_REQUEST | StatusCode::PAYLOAD_TOO_LARGE);
            Answer::Refused { cause, concerns_bot }
        }
        (StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE, Some(wait)) => {
            Answer::Limited(wait)
        }
        (status, _) => {
            Answer::Failed { cause: verbatim(cause), may_have_arrived: status == StatusCode::GATEWAY_TIMEOUT }
        }
    }
}
