//! Ways in which a model's provider lets a CLI down.

use serde_json::json;
use tiny_http::{Header, Request, Response};

use crate::real::Cli;

const INVALID: &str = "invalid_request_error";

/// It lasts, and meets every request, so that a CLI's own retries meet it too.
#[derive(Debug, Clone, Copy)]
pub enum Outage {
    /// Takes the request and never answers.
    Hang,
    /// `kind` is the vendor's name for the error, such as `rate_limit_error`.
    Error { status: u16, kind: &'static str, message: &'static str },
    /// A 429 with `Retry-After`, in seconds.
    RetryAfter(u32),
    /// A subscription's limit, as Anthropic and `OpenAI` tell of it. It ends at this Unix time.
    UsageLimit(i64),
}

impl Outage {
    pub const BAD_KEY: Self = Self::Error { status: 401, kind: "authentication_error", message: "Scripted." };
    pub const RATE_LIMIT: Self = Self::Error { status: 429, kind: "rate_limit_error", message: "Scripted." };

    /// As the vendor of `cli` words it.
    pub fn spent_quota(cli: &dyn Cli) -> Self {
        let (status, kind, message) = match cli.framework() {
            "claude-code" => (400, INVALID, "Your credit balance is too low to access the Anthropic API."),
            "codex" => (429, "usage_limit_reached", "The usage limit has been reached"),
            "grok" => (
                429,
                "error",
                "Your team has either used all available credits or reached its spending limit.",
            ),
            _ => (429, "exceeded_current_quota_error", "You exceeded your current quota"),
        };
        Self::Error { status, kind, message }
    }

    /// As the vendor of `cli` words it.
    pub fn long_prompt(cli: &dyn Cli) -> Self {
        let (kind, message) = match cli.framework() {
            "claude-code" => (INVALID, "prompt is too long: 1100000 tokens > 1000000 maximum"),
            "codex" => ("context_length_exceeded", "Your input exceeds the context window of this model."),
            "grok" => (
                INVALID,
                "This model's maximum prompt length is 131072 but the request contains 200000 tokens.",
            ),
            _ => (INVALID, "Invalid request: Your request exceeded model token limit: 262144"),
        };
        Self::Error { status: 400, kind, message }
    }

    /// Gives the request back if it is to be kept waiting.
    pub(super) fn meet(self, request: Request) -> Option<Request> {
        let error = |kind, message| json!({ "type": kind, "code": kind, "message": message });
        let (status, error, headers) = match self {
            Self::Hang => return Some(request),
            Self::Error { status, kind, message } => (status, error(kind, message), Vec::new()),
            Self::RetryAfter(seconds) => {
                (429, error("rate_limit_error", "Scripted."), vec![("Retry-After", seconds.to_string())])
            }
            Self::UsageLimit(end) => {
                let headers = vec![
                    ("anthropic-ratelimit-unified-status", "rejected".to_owned()),
                    ("anthropic-ratelimit-unified-representative-claim", "five_hour".to_owned()),
                    ("anthropic-ratelimit-unified-reset", end.to_string()),
                ];
                (
                    429,
                    json!({ "type": "usage_limit_reached", "message": "Scripted.", "resets_at": end }),
                    headers,
                )
            }
        };
        let body = json!({ "type": "error", "error": error });
        let mut response = Response::from_string(body.to_string()).with_status_code(status);
        for (name, value) in headers.into_iter().chain([("Content-Type", "application/json".to_owned())]) {
            response.add_header(Header::from_bytes(name, value).expect("it is ASCII"));
        }
        request.respond(response).ok();
        None
    }
}
