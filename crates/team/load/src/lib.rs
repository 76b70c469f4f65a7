//! Simulated people and computers, which speak the real protocol to real `king-ai server` processes.
//!
//! A [`Cluster`] is the servers. A [`Crowd`] has a computer and a person for each conversation, and a
//! page for each tenant. Every tenant uses the same ids with other content, so that a leak shows.

mod audit;
mod balancer;
mod client;
mod cluster;
mod computer;
mod crowd;
mod page;
mod script;
mod talk;

pub use cluster::Cluster;
pub use crowd::{Crowd, Round};
pub use talk::Manner;
