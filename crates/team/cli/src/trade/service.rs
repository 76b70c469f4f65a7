//! The trade daemon as a service of the system's.

use std::env;
use std::ffi::OsString;

use anyhow::{Context as _, Result, bail, ensure};
use kingsentry_computer::{Home, variables};
use kingsentry_service::{Identity, Launch, Manager, Service};
use kingsentry_trade::{ALERT_LOG_VARIABLE, CHAT_VARIABLE, CONFIG_VARIABLE, DaemonLock};

use super::Place;
use crate::output::{line, warn};

pub(super) fn find(home: &Home, manager: Manager) -> Result<Service> {
    let user_home = env::home_dir().context("HOME does not name a home folder")?;
    let identity = Identity {
        name: format!("{}-trade", home.name()),
        description: "King AI's market alerts",
        installer: "king-ai trade install-service",
    };
    Ok(Service::find(identity, manager, &user_home)?)
}

/// What would end the service at each start is told here, where someone reads it.
pub(super) fn install(service: &mut Service, place: &Place, pushes: bool) -> Result<()> {
    let config = place.config()?;
    if pushes || config.always_pushes_brief() {
        config.check_bot()?;
        ensure!(
            config.holds_token(),
            "a service's file holds no secret, so put telegram.bot_token in the config"
        );
    }
    refuse_rival(service, place)?;

    let (files, mut carried) = (&place.files, variables::for_service(&place.home));
    let exact = [
        (CONFIG_VARIABLE, variables::text(CONFIG_VARIABLE).map(|_| files.config.clone().into())),
        (ALERT_LOG_VARIABLE, files.moved_alert_log.clone().map(OsString::from)),
        (CHAT_VARIABLE, variables::text(CHAT_VARIABLE).map(OsString::from)),
    ];
    carried.variables.retain(|(name, _)| exact.iter().all(|(exact, _)| exact != name));
    carried.variables.extend(exact.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))));
    let arguments = ["trade", "daemon"].into_iter().chain(pushes.then_some("--push-tg")).map(OsString::from);
    let words = [env::current_exe()?.into()].into_iter().chain(arguments).collect();
    service.install(&Launch { words, variables: carried.variables, folder: None })?;
    service.restart()?;

    if !carried.withheld.is_empty() {
        warn(format_args!("the service does not get these secrets: {}", carried.withheld.join(", ")));
    }
    let hint = if pushes { "" } else { " It logs alerts; to have them pushed, install it with --push-tg." };
    Ok(line(format_args!("Installed and started {}.{hint}", service.path().display()))?)
}

pub(super) fn uninstall(service: &mut Service) -> Result<()> {
    if service.is_installed() {
        service.uninstall()?;
        line(format_args!(
            "Removed {}. The config, the alerts and the outbox stay.",
            service.path().display()
        ))?;
    } else {
        line("The trade service is not installed.")?;
    }
    Ok(())
}

/// A daemon that works is not given up for a config that does not.
pub(super) fn restart(service: &Service, place: &Place) -> Result<()> {
    ensure!(
        service.is_installed(),
        "the trade service is not installed; run `king-ai trade install-service`"
    );
    place.config()?;
    refuse_rival(service, place)?;
    service.restart()?;
    Ok(line("The service has been started again; see `king-ai trade status`.")?)
}

fn refuse_rival(service: &Service, place: &Place) -> Result<()> {
    match DaemonLock::holder(&place.files) {
        Some(pid) if !(service.is_installed() && service.is_active()) => {
            bail!("a trade daemon that was started by hand is running as process {pid}; stop it first")
        }
        _ => Ok(()),
    }
}
