//! JSON-RPC 2.0: requests, responses and errors.

use serde_json::{Map, Value, json};

use crate::MAX_MESSAGE_BYTES;

pub(crate) type Object = Map<String, Value>;

/// The most requests in one array, and the most events in one `ahp/batch`.
pub(crate) const MAX_BATCH: usize = 1000;
pub(crate) const RPC_VERSION: &str = "sync_decision.1.0";
const PARSE_ERROR: i32 = -32700;

#[derive(Debug)]
pub(crate) struct Request {
    /// `None` for a notification.
    pub(crate) id: Option<Value>,
    pub(crate) method: String,
    pub(crate) params: Value,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("Parse error: {0}")]
    Parse(serde_json::Error),
    #[error("Invalid request: the message is larger than {} MiB", MAX_MESSAGE_BYTES >> 20)]
    TooLarge,
    #[error("Invalid request: more than {MAX_BATCH} items in one batch")]
    TooMany,
    #[error("Invalid request: {0}")]
    Request(&'static str),
    #[error("Method not found: {method:?}. Expected {expected}")]
    Method { method: String, expected: &'static str },
    #[error("Request validation failed: {0}")]
    Params(String),
    #[error("Unsupported rpc_version: {0}. Expected \"{RPC_VERSION}\"")]
    Version(String),
    #[error("Decision took longer than deadline_ms={deadline_ms}")]
    Deadline { deadline_ms: u64, fallback: Box<Value> },
}

impl Request {
    /// A failure comes with the id to answer it under.
    pub(crate) fn new(message: Value) -> Result<Self, (Value, Error)> {
        let Value::Object(mut members) = message else {
            return Err((Value::Null, Error::Request("not an object")));
        };
        let id = members.shift_remove("id");
        if matches!(id, Some(Value::Bool(_) | Value::Array(_) | Value::Object(_))) {
            return Err((Value::Null, Error::Request("`id` is neither a string nor a number")));
        }
        let cause = match (members.shift_remove("method"), members.get("jsonrpc")) {
            (Some(Value::String(method)), Some(version)) if version == "2.0" => {
                return Ok(Self { id, method, params: members.shift_remove("params").unwrap_or_default() });
            }
            (Some(Value::String(_)), _) => "`jsonrpc` is not \"2.0\"",
            _ => "`method` is not a string",
        };
        Err((id.unwrap_or_default(), Error::Request(cause)))
    }

    /// From the start of a message whose parameters cannot be read. Clients put those last.
    pub(crate) fn salvage(start: &str) -> Option<Self> {
        let (envelope, _) = start.split_once("\"params\"")?;
        Self::new(serde_json::from_str(&format!("{envelope}\"params\":null}}")).ok()?).ok()
    }
}

impl Error {
    fn codes(&self) -> (i32, &'static str) {
        match self {
            Self::Parse(_) => (PARSE_ERROR, "INVALID_REQUEST"),
            Self::TooLarge | Self::TooMany | Self::Request(_) => (-32600, "INVALID_REQUEST"),
            Self::Method { .. } => (-32601, "INVALID_REQUEST"),
            Self::Params(_) => (-32602, "INVALID_REQUEST"),
            Self::Version(_) => (-32602, "VERSION_NOT_SUPPORTED"),
            Self::Deadline { .. } => (-32604, "DEADLINE_EXCEEDED"),
        }
    }

    /// `request_id` is the one among the parameters, if they got that far.
    pub(crate) fn response(self, id: &Value, request_id: Option<&Value>) -> Value {
        let ((code, name), message) = (self.codes(), self.to_string());
        let fallback = if let Self::Deadline { fallback, .. } = self { Some(fallback) } else { None };
        let data = json!({
            "rpc_version": RPC_VERSION,
            "request_id": request_id,
            "rpc_status": "error",
            "rpc_error_code": name,
            "rpc_error_message": message,
            "retry_eligible": fallback.is_some(),
            "retry_after_ms": fallback.is_some().then_some(50),
            "fallback_decision": fallback,
        });
        json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": message, "data": data } })
    }
}

pub(crate) fn success(id: Value, result: Value) -> Value {
    object([("jsonrpc", "2.0".into()), ("id", id), ("result", result)])
}

/// Unlike `json!`, it moves its values and does not copy them.
pub(crate) fn object<const N: usize>(members: [(&str, Value); N]) -> Value {
    members.into_iter().collect()
}

pub(crate) fn members(value: Value, name: &str) -> Result<Object, Error> {
    match value {
        Value::Object(members) => Ok(members),
        _ => Err(Error::Params(format!("`{name}` must be an object"))),
    }
}

/// Whether `response` says that its request was not JSON.
pub fn is_parse_error(response: &Value) -> bool {
    response.get("error").and_then(|error| error.get("code")).is_some_and(|code| *code == PARSE_ERROR)
}
