//! The team's server: conversations, tasks, storage and HTTP.

pub mod api;

pub use api::openapi;
