//! Ways in which a model's provider lets a CLI down.

use serde_json::json;
use tiny_http::{Header, Request, Response};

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
