//! Files the verdicts of runs that were stored before the schema had a place for them.

use std::time::Duration;

use super::file;
use crate::error::Result;
use crate::service::App;

/// A tenant's other writes wait for one batch.
const EVENTS_A_BATCH: u64 = 500;
const AFTER_FAILURE: Duration = Duration::from_secs(10);

/// Ends when none are left. A run is filed and struck off in one transaction, so replicas share the work,
/// and a restart goes on with it.
pub(crate) async fn index_backlog(app: App) {
    while !app.is_closing() {
        match index_batch(&app).await {
            Ok(true) => {}
            Ok(false) => return,
            Err(error) => {
                tracing::warn!("cannot index the verdicts of earlier turns: {error}");
                app.unless_closing(tokio::time::sleep(AFTER_FAILURE)).await;
            }
        }
    }
}

/// Whether there was anything to do.
async fn index_batch(app: &App) -> Result<bool> {
    let Some(tenant) = app.store.tenant_with_unindexed_runs().await? else { return Ok(false) };
    let mut db = app.store.write(&tenant).await?;
    let mut done = 0;
    while done < EVENTS_A_BATCH
        && let Some((run, last_event)) = db.take_unindexed_run().await?
    {
        let run = db.lease(&run).await?.run;
        let mut next = 0;
        while next <= last_event {
            let events = db.run_events(&run.id, next, EVENTS_A_BATCH).await?;
            next = events.last().map_or(last_event, |last| last.number) + 1;
            for event in events.iter().take_while(|event| event.number <= last_event) {
                file(&mut db, &run, event).await?;
                done += 1;
            }
        }
    }
    db.commit().await?;
    Ok(true)
}
