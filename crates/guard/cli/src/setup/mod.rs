//! The commands that put the guard into coding CLIs, and report on it.

mod init;
mod integrations;
pub(crate) mod sandbox;
mod start;

use std::env;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use kingsentry_hosts::Host;
use kingsentry_pipeline::Home;

pub use init::Init;
pub(crate) use init::launcher;
pub use integrations::Integrations;
pub use start::Start;

/// Lists the frameworks in `--help` and in completions.
pub(crate) fn frameworks() -> impl TypedValueParser<Value = Host> {
    let hosts = Host::ALL.into_iter().chain([Host::A3S_CODE]);
    PossibleValuesParser::new(hosts.map(Host::framework)).try_map(|name| name.parse::<Host>())
}

fn hosts_on_path(home: &Home) -> Vec<Host> {
    Host::discover(&env::var_os("PATH").unwrap_or_default(), home.user())
}
