//! `king-ai up` and `king-ai server`.

pub(crate) mod owner;

use std::net::{IpAddr, Ipv4Addr};

use anyhow::{Result, bail, ensure};
use clap::Args;
use kingsentry_computer::{CallError, Client, Daemon, Home, Log, Pairing, RoleLock, Settings, variables};
use kingsentry_host::{Policy, no_server};
use kingsentry_messages::call::verbatim;
use kingsentry_messages::{Message, team_cli as say};
use kingsentry_protocol::{Engine, Token};
use kingsentry_server::{Config, Database};
use kingsentry_speech::Voice;
use owner::Claim;

use crate::output::{self, in_language};
use crate::{lifetime, notify};

/// What a server takes the home as.
pub(crate) const ROLE: &str = "server";
/// The owner's login. The guard keeps agents from reading it, as it does the database.
pub(crate) const LOGIN: &str = "login-token.json";
const DATABASE: &str = "team.sqlite";
const METRICS_TOKEN: &str = "KING_AI_METRICS_TOKEN";

/// Where a server keeps everything.
#[derive(Debug, Default, Args)]
pub(crate) struct Storage {
    /// A PostgreSQL database to use in place of SQLite in the home
    #[arg(long, global = true, value_name = "URL", env = "KING_AI_DATABASE_URL", hide_env_values = true)]
    database_url: Option<String>,
}

impl Storage {
    pub(crate) fn in_home(&self, home: &Home) -> Database {
        self.database_url.clone().map_or_else(|| Database::Sqlite(home.join(DATABASE)), Database::Postgres)
    }
}

/// The owner's way to the server that is running in this home.
pub(crate) fn local_client() -> Result<Client> {
    lifetime::refuse_agents()?;
    let home = Home::from_environment()?;
    // A port that our server has left may be someone else's by now.
    let login = owner::load(&home)?.filter(|login| home.is_taken(ROLE) && !login.server_url.is_empty());
    let Some(login) = login else {
        let cause = no_server(home.root(), server_elsewhere(&home)?.as_deref());
        bail!(CallError::Unreachable { server: in_language(say::the_team()), cause: in_language(cause) });
    };
    Ok(login.client()?)
}

/// The address of the server that this home is paired with, unless that is the home's own.
pub(crate) fn server_elsewhere(home: &Home) -> Result<Option<String>> {
    Ok(Pairing::load(home)?.filter(|pairing| !pairing.is_local).map(|pairing| pairing.server_url))
}

#[derive(Debug, Args)]
pub(crate) struct Up {
    /// The port on loopback; 0 takes any free one
    #[arg(long, default_value_t = Config::DEFAULT_PORT)]
    port: u16,
    /// The engine for agents that name none [default: the first that is ready, in the order of `doctor`]
    #[arg(long)]
    engine: Option<Engine>,
}

#[derive(Debug, Args)]
pub(crate) struct Server {
    /// The address to listen on. For any but loopback, put a TLS proxy in front
    #[arg(long, default_value_t = Ipv4Addr::LOCALHOST.into())]
    host: IpAddr,
    /// 0 takes any free one
    #[arg(long, default_value_t = Config::DEFAULT_PORT)]
    port: u16,
    /// Where people and computers reach the server, such as the proxy's address
    #[arg(long, value_name = "URL", env = "KING_AI_PUBLIC_URL")]
    public_url: Option<String>,
    #[command(flatten)]
    storage: Storage,
    /// Print the OpenAPI document of the page's calls, and start nothing
    #[arg(long)]
    print_openapi: bool,
}

impl Up {
    pub(crate) async fn run(self) -> Result<()> {
        lifetime::refuse_agents()?;
        let settings = Settings::from_environment(self.engine)?;
        let home = Home::from_environment()?.create()?;
        let role_lock = home.take(Daemon::ROLE)?;
        lifetime::start_logging(Some(Log::of(&home)));
        let known = Pairing::load(&home)?;
        let local = Server {
            host: Ipv4Addr::LOCALHOST.into(),
            port: self.port,
            public_url: None,
            storage: Storage::default(),
            print_openapi: false,
        };
        let (server, _role_lock) = local.start(&home, None).await?;
        if let Some(known) = known.as_ref().filter(|known| !known.is_local) {
            ensure!(known.server_url == server.url(), say::paired_elsewhere(&known.server_url));
        }
        let paired = server.pair_local(known.map(|known| known.device_token)).await?;
        let pairing = Pairing { is_local: true, ..Pairing::new(server.url(), paired) };
        pairing.save(&home)?;

        let client = pairing.client(false)?;
        let daemon = Daemon::start(home, role_lock, settings, pairing, client).await?;
        let end = lifetime::asked_to_end()?;
        output::line(say::up(daemon.summary(), way_in(&server)))?;
        let outcome = daemon.run(end).await;
        server.shutdown().await;
        Ok(outcome?)
    }
}

impl Server {
    pub(crate) async fn run(self) -> Result<()> {
        if self.print_openapi {
            return Ok(output::line(format_args!("{}", kingsentry_server::openapi().to_json()?))?);
        }
        lifetime::refuse_agents()?;
        lifetime::start_logging(None);
        let given = owner::given_token();
        let (server, _role_lock) = self.start(&Home::from_environment()?.create()?, given.clone()).await?;
        let end = lifetime::asked_to_end()?;
        // Whoever sets the variable has the token, and this output may well go to a log.
        let chat = match given {
            Some(_) => say::logs_in_with(server.public_url(), owner::TOKEN_VARIABLE),
            None => way_in(&server),
        };
        output::line(say::serving(&chat))?;
        end.await;
        server.shutdown().await;
        Ok(())
    }

    /// The login stays the same from start to start, so that an open page stays logged in.
    async fn start(
        self,
        home: &Home,
        login: Option<Token>,
    ) -> Result<(kingsentry_server::Server, Option<RoleLock>)> {
        let database = self.storage.in_home(home);
        if let Database::Sqlite(file) = &database
            && !file.exists()
            && owner::load(home)?.is_some_and(|login| !login.server_url.is_empty())
        {
            output::warn(say::database_gone(file.display()));
        }
        let notifications = notify::settings(home);
        notifications.destinations()?;
        let claim = Claim::make(home, &database, login)?;
        let config = Config {
            address: (self.host, self.port).into(),
            replaces_login: claim.replaces,
            metrics_token: variables::text(METRICS_TOKEN).map(Token::new),
            public_url: self.public_url,
            voice: Voice::from_environment()?,
            policy: Policy::from_environment()?,
            notifications: Some(notifications),
            ..Config::new(database, claim.token.clone())
        };
        let server = kingsentry_server::Server::start(config).await?;
        let role_lock = claim.settle(home, server.url())?;
        Ok((server, role_lock))
    }
}

fn way_in(server: &kingsentry_server::Server) -> Message {
    server.login_link().map_or_else(|| say::has_login(server.public_url()), verbatim)
}
