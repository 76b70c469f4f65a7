//! PostgreSQL's side of a [`Connection`](super::connection::Connection).
//!
//! The pool is ours since sqlx's pings each connection that it gets back, which would be a quarter of
//! all round trips. Here a connection whose statement fails or is cancelled is closed instead.

use std::io::{self, ErrorKind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use futures_util::TryStreamExt as _;
use sqlx::postgres::PgRow;
use sqlx::{
    AssertSqlSafe, Column as _, Connection as _, Executor as _, PgConnection, Row as _, SqlSafeStr, SqlStr,
    TypeInfo as _,
};
use tokio::runtime::Handle;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use super::connection::PATIENCE;
use super::postgres_address::Address;
use super::sql::{Argument, Row};
use crate::error::{Error, Result};

/// The relay has one more.
const CONNECTIONS: usize = 15;
/// A connection that has worked this recently is used without a test.
const TRUSTED_FOR: Duration = Duration::from_secs(1);
/// For the end of a transaction, which no caller can cancel.
const LONGEST_END: Duration = Duration::from_mins(1);
/// The timeout is so that a replica that freezes or is cut off does not keep a tenant's lock.
const SETTINGS: &str = "SET idle_in_transaction_session_timeout = '20s'; SET client_min_messages = warning";

pub(super) struct Pool {
    pub(super) address: Arc<Address>,
    /// The one that was used last comes last.
    idle: Mutex<Vec<(PgConnection, Instant)>>,
    places: Arc<Semaphore>,
}

impl Pool {
    pub(super) fn new(url: &str) -> Result<Arc<Self>> {
        let places = Arc::new(Semaphore::new(CONNECTIONS));
        Ok(Arc::new(Self { address: Arc::new(Address::parse(url)?), idle: Mutex::default(), places }))
    }

    pub(super) async fn session(self: &Arc<Self>) -> Result<Session> {
        let lend = async {
            let place =
                Arc::clone(&self.places).acquire_owned().await.map_err(|_| sqlx::Error::PoolClosed)?;
            let loan = Loan { db: self.connection().await?, pool: Arc::clone(self), _place: place };
            Ok(Session { loan: Some(loan), is_in_transaction: false })
        };
        timeout(PATIENCE, Box::pin(lend)).await.map_err(|_| sqlx::Error::PoolTimedOut)?
    }

    /// Takes the lock in the same round trip. The level is named since, at a stricter default, the
    /// transaction would not see what the lock's last holder wrote.
    pub(super) async fn transaction(self: &Arc<Self>, lock: &str) -> Result<Session> {
        let name = lock.replace(['\'', '\\'], "");
        let lock = format!("SELECT pg_advisory_xact_lock(hashtextextended('{name}', 0))");
        self.begin(format!("BEGIN ISOLATION LEVEL READ COMMITTED; {lock}")).await
    }

    pub(super) async fn snapshot(self: &Arc<Self>) -> Result<Session> {
        self.begin("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY".to_owned()).await
    }

    pub(super) async fn close(&self) {
        self.places.close();
        let idle = std::mem::take(&mut *self.idle());
        for (db, _) in idle {
            let _ = db.close().await;
        }
    }

    async fn begin(self: &Arc<Self>, sql: String) -> Result<Session> {
        let mut session = self.session().await?;
        session.is_in_transaction = true;
        session.script(AssertSqlSafe(sql)).await.map(|()| session)
    }

    async fn connection(&self) -> Result<PgConnection> {
        let latest = self.idle().pop();
        if let Some((mut db, since)) = latest
            && (since.elapsed() < TRUSTED_FOR || db.ping().await.is_ok())
        {
            return Ok(db);
        }
        let (mut db, _) = self.address.connect().await?;
        db.execute(SETTINGS).await?;
        Ok(db)
    }

    fn idle(&self) -> MutexGuard<'_, Vec<(PgConnection, Instant)>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct Loan {
    db: PgConnection,
    pool: Arc<Pool>,
    _place: OwnedSemaphorePermit,
}

impl Loan {
    fn give_back(self) {
        self.pool.idle().push((self.db, Instant::now()));
    }

    async fn end_transaction(mut self, sql: &'static str) -> Result<()> {
        timeout(LONGEST_END, self.db.execute(sql)).await.map_err(|_| broken(ErrorKind::TimedOut))??;
        self.give_back();
        Ok(())
    }
}

pub(super) struct Session {
    /// Taken out while a statement runs, and put back only if that succeeds.
    loan: Option<Loan>,
    is_in_transaction: bool,
}

impl Session {
    pub(super) async fn each_row(
        &mut self,
        sql: SqlStr,
        arguments: Vec<Argument>,
        mut take: impl FnMut(Row) -> Result<()>,
    ) -> Result<()> {
        let query = arguments.into_iter().fold(sqlx::query(sql), |query, argument| match argument {
            Argument::Number(number) => query.bind(number),
            Argument::Text(text) => query.bind(text),
            Argument::Bytes(bytes) => query.bind(bytes),
        });
        let mut loan = self.take()?;
        let mut rows = query.fetch(&mut loan.db);
        while let Some(row) = rows.try_next().await? {
            take(decode(&row)?)?;
        }
        drop(rows);
        self.loan = Some(loan);
        Ok(())
    }

    pub(super) async fn script(&mut self, sql: impl SqlSafeStr) -> Result<()> {
        let mut loan = self.take()?;
        loan.db.execute(sql.into_sql_str()).await?;
        self.loan = Some(loan);
        Ok(())
    }

    pub(super) async fn commit(mut self) -> Result<()> {
        self.take()?.end_transaction("COMMIT").await
    }

    fn take(&mut self) -> Result<Loan> {
        self.loan.take().ok_or_else(|| broken(ErrorKind::NotConnected))
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let Some(loan) = self.loan.take() else { return };
        if !self.is_in_transaction {
            loan.give_back();
        } else if let Ok(runtime) = Handle::try_current() {
            runtime.spawn(loan.end_transaction("ROLLBACK"));
        }
    }
}

fn broken(how: ErrorKind) -> Error {
    sqlx::Error::Io(io::Error::from(how)).into()
}

fn decode(row: &PgRow) -> sqlx::Result<Row> {
    let values = row.columns().iter().enumerate().map(|(index, column)| {
        Ok(match column.type_info().name() {
            "INT8" => Argument::Number(row.try_get(index)?),
            "INT4" => Argument::Number(row.try_get::<Option<i32>, _>(index)?.map(i64::from)),
            "BYTEA" => Argument::Bytes(row.try_get(index)?),
            "VOID" => Argument::Number(None),
            _ => Argument::Text(row.try_get(index)?),
        })
    });
    values.collect::<sqlx::Result<_>>().map(Row)
}

/// Whether the database is away, rather than unable to do what was asked.
pub(crate) fn is_outage(error: &sqlx::Error) -> bool {
    match error {
        sqlx::Error::Io(_) | sqlx::Error::PoolTimedOut | sqlx::Error::PoolClosed => true,
        // A broken connection, a shutdown or start, too many connections, a timeout, or a standby.
        sqlx::Error::Database(error) => error.code().is_some_and(|code| {
            ["08", "57P", "53300", "25P03", "25006"].iter().any(|class| code.starts_with(class))
        }),
        _ => false,
    }
}
