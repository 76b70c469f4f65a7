//! `service`: has the system start the gateway at login.

use std::env;
use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, Subcommand};
use kingsentry_gateway::{Running, notify_settings};
use kingsentry_hosts::program;
use kingsentry_messages::{guard_cli, notify as say};
use kingsentry_pipeline::Home;
use kingsentry_service::{Identity, Launch, Manager};

use super::{Listen, background};
use crate::output::{tell, warn};

/// Not the token: the service's file is no place for it, so a service uses the one that was made once.
const CARRIED: [&str; 3] = ["PATH", "CS_PRESET", "CS_DEFER_TIMEOUT_S"];
/// How notifications reach the network. Proxies are also written in lower case.
const OF_NETWORK: [&str; 6] =
    ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR"];

#[derive(Debug, Args)]
pub(crate) struct Service {
    #[command(subcommand)]
    action: Action,
    /// The service manager, if not this system's own
    #[arg(long, global = true, hide = true, value_enum, default_value_t = Manager::NATIVE)]
    manager: Manager,
}

#[derive(Debug, Subcommand)]
enum Action {
    /// Start the gateway now and at every login
    Install(Listen),
    /// Stop that, and remove its file
    Uninstall,
    /// Show whether it is installed and running
    Status,
}

impl Service {
    pub(crate) fn run(self, out: &mut dyn Write) -> Result<ExitCode> {
        let home = Home::from_environment()?;
        let mut service = find(&home, self.manager)?;
        let path = service.path().display().to_string();
        match self.action {
            Action::Install(listen) => {
                notify_settings(&home).keep_variable()?;
                service.install(&launch(&home, &listen)?)?;
                background::end(&home)?;
                service.restart()?;
                tell(out, guard_cli::service_installed(&path))?;
            }
            _ if !service.is_installed() => tell(out, guard_cli::no_service())?,
            Action::Uninstall => {
                service.uninstall()?;
                tell(out, guard_cli::service_removed(&path))?;
            }
            Action::Status => {
                let state = service.state();
                tell(out, guard_cli::service_state(&path, &state))?;
                match Running::find(&home) {
                    Some(running) => tell(out, guard_cli::gateway_running(running.url()))?,
                    None => tell(out, guard_cli::no_gateway())?,
                }
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

pub(crate) fn find(home: &Home, manager: Manager) -> Result<kingsentry_service::Service> {
    let identity = Identity {
        name: "clawsentry".to_owned(),
        description: "ClawSentry gateway",
        installer: "clawsentry service install",
    };
    Ok(kingsentry_service::Service::find(identity, manager, home.user())?)
}

fn launch(home: &Home, listen: &Listen) -> Result<Launch> {
    let carried = CARRIED.into_iter().filter_map(|name| Some((name.to_owned(), env::var_os(name)?)));
    let (withheld, network): (Vec<_>, Vec<_>) = env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value)))
        .filter(|(name, _)| OF_NETWORK.contains(&name.to_uppercase().as_str()))
        .partition(|(_, value)| value.as_encoded_bytes().contains(&b'@'));
    for (name, _) in
        withheld.iter().filter(|_| notify_settings(home).destinations().is_ok_and(|all| !all.is_empty()))
    {
        warn(say::proxy_withheld(name));
    }
    Ok(Launch {
        words: [program::lasting(home.state())?.into()]
            .into_iter()
            .chain(listen.gateway_arguments()?)
            .collect(),
        variables: [("CS_HOME".to_owned(), home.state().into())]
            .into_iter()
            .chain(carried)
            .chain(network)
            .collect(),
        folder: None,
    })
}
