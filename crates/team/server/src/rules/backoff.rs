//! How long an agent waits for an engine that is rate-limited, out of quota or down, and how often it tries.

use std::time::Duration;

use jiff::Timestamp;
use kingsentry_protocol::{FailureCategory, RunId};
use serde::{Deserialize, Serialize};

use crate::api::Run;

const LONGEST_PAUSE: Duration = Duration::from_mins(15);
/// A weekly limit is the longest that providers have.
const LONGEST_RESET: Duration = Duration::from_hours(8 * 24);
/// About a day, with the longest pauses.
const MAX_TRIES: u32 = 100;
const MAX_WASTED_TRIES: u32 = 3;
const MAX_RECAPPED_RUNS: usize = 5;

/// Which of an agent's two engines a turn runs on.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum EngineChoice {
    #[default]
    Own,
    Fallback,
}

/// It stays after `until`, until the engine has answered again.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Backoff {
    pub(crate) since: Timestamp,
    pub(crate) until: Timestamp,
    /// How many pauses came before this one.
    #[serde(default)]
    repeats: u32,
}

/// A turn's failure, as far as it decides the pause.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Setback {
    pub(crate) began: Timestamp,
    pub(crate) ended: Timestamp,
    pub(crate) retry_at: Option<Timestamp>,
}

impl Backoff {
    /// The provider's time counts. Without one, or if it has already proved wrong, each pause is twice the last.
    pub(crate) fn after(earlier: Option<Self>, setback: Setback, first_pause: Duration) -> Self {
        let now = setback.ended;
        let after = |pause| now.checked_add(pause).unwrap_or(Timestamp::MAX);
        let retry_at = setback.retry_at.filter(|time| *time > now).map(|time| time.min(after(LONGEST_RESET)));
        // Turns that were running side by side have all met the same outage.
        if let Some(same) = earlier.filter(|earlier| setback.began < earlier.since && now < earlier.until) {
            return Self { until: retry_at.map_or(same.until, |time| time.max(same.until)), ..same };
        }
        let repeats = earlier.map_or(0, |earlier| earlier.repeats.saturating_add(1));
        let pause =
            first_pause.saturating_mul(2_u32.saturating_pow(repeats)).min(LONGEST_PAUSE.max(first_pause));
        let until = match retry_at {
            Some(time) if repeats == 0 => time,
            Some(time) => time.max(after(pause)),
            None => after(pause),
        };
        Self { since: now, until, repeats }
    }

    /// It does not apply to a conversation in which a person has asked for something since it began.
    pub(crate) fn applies(self, attended_at: Option<Timestamp>) -> bool {
        attended_at.is_none_or(|attended_at| attended_at < self.since)
    }
}

/// The turns that were cut short since an agent last saw its messages through.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Tries {
    count: u32,
    /// Those that used tokens and left nothing to build on.
    wasted: u32,
    /// The last ones that called tools.
    pub(crate) runs: Vec<RunId>,
}

impl Tries {
    pub(crate) fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub(crate) fn add(&mut self, run: &Run) {
        // Silence resets the session.
        let has_lost_session =
            run.attempts.iter().any(|attempt| attempt.failure.category == FailureCategory::Silence);
        self.count += 1;
        self.wasted += u32::from(run.usage.spent() > 0 && (run.tool_calls == 0 || has_lost_session));
        if run.tool_calls > 0 && !self.runs.contains(&run.id) {
            self.runs.drain(..self.runs.len().saturating_sub(MAX_RECAPPED_RUNS - 1));
            self.runs.push(run.id.clone());
        }
    }

    pub(crate) fn are_used_up(&self) -> bool {
        self.count >= MAX_TRIES || self.wasted >= MAX_WASTED_TRIES
    }

    /// After a final failure, so that a person's retry gets them all again.
    pub(crate) fn renew(&mut self) {
        (self.count, self.wasted) = (self.count.min(1), 0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIRST: Duration = Duration::from_secs(15);

    fn fail(earlier: Option<Backoff>, began: i64, ended: i64, retry_at: Option<i64>) -> Backoff {
        let time = |second| Timestamp::from_second(second).unwrap();
        let setback = Setback { began: time(began), ended: time(ended), retry_at: retry_at.map(time) };
        Backoff::after(earlier, setback, FIRST)
    }

    #[test]
    fn pauses_double_up_to_a_limit() {
        let next =
            |last: &Backoff| Some(fail(Some(*last), last.until.as_second(), last.until.as_second(), None));
        let pauses: Vec<_> = std::iter::successors(Some(fail(None, 0, 1, None)), next)
            .map(|backoff| backoff.until.as_second() - backoff.since.as_second())
            .take(MAX_TRIES as usize)
            .collect();
        assert_eq!((&pauses[..7], pauses.last()), (&[15, 30, 60, 120, 240, 480, 900][..], Some(&900)));
    }

    #[test]
    fn turns_that_fail_together_make_one_pause() {
        let first = fail(None, 0, 10, None);
        assert_eq!(fail(Some(first), 1, 11, None), first);
        assert_eq!(fail(Some(first), 1, 11, Some(500)).until.as_second(), 500);
    }

    #[test]
    fn the_providers_time_counts_within_reason() {
        let first = fail(None, 0, 10, Some(12));
        assert_eq!(first.until.as_second(), 12);
        assert_eq!(fail(Some(first), 12, 13, Some(14)).until.as_second(), 43);
        assert_eq!(fail(None, 0, 10, Some(5)).until.as_second(), 25);
        assert_eq!(fail(None, 0, 0, Some(1 << 33)).until.as_second(), 8 * 24 * 3600);
    }
}
