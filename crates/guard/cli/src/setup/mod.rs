//! The commands that put the guard into coding CLIs, and report on it.

mod changes;
mod init;
mod integrations;
mod removal;
pub(crate) mod sandbox;
mod start;
mod uninstall;

use std::env;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use kingsentry_hosts::{Config, Host, Installed};
use kingsentry_pipeline::Home;

pub(crate) use init::{Init, launcher};
pub(crate) use integrations::Integrations;
pub(crate) use start::Start;
pub(crate) use uninstall::Uninstall;

/// Lists the frameworks in `--help` and in completions.
pub(crate) fn frameworks() -> impl TypedValueParser<Value = Host> {
    let hosts = Host::ALL.into_iter().chain([Host::A3S_CODE]);
    PossibleValuesParser::new(hosts.map(Host::framework)).try_map(|name| name.parse::<Host>())
}

fn hosts_on_path(home: &Home) -> Vec<Host> {
    Host::discover(&env::var_os("PATH").unwrap_or_default(), home.user())
}

/// Whoever asks for Kimi CLI means the `kimi` that they run, and that is now usually Kimi Code.
fn successor_on_path(host: Host, home: &Home) -> Option<Host> {
    (host == Host::KimiCli && hosts_on_path(home).contains(&Host::KimiCode)).then_some(Host::KimiCode)
}

/// The guard's hooks in `host`'s usual settings, if it has any there.
pub(crate) fn installed(host: Host, home: &Home) -> Option<Installed> {
    let installed = Config::read(host, &host.folder(home.user())).ok()?.installed().ok()?;
    (!installed.commands.is_empty()).then_some(installed)
}
