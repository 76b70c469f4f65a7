//! `king-ai agent computer`: the daemon, for a server that runs elsewhere.

use anyhow::{Context as _, Result, ensure};
use clap::Args;
use kingsentry_computer::{Client, Daemon, Home, Log, Pairing, Settings, variables};
use kingsentry_protocol::{Engine, Locator, TenantId};
use kingsentry_server::Config;

use crate::{lifetime, output, upkeep};

#[derive(Debug, Args)]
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
    /// The engine for agents that name none [default: the first that is ready of grok, claude, codex]
    #[arg(long)]
    engine: Option<Engine>,
    /// Accept plain HTTP to another machine
    #[arg(long, env = variables::ALLOW_HTTP, value_parser = clap::builder::FalseyValueParser::new())]
    allow_http: bool,
    #[command(flatten)]
    errand: Errand,
}

/// What to do in place of running the daemon.
#[derive(Debug, Args)]
#[group(multiple = false, conflicts_with_all = ["pair", "tenant"])]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag, and clap admits only one")]
struct Errand {
    /// Try each engine with a small turn under the guard, then the server, and say what to fix
    #[arg(long)]
    doctor: bool,
    /// Show the daemon that runs in this home
    #[arg(long)]
    status: bool,
    /// Print the end of the daemon's log
    #[arg(long)]
    logs: bool,
    /// Stop the daemon that runs in this home, and wait until it has ended
    #[arg(long)]
    stop: bool,
}

impl Computer {
    pub(crate) async fn run(self) -> Result<()> {
        lifetime::refuse_agents()?;
        let home = Home::from_environment()?;
        match self.errand {
            Errand { doctor: true, .. } => upkeep::doctor(home, self.engine, self.allow_http).await,
            Errand { status: true, .. } => upkeep::status(&home),
            Errand { logs: true, .. } => upkeep::logs(&home),
            Errand { stop: true, .. } => upkeep::stop(&home).await,
            Errand { .. } => self.serve(home).await,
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
        let mut pairing =
            known.context("this computer is not paired; get a link from the page and pass it with --pair")?;
        if let Some(server) = wanted {
            ensure!(
                pairing.is_with(&Client::new(&server, self.allow_http)?),
                "this computer is paired with {}, and shows its token to no other server; use --pair to move it",
                pairing.server_url
            );
        }
        pairing.tenant_id = self.tenant.clone().or(pairing.tenant_id);
        Ok(pairing)
    }
}
