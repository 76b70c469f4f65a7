//! How a server is set up.

use std::fmt;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use kingsentry_host::Policy;
use kingsentry_messages::database as say;
use kingsentry_protocol::Token;
use kingsentry_speech::Voice;

#[derive(Debug, Clone)]
pub struct Config {
    /// Port 0 takes any free one.
    pub address: SocketAddr,
    pub database: Database,
    /// The owner's login. Keep it between starts, so that an open page stays logged in. Only its hash
    /// is stored.
    pub login_token: Token,
    /// Whether `login_token` takes the place of another that the owner has.
    pub replaces_login: bool,
    /// Opens `/metrics` for the whole server. A login opens them only for its tenant.
    pub metrics_token: Option<Token>,
    /// Where people and computers reach the server, if by a name, as in `https://team.example.com`.
    pub public_url: Option<String>,
    /// How long a silent computer keeps its turns.
    pub lease: Duration,
    /// What reads the coach's messages aloud.
    pub voice: Voice,
    /// What each role may do with `king-ai host` inside a turn.
    pub policy: Policy,
    /// Where the home tenant's notifications go.
    pub notifications: Option<kingsentry_notify::Settings>,
}

impl Config {
    pub const DEFAULT_PORT: u16 = 8787;

    /// On loopback and the default port.
    pub fn new(database: Database, login_token: Token) -> Self {
        Self {
            address: (Ipv4Addr::LOCALHOST, Self::DEFAULT_PORT).into(),
            database,
            login_token,
            replaces_login: true,
            metrics_token: None,
            public_url: None,
            lease: Duration::from_secs(45),
            voice: Voice::default(),
            policy: Policy::default(),
            notifications: None,
        }
    }
}

#[derive(Clone)]
pub enum Database {
    /// A file, which is made owner-only if it is new. Its folder must exist.
    Sqlite(PathBuf),
    /// A `postgres://` address.
    Postgres(String),
}

/// An address may hold a password.
impl fmt::Debug for Database {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sqlite(path) => write!(formatter, "{}", say::sqlite(path.display())),
            Self::Postgres(_) => write!(formatter, "{}", say::postgres()),
        }
    }
}
