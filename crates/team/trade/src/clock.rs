//! Time, which can jump: machines sleep, and people set clocks.

use std::time::Duration;

use futures_util::future::LocalBoxFuture;
use jiff::Timestamp;
use jiff::tz::TimeZone;
pub use kingsentry_notify::clock::local;
pub(crate) use kingsentry_notify::clock::{Backoff, Wait, distance};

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
