//! Time, which can jump: machines sleep, and people set clocks.

use std::cell::Cell;
use std::time::Duration;

use futures_util::future::LocalBoxFuture;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

pub trait Clock {
    fn now(&self) -> Timestamp;
    fn zone(&self) -> TimeZone;
    fn sleep(&self, span: Duration) -> LocalBoxFuture<'_, ()>;
}

#[derive(Debug, Clone, Copy)]
pub struct SystemClock;

impl Clock for SystemClock {
    fn now(&self) -> Timestamp {
        Timestamp::now()
    }

    fn zone(&self) -> TimeZone {
        TimeZone::system()
    }

    fn sleep(&self, span: Duration) -> LocalBoxFuture<'_, ()> {
        Box::pin(tokio::time::sleep(span))
    }
}

/// In either direction, so that a time from a clock that was years ahead holds nothing up.
pub(crate) fn distance(from: Timestamp, to: Timestamp) -> Duration {
    to.duration_since(from).unsigned_abs()
}

pub fn local(time: Timestamp, zone: &TimeZone) -> String {
    time.to_zoned(zone.clone()).strftime("%Y-%m-%d %H:%M %Z").to_string()
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Wait {
    pub(crate) since: Timestamp,
    pub(crate) span: Duration,
}

impl Wait {
    /// `None` once it is over.
    pub(crate) fn left(self, now: Timestamp) -> Option<Duration> {
        self.span.checked_sub(distance(self.since, now)).filter(|left| !left.is_zero())
    }
}

/// A wait that doubles with each failure in a row.
#[derive(Debug)]
pub(crate) struct Backoff {
    first: Duration,
    longest: Duration,
    wait: Cell<Option<Wait>>,
}

impl Backoff {
    pub(crate) fn new(first: Duration, longest: Duration) -> Self {
        Self { first, longest, wait: Cell::new(None) }
    }

    pub(crate) fn left(&self, now: Timestamp) -> Option<Duration> {
        self.wait.get()?.left(now)
    }

    /// Requests that were under way together fail together, and count as one failure.
    pub(crate) fn fail(&self, now: Timestamp, at_least: Duration) -> Duration {
        let doubled = || self.wait.get().map_or(self.first, |wait| wait.span * 2).min(self.longest);
        let span = self.left(now).unwrap_or_else(doubled).max(at_least);
        self.wait.set(Some(Wait { since: now, span }));
        span
    }

    pub(crate) fn succeed(&self, now: Timestamp) {
        if self.left(now).is_none() {
            self.wait.set(None);
        }
    }
}
