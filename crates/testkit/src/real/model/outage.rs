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
        let Self::Error { status, kind, message } = self else { return Some(request) };
        let body = json!({ "type": "error", "error": { "type": kind, "code": kind, "message": message } });
        let json = Header::from_bytes("Content-Type", "application/json").expect("it is ASCII");
        request
            .respond(Response::from_string(body.to_string()).with_status_code(status).with_header(json))
            .ok();
        None
    }
}
