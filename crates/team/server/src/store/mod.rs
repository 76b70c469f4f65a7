//! Storage, on SQLite or PostgreSQL. All SQL is here.
//!
//! A [`Reader`] or [`Writer`] belongs to one tenant, which is `$1` in each of its statements. A tenant
//! has one writer at a time, so a rule can load, decide and save without a race.

mod access;
mod agents;
mod attachments;
mod changes;
mod computers;
mod conversations;
mod host;
mod migrate;
mod runs;
mod search;
mod signals;
mod sql;
mod verdicts;

use std::collections::BTreeSet;
use std::fs::OpenOptions;
use std::io;
use std::ops::{Deref, DerefMut};
use std::os::unix::fs::OpenOptionsExt as _;
use std::path::Path;
use std::time::Duration;

pub(crate) use access::{TokenHash, sha256};
pub(crate) use agents::Profile;
pub(crate) use computers::{Device, Inquiry, Purpose};
use jiff::Timestamp;
use kingsentry_protocol::TenantId;
use serde::de::DeserializeOwned;
use signals::{Relay, Signals};
pub(crate) use signals::{Subscription, Topic};
use sql::{Argument, Connection, Row, args};
use sqlx::postgres::PgPoolOptions;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{PgPool, SqlitePool};

use crate::Database;
use crate::api::Change;
use crate::error::Result;

const POSTGRES_CONNECTIONS: u32 = 16;
const SQLITE_READERS: u32 = 3;
const PATIENCE: Duration = Duration::from_secs(10);

pub(crate) struct Store {
    pools: Pools,
    signals: Signals,
}

enum Pools {
    /// Writers queue for one connection, in place of polling for the file's lock.
    Sqlite {
        writer: SqlitePool,
        readers: SqlitePool,
    },
    Postgres(PgPool),
}

impl Store {
    pub(crate) async fn open(database: &Database) -> Result<Self> {
        let pools = match database {
            Database::Sqlite(path) => open_sqlite(path).await?,
            Database::Postgres(url) => {
                let options = PgPoolOptions::new().max_connections(POSTGRES_CONNECTIONS);
                Pools::Postgres(options.acquire_timeout(PATIENCE).connect(url).await?)
            }
        };
        let store = Self { pools, signals: Signals::default() };
        migrate::migrate(store.transaction().await?).await?;
        Ok(store)
    }

    pub(crate) async fn read(&self, tenant: &TenantId) -> Result<Reader> {
        Ok(Reader { db: self.connection().await?, tenant: tenant.clone(), now: Timestamp::now() })
    }

    pub(crate) async fn write(&self, tenant: &TenantId) -> Result<Writer> {
        let mut db = self.transaction().await?;
        db.lock(tenant.as_str()).await?;
        let reader = Reader { db, tenant: tenant.clone(), now: Timestamp::now() };
        Ok(Writer { reader, changes: Vec::new(), topics: BTreeSet::new(), signals: self.signals.clone() })
    }

    /// Subscribe before reading, so that nothing falls between the two.
    pub(crate) fn subscribe(&self, topic: Topic) -> Subscription {
        self.signals.subscribe(topic)
    }

    /// What has to run for subscribers to hear anything, on PostgreSQL.
    pub(crate) async fn relay(&self) -> Result<Option<Relay>> {
        match &self.pools {
            Pools::Sqlite { .. } => Ok(None),
            Pools::Postgres(pool) => Relay::connect(pool.clone(), self.signals.clone()).await.map(Some),
        }
    }

    pub(crate) async fn ping(&self) -> Result<()> {
        self.connection().await?.script("SELECT 1").await
    }

    pub(crate) async fn close(&self) {
        match &self.pools {
            Pools::Sqlite { writer, readers } => {
                readers.close().await;
                writer.close().await;
            }
            Pools::Postgres(pool) => pool.close().await,
        }
    }

    async fn connection(&self) -> Result<Connection> {
        Ok(match &self.pools {
            Pools::Sqlite { readers, .. } => Connection::Sqlite(Box::pin(readers.acquire()).await?),
            Pools::Postgres(pool) => Connection::Postgres(Box::pin(pool.acquire()).await?),
        })
    }

    /// In a task of its own, since a caller that hangs up must not leave a `BEGIN` half done.
    async fn transaction(&self) -> Result<Connection> {
        let begun = match &self.pools {
            Pools::Sqlite { writer, .. } => {
                let pool = writer.clone();
                tokio::spawn(async move {
                    pool.begin_with("BEGIN IMMEDIATE").await.map(Connection::SqliteTransaction)
                })
            }
            Pools::Postgres(pool) => {
                let pool = pool.clone();
                tokio::spawn(async move { pool.begin().await.map(Connection::PostgresTransaction) })
            }
        };
        Ok(begun.await.map_err(io::Error::from)??)
    }
}

async fn open_sqlite(path: &Path) -> Result<Pools> {
    // Closing a file drops this process's locks on it, so one that exists is left to SQLite.
    if !path.exists() {
        OpenOptions::new().append(true).create(true).mode(0o600).open(path)?;
    }
    let file = SqliteConnectOptions::new()
        .filename(path)
        .journal_mode(SqliteJournalMode::Wal)
        .synchronous(SqliteSynchronous::Full)
        .busy_timeout(PATIENCE);
    let pool = |size| SqlitePoolOptions::new().max_connections(size).test_before_acquire(false);
    let writer = pool(1).connect_with(file.clone()).await?;
    Ok(Pools::Sqlite { writer, readers: pool(SQLITE_READERS).connect_lazy_with(file) })
}

pub(crate) struct Reader {
    db: Connection,
    pub(crate) tenant: TenantId,
    pub(crate) now: Timestamp,
}

impl Reader {
    async fn rows(&mut self, sql: &'static str, arguments: Vec<Argument>) -> Result<Vec<Row>> {
        let arguments = self.after_tenant(arguments);
        self.db.rows(sql, arguments).await
    }

    async fn number(&mut self, sql: &'static str, arguments: Vec<Argument>) -> Result<Option<u64>> {
        let arguments = self.after_tenant(arguments);
        self.db.number(sql, arguments).await
    }

    async fn records<T: DeserializeOwned>(
        &mut self,
        sql: &'static str,
        arguments: Vec<Argument>,
    ) -> Result<Vec<T>> {
        self.rows(sql, arguments).await?.iter().map(|row| row.record(0)).collect()
    }

    async fn record<T: DeserializeOwned>(
        &mut self,
        sql: &'static str,
        arguments: Vec<Argument>,
    ) -> Result<Option<T>> {
        Ok(self.records(sql, arguments).await?.pop())
    }

    fn after_tenant(&self, mut arguments: Vec<Argument>) -> Vec<Argument> {
        arguments.insert(0, Argument::from(&self.tenant));
        arguments
    }
}

/// A transaction. Its changes reach the stream, and its signals their subscribers, only if it commits.
pub(crate) struct Writer {
    reader: Reader,
    changes: Vec<Change>,
    topics: BTreeSet<Topic>,
    signals: Signals,
}

impl Writer {
    pub(crate) async fn commit(mut self) -> Result<()> {
        self.log_changes().await?;
        let Self { reader: Reader { mut db, .. }, mut topics, signals, .. } = self;
        if db.is_postgres() {
            while let Some(Topic(topic)) = topics.pop_first() {
                db.rows("SELECT pg_notify($1, $2)", args![signals::CHANNEL, topic.as_str()]).await?;
            }
        }
        // In a task of its own, so that a caller that hangs up cannot part a commit from its signals.
        let committed = tokio::spawn(async move {
            db.commit().await.inspect(|()| topics.iter().for_each(|topic| signals.send(topic)))
        });
        committed.await.map_err(io::Error::from)?
    }

    async fn execute(&mut self, sql: &'static str, arguments: Vec<Argument>) -> Result<()> {
        self.rows(sql, arguments).await.map(drop)
    }
}

impl Deref for Writer {
    type Target = Reader;

    fn deref(&self) -> &Reader {
        &self.reader
    }
}

impl DerefMut for Writer {
    fn deref_mut(&mut self) -> &mut Reader {
        &mut self.reader
    }
}
