//! Wake-ups between replicas, by PostgreSQL's `NOTIFY` and `LISTEN`.

use std::sync::Arc;
use std::time::Duration;

use sqlx::postgres::{PgListener, PgPoolOptions};
use sqlx::{Connection as _, Executor as _};
use tokio::time::{sleep, timeout};

use super::connection::PATIENCE;
use super::postgres_address::Address;
use super::signals::{Signals, Topic};
use crate::error::Result;

pub(super) const CHANNEL: &str = "king_ai";
const RECONNECT_PAUSE: Duration = Duration::from_millis(250);
/// A connection that has been silent for this long is tested, since one that is cut says nothing.
const QUIET: Duration = Duration::from_secs(15);
/// A notification holds 8,000 bytes, and a topic has two ids at most.
const TOPICS_AT_ONCE: usize = 40;

/// Each has a line that names its sender, and then one for each topic.
pub(super) fn notifications<'a>(
    signals: &Signals,
    topics: impl IntoIterator<Item = &'a Topic>,
) -> Vec<String> {
    let topics: Vec<_> = topics.into_iter().map(|topic| topic.0.as_str()).collect();
    topics
        .chunks(TOPICS_AT_ONCE)
        .map(|topics| format!("{}\n{}", signals.replica(), topics.join("\n")))
        .collect()
}

/// Passes the notifications of other replicas to this one's subscribers.
pub(crate) struct Relay {
    address: Arc<Address>,
    listener: PgListener,
    signals: Signals,
}

impl Relay {
    pub(super) async fn connect(address: Arc<Address>, signals: Signals) -> Result<Self> {
        let listener = listen(&address).await?;
        signals.send_all();
        Ok(Self { address, listener, signals })
    }

    pub(crate) async fn run(mut self) {
        loop {
            while self.pass_on().await.is_some() {}
            self.signals.send(&Topic::outage());
            self.listener = loop {
                match listen(&self.address).await {
                    Ok(listener) => break listener,
                    Err(error) => tracing::warn!("cannot listen for wake-ups: {error}"),
                }
                sleep(RECONNECT_PAUSE).await;
            };
            // Anything may have been missed meanwhile.
            self.signals.send_all();
        }
    }

    /// `None` once the connection is lost.
    async fn pass_on(&mut self) -> Option<()> {
        let Ok(received) = timeout(QUIET, self.listener.try_recv()).await else {
            return timeout(PATIENCE, self.listener.execute("SELECT 1")).await.ok()?.ok().map(drop);
        };
        let notification = received.ok()??;
        let mut lines = notification.payload().lines();
        if lines.next() != Some(self.signals.replica()) {
            lines.for_each(|topic| self.signals.send(&Topic(topic.to_owned())));
        }
        Some(())
    }
}

async fn listen(address: &Address) -> Result<PgListener> {
    // The listener makes a connection of its own, to the host that this one has found.
    let (db, options) =
        timeout(PATIENCE, address.connect()).await.map_err(|_| sqlx::Error::PoolTimedOut)??;
    db.close().await?;
    let pool = PgPoolOptions::new().max_connections(1).acquire_timeout(PATIENCE);
    let mut listener = PgListener::connect_with(&pool.connect_lazy_with(options.clone())).await?;
    listener.eager_reconnect(false);
    listener.listen(CHANNEL).await?;
    Ok(listener)
}
