//! Storage, on SQLite or PostgreSQL. All SQL is here.
//!
//! A [`Reader`] or [`Writer`] belongs to one tenant, which is `$1` in each of its statements. A tenant
//! has one writer at a time, so a rule can load, decide and save without a race.

mod access;
mod agents;
mod attachments;
mod changes;
mod computers;
mod connection;
mod conversations;
mod deletion;
mod due;
mod host;
mod migrate;
mod notifications;
mod people;
mod postgres;
mod postgres_address;
mod questions;
mod relay;
mod runs;
mod search;
mod signals;
mod sql;
mod sqlite;
mod tables;
mod transfer;
mod verdicts;
mod workload;

use std::collections::{BTreeSet, HashMap};
use std::ops::{Deref, DerefMut};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

pub(crate) use access::{TokenHash, sha256};
pub(crate) use agents::AgentState;
pub(crate) use changes::LOG_PAGE;
pub(crate) use computers::ComputerState;
use connection::{Backend, Connection};
use jiff::Timestamp;
use kingsentry_messages::database as say;
use kingsentry_protocol::{AgentId, ComputerId, TenantId};
pub(crate) use migrate::check_schema;
pub(crate) use notifications::{Outboxes, Position};
pub(crate) use people::Census;
pub(crate) use postgres::is_outage;
pub(crate) use questions::{PendingQuestion, Purpose};
use relay::Relay;
use serde::de::DeserializeOwned;
use signals::Signals;
pub(crate) use signals::{Subscription, Topic};
use sql::{Argument, Row, args};
use tokio::sync::{Mutex, OwnedMutexGuard};
use tokio::time::timeout;
pub(crate) use transfer::{Source, Target};
pub(crate) use verdicts::Bookmark;
pub(crate) use workload::Workload;

use crate::Database;
use crate::api::Change;
use crate::error::{Error, Result};

/// How long a writer waits for those of its tenant that came before it.
const LONGEST_QUEUE: Duration = Duration::from_secs(30);

pub(crate) struct Store {
    backend: Backend,
    signals: Signals,
    /// A tenant's writers queue here, so that a busy tenant holds one connection and not all.
    queues: Mutex<HashMap<TenantId, Arc<Mutex<()>>>>,
}

impl Store {
    pub(crate) async fn open(database: &Database) -> Result<Self> {
        if matches!(database, Database::Sqlite(path) if is_empty_file(path)) {
            return Err(Error::Invalid(say::empty_file()));
        }
        let backend = Backend::open(database)?;
        let mut db = backend.transaction(migrate::LOCK).await?;
        migrate::to_latest(&mut db).await?;
        db.commit().await?;
        Ok(Self { backend, signals: Signals::new()?, queues: Mutex::default() })
    }

    /// Refuses a blank database, and leaves it blank.
    pub(crate) async fn open_used(database: &Database) -> Result<Self> {
        drop(Source::open(database).await?);
        Self::open(database).await
    }

    pub(crate) async fn read(&self, tenant: &TenantId) -> Result<Reader> {
        Ok(Reader::new(self.connection().await?, tenant))
    }

    pub(crate) async fn write(&self, tenant: &TenantId) -> Result<Writer> {
        let queue = Arc::clone(self.queues.lock().await.entry(tenant.clone()).or_default());
        let turn = timeout(LONGEST_QUEUE, queue.lock_owned()).await.map_err(|_| Error::Congested)?;
        let db = self.backend.transaction(tenant.as_str()).await?;
        let reader = Reader::new(db, tenant);
        Ok(Writer {
            reader,
            changes: Vec::new(),
            topics: BTreeSet::new(),
            signals: self.signals.clone(),
            turn,
        })
    }

    /// Subscribe before reading, so that nothing falls between the two.
    pub(crate) fn subscribe(&self, topic: Topic) -> Subscription {
        self.signals.subscribe(topic)
    }

    /// What has to run for subscribers to hear of other replicas, on PostgreSQL.
    pub(crate) async fn relay(&self) -> Result<Option<Relay>> {
        match &self.backend {
            Backend::Sqlite(_) => Ok(None),
            Backend::Postgres(pool) => {
                Relay::connect(Arc::clone(&pool.address), self.signals.clone()).await.map(Some)
            }
        }
    }

    pub(crate) async fn ping(&self) -> Result<()> {
        self.connection().await?.script("SELECT 1").await
    }

    pub(crate) async fn close(&self) {
        self.backend.close().await;
    }

    async fn connection(&self) -> Result<Connection> {
        self.backend.connection().await
    }
}

/// SQLite would take such a file for a new database, and delete the log beside it.
fn is_empty_file(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.len() == 0)
}

pub(crate) struct Reader {
    db: Connection,
    pub(crate) tenant: TenantId,
    pub(crate) now: Timestamp,
    /// What it has read or saved, since one call asks for these several times.
    agents: HashMap<AgentId, AgentState>,
    computers: HashMap<ComputerId, ComputerState>,
}

impl Reader {
    fn new(db: Connection, tenant: &TenantId) -> Self {
        let (agents, computers) = (HashMap::new(), HashMap::new());
        Self { db, tenant: tenant.clone(), now: Timestamp::now(), agents, computers }
    }

    async fn rows(&mut self, sql: &'static str, arguments: Vec<Argument>) -> Result<Vec<Row>> {
        let arguments = self.after_tenant(arguments);
        self.db.rows(sql, arguments).await
    }

    async fn scan(&mut self, sql: &'static str, arguments: Vec<Argument>) -> Result<Vec<Row>> {
        let arguments = self.after_tenant(arguments);
        self.db.scan(sql, arguments).await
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
    /// Held until the commit is on disk, so that the next writer reads nothing that could still be lost.
    turn: OwnedMutexGuard<()>,
}

impl Writer {
    pub(crate) async fn commit(mut self) -> Result<()> {
        if !self.changes.is_empty() {
            self.topics.insert(Topic::changes(&self.reader.tenant));
        }
        let mut notifications = if self.db.is_postgres() {
            relay::notifications(&self.signals, &self.topics)
        } else {
            Vec::new()
        };
        if !self.changes.is_empty() {
            self.log_changes(notifications.pop()).await?;
        }
        for notification in notifications {
            self.db.rows("SELECT pg_notify($1, $2)", args![relay::CHANNEL, notification.as_str()]).await?;
        }
        let Self { reader, topics, signals, turn, .. } = self;
        let signal = move || {
            drop(turn);
            for topic in &topics {
                signals.send(topic);
            }
        };
        reader.db.commit_then(signal).await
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
