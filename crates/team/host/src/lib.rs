//! `king-ai host`: who may run which command, the commands themselves, and the record of those that ran.
//!
//! A [`Host`] parses a command, asks the [`Policy`] for its [`Clearance`], carries it out and appends
//! the [`Outcome`] to `host-events.ndjson`. The server uses the same policy to decide for agents, and it
//! alone knows what a person has approved.

mod command;
mod events;
mod fault;
mod host;
mod lineage;
mod log;
mod policy;
mod queue;

pub use fault::{Fault, Outcome};
pub use host::{Caller, Host, Link, LocalStatus, no_server};
pub use lineage::descends_from_turn;
pub use policy::{BadSpec, Clearance, Policy, needs_of, role_named};
pub use queue::RunRequest;
