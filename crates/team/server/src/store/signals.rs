//! Wake-ups. A signal carries nothing: whoever gets one reads the database, so a spare one is harmless.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use kingsentry_protocol::{ComputerId, RequestId, TenantId};
use tokio::sync::watch;

use crate::error::Result;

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

    /// This replica has lost its database, or has it back.
    pub(crate) fn outage() -> Self {
        Self("outage".to_owned())
    }
}

pub(crate) type Subscription = watch::Receiver<()>;

#[derive(Clone)]
pub(super) struct Signals(Arc<Board>);

struct Board {
    replica: RequestId,
    topics: Mutex<HashMap<Topic, watch::Sender<()>>>,
}

impl Signals {
    pub(super) fn new() -> Result<Self> {
        Ok(Self(Arc::new(Board { replica: RequestId::random()?, topics: Mutex::default() })))
    }

    /// Tells this process's notifications from those of other replicas.
    pub(super) fn replica(&self) -> &str {
        self.0.replica.as_str()
    }

    pub(super) fn subscribe(&self, topic: Topic) -> Subscription {
        self.topics().entry(topic).or_default().subscribe()
    }

    pub(super) fn send(&self, topic: &Topic) {
        if let Some(sender) = self.topics().get(topic) {
            sender.send_replace(());
        }
    }

    pub(super) fn send_all(&self) {
        self.topics().values().for_each(|sender| sender.send_replace(()));
    }

    fn topics(&self) -> MutexGuard<'_, HashMap<Topic, watch::Sender<()>>> {
        self.0.topics.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
