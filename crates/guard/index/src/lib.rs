//! A SQLite index of the journal. Readers bring it up to date, and it can be deleted at any time.

mod alerts;
mod batch;
mod catch_up;
mod column;
mod counts;
mod filter;
mod records;
mod sessions;
mod shape;
mod sieve;

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

pub use alerts::{Acknowledgement, Alert, AlertFilter, raises_alert};
pub use filter::Filter;
use kingsentry_files::private;
use kingsentry_journal::Journal;
pub use records::Indexed;
use rusqlite::{Connection, ErrorCode};
pub use sessions::{SessionFilter, SessionSummary, short_session};
pub use shape::Shape;

/// The name carries the version of the schema.
const FILE: &str = "index-2.sqlite";
const EARLIER_FILES: [&str; 3] = ["index-1.sqlite", "index-1.sqlite-wal", "index-1.sqlite-shm"];
const BUSY_PATIENCE: Duration = Duration::from_secs(10);

#[derive(Debug)]
pub struct Index {
    database: Connection,
    journal: Journal,
    /// Locked by whoever writes. `None` for an index that no other process can see.
    lock_file: Option<PathBuf>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot use the index, which is safe to delete: {0}")]
    Database(#[from] rusqlite::Error),
    #[error("cannot index the journal: {0}")]
    Io(#[from] io::Error),
}

pub type Result<T> = std::result::Result<T, Error>;

impl Index {
    /// The index in the guard's state folder, which must exist. A damaged one is made anew.
    pub fn open(state: &Path) -> Result<Self> {
        let lock_file = state.join("index.lock");
        let _lock = catch_up::lock(&lock_file)?;
        for earlier in EARLIER_FILES {
            let _ = fs::remove_file(state.join(earlier));
        }
        let path = state.join(FILE);
        let database = match connect(&path) {
            Err(Error::Database(error)) if is_damage(&error) => {
                fs::remove_file(&path)?;
                connect(&path)
            }
            database => database,
        }?;
        Ok(Self { database, journal: Journal::new(state), lock_file: Some(lock_file) })
    }

    /// An index that writes nothing in the state folder, for when that cannot be written.
    pub fn temporary(state: &Path) -> Result<Self> {
        let database = Connection::open("")?;
        database.execute_batch(include_str!("schema.sql"))?;
        Ok(Self { database, journal: Journal::new(state), lock_file: None })
    }
}

fn connect(path: &Path) -> Result<Connection> {
    // SQLite would make it readable by all. Closing any handle of an existing one would drop its locks.
    if private::options().write(true).create_new(true).open(path).is_ok() {
        for leftover in ["sqlite-wal", "sqlite-shm"] {
            let _ = fs::remove_file(path.with_extension(leftover));
        }
    }
    let database = Connection::open(path)?;
    database.busy_timeout(BUSY_PATIENCE)?;
    database.set_prepared_statement_cache_capacity(32);
    database.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")?;
    database.execute_batch(include_str!("schema.sql"))?;
    Ok(database)
}

fn is_damage(error: &rusqlite::Error) -> bool {
    matches!(error.sqlite_error_code(), Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt))
}
