//! Counts the people who are watching, and tells hooks whether there is one.

use std::io;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Duration;

use kingsentry_journal::Presence;
use kingsentry_pipeline::{DEFAULT_DEFER_TIMEOUT, Home};
use tokio::runtime::Handle;

/// A page that reloads, or a glance at another tab, does not end a hold.
const LINGER: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(crate) struct Watchers(Mutex<Weak<Presence>>);

/// One watcher's share of the presence.
pub(crate) struct Watching(Arc<Presence>);

impl Watchers {
    pub(crate) fn join(&self, home: &Home) -> io::Result<Watching> {
        let mut shared = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let presence = match shared.upgrade() {
            Some(presence) => presence,
            None => Arc::new(home.approvals().watch(home.defer_timeout().unwrap_or(DEFAULT_DEFER_TIMEOUT))?),
        };
        *shared = Arc::downgrade(&presence);
        Ok(Watching(presence))
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        let presence = Arc::clone(&self.0);
        if let Ok(runtime) = Handle::try_current() {
            runtime.spawn(async move {
                tokio::time::sleep(LINGER).await;
                drop(presence);
            });
        }
    }
}
