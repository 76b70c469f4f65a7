//! Real servers under load, and while things break.

#![cfg(test)]

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use kingsentry_load::{Cluster, Crowd, Manner};
use kingsentry_testkit::Postgres;
use kingsentry_testkit::real::skip;

const KING_AI: &str = env!("CARGO_BIN_EXE_king-ai");
const TENANTS: usize = 10;
const COMPUTERS_EACH: usize = 10;
/// What the people send. The replies come on top.
const MESSAGES: u64 = 10_000;

#[tokio::test]
async fn nothing_is_lost_doubled_or_leaked_when_a_replica_and_the_database_die() -> Result<()> {
    let Some(programs) = Postgres::installed() else {
        skip("PostgreSQL is not installed; `cargo xtask test` gets it");
        return Ok(());
    };
    // The machine stays up, so what the database has written survives without fsync.
    let postgres = Postgres::start(&programs, "-F")?;
    let mut cluster = Cluster::on_postgres(Path::new(KING_AI), postgres).await?;
    let crowd = Crowd::gather(&cluster, TENANTS, COMPUTERS_EACH).await?;

    let messages = MESSAGES / (TENANTS * COMPUTERS_EACH) as u64;
    let talk = crowd.talk(Manner { messages, burst: 4, attach_every: Some(25), pace: None });
    let faults = async {
        crowd.has_sent(MESSAGES * 3 / 10).await;
        cluster.kill_replica();
        crowd.has_sent(MESSAGES * 4 / 10).await;
        cluster.add_replica().await?;
        crowd.has_sent(MESSAGES * 6 / 10).await;
        cluster.restart_database().await
    };
    let outcome = tokio::try_join!(talk, faults);
    outcome.inspect_err(|_| eprintln!("{}", cluster.log()))?;

    assert!(crowd.audit(&cluster).await? > MESSAGES);
    Ok(())
}

/// They share commits there.
#[tokio::test]
async fn tenants_that_write_to_sqlite_at_once_stay_apart() -> Result<()> {
    let cluster = Cluster::on_sqlite(Path::new(KING_AI)).await?;
    let crowd = Crowd::gather(&cluster, 5, 2).await?;

    let pace = Some(Duration::from_millis(10));
    let round = crowd.talk(Manner { messages: 10, burst: 1, attach_every: Some(5), pace }).await?;

    assert_eq!((round.delays.len(), crowd.audit(&cluster).await?), (200, 200));
    Ok(())
}
