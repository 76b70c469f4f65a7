//! Sleeps until something is due: a lease, a question's deadline or a schedule.

use std::time::Duration;

use jiff::Timestamp;
use kingsentry_protocol::TenantId;
use tokio::time::Instant;

use super::{App, computers, questions, schedules};
use crate::error::{Error, Result};
use crate::store::{Subscription, Topic};

/// A timer stands still while the machine sleeps, so it is never trusted for longer than this.
const LONGEST_SLEEP: Duration = Duration::from_mins(1);
const AFTER_FAILURE: Duration = Duration::from_secs(1);
/// Stored times are cut to milliseconds.
const ROUNDING: Duration = Duration::from_millis(1);
/// A tick that comes this late shows that the server or its database stood still.
const STALL: Duration = Duration::from_secs(10);

struct Clock {
    app: App,
    outages: Subscription,
    /// No lease ends before this. A computer cannot renew one while the server or its database is away,
    /// so after that it gets a whole lease in which to come back.
    grace_until: Timestamp,
    /// When the next tick should come at the latest.
    expected: Timestamp,
}

pub(crate) async fn run(app: App) {
    let mut rescheduled = app.store.subscribe(Topic::clock());
    let (outages, now) = (app.store.subscribe(Topic::outage()), Timestamp::now());
    let mut clock = Clock { grace_until: now + app.lease, expected: now, outages, app };
    while !clock.app.is_closing() {
        let sleep = clock.tick().await.unwrap_or_else(|error| {
            tracing::warn!("cannot do what is due: {error}");
            if error.is_outage() {
                clock.grant_grace();
            }
            AFTER_FAILURE
        });
        clock.expected = Timestamp::now() + sleep;
        clock.app.signalled(&mut rescheduled, Instant::now() + sleep).await;
    }
}

impl Clock {
    /// Says how long nothing more is due.
    async fn tick(&mut self) -> Result<Duration> {
        self.notice_interruption();
        let now = Timestamp::now();
        let mut failure = None;
        for tenant in self.app.store.overdue(now, (now >= self.grace_until).then_some(now)).await? {
            // One tenant's trouble must not hold up the others.
            match self.catch_up(&tenant).await {
                Err(error) if error.is_outage() => return Err(error),
                outcome => failure = outcome.err().or(failure),
            }
        }
        let grace_ends = Some(self.grace_until).filter(|end| *end > now);
        let next = self.app.store.next_due(now).await?.into_iter().chain(grace_ends).min();
        let wait =
            next.map(|next| Duration::try_from(Timestamp::now().duration_until(next)).unwrap_or_default());
        failure.map_or(Ok::<_, Error>(wait.unwrap_or(LONGEST_SLEEP).min(LONGEST_SLEEP) + ROUNDING), Err)
    }

    /// Every replica does this. Those that come second find nothing left.
    async fn catch_up(&mut self, tenant: &TenantId) -> Result<()> {
        let mut db = self.app.store.write(tenant).await?;
        self.notice_interruption();
        if db.now >= self.grace_until {
            for computer in db.lapsed_computers().await? {
                computers::take_offline(&mut db, computer).await?;
            }
        }
        questions::expire(&mut db).await?;
        schedules::start_due(&mut db).await?;
        db.commit().await
    }

    fn notice_interruption(&mut self) {
        if self.outages.borrow_and_update().has_changed() || Timestamp::now() > self.expected + STALL {
            self.grant_grace();
        }
    }

    fn grant_grace(&mut self) {
        self.grace_until = Timestamp::now() + self.app.lease;
    }
}
