//! Brings a database to the current schema.

use super::sql::{Connection, args};
use crate::error::{Error, Result};

struct Migration {
    both: &'static str,
    sqlite: &'static str,
    postgres: &'static str,
}

/// A database's version is how many of these it has had. A released one never changes.
const MIGRATIONS: [Migration; 2] = [
    Migration {
        both: include_str!("migrations/1.sql"),
        sqlite: include_str!("migrations/1.sqlite.sql"),
        postgres: include_str!("migrations/1.postgres.sql"),
    },
    Migration {
        both: concat!(
            include_str!("migrations/2.scale.sql"),
            include_str!("migrations/2.host.sql"),
            include_str!("migrations/2.people.sql"),
        ),
        sqlite: "SELECT 1",
        postgres: "SELECT 1",
    },
];

/// Takes a transaction, so that a migration happens wholly and once.
pub(super) async fn migrate(mut db: Connection) -> Result<()> {
    db.lock("schema version").await?;
    db.script("CREATE TABLE IF NOT EXISTS schema_versions (version BIGINT PRIMARY KEY)").await?;
    let found = db.number("SELECT MAX(version) FROM schema_versions", args![]).await?.unwrap_or(0);
    let known = MIGRATIONS.len() as u64;
    if found > known {
        return Err(Error::Version(format!(
            "its schema is version {found}, and this king-ai knows only {known}; upgrade king-ai"
        )));
    }
    for (version, migration) in (1_u64..).zip(&MIGRATIONS).filter(|(version, _)| *version > found) {
        db.script(migration.both).await?;
        db.script(db.dialect(migration.sqlite, migration.postgres)).await?;
        db.rows("INSERT INTO schema_versions VALUES ($1)", args![version]).await?;
    }
    db.commit().await
}
