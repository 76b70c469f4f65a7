//! Wake-ups. A signal carries nothing: whoever gets one reads the database, so a spare one is harmless.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use kingsentry_protocol::{ComputerId, TenantId};
use sqlx::PgPool;
use sqlx::postgres::PgListener;
use tokio::sync::watch;

use crate::error::Result;

pub(super) const CHANNEL: &str = "king_ai";
const RECONNECT_PAUSE: Duration = Duration::from_millis(500);

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Topic(pub(super) String);

impl Topic {
    pub(crate) fn changes(tenant: &TenantId) -> Self {
        Self(format!("changes/{tenant}"))
    }

    pub(crate) fn answers(tenant: &TenantId) -> Self {
        Self(format!("answers/{tenant}"))
    }

    pub(crate) fn work(tenant: &TenantId, computer: &ComputerId) -> Self {
        Self(format!("work/{tenant}/{computer}"))
    }

    /// Something may now be due sooner.
    pub(crate) fn clock() -> Self {
        Self("clock".to_owned())
    }
}

pub(crate) type Subscription = watch::Receiver<()>;

#[derive(Clone, Default)]
pub(super) struct Signals(Arc<Mutex<HashMap<Topic, watch::Sender<()>>>>);

impl Signals {
    pub(super) fn subscribe(&self, topic: Topic) -> Subscription {
        self.topics().entry(topic).or_default().subscribe()
    }

    pub(super) fn send(&self, topic: &Topic) {
        if let Some(sender) = self.topics().get(topic) {
            sender.send_replace(());
        }
    }

    fn topics(&self) -> MutexGuard<'_, HashMap<Topic, watch::Sender<()>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Passes PostgreSQL's notifications, from every replica, to this one's subscribers.
pub(crate) struct Relay {
    pool: PgPool,
    listener: PgListener,
    signals: Signals,
}

impl Relay {
    pub(super) async fn connect(pool: PgPool, signals: Signals) -> Result<Self> {
        Ok(Self { listener: listen(&pool).await?, pool, signals })
    }

    pub(crate) async fn run(mut self) {
        loop {
            while let Ok(Some(notification)) = self.listener.try_recv().await {
                self.signals.send(&Topic(notification.payload().to_owned()));
            }
            self.listener = loop {
                match listen(&self.pool).await {
                    Ok(listener) => break listener,
                    Err(error) => tracing::warn!("cannot listen for wake-ups: {error}"),
                }
                tokio::time::sleep(RECONNECT_PAUSE).await;
            };
            // Anything may have been missed meanwhile.
            self.signals.topics().values().for_each(|sender| sender.send_replace(()));
        }
    }
}

async fn listen(pool: &PgPool) -> Result<PgListener> {
    let mut listener = PgListener::connect_with(pool).await?;
    listener.eager_reconnect(false);
    listener.listen(CHANNEL).await?;
    Ok(listener)
}
