//! One way to run a statement on either database.

use futures_util::future::BoxFuture;
use jiff::Timestamp;
use kingsentry_protocol::{
    AgentId, AttachmentId, CardId, ComputerId, ConversationId, MessageId, RequestId, RunId, TenantId,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::pool::PoolConnection;
use sqlx::postgres::PgRow;
use sqlx::sqlite::SqliteRow;
use sqlx::{Decode, Executor as _, Postgres, Row as _, Sqlite, Transaction, Type};

use crate::error::{Error, Result};

/// A value for `$n`. PostgreSQL wants to know the type of a null too.
pub(super) enum Argument {
    Number(Option<i64>),
    Text(Option<String>),
    Bytes(Vec<u8>),
}

macro_rules! args {
    ($($value:expr),* $(,)?) => { vec![$($crate::store::sql::Argument::from($value)),*] };
}
pub(super) use args;

impl From<u64> for Argument {
    fn from(number: u64) -> Self {
        Self::Number(Some(number.try_into().unwrap_or(i64::MAX)))
    }
}

impl From<Timestamp> for Argument {
    fn from(time: Timestamp) -> Self {
        Some(time).into()
    }
}

impl From<Option<Timestamp>> for Argument {
    fn from(time: Option<Timestamp>) -> Self {
        Self::Number(time.map(Timestamp::as_millisecond))
    }
}

impl From<&str> for Argument {
    fn from(text: &str) -> Self {
        Self::Text(Some(text.to_owned()))
    }
}

impl From<Option<&ComputerId>> for Argument {
    fn from(id: Option<&ComputerId>) -> Self {
        Self::Text(id.map(ComputerId::to_string))
    }
}

macro_rules! text_arguments {
    ($($id:ty),*) => {$(
        impl From<&$id> for Argument {
            fn from(id: &$id) -> Self {
                id.as_str().into()
            }
        }
    )*};
}
text_arguments!(
    AgentId,
    AttachmentId,
    CardId,
    ComputerId,
    ConversationId,
    MessageId,
    RequestId,
    RunId,
    TenantId
);

pub(super) fn json(record: &impl Serialize) -> Result<Argument> {
    Ok(Argument::Text(Some(serde_json::to_string(record).map_err(Error::Record)?)))
}

pub(super) enum Row {
    Sqlite(SqliteRow),
    Postgres(PgRow),
}

impl Row {
    pub(super) fn get<'a, T>(&'a self, column: usize) -> Result<T>
    where
        T: Decode<'a, Sqlite> + Type<Sqlite> + Decode<'a, Postgres> + Type<Postgres>,
    {
        Ok(match self {
            Self::Sqlite(row) => row.try_get(column)?,
            Self::Postgres(row) => row.try_get(column)?,
        })
    }

    pub(super) fn number(&self, column: usize) -> Result<u64> {
        self.get(column).map(i64::unsigned_abs)
    }

    pub(super) fn record<T: DeserializeOwned>(&self, column: usize) -> Result<T> {
        serde_json::from_str(self.get(column)?).map_err(Error::Record)
    }
}

/// A transaction that is dropped is rolled back.
pub(super) enum Connection {
    Sqlite(PoolConnection<Sqlite>),
    SqliteTransaction(Transaction<'static, Sqlite>),
    Postgres(PoolConnection<Postgres>),
    PostgresTransaction(Transaction<'static, Postgres>),
}

enum Driver<'a> {
    Sqlite(&'a mut sqlx::SqliteConnection),
    Postgres(&'a mut sqlx::PgConnection),
}

macro_rules! bound {
    ($sql:expr, $arguments:expr) => {
        $arguments.into_iter().fold(sqlx::query($sql), |query, argument| match argument {
            Argument::Number(number) => query.bind(number),
            Argument::Text(text) => query.bind(text),
            Argument::Bytes(bytes) => query.bind(bytes),
        })
    };
}

impl Connection {
    pub(super) fn rows(
        &mut self,
        sql: &'static str,
        arguments: Vec<Argument>,
    ) -> BoxFuture<'_, Result<Vec<Row>>> {
        // Boxed, or every caller's future would hold both drivers' state.
        Box::pin(async move {
            Ok(match self.driver() {
                Driver::Sqlite(db) => {
                    bound!(sql, arguments).fetch_all(db).await?.into_iter().map(Row::Sqlite).collect()
                }
                Driver::Postgres(db) => {
                    bound!(sql, arguments).fetch_all(db).await?.into_iter().map(Row::Postgres).collect()
                }
            })
        })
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

    pub(super) async fn script(&mut self, sql: &'static str) -> Result<()> {
        match self.driver() {
            Driver::Sqlite(db) => db.execute(sql).await.map(drop)?,
            Driver::Postgres(db) => db.execute(sql).await.map(drop)?,
        }
        Ok(())
    }

    /// Keeps out others who lock `name`, until the transaction ends. SQLite has one writer anyway.
    pub(super) async fn lock(&mut self, name: &str) -> Result<()> {
        if self.is_postgres() {
            self.rows("SELECT pg_advisory_xact_lock(hashtextextended($1, 0))", args![name]).await?;
        }
        Ok(())
    }

    pub(super) async fn commit(self) -> Result<()> {
        match self {
            Self::SqliteTransaction(transaction) => transaction.commit().await?,
            Self::PostgresTransaction(transaction) => transaction.commit().await?,
            Self::Sqlite(_) | Self::Postgres(_) => {}
        }
        Ok(())
    }

    pub(super) fn is_postgres(&self) -> bool {
        matches!(self, Self::Postgres(_) | Self::PostgresTransaction(_))
    }

    pub(super) fn dialect(&self, sqlite: &'static str, postgres: &'static str) -> &'static str {
        if self.is_postgres() { postgres } else { sqlite }
    }

    fn driver(&mut self) -> Driver<'_> {
        match self {
            Self::Sqlite(db) => Driver::Sqlite(db),
            Self::SqliteTransaction(db) => Driver::Sqlite(db),
            Self::Postgres(db) => Driver::Postgres(db),
            Self::PostgresTransaction(db) => Driver::Postgres(db),
        }
    }
}
