//! `king-ai agent computer`: the daemon, for a server that runs elsewhere.

mod service;
mod worktrees;

use anyhow::{Context as _, Result, ensure};
use clap::Args;
use kingsentry_computer::{Client, Daemon, Home, Log, Pairing, Settings, variables};
use kingsentry_messages::team_cli as say;
use kingsentry_protocol::{AgentId, Engine, Locator, TenantId};
use kingsentry_server::Config;
use kingsentry_service::{Manager, Service};
use service::Flags;

use crate::{lifetime, output, upkeep};

#[derive(Debug, Args)]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
pub(crate) struct Computer {
    /// Pair first, with a link or a code from the page's list of computers
    #[arg(long, value_name = "LOCATOR|CODE")]
    pair: Option<String>,
    /// The server to pair with [default: the paired one, or else the local one]
    #[arg(long, value_name = "URL", env = variables::SERVER_URL)]
    server: Option<String>,
    /// The tenant that the code must belong to
    #[arg(long)]
    tenant: Option<TenantId>,
    /// The engine for agents that name none [default: the first that is ready, in the order of `doctor`]
    #[arg(long)]
    engine: Option<Engine>,
    /// Accept plain HTTP to another machine
    #[arg(long, env = variables::ALLOW_HTTP, value_parser = variables::allows_http)]
    allow_http: bool,
    /// Have the system run the daemon now and at every login, with this folder, PATH and settings
    #[arg(long, conflicts_with = "Errand")]
    install_service: bool,
    #[command(flatten)]
    errand: Errand,
    /// With --logs, go on printing what is written
    #[arg(short, long, requires = "logs")]
    follow: bool,
    /// The agents to prepare worktrees for [default: those that have worked on this computer, or else dev]
    #[arg(long, requires = "prepare_worktrees", value_delimiter = ',')]
    agent: Vec<AgentId>,
    /// Really prepare or clean up; without this, only say what would be done
    #[arg(long)]
    yes: bool,
    /// The service manager, if not this system's own
    #[arg(long, hide = true, value_enum, default_value_t = Manager::NATIVE)]
    manager: Manager,
}

/// What to do in place of running the daemon.
#[derive(Debug, Args)]
#[group(multiple = false, conflicts_with_all = ["pair", "tenant"])]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag, and clap admits only one")]
struct Errand {
    /// Try each engine with a small turn under the guard, then the server, and say what to fix
    #[arg(long)]
    doctor: bool,
    /// The same as --doctor
    #[arg(hide = true, value_parser = ["doctor"])]
    verb: Option<String>,
    /// Show the daemon that runs in this home
    #[arg(long)]
    status: bool,
    /// Keep showing the status, every two seconds
    #[arg(long)]
    watch: bool,
    /// Print the end of the daemon's log
    #[arg(long)]
    logs: bool,
    /// Stop the daemon that runs in this home and remove its service, and wait until it has ended
    #[arg(long)]
    stop: bool,
    /// Stop the service and remove it
    #[arg(long)]
    uninstall_service: bool,
    /// Restart the service
    #[arg(long)]
    restart: bool,
    /// Give each agent a worktree of each offered repository, for its next conversation
    #[arg(long)]
    prepare_worktrees: bool,
    /// Remove the worktrees in which nothing would be lost; their branches stay
    #[arg(long)]
    cleanup_worktrees: bool,
}

impl Computer {
    pub(crate) async fn run(self) -> Result<()> {
        lifetime::refuse_agents()?;
        let home = Home::from_environment()?;
        let service = || service::find(&home, self.manager);
        // Someone else's service of the same name is no reason to refuse a look or a stop.
        let installed = || service().ok().filter(Service::is_installed);
        match self.errand {
            Errand { doctor: true, .. } | Errand { verb: Some(_), .. } => {
                upkeep::doctor(home, self.engine, self.allow_http).await
            }
            Errand { status: true, .. } => upkeep::status(&home, installed().as_ref()),
            Errand { watch: true, .. } => upkeep::watch(&home, installed().as_ref()).await,
            Errand { logs: true, .. } => upkeep::logs(&home, self.follow).await,
            Errand { stop: true, .. } => {
                // Left installed, it would start the daemon again at the next login.
                if let Some(mut service) = installed() {
                    service::uninstall(&mut service)?;
                }
                upkeep::stop(&home).await
            }
            Errand { uninstall_service: true, .. } => service::uninstall(&mut service()?),
            Errand { restart: true, .. } => service::restart(&service()?, &home).await,
            Errand { prepare_worktrees: true, .. } => worktrees::prepare(home, self.agent, !self.yes),
            Errand { cleanup_worktrees: true, .. } => worktrees::clean_up(home, !self.yes),
            Errand { .. } if self.install_service => self.hand_over(service()?, home).await,
            Errand { .. } => match self.pair.as_ref().and_then(|_| installed()) {
                Some(service) => self.hand_over(service, home).await,
                None => self.serve(home).await,
            },
        }
    }

    /// Pairs if asked to, and leaves the daemon to the service.
    async fn hand_over(&self, mut service: Service, home: Home) -> Result<()> {
        let home = home.create()?;
        let ran_own_server = Pairing::load(&home)?.is_some_and(|known| known.is_local);
        if self.pair.is_some() {
            output::line(say::paired(&self.pairing(&home).await?.server_url))?;
        }
        // The service keeps its folder and settings, unless its command line has to change.
        if self.install_service || ran_own_server || self.engine.is_some() || self.allow_http {
            service::install(&mut service, &home, Flags { engine: self.engine, allows_http: self.allow_http })
                .await
        } else {
            service::restart(&service, &home).await
        }
    }

    async fn serve(self, home: Home) -> Result<()> {
        let settings = Settings::from_environment(self.engine)?;
        let home = home.create()?;
        let tenure = home.take(Daemon::ROLE)?;
        lifetime::start_logging(Some(Log::of(&home)));
        let pairing = self.pairing(&home).await?;
        let client = pairing.client(self.allow_http)?;
        let daemon = Daemon::start(home, tenure, settings, pairing, client).await?;
        let end = lifetime::asked_to_end()?;
        output::line(daemon.summary())?;
        Ok(daemon.run(end).await?)
    }

    async fn pairing(&self, home: &Home) -> Result<Pairing> {
        let known = Pairing::load(home)?;
        let wanted = self.server.clone().filter(|server| !server.trim().is_empty());
        if let Some(text) = &self.pair {
            let mut locator = Locator::parse(text)?;
            locator.tenant = locator.tenant.or_else(|| self.tenant.clone());
            let server = locator.server.clone().or(wanted).or(known.map(|known| known.server_url));
            let server = server.unwrap_or_else(|| format!("http://127.0.0.1:{}", Config::DEFAULT_PORT));
            return Ok(Pairing::obtain(home, Client::new(&server, self.allow_http)?, locator).await?);
        }
        let mut pairing = known.context(say::not_paired())?;
        if let Some(server) = wanted {
            ensure!(
                pairing.is_with(&Client::new(&server, self.allow_http)?),
                say::paired_with_other(&pairing.server_url)
            );
        }
        pairing.tenant_id = self.tenant.clone().or(pairing.tenant_id);
        Ok(pairing)
    }
}
