//! The commands that run the gateway, and talk to it.

mod serve;

pub(crate) use serve::Serve;
