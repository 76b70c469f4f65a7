//! The custom bots of Feishu and Lark.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use hmac::{Hmac, Mac as _};
use jiff::Timestamp;
use kingsentry_messages::call::verbatim;
use reqwest::{RequestBuilder, StatusCode};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::Sha256;

use super::{Answer, Reply};
use crate::Sending;

const RATE_LIMITED: i64 = 11232;
const BAD_REQUEST: i64 = 9499;
const KEYWORD_MISSING: i64 = 19024;

#[derive(Serialize)]
struct Body {
    #[serde(flatten)]
    signature: Option<Signature>,
    msg_type: &'static str,
    content: Value,
}

#[derive(Serialize)]
struct Signature {
    timestamp: String,
    sign: String,
}

/// A refusal too comes with HTTP 200.
#[derive(Deserialize)]
struct Verdict {
    code: i64,
    #[serde(default)]
    msg: String,
}

/// Signed at each attempt, since a signature holds for an hour.
pub(super) fn request(request: RequestBuilder, sending: &Sending, secret: Option<&str>) -> RequestBuilder {
    // A text may hold `<at user_id="all">` and `[links](…)`, and there is no way to escape them.
    let text = sending.text.replace('<', "＜").replace("](", "] (");
    let signature = secret.and_then(|secret| sign(secret, Timestamp::now().as_second()));
    request.json(&Body { signature, msg_type: "text", content: json!({ "text": text }) })
}

/// The time and the secret are the key, and the signed message is empty. HMAC takes a key of any length.
fn sign(secret: &str, second: i64) -> Option<Signature> {
    let mac = Hmac::<Sha256>::new_from_slice(format!("{second}\n{secret}").as_bytes()).ok()?;
    Some(Signature { timestamp: second.to_string(), sign: STANDARD.encode(mac.finalize().into_bytes()) })
}

pub(super) fn answer(reply: &Reply) -> Answer {
    let Ok(Verdict { code, msg }) = serde_json::from_slice(&reply.body) else {
        return reply.foreign("Feishu");
    };
    let cause = format!("{code} {msg}");
    let may_pass = code == RATE_LIMITED
        || reply.status == StatusCode::TOO_MANY_REQUESTS
        || reply.status.is_server_error();
    match reply.retry_after {
        _ if code == 0 => Answer::Accepted(None),
        Some(wait) => Answer::Limited(wait),
        None if may_pass => Answer::Failed { cause: verbatim(cause), may_have_arrived: false },
        None => Answer::Refused { cause, concerns_bot: !matches!(code, BAD_REQUEST | KEYWORD_MISSING) },
    }
}

#[cfg(test)]
mod tests {
    /// What the recipe in Feishu's manual gives for the manual's own example.
    #[test]
    fn the_signature_is_feishus() {
        assert_eq!(super::sign("demo", 100).unwrap().sign, "jquNHnVOwmDRfw+vqTIrY5dooJAgi5EcRtLsQE4wfXg=");
    }
}
