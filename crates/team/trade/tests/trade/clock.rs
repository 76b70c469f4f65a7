//! A clock that moves only when a test moves it.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use futures_util::future::LocalBoxFuture;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use kingsentry_trade::Clock;
use tokio::sync::oneshot;

use crate::rig::eventually;

/// New York's, without a need for the zone database.
const ZONE: &str = "EST5EDT,M3.2.0,M11.1.0";

pub(crate) struct TestClock {
    now: Cell<Timestamp>,
    /// Unless a daemon runs, a sleep passes at once.
    pub(crate) holds_sleepers: Cell<bool>,
    sleepers: RefCell<Vec<(Duration, oneshot::Sender<()>)>>,
}

impl TestClock {
    /// A Wednesday, at noon.
    pub(crate) fn new() -> Self {
        let now = Cell::new("2026-01-07T12:00-05:00".parse().unwrap());
        Self { now, holds_sleepers: Cell::new(false), sleepers: RefCell::default() }
    }

    /// As when a person sets it, or the machine wakes: no timer sees this.
    pub(crate) fn set(&self, time: &str) {
        self.now.set(time.parse().unwrap());
    }

    pub(crate) fn pass(&self, span: Duration) {
        self.now.set(self.now.get() + span);
        let waking = self.sleepers.take().into_iter();
        self.sleepers.replace(
            waking
                .filter(|(left, _)| *left > span)
                .map(|(left, bell)| (left.saturating_sub(span), bell))
                .collect(),
        );
    }

    /// Waits until `count` of a daemon's loops have nothing more to do.
    pub(crate) async fn until_asleep(&self, count: usize) {
        eventually(|| self.sleepers.borrow().iter().filter(|(_, bell)| !bell.is_closed()).count() >= count)
            .await;
    }
}

impl Clock for TestClock {
    fn now(&self) -> Timestamp {
        self.now.get()
    }

    fn zone(&self) -> TimeZone {
        TimeZone::posix(ZONE).unwrap()
    }

    fn sleep(&self, span: Duration) -> LocalBoxFuture<'_, ()> {
        let (bell, woken) = oneshot::channel();
        if !self.holds_sleepers.get() {
            self.pass(span);
        } else if !span.is_zero() {
            self.sleepers.borrow_mut().push((span, bell));
        }
        Box::pin(async {
            tokio::task::yield_now().await;
            woken.await.ok();
        })
    }
}
