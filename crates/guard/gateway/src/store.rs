//! The gateway's way to the index, and the task that keeps the index in step with the journal.

use std::io::{self, Write as _};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use kingsentry_index::Index;
use notify::{RecursiveMode, Watcher as _};
use tokio::sync::{Notify, Semaphore, watch};
use tokio::{task, time};

use crate::error::ApiError;
use crate::server::Shared;

/// Enough that one slow query holds up no other, and few enough to bound their caches.
const CONNECTIONS: usize = 3;
/// Under load, the records of this long share one transaction.
const GATHERING: Duration = Duration::from_millis(20);
/// How often the journal is looked at unprompted, with and without the system's notifications.
const CHECK_WATCHED: Duration = Duration::from_secs(2);
const CHECK_UNWATCHED: Duration = Duration::from_millis(50);

pub(crate) struct Store {
    state: PathBuf,
    idle: Mutex<Vec<Index>>,
    turns: Arc<Semaphore>,
    /// The number of the last record in the index.
    pub(crate) latest: watch::Sender<i64>,
}

impl Store {
    pub(crate) fn open(state: PathBuf) -> kingsentry_index::Result<Self> {
        let idle = Mutex::new(vec![Index::open(&state)?]);
        Ok(Self { state, idle, turns: Arc::new(Semaphore::new(CONNECTIONS)), latest: watch::Sender::new(0) })
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Index>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Runs `work` off the runtime, on an index that has all that the journal had when this was called.
pub(crate) async fn query<T: Send + 'static>(
    gateway: &Shared,
    work: impl FnOnce(&mut Index, &Shared) -> Result<T, ApiError> + Send + 'static,
) -> Result<T, ApiError> {
    let turn = Arc::clone(&gateway.store.turns).acquire_owned().await;
    blocking(gateway, move |gateway| {
        let (_turn, store) = (turn, &gateway.store);
        let idle = store.idle().pop();
        let mut index = idle.map_or_else(|| Index::open(&store.state), Ok)?;
        index.catch_up()?;
        let result = work(&mut index, gateway);
        store.idle().push(index);
        result
    })
    .await
}

/// Runs `work` off the runtime.
pub(crate) async fn blocking<T: Send + 'static>(
    gateway: &Shared,
    work: impl FnOnce(&Shared) -> Result<T, ApiError> + Send + 'static,
) -> Result<T, ApiError> {
    let gateway = Arc::clone(gateway);
    task::spawn_blocking(move || work(&gateway)).await.map_err(io::Error::other)?
}

pub(crate) async fn follow_journal(gateway: Shared) {
    let changed = Arc::new(Notify::new());
    let notifier = Arc::clone(&changed);
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        // Indexing opens the files, which must not count as news.
        if !event.is_ok_and(|event| event.kind.is_access()) {
            notifier.notify_one();
        }
    });
    let folder = gateway.guard.home().journal().folder();
    let mut last_failure = None;
    let mut check = None;
    loop {
        // Asked for again after each quiet spell, since the folder may have been replaced.
        let patience = *check.get_or_insert_with(|| {
            let watch = watcher.as_mut().map(|watcher| watcher.watch(&folder, RecursiveMode::NonRecursive));
            if matches!(watch, Ok(Ok(()))) { CHECK_WATCHED } else { CHECK_UNWATCHED }
        });
        match query(&gateway, |index, _| Ok(index.last_number()?)).await {
            Ok(number) => {
                gateway.store.latest.send_if_modified(|latest| std::mem::replace(latest, number) != number);
            }
            Err(error) if last_failure.replace(error.to_string()) != Some(error.to_string()) => {
                let _ = writeln!(io::stderr(), "clawsentry: {error}");
            }
            Err(_) => {}
        }
        time::sleep(GATHERING).await;
        if time::timeout(patience, changed.notified()).await.is_err() {
            check = None;
        }
    }
}
