//! Counts the people who are watching, and tells hooks whether there is one.

use std::io;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Duration;

use kingsentry_journal::WatcherLock;
use kingsentry_pipeline::{DEFAULT_DEFER_TIMEOUT, Home};
use tokio::runtime::Handle;

/// A page that reloads, or a glance at another tab, does not end a hold.
const LINGER: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(crate) struct Watchers(Mutex<Weak<WatcherLock>>);

/// One watcher's share of the lock that says that someone is watching.
pub(crate) struct Watching(Arc<WatcherLock>);

impl Watchers {
    pub(crate) fn join(&self, home: &Home) -> io::Result<Watching> {
        let mut shared = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let watcher_lock = match shared.upgrade() {
            Some(watcher_lock) => watcher_lock,
            None => Arc::new(home.approvals().watch(home.defer_timeout().unwrap_or(DEFAULT_DEFER_TIMEOUT))?),
        };
        *shared = Arc::downgrade(&watcher_lock);
        Ok(Watching(watcher_lock))
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        let watcher_lock = Arc::clone(&self.0);
        if let Ok(runtime) = Handle::try_current() {
            runtime.spawn(async move {
                tokio::time::sleep(LINGER).await;
                drop(watcher_lock);
            });
        }
    }
}
