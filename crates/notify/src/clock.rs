//! Waits that hold when time jumps: machines sleep, and people set clocks.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

/// In either direction, so that a time from a clock that was years ahead holds nothing up.
pub fn distance(from: Timestamp, to: Timestamp) -> Duration {
    to.duration_since(from).unsigned_abs()
}

pub fn local(time: Timestamp, zone: &TimeZone) -> String {
    time.to_zoned(zone.clone()).strftime("%Y-%m-%d %H:%M %Z").to_string()
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wait {
    pub since: Timestamp,
    pub span: Duration,
}

impl Wait {
    /// `None` once it is over.
    pub fn left(self, now: Timestamp) -> Option<Duration> {
        self.span.checked_sub(distance(self.since, now)).filter(|left| !left.is_zero())
    }
}

/// A wait that doubles with each failure in a row.
#[derive(Debug)]
pub struct Backoff {
    first: Duration,
    longest: Duration,
    wait: Mutex<Option<Wait>>,
}

impl Backoff {
    pub fn new(first: Duration, longest: Duration) -> Self {
        Self { first, longest, wait: Mutex::new(None) }
    }

    pub fn left(&self, now: Timestamp) -> Option<Duration> {
        self.wait().and_then(|wait| wait.left(now))
    }

    /// Requests that were under way together fail together, and count as one failure.
    pub fn fail(&self, now: Timestamp, at_least: Duration) -> Duration {
        let doubled = || self.wait().map_or(self.first, |wait| wait.span * 2).min(self.longest);
        let span = self.left(now).unwrap_or_else(doubled).max(at_least);
        *self.wait() = Some(Wait { since: now, span });
        span
    }

    pub fn succeed(&self, now: Timestamp) {
        if self.left(now).is_none() {
            *self.wait() = None;
        }
    }

    fn wait(&self) -> MutexGuard<'_, Option<Wait>> {
        self.wait.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
