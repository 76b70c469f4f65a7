//! The daemon as a service of the system's: `--install-service`, `--uninstall-service` and `--restart`.

use std::env;
use std::ffi::OsString;

use anyhow::{Context as _, Result, ensure};
use kingsentry_computer::{Home, Login, Pairing, Settings, stored, variables};
use kingsentry_messages::{computer, team_cli as say};
use kingsentry_protocol::Engine;
use kingsentry_service::{Identity, Launch, Manager, Service};

use crate::output::{aside, line};
use crate::{notify, serve, upkeep};

/// What the daemon is started with, beside its environment.
#[derive(Debug, Clone, Copy)]
pub(super) struct Flags {
    pub(super) engine: Option<Engine>,
    pub(super) allows_http: bool,
}

/// Each home has a service of its own, so a trial home never touches the real one's.
pub(super) fn find(home: &Home, manager: Manager) -> Result<Service> {
    let identity = Identity {
        name: home.name(),
        description: "King AI's agents",
        installer: "king-ai agent computer --install-service",
    };
    Ok(Service::find(identity, manager, &env::home_dir().context(computer::no_home())?)?)
}

pub(super) async fn install(service: &mut Service, home: &Home, flags: Flags) -> Result<()> {
    // What would end the service at each start is told here, where someone reads it.
    Settings::from_environment(flags.engine)?;
    let pairing = Pairing::load(home)?.context(say::service_not_paired())?;
    pairing.client(flags.allows_http)?;
    let (carried, folder) = (variables::for_service(home), env::current_dir()?);
    let words = command_line(&pairing, flags)?;
    notify::settings(home).keep_variable()?;
    service.install(&Launch { words, variables: carried.variables, folder: Some(folder.clone()) })?;
    restart(service, home).await?;

    line(say::service_installed(service.path().display(), folder.display()))?;
    if let Some(Login { server_url, token }) =
        stored::load(&home.join(serve::LOGIN))?.filter(|_| pairing.is_local)
    {
        line(say::chat_link(&server_url, token.reveal()))?;
    }
    if !carried.withheld.is_empty() {
        aside(say::secrets_withheld(carried.withheld.join(", ")));
    }
    Ok(())
}

pub(super) fn uninstall(service: &mut Service) -> Result<()> {
    if !service.is_installed() {
        return Ok(line(say::no_service())?);
    }
    service.uninstall()?;
    Ok(line(say::service_removed(service.path().display()))?)
}

/// A daemon that was started by hand makes way for the service's.
pub(super) async fn restart(service: &Service, home: &Home) -> Result<()> {
    ensure!(service.is_installed(), say::install_service());
    service.stop()?;
    upkeep::end_daemon(home).await?;
    service.restart()?;
    Ok(line(say::service_started())?)
}

/// The home of `king-ai up` needs its server too.
fn command_line(pairing: &Pairing, flags: Flags) -> Result<Vec<OsString>> {
    let mut words = match pairing.server_url.rsplit_once(':') {
        Some((_, port)) if pairing.is_local => vec!["up", "--port", port],
        _ => ["agent", "computer"].into_iter().chain(flags.allows_http.then_some("--allow-http")).collect(),
    };
    words.extend(flags.engine.into_iter().flat_map(|engine| ["--engine", engine.name()]));
    Ok([env::current_exe()?.into()].into_iter().chain(words.into_iter().map(OsString::from)).collect())
}
