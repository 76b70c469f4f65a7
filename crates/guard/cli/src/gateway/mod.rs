//! The commands that run the gateway, and talk to it.

pub(crate) mod background;
mod client;
mod lines;
mod prompt;
mod serve;
pub(crate) mod service;
mod watch;

pub(crate) use serve::{Listen, Serve};
pub(crate) use service::Service;
pub(crate) use watch::Watch;
