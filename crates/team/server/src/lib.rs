//! The team's server: conversations, tasks, storage and HTTP.
//!
//! `http` checks who calls and hands each call to a function in `service`, which loads what it needs
//! from `store`, applies the pure `rules` and commits. All state is in the database, so any number of
//! servers can share one PostgreSQL.

pub mod api;
pub mod backup;
mod config;
mod error;
mod http;
mod meters;
mod operator;
mod public_url;
mod rules;
mod server;
mod service;
mod store;

pub use api::openapi;
pub use config::{Config, Database};
pub use error::Error;
pub use operator::People;
pub use public_url::PublicUrl;
pub use server::Server;
pub use service::logins::NewLogin;
