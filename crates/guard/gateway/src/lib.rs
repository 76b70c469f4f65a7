//! Reports, live events, approvals and AHP over HTTP.
//!
//! Hooks never talk to the gateway. They append to the journal, and the gateway follows it.

mod access;
mod ahp;
pub mod api;
mod error;
mod instance;
mod notifications;
mod openapi;
mod request;
mod routes;
mod server;
mod store;
mod watchers;

pub use ahp::SocketError;
pub use instance::Running;
pub use notifications::{notify_health, notify_settings};
pub use openapi::openapi;
pub use server::{MAX_BODY_BYTES, Server, Settings, StartError};
