//! The server through HTTP, with a simulated computer. Every scenario runs on both databases.
#![cfg(test)]

/// Makes a test for each database of each `async fn(Stage)`.
macro_rules! on_both_databases {
    ($($scenario:ident),* $(,)?) => {$(
        mod $scenario {
            #[tokio::test]
            async fn sqlite() {
                Box::pin(super::$scenario(crate::stage::Stage::on_sqlite().await)).await;
            }

            #[tokio::test]
            async fn postgres() {
                if let Some(stage) = crate::stage::Stage::on_postgres().await {
                    Box::pin(super::$scenario(stage)).await;
                }
            }
        }
    )*};
}

mod access;
mod addresses;
mod agents;
mod backup;
mod cards;
mod coach;
mod computers;
mod content;
mod deletion;
mod failures;
mod gate;
mod host;
mod jobs;
mod notifications;
mod pauses;
mod people;
mod placement;
mod replicas;
mod search;
mod stage;
mod talk;
mod tasks;
mod turns;
mod verdicts;
mod waiting;
