//! Why a call, or the server's start, failed.

use std::io;
use std::net::SocketAddr;

use kingsentry_protocol::BadId;

use crate::api::Blocker;
use crate::{Database, store};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    Unauthorized(&'static str),
    #[error("{0}")]
    Forbidden(&'static str),
    #[error("{0}")]
    Denied(String),
    #[error("there is no {0}")]
    NotFound(String),
    #[error("{0}")]
    Conflict(String),
    #[error("{0}")]
    TooLarge(String),
    #[error("{0}")]
    WrongType(String),
    #[error("{0}")]
    TooOften(&'static str),
    #[error("{0}")]
    Version(String),
    #[error("{0}")]
    Unavailable(String),
    #[error("cannot listen on {0}")]
    Listen(SocketAddr, #[source] io::Error),
    #[error("cannot open {0:?}")]
    Open(Database, #[source] Box<Error>),
    #[error("the database failed: {}", cause(.0))]
    Database(sqlx::Error),
    #[error("the database failed: {0}")]
    Sqlite(#[from] rusqlite::Error),
    #[error("the database does not keep up with the writes")]
    Congested,
    #[error("a stored record is unreadable: {0}")]
    Record(serde_json::Error),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Error {
    /// Whether the database is away or busy, so that the same call may work in a moment.
    pub(crate) fn is_outage(&self) -> bool {
        match self {
            Self::Database(error) => store::is_outage(error),
            Self::Sqlite(error) => error.sqlite_error_code() == Some(rusqlite::ErrorCode::DatabaseBusy),
            _ => matches!(self, Self::Congested),
        }
    }
}

/// The driver would add a line number, which is of PostgreSQL's own source.
fn cause(error: &sqlx::Error) -> String {
    error.as_database_error().map_or_else(|| error.to_string(), |error| error.message().to_owned())
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        Self::Database(error)
    }
}

impl From<Blocker> for Error {
    fn from(blocker: Blocker) -> Self {
        Self::Unavailable(blocker.to_string())
    }
}

impl From<BadId> for Error {
    fn from(error: BadId) -> Self {
        Self::Invalid(error.to_string())
    }
}

/// Refuses text that is longer than `most` bytes.
pub(crate) fn limit(what: &str, text: &str, most: usize) -> Result<()> {
    if text.len() > most {
        return Err(Error::TooLarge(format!("{what} has {} bytes, and the limit is {most}", text.len())));
    }
    Ok(())
}

/// Refuses text that is blank, or longer than `most` bytes.
pub(crate) fn require(what: &str, text: &str, most: usize) -> Result<()> {
    if text.trim().is_empty() {
        return Err(Error::Invalid(format!("{what} is empty")));
    }
    limit(what, text, most)
}
