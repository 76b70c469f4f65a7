//! The daemon as a service of the system's: `--install-service`, `--uninstall-service` and `--restart`.

use std::env;
use std::ffi::OsString;

use anyhow::{Context as _, Result, ensure};
use kingsentry_computer::{Home, Login, Pairing, Settings, stored, variables};
use kingsentry_protocol::Engine;
use kingsentry_service::{Identity, Launch, Manager, Service};

use crate::output::{aside, line};
use crate::{notify, serve, upkeep};

const NOT_INSTALLED: &str = "No service is installed for this home.";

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
    Ok(Service::find(identity, manager, &env::home_dir().context("HOME does not name a home folder")?)?)
}

pub(super) async fn install(service: &mut Service, home: &Home, flags: Flags) -> Result<()> {
    // What would end the service at each start is told here, where someone reads it.
    Settings::from_environment(flags.engine)?;
    let pairing = Pairing::load(home)?.context(
        "this computer is not paired; run `king-ai up` once, or add --pair with a link from the page",
    )?;
    pairing.client(flags.allows_http)?;
    let (carried, folder) = (variables::for_service(home), env::current_dir()?);
    let words = command_line(&pairing, flags)?;
    notify::settings(home).keep_variable()?;
    service.install(&Launch { words, variables: carried.variables, folder: Some(folder.clone()) })?;
    restart(service, home).await?;

    line(format_args!("Service:   {}\nWorkspace: {}", service.path().display(), folder.display()))?;
    if let Some(Login { server_url, token }) =
        stored::load(&home.join(serve::LOGIN))?.filter(|_| pairing.is_local)
    {
        line(format_args!("Chat:      {server_url}/?token={}", token.reveal()))?;
    }
    if !carried.withheld.is_empty() {
        aside(format_args!(
            "A service's file holds no secret, so the service does not get {}. Log the engines in with their own \
             commands, or give the service manager these variables yourself.",
            carried.withheld.join(", ")
        ));
    }
    Ok(())
}

pub(super) fn uninstall(service: &mut Service) -> Result<()> {
    if !service.is_installed() {
        return Ok(line(NOT_INSTALLED)?);
    }
    service.uninstall()?;
    Ok(line(format_args!("Stopped the service and removed {}.", service.path().display()))?)
}

/// A daemon that was started by hand makes way for the service's.
pub(super) async fn restart(service: &Service, home: &Home) -> Result<()> {
    ensure!(service.is_installed(), "no service is installed for this home; add one with --install-service");
    service.stop()?;
    upkeep::end_daemon(home).await?;
    service.restart()?;
    Ok(line("The service has been started; see --status and --logs.")?)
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
