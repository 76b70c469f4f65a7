//! Once a day, at or after the hour.
//!
//! No timer is set for the hour, since it would not count sleep or see the clock change. The local date
//! and time are looked at often instead, so an hour that is skipped or comes twice makes no difference.

use std::time::Duration;

use jiff::civil::Date;
use tracing::info;

use crate::daemon::report;
use crate::{Source, StoreError, Watch};

const LOOK: Duration = Duration::from_secs(30);
/// A machine that has just woken may have no network yet.
const RETRY: Duration = Duration::from_mins(5);
const ATTEMPTS: u32 = 6;
/// More than the last, so that a clock that was wrong for a while neither repeats a day nor costs one.
const REMEMBERED_DAYS: usize = 8;

impl Watch {
    pub(crate) async fn keep_briefing(&self) {
        let mut failures = 0;
        loop {
            let outcome = self.brief_if_due(failures + 1 >= ATTEMPTS).await;
            let is_settled = matches!(outcome, Ok(true));
            report(outcome);
            failures = if is_settled { 0 } else { failures + 1 };
            self.clock.sleep(if is_settled { LOOK } else { RETRY }).await;
        }
    }

    /// False if a brief is still owed. At the last attempt, one with only errors in it goes out.
    async fn brief_if_due(&self, is_last_attempt: bool) -> Result<bool, StoreError> {
        let Some(today) = self.due_day()? else { return Ok(true) };
        let brief = self.compose(&self.config.sections, None).await;
        if !brief.has_read && !is_last_attempt {
            self.store.change(|ledger| self.note_health(ledger, Source::BRIEF, brief.problem.as_deref()))?;
            return Ok(false);
        }
        self.publish(&brief, |ledger| {
            ledger.briefed.push_front(today);
            ledger.briefed.truncate(REMEMBERED_DAYS);
        })?;
        info!("{}", brief.text);
        Ok(true)
    }

    fn due_day(&self) -> Result<Option<Date>, StoreError> {
        let now = self.local_now();
        let is_due = !self.config.sections.is_empty()
            && i64::from(now.hour()) >= self.config.briefing.schedule_hour.0.into()
            && !self.store.ledger()?.briefed.contains(&now.date());
        Ok(is_due.then(|| now.date()))
    }
}
