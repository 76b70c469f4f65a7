//! SQLite's side of a [`Connection`](super::connection::Connection).
//!
//! Writers take turns on one connection. Statements run on the spot, since each takes less time than
//! handing it to a thread would. What can take long, a commit or a reader's scan, goes to one.
//! Writers that queue together are savepoints of one transaction, and share its wait for the disk.

use std::fs::OpenOptions;
use std::io;
use std::os::unix::fs::OpenOptionsExt as _;
use std::path::{Path, PathBuf};
use std::sync::{self, Arc, PoisonError};

use rusqlite::config::DbConfig;
use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::{Connection, OpenFlags, ToSql};
use tokio::sync::{Mutex, OwnedMutexGuard, Semaphore, oneshot};
use tokio::task::spawn_blocking;

use super::connection::PATIENCE;
use super::sql::{Argument, Row};
use crate::error::{Error, Result};

const SCANS_AT_ONCE: usize = 3;
/// Above the number of statements that the store has.
const PREPARED_STATEMENTS: usize = 200;
/// A savepoint's journal is temporary, and would otherwise become a file. The cache and the log have room
/// for the pages that are written again and again, of which a long history has more. On macOS, only
/// `fullfsync` gets a commit past the drive's own cache.
const FOR_WRITING: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
    PRAGMA temp_store = MEMORY; PRAGMA cache_size = -32000; PRAGMA wal_autocheckpoint = 3000";

pub(super) struct File {
    writer: Arc<Mutex<Group>>,
    readers: Readers,
}

impl File {
    pub(super) fn open(path: &Path) -> Result<Self> {
        // Closing a file drops this process's locks on it, so one that exists is left to SQLite.
        if !path.exists() {
            OpenOptions::new().append(true).create(true).mode(0o600).open(path)?;
        }
        let db = connect(path)?;
        db.execute_batch(FOR_WRITING)?;
        let pool = Pool {
            path: path.to_owned(),
            idle: sync::Mutex::default(),
            scans: Arc::new(Semaphore::new(SCANS_AT_ONCE)),
        };
        Ok(Self { writer: Group::on(db), readers: Readers(Arc::new(pool)) })
    }

    pub(super) fn readers(&self) -> Readers {
        self.readers.clone()
    }

    pub(super) async fn begin(&self) -> Result<Transaction> {
        Transaction::join(Arc::clone(&self.writer), "BEGIN IMMEDIATE").await
    }

    pub(super) async fn snapshot(&self) -> Result<Transaction> {
        Transaction::join(Group::on(connect(&self.readers.0.path)?), "BEGIN").await
    }

    /// Waits for the writers that are under way. Their connection closes with the store.
    pub(super) async fn close(&self) {
        let _last = self.writer.lock().await;
        self.readers.0.idle().clear();
    }
}

#[derive(Clone)]
pub(super) struct Readers(Arc<Pool>);

struct Pool {
    path: PathBuf,
    idle: sync::Mutex<Vec<Connection>>,
    scans: Arc<Semaphore>,
}

impl Readers {
    pub(super) fn rows(&self, sql: &str, arguments: &[Argument]) -> Result<Vec<Row>> {
        self.0.rows(sql, arguments)
    }

    pub(super) async fn scan(&self, sql: &'static str, arguments: Vec<Argument>) -> Result<Vec<Row>> {
        let pool = Arc::clone(&self.0);
        let place = Arc::clone(&pool.scans).acquire_owned().await.map_err(io::Error::other)?;
        let scan = spawn_blocking(move || {
            let _place = place;
            pool.rows(sql, &arguments)
        });
        scan.await.map_err(io::Error::from)?
    }
}

impl Pool {
    fn rows(&self, sql: &str, arguments: &[Argument]) -> Result<Vec<Row>> {
        let idle = self.idle().pop();
        let db = idle.map_or_else(|| connect(&self.path), Ok)?;
        let mut rows = Vec::new();
        each_row(&db, sql, arguments, |row| {
            rows.push(row);
            Ok(())
        })?;
        self.idle().push(db);
        Ok(rows)
    }

    fn idle(&self) -> sync::MutexGuard<'_, Vec<Connection>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A connection, and the writers whose work its open transaction holds.
struct Group {
    db: Connection,
    waiting: Vec<oneshot::Sender<Result<(), String>>>,
}

impl Group {
    fn on(db: Connection) -> Arc<Mutex<Self>> {
        Arc::new(Mutex::new(Self { db, waiting: Vec::new() }))
    }

    fn run(&self, sql: &str) -> rusqlite::Result<()> {
        self.db.prepare_cached(sql)?.raw_execute().map(drop)
    }

    fn commit(&mut self) {
        if !self.waiting.is_empty() {
            let outcome = self.run("COMMIT").map_err(|error| error.to_string());
            self.waiting.drain(..).for_each(|writer| drop(writer.send(outcome.clone())));
            self.abandon();
        }
    }

    /// Whoever is waiting learns that their work is gone.
    fn abandon(&mut self) {
        self.waiting.clear();
        if !self.db.is_autocommit()
            && let Err(error) = self.run("ROLLBACK")
        {
            tracing::error!("cannot roll back: {error}");
        }
    }
}

/// One writer's part of a group. It sees the unsaved work of those before it, who are other tenants'.
pub(super) struct Transaction {
    group: OwnedMutexGuard<Group>,
    is_kept: bool,
}

impl Transaction {
    async fn join(group: Arc<Mutex<Group>>, begin: &str) -> Result<Self> {
        let group = group.lock_owned().await;
        if group.waiting.is_empty() {
            group.run(begin)?;
        }
        let transaction = Self { group, is_kept: false };
        transaction.group.run("SAVEPOINT writer")?;
        Ok(transaction)
    }

    pub(super) fn each_row(
        &self,
        sql: &str,
        arguments: &[Argument],
        take: impl FnMut(Row) -> Result<()>,
    ) -> Result<()> {
        each_row(self.db()?, sql, arguments, take)
    }

    pub(super) fn script(&self, sql: &str) -> Result<()> {
        Ok(self.db()?.execute_batch(sql)?)
    }

    /// Returns once the work is on disk. It must not be cancelled, since others may depend on it.
    pub(super) async fn commit(mut self) -> Result<()> {
        self.group.run("RELEASE writer")?;
        let (tell, told) = oneshot::channel();
        self.group.waiting.push(tell);
        self.is_kept = true;
        let to_commit =
            (self.group.waiting.len() == 1).then(|| Arc::clone(OwnedMutexGuard::mutex(&self.group)));
        drop(self);
        if let Some(group) = to_commit {
            // The lock is fair, so everyone who is queueing now gets into this commit.
            let mut group = group.lock_owned().await;
            spawn_blocking(move || group.commit());
        }
        told.await.map_err(|_| rolled_back())?.map_err(|cause| io::Error::other(cause).into())
    }

    /// After some errors, such as a full disk, SQLite rolls the whole transaction back by itself.
    fn db(&self) -> Result<&Connection> {
        Some(&self.group.db).filter(|db| !db.is_autocommit()).ok_or_else(rolled_back)
    }
}

impl Drop for Transaction {
    fn drop(&mut self) {
        let group = &mut *self.group;
        let undo = || group.run("ROLLBACK TO writer").and_then(|()| group.run("RELEASE writer"));
        if !self.is_kept && (group.waiting.is_empty() || undo().is_err()) {
            group.abandon();
        }
    }
}

fn rolled_back() -> Error {
    io::Error::other("the transaction was rolled back after an earlier failure").into()
}

fn connect(path: &Path) -> Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let db = Connection::open_with_flags(path, flags)?;
    db.busy_timeout(PATIENCE)?;
    // Otherwise SQLite parses and plans many of the statements anew for each set of arguments.
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    db.set_prepared_statement_cache_capacity(PREPARED_STATEMENTS);
    Ok(db)
}

fn each_row(
    db: &Connection,
    sql: &str,
    arguments: &[Argument],
    mut take: impl FnMut(Row) -> Result<()>,
) -> Result<()> {
    let mut statement = db.prepare_cached(sql)?;
    // To SQLite, `$2` is a name, and its place is wherever it first appears.
    for place in 1..=statement.parameter_count() {
        let name = statement.parameter_name(place).unwrap_or_default();
        let index =
            name.trim_start_matches('$').parse::<usize>().ok().and_then(|number| number.checked_sub(1));
        let argument = index.and_then(|index| arguments.get(index));
        let argument = argument.ok_or_else(|| rusqlite::Error::InvalidParameterName(name.to_owned()))?;
        statement.raw_bind_parameter(place, argument)?;
    }
    let columns = statement.column_count();
    let mut rows = statement.raw_query();
    while let Some(row) = rows.next()? {
        let values = (0..columns).map(|column| {
            Ok(match row.get_ref(column)? {
                ValueRef::Text(_) => Argument::Text(row.get(column)?),
                ValueRef::Blob(bytes) => Argument::Bytes(bytes.to_vec()),
                _ => Argument::Number(row.get(column)?),
            })
        });
        take(Row(values.collect::<Result<_>>()?))?;
    }
    Ok(())
}

impl ToSql for Argument {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        match self {
            Self::Number(number) => number.to_sql(),
            Self::Text(text) => text.to_sql(),
            Self::Bytes(bytes) => bytes.to_sql(),
        }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::future::join_all;
    use rusqlite::StatementStatus;

    use super::*;

    #[test]
    fn a_statement_is_planned_once() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let db = connect(file.path()).unwrap();
        db.execute_batch(include_str!("migrations/2.sql")).unwrap();
        let sql =
            "SELECT number, body FROM changes WHERE tenant = $1 AND number > $2 ORDER BY number LIMIT 100";
        for number in 0..3_u64 {
            each_row(&db, sql, &["shop".into(), number.into()], |_| Ok(())).unwrap();
        }
        assert_eq!(db.prepare_cached(sql).unwrap().get_status(StatementStatus::RePrepare), 0);
    }

    #[tokio::test]
    async fn a_writer_that_gives_up_takes_nothing_from_the_rest_of_its_group() {
        let folder = tempfile::tempdir().unwrap();
        let file = File::open(&folder.path().join("db")).unwrap();
        let first = file.begin().await.unwrap();
        first.script("CREATE TABLE numbers (number BIGINT)").unwrap();

        let write = async |number: u64| {
            let db = file.begin().await.unwrap();
            db.each_row("INSERT INTO numbers VALUES ($1)", &[number.into()], |_| Ok(())).unwrap();
            if number % 2 == 1 {
                db.commit().await.unwrap();
            }
        };
        tokio::join!(biased; join_all((1..=6).map(write)), async { first.commit().await.unwrap() });

        let rows = file.readers().rows("SELECT number FROM numbers", &[]).unwrap();
        assert_eq!(rows.iter().map(|row| row.number(0).unwrap()).collect::<Vec<_>>(), [1, 3, 5]);
    }
}
