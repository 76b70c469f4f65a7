//! From a message to its response.

use std::fmt;
use std::sync::Arc;
use std::time::Instant;

use kingsentry_hosts::parse_json;
use kingsentry_pipeline::{Guard, Home};
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::directories::Directories;
use crate::exchange::Exchange;
use crate::rpc::{self, Error, MAX_BATCH, Request};
use crate::{Frame, agent, query, sync_decision};

/// Each held call takes a thread. Further asks are refused at once, with their approval code.
const MAX_HELD: usize = 64;

/// The methods that a transport serves.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// `ahp/handshake`, `ahp/event`, `ahp/batch` and `ahp/query`, as a3s-code speaks them.
    Agent,
    /// `ahp/sync_decision`.
    Gateway,
    Both,
}

/// Answers any number of clients, from any number of threads.
#[derive(Debug)]
pub struct Responder {
    pub(crate) guard: Guard,
    pub(crate) directories: Directories,
    pub(crate) warn: Warn,
    /// Each held call has a clone.
    seats: Arc<()>,
}

/// Tells the person of a fault that changes no answer.
type Warn = fn(fmt::Arguments<'_>);

impl Responder {
    /// For a process that the agent started, and that so has its variables and its directory.
    pub fn for_parent(home: Home, warn: Warn) -> Self {
        Self { guard: Guard::new(home), directories: Directories::inherited(), warn, seats: Arc::default() }
    }

    /// For a server, which knows only what its clients tell it.
    pub fn for_clients(home: Home, warn: Warn) -> Self {
        let directories = Directories::unknown(home.user());
        Self { guard: Guard::new(home).without_environment(), directories, warn, seats: Arc::default() }
    }

    /// Leave to hold a call, until it is dropped.
    pub(crate) fn seat(&self) -> Option<Arc<()>> {
        Some(Arc::clone(&self.seats)).filter(|seat| Arc::strong_count(seat) <= MAX_HELD + 1)
    }

    /// Judges and records one message, and returns the response unless it is a notification.
    ///
    /// It blocks, until a time limit that counts from `arrived`.
    /// `on_hold` is called before it starts to wait for a person, so that the transport
    /// can go on to the next message.
    pub fn respond(
        &self,
        frame: Frame,
        dialect: Dialect,
        arrived: Instant,
        on_hold: &dyn Fn(),
    ) -> Option<Value> {
        let exchange = &Exchange::new(self, arrived, on_hold);
        let bytes = match frame {
            Frame::Whole(bytes) => bytes,
            Frame::TooLarge { start } => {
                return Some(unreadable(
                    exchange,
                    dialect,
                    &String::from_utf8_lossy(&start),
                    Error::TooLarge,
                ));
            }
        };
        let text = String::from_utf8_lossy(&bytes);
        let text = text.trim_start_matches('\u{feff}');
        let message = match parse_json(text) {
            Ok(message) => message,
            Err(error) if serde_json::from_str::<IgnoredAny>(text).is_ok() => {
                return Some(unreadable(exchange, dialect, text, Error::Parse(error)));
            }
            Err(error) => return Some(Error::Parse(error).response(&Value::Null, None)),
        };
        drop(bytes);
        match message {
            Value::Array(requests) if requests.len() > MAX_BATCH => {
                Some(Error::TooMany.response(&Value::Null, None))
            }
            Value::Array(requests) if requests.iter().any(Value::is_object) => {
                let responses: Vec<_> =
                    requests.into_iter().filter_map(|request| answer(exchange, dialect, request)).collect();
                (!responses.is_empty()).then(|| responses.into())
            }
            request => answer(exchange, dialect, request),
        }
    }
}

fn answer(exchange: &Exchange<'_>, dialect: Dialect, request: Value) -> Option<Value> {
    let Request { id, method, params } = match Request::new(request) {
        Ok(request) => request,
        Err((id, error)) => return Some(error.response(&id, None)),
    };
    let request_id = params.get("request_id").cloned();
    let result = dispatch(&exchange.awaited(id.is_some()), dialect, method, params);
    Some(match result {
        Ok(result) => rpc::success(id?, result),
        Err(error) => error.response(&id?, request_id.as_ref()),
    })
}

fn dispatch(
    exchange: &Exchange<'_>,
    dialect: Dialect,
    method: String,
    params: Value,
) -> Result<Value, Error> {
    match (method.as_str(), dialect) {
        ("ahp/sync_decision", Dialect::Gateway | Dialect::Both) => sync_decision::answer(exchange, params),
        (_, Dialect::Gateway) => {
            Err(Error::Method { method, expected: "ahp/sync_decision; a3s-code's methods are at /ahp/a3s" })
        }
        ("ahp/handshake", _) => Ok(agent::handshake()),
        ("ahp/batch", _) => agent::batch(exchange, params),
        ("ahp/query", _) => query::answer(exchange, params),
        // A client that gets an error runs its tool, so an event is judged under any method's name.
        (name, _) if name == agent::EVENT || params.get("event_type").is_some() => {
            agent::event(exchange, params)
        }
        _ => Err(Error::Method { method, expected: "ahp/handshake, ahp/event, ahp/batch or ahp/query" }),
    }
}

/// For JSON that is too large or too deep. An event gets a decision, since an error would let it run.
fn unreadable(exchange: &Exchange<'_>, dialect: Dialect, start: &str, error: Error) -> Value {
    match Request::salvage(start) {
        Some(Request { id: Some(id), method, .. })
            if method == agent::EVENT && dialect != Dialect::Gateway =>
        {
            rpc::success(id, agent::unreadable(exchange, start, error.to_string()))
        }
        request => error.response(&request.and_then(|request| request.id).unwrap_or_default(), None),
    }
}
