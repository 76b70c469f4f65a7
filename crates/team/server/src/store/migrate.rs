//! Brings a database to the current schema.

use super::connection::Connection;
use super::sql::args;
use crate::error::{Error, Result};

pub(super) struct Migration {
    pub(super) both: &'static str,
    pub(super) sqlite: &'static str,
    pub(super) postgres: &'static str,
}

/// A database's version is how many of these it has had. A released one never changes.
/// Each is plain SQL, since an import runs the later ones on the rows of an old export.
pub(super) const MIGRATIONS: [Migration; 2] = [
    Migration {
        both: include_str!("migrations/1.sql"),
        sqlite: include_str!("migrations/1.sqlite.sql"),
        postgres: include_str!("migrations/1.postgres.sql"),
    },
    Migration {
        both: include_str!("migrations/2.sql"),
        sqlite: "",
        postgres: include_str!("migrations/2.postgres.sql"),
    },
];

pub(super) const LATEST: u64 = MIGRATIONS.len() as u64;
/// For the transaction, so that a migration happens wholly and once.
pub(super) const LOCK: &str = "schema version";

/// Of a database that has the table of versions.
pub(super) async fn version(db: &mut Connection) -> Result<u64> {
    let found = db.number("SELECT MAX(version) FROM schema_versions", args![]).await?.unwrap_or(0);
    check_schema(found).map(|()| found)
}

pub(crate) fn check_schema(version: u64) -> Result<()> {
    if version > LATEST {
        return Err(Error::Version(format!(
            "its schema is version {version}, and this king-ai knows only {LATEST}; upgrade king-ai"
        )));
    }
    Ok(())
}

pub(super) async fn up_to(db: &mut Connection, wanted: u64) -> Result<()> {
    db.script("CREATE TABLE IF NOT EXISTS schema_versions (version BIGINT PRIMARY KEY)").await?;
    let found = version(db).await?;
    for (version, migration) in (1..=wanted).zip(&MIGRATIONS).filter(|(version, _)| *version > found) {
        db.script(migration.both).await?;
        db.script(db.dialect(migration.sqlite, migration.postgres)).await?;
        db.rows("INSERT INTO schema_versions VALUES ($1)", args![version]).await?;
    }
    Ok(())
}
