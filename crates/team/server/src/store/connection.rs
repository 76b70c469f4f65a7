//! One way to run a statement on either database.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use sqlx::{SqlSafeStr, SqlStr};

use super::sql::{Argument, Row};
use super::{postgres, sqlite};
use crate::Database;
use crate::error::Result;

/// How long to wait for a connection, or for another program's lock on a file.
pub(super) const PATIENCE: Duration = Duration::from_secs(10);

pub(super) enum Backend {
    Sqlite(sqlite::File),
    Postgres(Arc<postgres::Pool>),
}

impl Backend {
    pub(super) fn open(database: &Database) -> Result<Self> {
        Ok(match database {
            Database::Sqlite(path) => Self::Sqlite(sqlite::File::open(path)?),
            Database::Postgres(url) => Self::Postgres(postgres::Pool::new(url)?),
        })
    }

    /// For reading. Each statement sees what was committed before it.
    pub(super) async fn connection(&self) -> Result<Connection> {
        Ok(match self {
            Self::Sqlite(file) => Connection::Sqlite(file.readers()),
            Self::Postgres(pool) => Connection::Postgres(pool.session().await?),
        })
    }

    /// Keeps out other transactions that name the same `lock`. SQLite has one writer anyway.
    pub(super) async fn transaction(&self, lock: &str) -> Result<Connection> {
        Ok(match self {
            Self::Sqlite(file) => Connection::SqliteTransaction(file.begin().await?),
            Self::Postgres(pool) => Connection::Postgres(pool.transaction(lock).await?),
        })
    }

    /// For reading one state of the database at length, without holding up writers.
    pub(super) async fn snapshot(&self) -> Result<Connection> {
        Ok(match self {
            Self::Sqlite(file) => Connection::SqliteTransaction(file.snapshot().await?),
            Self::Postgres(pool) => Connection::Postgres(pool.snapshot().await?),
        })
    }

    pub(super) async fn close(&self) {
        match self {
            Self::Sqlite(file) => file.close().await,
            Self::Postgres(pool) => pool.close().await,
        }
    }
}

/// A transaction that is dropped is rolled back.
pub(super) enum Connection {
    Sqlite(sqlite::Readers),
    SqliteTransaction(sqlite::Transaction),
    Postgres(postgres::Session),
}

impl Connection {
    pub(super) fn rows(
        &mut self,
        sql: impl SqlSafeStr,
        arguments: Vec<Argument>,
    ) -> BoxFuture<'_, Result<Vec<Row>>> {
        // Boxed, or every caller's future would hold both drivers' state.
        Box::pin(self.collect(sql.into_sql_str(), arguments))
    }

    /// For a statement that may read much, and must not hold up other requests meanwhile.
    pub(super) async fn scan(&mut self, sql: &'static str, arguments: Vec<Argument>) -> Result<Vec<Row>> {
        match self {
            Self::Sqlite(readers) => readers.scan(sql, arguments).await,
            _ => self.rows(sql, arguments).await,
        }
    }

    async fn collect(&mut self, sql: SqlStr, arguments: Vec<Argument>) -> Result<Vec<Row>> {
        let mut rows = Vec::new();
        let keep = |row| {
            rows.push(row);
            Ok(())
        };
        match self {
            Self::Sqlite(readers) => return readers.rows(sql.as_str(), &arguments),
            Self::SqliteTransaction(db) => db.each_row(sql.as_str(), &arguments, keep)?,
            Self::Postgres(db) => db.each_row(sql, arguments, keep).await?,
        }
        Ok(rows)
    }

    /// In a transaction, this holds only one row at a time.
    pub(super) async fn each_row(&mut self, sql: SqlStr, take: impl FnMut(Row) -> Result<()>) -> Result<()> {
        match self {
            Self::SqliteTransaction(db) => db.each_row(sql.as_str(), &[], take),
            Self::Postgres(db) => db.each_row(sql, Vec::new(), take).await,
            Self::Sqlite(readers) => readers.rows(sql.as_str(), &[])?.into_iter().try_for_each(take),
        }
    }

    /// The first column of the first row, unless it is missing or null.
    pub(super) async fn number(
        &mut self,
        sql: &'static str,
        arguments: Vec<Argument>,
    ) -> Result<Option<u64>> {
        let first = self.rows(sql, arguments).await?.first().map(|row| row.get::<Option<i64>>(0));
        Ok(first.transpose()?.flatten().map(i64::unsigned_abs))
    }

    /// Outside a transaction, SQLite takes only one statement.
    pub(super) async fn script(&mut self, sql: &'static str) -> Result<()> {
        match self {
            Self::Sqlite(_) => self.rows(sql, Vec::new()).await.map(drop),
            Self::SqliteTransaction(db) => db.script(sql),
            Self::Postgres(db) => db.script(sql).await,
        }
    }

    pub(super) async fn commit(self) -> Result<()> {
        self.commit_then(|| ()).await
    }

    /// In a task of its own, so that a caller that hangs up cannot part a commit from what follows it.
    /// That runs after a failure too, since a commit whose answer was lost may have happened.
    pub(super) async fn commit_then(self, follow: impl FnOnce() + Send + 'static) -> Result<()> {
        let committed = tokio::spawn(async move {
            let outcome = match self {
                Self::SqliteTransaction(transaction) => transaction.commit().await,
                Self::Postgres(session) => session.commit().await,
                Self::Sqlite(_) => Ok(()),
            };
            follow();
            outcome
        });
        committed.await.map_err(io::Error::from)?
    }

    pub(super) fn is_postgres(&self) -> bool {
        matches!(self, Self::Postgres(_))
    }

    pub(super) fn dialect(&self, sqlite: &'static str, postgres: &'static str) -> &'static str {
        if self.is_postgres() { postgres } else { sqlite }
    }
}
