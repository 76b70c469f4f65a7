//! PostgreSQL's side of a [`Connection`](super::connection::Connection).

use std::time::Duration;

use futures_util::TryStreamExt as _;
use sqlx::postgres::{PgPoolOptions, PgRow};
use sqlx::{
    AssertSqlSafe, Column as _, Connection as _, Executor as _, PgConnection, PgPool, Row as _, SqlStr,
    TypeInfo as _,
};

use super::connection::PATIENCE;
use super::sql::{Argument, Row};
use crate::error::Result;

const CONNECTIONS: u32 = 16;
/// A connection that has worked this recently is used without a test, which would be a round trip.
const TRUSTED_FOR: Duration = Duration::from_secs(1);
/// So that a replica that freezes or is cut off does not keep a tenant's lock.
const SESSION: &str = "SET idle_in_transaction_session_timeout = '20s'";

pub(super) const SNAPSHOT: &str = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";

pub(super) async fn connect(url: &str) -> Result<PgPool> {
    let options = url.parse()?;
    // A pool would try for its whole timeout, and then not name the cause.
    PgConnection::connect_with(&options).await?.close().await?;
    let pool = PgPoolOptions::new()
        .max_connections(CONNECTIONS)
        .acquire_timeout(PATIENCE)
        .test_before_acquire(false)
        .before_acquire(|db, use_so_far| {
            Box::pin(async move { Ok(use_so_far.idle_for < TRUSTED_FOR || db.ping().await.is_ok()) })
        })
        .after_connect(|db, _| Box::pin(async move { db.execute(SESSION).await.map(drop) }));
    Ok(pool.connect_lazy_with(options))
}

/// Begins a transaction and takes its lock in one round trip. The level is named since, at a stricter
/// default, the transaction would not see what the lock's last holder wrote.
pub(super) fn begin(lock: Option<&str>) -> AssertSqlSafe<String> {
    const BEGIN: &str = "BEGIN ISOLATION LEVEL READ COMMITTED";
    AssertSqlSafe(match lock.map(|name| name.replace(['\'', '\\'], "")) {
        Some(name) => format!("{BEGIN}; SELECT pg_advisory_xact_lock(hashtextextended('{name}', 0))"),
        None => BEGIN.to_owned(),
    })
}

pub(super) async fn each_row(
    db: &mut PgConnection,
    sql: SqlStr,
    arguments: Vec<Argument>,
    mut take: impl FnMut(Row) -> Result<()>,
) -> Result<()> {
    let query = arguments.into_iter().fold(sqlx::query(sql), |query, argument| match argument {
        Argument::Number(number) => query.bind(number),
        Argument::Text(text) => query.bind(text),
        Argument::Bytes(bytes) => query.bind(bytes),
    });
    let mut rows = query.fetch(db);
    while let Some(row) = rows.try_next().await? {
        take(decode(&row)?)?;
    }
    Ok(())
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
