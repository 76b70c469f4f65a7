//! The Agent Harness Protocol, free of any transport or runtime.
//!
//! A transport cuts its bytes into frames with a [`Framer`], hands each to a [`Responder`], and
//! sends back whatever that returns.

mod agent;
mod directories;
mod exchange;
mod framing;
mod query;
mod responder;
mod rpc;
mod sync_decision;

pub use framing::{Frame, Framer, Framing, MAX_MESSAGE_BYTES};
pub use responder::{Dialect, Responder};
pub use rpc::is_parse_error;
