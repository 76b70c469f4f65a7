//! Brings a database to the current schema.

use kingsentry_messages::database as say;

use super::connection::Connection;
use super::search;
use super::sql::args;
use crate::error::{Error, Result};

pub(super) struct Migration {
    version: u64,
    pub(super) both: &'static str,
    pub(super) sqlite: &'static str,
    pub(super) postgres: &'static str,
}

/// The first makes the first released schema. A released one never changes.
/// Each is plain SQL, since an import runs the later ones on the rows of an old export.
pub(super) const MIGRATIONS: [Migration; 2] = [
    Migration {
        version: FIRST,
        both: include_str!("migrations/2.sql"),
        sqlite: include_str!("migrations/2.sqlite.sql"),
        postgres: include_str!("migrations/2.postgres.sql"),
    },
    Migration {
        version: LATEST,
        both: include_str!("migrations/3.sql"),
        sqlite: include_str!("migrations/3.sqlite.sql"),
        postgres: "",
    },
];

const FIRST: u64 = 2;
pub(super) const LATEST: u64 = 3;
/// A search index from before this schema has other terms.
const SEARCH_TERMS_SINCE: u64 = 3;
/// For PostgreSQL, in a transaction that may take long or wait for a slow pipe.
pub(super) const UNHURRIED: &str =
    "SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL statement_timeout = 0";
/// For the transaction, so that a migration happens wholly and once.
pub(super) const LOCK: &str = "schema version";

/// Of a database that has the table of versions. A blank one has none.
pub(super) async fn version(db: &mut Connection) -> Result<Option<u64>> {
    let found = db.number("SELECT MAX(version) FROM schema_versions", args![]).await?;
    found.map(check_schema).transpose().map(|_| found)
}

pub(crate) fn check_schema(version: u64) -> Result<()> {
    let advice = match version {
        FIRST..=LATEST => return Ok(()),
        ..FIRST => say::never_released(),
        _ => say::upgrade(),
    };
    Err(Error::Version(say::other_schema(version, FIRST, LATEST, &advice)))
}

/// For a database that is about to be served.
pub(super) async fn to_latest(db: &mut Connection) -> Result<()> {
    db.script(db.dialect("", UNHURRIED)).await?;
    if up_to(db, LATEST).await?.is_some_and(|found| found < SEARCH_TERMS_SINCE) {
        search::rebuild(db).await?;
    }
    Ok(())
}

/// Returns the version that it had.
pub(super) async fn up_to(db: &mut Connection, wanted: u64) -> Result<Option<u64>> {
    db.script("CREATE TABLE IF NOT EXISTS schema_versions (version BIGINT PRIMARY KEY)").await?;
    let found = version(db).await?;
    for migration in MIGRATIONS.iter().filter(|step| Some(step.version) > found && step.version <= wanted) {
        db.script(migration.both).await?;
        db.script(db.dialect(migration.sqlite, migration.postgres)).await?;
        db.rows("INSERT INTO schema_versions VALUES ($1)", args![migration.version]).await?;
    }
    Ok(found)
}
