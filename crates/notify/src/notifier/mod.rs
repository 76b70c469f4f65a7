//! Turns a program's events into notifications, sends them, and brings the answers back.
//!
//! Any number of processes may do so on one stored [`State`]. Each takes its turn by a write.

mod buttons;
mod delivery;
mod events;

use std::fmt::Display;
use std::hash::{BuildHasher as _, RandomState};
use std::pin::pin;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures_util::future::{join, join_all};
use jiff::Timestamp;
use kingsentry_messages::{Message, notify as say};
use tokio::sync::watch;
use tokio::time::sleep;

use crate::{Destination, Error, Notification, Sender, Settings, State};

/// Of one request to a service.
pub(crate) const TIMEOUT: Duration = Duration::from_secs(10);
/// How soon a changed settings file is noticed, or a write that came from another process.
const ROUND: Duration = Duration::from_secs(2);
const REMEMBERED_WARNINGS: usize = 16;

/// What a notifier needs of the program that it tells about.
pub trait Program: Sync {
    /// A place in the program's log of events.
    type Position: Clone + PartialEq + Send + Sync;
    type Error: Display + Send;

    fn load(&self) -> impl Future<Output = Result<State<Self::Position>, Self::Error>> + Send;

    /// Takes effect whole or not at all, and for one process at a time.
    fn change<T: Send>(
        &self,
        change: impl FnOnce(&mut State<Self::Position>) -> T + Send,
    ) -> impl Future<Output = Result<T, Self::Error>> + Send;

    /// Where to begin reading, for notifications that were turned on at `time`.
    fn start(&self, time: Timestamp) -> impl Future<Output = Result<Self::Position, Self::Error>> + Send;

    /// Reads on from `position`, and moves it.
    fn read(&self, position: &mut Self::Position) -> impl Future<Output = Result<News, Self::Error>> + Send;

    /// The ids of the requests that wait for an answer.
    fn waiting(&self) -> impl Future<Output = Result<Vec<String>, Self::Error>> + Send;

    /// Approves or refuses in the name of `by`. False if the request no longer waits.
    fn answer(
        &self,
        request: &str,
        is_approved: bool,
        by: &str,
    ) -> impl Future<Output = Result<bool, Self::Error>> + Send;

    /// Says whether a person can be reached who has buttons to answer with.
    fn set_attended(&self, _is_attended: bool) {}

    fn warn(&self, warning: &str);
}

/// What a stretch of the log held.
#[derive(Debug, Default)]
pub struct News {
    pub notifications: Vec<Notification>,
    /// A request may have been answered or withdrawn.
    pub concerns_requests: bool,
    pub has_more: bool,
}

pub struct Notifier<P> {
    program: P,
    settings: Settings,
    /// Random, for this process.
    id: u32,
    /// Rung when this process has changed the state.
    bell: watch::Sender<()>,
    warnings: Mutex<Vec<Message>>,
}

impl<P: Program> Notifier<P> {
    pub fn new(program: P, settings: Settings) -> Self {
        let id = u32::try_from(RandomState::new().hash_one(0) >> 32).unwrap_or_default();
        Self { program, settings, id, bell: watch::Sender::new(()), warnings: Mutex::default() }
    }

    /// Runs until `end`, and then finishes the sends that are under way, so that a restart doubles none.
    ///
    /// `grown` changes when the log has. Nothing from before `since` is told, unless a run has left off there.
    pub async fn run<T: Send + Sync>(
        &self,
        mut grown: watch::Receiver<T>,
        mut since: Timestamp,
        end: impl Future<Output = ()> + Send,
    ) {
        let mut end = pin!(end);
        let mut next = tokio::select! {
            () = &mut end => None,
            destinations = self.other_settings(None, &mut since) => Some(destinations),
        };
        while let Some(destinations) = next {
            let (senders, start) = (self.senders(&destinations), since);
            let stop = watch::Sender::new(false);
            let listening = join_all(senders.iter().map(|sender| self.listen(sender)));
            let work = async {
                let next = tokio::select! {
                    () = &mut end => None,
                    next = self.other_settings(Some(&destinations), &mut since) => Some(next),
                    _ = join(self.follow(&destinations, &mut grown, start), listening) => None,
                };
                self.program.set_attended(false);
                stop.send_replace(true);
                next
            };
            let delivering = join_all(senders.iter().map(|sender| self.deliver(sender, stop.subscribe())));
            (next, _) = join(work, delivering).await;
        }
    }

    /// Waits for destinations other than `current`. `since` becomes the last time at which they were not.
    async fn other_settings(
        &self,
        current: Option<&[Destination]>,
        since: &mut Timestamp,
    ) -> Vec<Destination> {
        loop {
            let now = Timestamp::now();
            match self.settings.destinations() {
                Ok(destinations) if Some(destinations.as_slice()) != current => return destinations,
                Ok(_) => *since = now,
                Err(Error(cause)) => self.warn(cause),
            }
            sleep(ROUND).await;
        }
    }

    fn senders(&self, destinations: &[Destination]) -> Vec<Sender> {
        let sender = |destination: &Destination| {
            let warn = |error| self.warn(say::cannot_send(destination.name(), Error::of(error).0));
            Sender::new(destination.clone(), TIMEOUT).map_err(warn).ok()
        };
        destinations.iter().filter_map(sender).collect()
    }

    /// A fault that lasts is logged once, and again only after a send has succeeded.
    fn warn(&self, warning: Message) {
        let mut warnings = self.warnings();
        if !warnings.contains(&warning) {
            self.program.warn(&warning.render(self.settings.language));
            warnings.insert(0, warning);
            warnings.truncate(REMEMBERED_WARNINGS);
        }
    }

    fn warnings(&self) -> MutexGuard<'_, Vec<Message>> {
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A full disk may be emptied and a database may come back, so every loop goes on.
    fn or_warn<T>(&self, outcome: Result<T, P::Error>) -> Option<T> {
        outcome.map_err(|error| self.warn(say::cannot_work(error.to_string()))).ok()
    }
}
