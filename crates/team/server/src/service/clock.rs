//! Sleeps until something is due: a lease, a question's deadline or an agenda item.

use std::time::Duration;

use jiff::Timestamp;
use kingsentry_protocol::TenantId;
use tokio::time::Instant;

use super::{App, agenda, pairing, questions};
use crate::error::Result;
use crate::store::Topic;

/// A timer stands still while the machine sleeps, so it is never trusted for longer than this.
const LONGEST_SLEEP: Duration = Duration::from_mins(1);
const AFTER_FAILURE: Duration = Duration::from_secs(1);
/// Stored times are cut to milliseconds.
const ROUNDING: Duration = Duration::from_millis(1);

pub(crate) async fn run(app: App) {
    let mut rescheduled = app.store.subscribe(Topic::clock());
    while !app.is_closing() {
        let sleep = tick(&app).await.unwrap_or_else(|error| {
            tracing::warn!("cannot do what is due: {error}");
            AFTER_FAILURE
        });
        app.signalled(&mut rescheduled, Instant::now() + sleep).await;
    }
}

/// Says how long nothing more is due.
async fn tick(app: &App) -> Result<Duration> {
    let Some((tenant, due)) = app.store.next_due().await? else { return Ok(LONGEST_SLEEP) };
    let wait = Duration::try_from(Timestamp::now().duration_until(due)).unwrap_or_default();
    if wait.is_zero() {
        catch_up(app, &tenant).await?;
    }
    Ok(wait.min(LONGEST_SLEEP) + ROUNDING)
}

/// Every replica does this. Those that come second find nothing left.
async fn catch_up(app: &App, tenant: &TenantId) -> Result<()> {
    let mut db = app.store.write(tenant).await?;
    for device in db.devices().await? {
        if device.lease_until.is_some_and(|until| until <= db.now) {
            pairing::take_offline(&mut db, device).await?;
        }
    }
    questions::expire(&mut db).await?;
    agenda::start_due(&mut db).await?;
    db.commit().await
}
