//! Several servers on one database, and what a server or its database being away does to leases.

use std::time::Duration;

use kingsentry_protocol::{ConversationId, NumberedOrder, Order, Poll};
use kingsentry_server::api::{GetOverview, RunState};
use kingsentry_server::{Database, Server};
use kingsentry_testkit::Postgres;
use tokio::time::{sleep, timeout};

use crate::stage::{Client, PATIENCE, SOLO, Stage, execute, message, skip, texts};

on_both_databases!(a_lease_outlasts_a_stop_of_the_server);

const LEASE: Duration = Duration::from_secs(6);
/// So that a poll which misses its wake-up does not end by itself.
const ENDLESS: Duration = Duration::from_hours(1);

/// Gives `poll` time to start waiting. If it is slower, it finds the work without a wake-up.
async fn while_waiting<T>(poll: impl Future<Output = T>, meanwhile: impl Future) -> T {
    let later = async {
        sleep(Duration::from_millis(500)).await;
        meanwhile.await;
    };
    timeout(PATIENCE, async { tokio::join!(poll, later).0 }).await.expect("the poll was not woken")
}

#[tokio::test]
async fn a_message_to_one_replica_wakes_a_poll_on_another() {
    let Some(stage) = Stage::on_postgres().await else { return };
    let stage = stage.with_lease(ENDLESS).await;
    let other = Server::start(stage.config.clone()).await.unwrap();
    let (mut computer, id) = (stage.computer().await, stage.open(SOLO).await);

    let elsewhere = Client::new(other.url(), stage.owner.token.clone());
    let turn = while_waiting(computer.turn(), elsewhere.call(message(&id, "Across"))).await;
    assert_eq!(texts(&turn.messages), ["Across"]);
}

#[tokio::test]
async fn what_came_while_a_replica_was_not_listening_is_found() {
    let Some(stage) = Stage::on_postgres().await else { return };
    let stage = stage.with_lease(ENDLESS).await;
    let mut computer = stage.computer().await;

    let order = NumberedOrder { number: 1, order: Order::Stop { run: "some".parse().unwrap() } };
    let unannounced = format!(
        "INSERT INTO orders VALUES ('default', 'local', 1, '{}'); COMMIT;
        SELECT pg_terminate_backend(pid) FROM pg_stat_activity
        WHERE datname = current_database() AND (query LIKE 'LISTEN%' OR query = 'SELECT 1')",
        serde_json::to_string(&order).unwrap()
    );
    let found = while_waiting(computer.order(), Box::pin(execute(&stage.config.database, unannounced))).await;
    assert_eq!(found, order.order);
}

#[tokio::test]
async fn a_lease_outlasts_an_outage_of_the_database() {
    let Some(programs) = Postgres::installed() else { return skip() };
    let postgres = Postgres::start(&programs, "-F").unwrap();
    let database = Database::Postgres(format!("{}/postgres", postgres.url()));
    let stage =
        Stage::on_sqlite().await.restart(|config| (config.database, config.lease) = (database, LEASE)).await;
    let (mut computer, id) = (stage.computer().await, stage.open(SOLO).await);
    stage.say(&id, "Long").await;
    let turn = computer.turn().await;

    postgres.crash().unwrap();
    let poll = Poll { running: vec![turn.run.clone()], after: 0, capacity: 4 };
    let (refused, ()) = tokio::join!(computer.client.refused(poll), sleep(LEASE * 2));
    assert_eq!(refused.0, 503);
    postgres.resume().unwrap();

    while stage.owner.attempt(GetOverview {}).await.is_err() {}
    assert_only_silence_loses_the_turn(&stage, &id).await;
}

async fn a_lease_outlasts_a_stop_of_the_server(stage: Stage) {
    let stage = stage.with_lease(LEASE).await;
    let (mut computer, id) = (stage.computer().await, stage.open(SOLO).await);
    stage.say(&id, "Long").await;
    computer.turn().await;

    let stage = stage.restart(|_| std::thread::sleep(LEASE * 4 / 3)).await;
    assert_only_silence_loses_the_turn(&stage, &id).await;
}

/// The computer stays silent. Its turn is lost, but only after it has had time to come back.
async fn assert_only_silence_loses_the_turn(stage: &Stage, id: &ConversationId) {
    let back = jiff::Timestamp::now();
    let lost = async {
        loop {
            let run = stage.timeline(id).await.runs.remove(0);
            if run.state == RunState::Lost {
                return run.ended_at.unwrap();
            }
            sleep(LEASE / 20).await;
        }
    };
    assert!(timeout(PATIENCE, lost).await.expect("the lease never ran out") > back + LEASE / 3);
}
