//! `king-ai up` and `king-ai server`.

use std::net::{IpAddr, Ipv4Addr};

use anyhow::{Result, ensure};
use clap::Args;
use kingsentry_computer::{Daemon, Home, Log, Login, Pairing, Settings, Tenure, stored};
use kingsentry_protocol::{Engine, Token};
use kingsentry_server::{Config, Database};
use kingsentry_speech::Voice;

use crate::{lifetime, output};

/// What a server takes the home as.
pub(crate) const ROLE: &str = "server";
/// The owner's login. The guard keeps agents from reading it, as it does the database.
pub(crate) const LOGIN: &str = "login-token.json";
const DATABASE: &str = "team.sqlite";

#[derive(Debug, Args)]
pub(crate) struct Up {
    /// The port on loopback; 0 takes any free one
    #[arg(long, default_value_t = Config::DEFAULT_PORT)]
    port: u16,
    /// The engine for agents that name none [default: the first that is ready of grok, claude, codex]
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
    /// A PostgreSQL database to use in place of SQLite in the home
    #[arg(long, value_name = "URL", env = "KING_AI_DATABASE_URL", hide_env_values = true)]
    database_url: Option<String>,
    /// Print the OpenAPI document of the page's calls, and start nothing
    #[arg(long)]
    print_openapi: bool,
}

impl Up {
    pub(crate) async fn run(self) -> Result<()> {
        lifetime::refuse_agents()?;
        let settings = Settings::from_environment(self.engine)?;
        let home = Home::from_environment()?.create()?;
        let tenure = home.take(Daemon::ROLE)?;
        lifetime::start_logging(Some(Log::of(&home)));
        let known = Pairing::load(&home)?;
        let local = Server {
            host: Ipv4Addr::LOCALHOST.into(),
            port: self.port,
            public_url: None,
            database_url: None,
            print_openapi: false,
        };
        let (server, _tenure) = local.start(&home).await?;
        if let Some(known) = known.as_ref().filter(|known| !known.is_local) {
            ensure!(
                known.server_url == server.url(),
                "this home is paired with {}; run `king-ai agent computer`, or give `up` a home of its own with \
                 KING_AI_CONFIG_DIR",
                known.server_url
            );
        }
        let paired = server.pair_local(known.map(|known| known.device_token)).await?;
        let pairing = Pairing { is_local: true, ..Pairing::new(server.url(), paired) };
        pairing.save(&home)?;

        let client = pairing.client(false)?;
        let daemon = Daemon::start(home, tenure, settings, pairing, client).await?;
        let end = lifetime::asked_to_end()?;
        output::line(format_args!("{}\nChat:      {}", daemon.summary(), server.login_link()))?;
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
        let (server, _tenure) = self.start(&Home::from_environment()?.create()?).await?;
        let end = lifetime::asked_to_end()?;
        output::line(format_args!(
            "Chat: {}\nPair a computer from the page's list of computers.",
            server.login_link()
        ))?;
        end.await;
        server.shutdown().await;
        Ok(())
    }

    /// The login stays the same from start to start, so that an open page stays logged in.
    async fn start(self, home: &Home) -> Result<(kingsentry_server::Server, Tenure)> {
        let tenure = home.take(ROLE)?;
        let token =
            stored::load(&home.join(LOGIN))?.map_or_else(Token::random, |login: Login| Ok(login.token))?;
        let database =
            self.database_url.map_or_else(|| Database::Sqlite(home.join(DATABASE)), Database::Postgres);
        let address = (self.host, self.port).into();
        let (public_url, voice) = (self.public_url, Voice::from_environment()?);
        let config = Config { address, public_url, voice, ..Config::new(database, token.clone()) };
        let server = kingsentry_server::Server::start(config).await?;
        stored::save(&home.join(LOGIN), &Login { server_url: server.url(), token })?;
        Ok((server, tenure))
    }
}
