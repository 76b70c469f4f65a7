//! Why a call, or the server's start, failed.

use std::io;
use std::net::SocketAddr;

use kingsentry_messages::{Message, refusal as say};
use kingsentry_protocol::BadId;

use crate::api::Blocker;
use crate::{Database, store};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Invalid(Message),
    #[error("{0}")]
    Unauthorized(Message),
    #[error("{0}")]
    Forbidden(Message),
    #[error("{0}")]
    Denied(Message),
    #[error("{}", say::there_is_no(.0))]
    NotFound(Message),
    #[error("{0}")]
    Conflict(Message),
    #[error("{0}")]
    TooLarge(Message),
    #[error("{0}")]
    WrongType(Message),
    #[error("{0}")]
    TooOften(Message),
    #[error("{0}")]
    Version(Message),
    #[error("{0}")]
    Unavailable(Message),
    #[error("{}", say::cannot_listen(.0))]
    Listen(SocketAddr, #[source] io::Error),
    #[error("{}", say::cannot_open(format!("{:?}", .0)))]
    Open(Database, #[source] Box<Error>),
    #[error("{}", say::database_failed(cause(.0)))]
    Database(sqlx::Error),
    #[error("{}", say::database_failed(.0))]
    Sqlite(#[from] rusqlite::Error),
    #[error("{}", say::congested())]
    Congested,
    #[error("{}", say::unreadable_record(.0))]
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
        Self::Unavailable(blocker.message())
    }
}

impl From<BadId> for Error {
    fn from(error: BadId) -> Self {
        Self::Invalid(Message::of(&error))
    }
}

/// Refuses text that is longer than `most` bytes.
pub(crate) fn limit(what: Message, text: &str, most: usize) -> Result<()> {
    if text.len() > most {
        return Err(Error::TooLarge(say::too_long(what, text.len(), most)));
    }
    Ok(())
}

/// Refuses text that is blank, or longer than `most` bytes.
pub(crate) fn require(what: Message, text: &str, most: usize) -> Result<()> {
    if text.trim().is_empty() {
        return Err(Error::Invalid(say::empty(what)));
    }
    limit(what, text, most)
}
