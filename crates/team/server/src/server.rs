//! A server's life, from its start to its shutdown.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use kingsentry_messages::refusal as say;
use kingsentry_protocol::{Paired, TenantId, Token};
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio::task::JoinSet;

use crate::Config;
use crate::error::{Error, Result};
use crate::http::{self, Site};
use crate::meters::Meters;
use crate::service::logins::{self, HOME_TENANT};
use crate::service::{self, App};
use crate::store::Store;

/// How long requests may take to finish at shutdown.
const GRACE: Duration = Duration::from_secs(15);

/// A running server. Dropping it cuts it off; [`Server::shutdown`] ends it in order.
pub struct Server {
    app: App,
    address: SocketAddr,
    /// Unless the owner has another.
    login_token: Option<Token>,
    closing: watch::Sender<bool>,
    tasks: JoinSet<()>,
}

impl Server {
    /// Opens and migrates the database, and serves on the current Tokio runtime.
    pub async fn start(config: Config) -> Result<Self> {
        let Config {
            address,
            database,
            login_token,
            replaces_login,
            metrics_token,
            public_url,
            lease,
            voice,
            policy,
            notifications,
        } = config;
        metrics_token.iter().try_for_each(|token| logins::check_token(say::metrics_token(), token))?;
        logins::check_token(say::login_token(), &login_token)?;
        let listener = TcpListener::bind(address).await.map_err(|error| Error::Listen(address, error))?;
        let address = listener.local_addr()?;
        let site = Site::new(address, public_url.as_deref())?;
        let store = Store::open(&database).await.map_err(|error| Error::Open(database, Box::new(error)))?;
        let (closing, closed) = watch::channel(false);
        let login_token =
            logins::install_owner(&store, &login_token, replaces_login).await?.then_some(login_token);
        let meters = Meters::new(metrics_token.as_ref());
        let app = Arc::new(service::Shared { store, site, lease, voice, policy, meters, closed });

        let mut tasks = JoinSet::new();
        tasks.spawn(http::serve(listener, Arc::clone(&app)));
        tasks.spawn(service::clock::run(Arc::clone(&app)));
        if let Some(settings) = notifications {
            tasks.spawn(service::notifications::run(Arc::clone(&app), settings)?);
        }

        if let Some(relay) = app.store.relay().await? {
            let app = Arc::clone(&app);
            tasks.spawn(async move { app.unless_closing(relay.run()).await.unwrap_or_default() });
        }
        Ok(Self { app, address, login_token, closing, tasks })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Where a program on this machine reaches it, without a final `/`.
    pub fn url(&self) -> String {
        local_url(self.address)
    }

    /// Where people reach it.
    pub fn public_url(&self) -> &str {
        self.app.site.url()
    }

    /// For the owner's browser. It holds the login token, so there is none if the owner kept another.
    pub fn login_link(&self) -> Option<String> {
        self.login_token.as_ref().map(|token| self.app.site.login_link(token))
    }

    /// Pairs the computer in this process, without a code. It is the same computer at every start, and
    /// keeps `previous` as its token if that still works.
    pub async fn pair_local(&self, previous: Option<Token>) -> Result<Paired> {
        service::pairing::pair_local(&self.app, HOME_TENANT.parse()?, previous).await
    }

    /// Gives a new person a login. A new tenant is theirs, and starts with the usual agents.
    pub async fn add_person(&self, tenant: &TenantId, name: &str) -> Result<Token> {
        Ok(logins::add(self.app.store.write(tenant).await?, name).await?.token)
    }

    /// Takes no new requests, ends streams and polls, and lets other requests finish.
    pub async fn shutdown(mut self) {
        self.closing.send_replace(true);
        let finished = async {
            while self.tasks.join_next().await.is_some() {}
            self.app.store.close().await;
        };
        if tokio::time::timeout(GRACE, finished).await.is_err() {
            tracing::warn!("some requests did not finish before the shutdown");
        }
    }
}

pub(crate) fn local_url(mut address: SocketAddr) -> String {
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    format!("http://{address}")
}
