//! When a schedule is next due.

use croner::Cron;
use jiff::Timestamp;
use jiff::tz::{Offset, TimeZone};
use kingsentry_messages::{Message, refusal as say};

use crate::api::Schedule;
use crate::error::{Error, Result, limit};

const MAX_SETTING_BYTES: usize = 200;

/// The first time after `now`, if there is one.
pub(crate) fn next_after(schedule: &Schedule, now: Timestamp) -> Result<Option<Timestamp>> {
    match schedule {
        Schedule::Once { at, time_zone } => {
            time_zone.as_deref().map(zone).transpose()?;
            Ok((*at > now).then_some(*at))
        }
        Schedule::Cron { expression, time_zone } => {
            let (cron, now) = (cron(expression)?, now.to_zoned(zone(time_zone)?));
            Ok(cron.find_next_occurrence(&now, false).ok().map(|next| next.timestamp()))
        }
    }
}

/// Refuses a schedule that would never run.
pub(crate) fn first_after(schedule: &Schedule, now: Timestamp) -> Result<Timestamp> {
    next_after(schedule, now)?.ok_or_else(|| {
        Error::Invalid(match schedule {
            Schedule::Once { .. } => say::time_passed(),
            Schedule::Cron { expression, .. } => say::never_comes(expression),
        })
    })
}

/// The day that token use is summed under: `YYYY-MM-DD`, in UTC.
pub(crate) fn day(time: Timestamp) -> String {
    Offset::UTC.to_datetime(time).date().to_string()
}

fn cron(expression: &str) -> Result<Cron> {
    limit(say::cron(), expression, MAX_SETTING_BYTES)?;
    let wrong = |cause: Message| Error::Invalid(say::bad_cron(expression, cause));
    if expression.split_whitespace().count() != 5 {
        return Err(wrong(say::five_fields()));
    }
    expression.parse::<Cron>().map_err(|error| wrong(Message::of(&error)))
}

fn zone(name: &str) -> Result<TimeZone> {
    limit(say::time_zone(), name, MAX_SETTING_BYTES)?;
    TimeZone::get(name.trim()).map_err(|_| Error::Invalid(say::unknown_zone(name)))
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn next(expression: &str, time_zone: &str, now: &str) -> String {
        let schedule = Schedule::Cron { expression: expression.into(), time_zone: time_zone.into() };
        first_after(&schedule, now.parse().unwrap())
            .map_or_else(|error| error.to_string(), |next| next.to_string())
    }

    #[test]
    fn cron_runs_in_its_time_zone_and_not_twice() {
        assert_eq!(next("0 9 * * 1-5", "Asia/Shanghai", "2027-01-01T00:30:00Z"), "2027-01-01T01:00:00Z");
        assert_eq!(next("0 9 * * 1-5", "Asia/Shanghai", "2027-01-01T01:00:00.2Z"), "2027-01-04T01:00:00Z");
        assert_eq!(next(" 0  9\t* * mon ", "asia/shanghai ", "2027-01-01T00:30:00Z"), "2027-01-04T01:00:00Z");
    }

    #[test]
    fn a_change_of_the_clocks_neither_drops_nor_doubles_a_daily_time() {
        let daily = |now| next("30 2 * * *", "Europe/Berlin", now);
        // 02:30 does not exist on 28 March, and comes twice on 31 October.
        assert_eq!(daily("2027-03-27T12:00:00Z"), "2027-03-28T01:00:00Z");
        assert_eq!(daily("2027-10-30T12:00:00Z"), "2027-10-31T00:30:00Z");
        for now in ["2027-10-31T00:30:00.2Z", "2027-10-31T01:10:00Z"] {
            assert_eq!(daily(now), "2027-11-01T01:30:00Z");
        }
    }

    /// A time that is not after `now` would be due again at once, for ever.
    #[test]
    fn the_next_time_is_ahead_even_in_an_hour_that_comes_twice() {
        for expression in ["* * * * *", "*/15 * * * *", "0 * * * *", "0,30 2 * * *", "10-50/20 1-3 * * *"] {
            for minute in (0..200).step_by(5) {
                let now =
                    "2027-10-30T23:30:00.2Z".parse::<Timestamp>().unwrap() + Duration::from_mins(minute);
                let next: Timestamp = next(expression, "Europe/Berlin", &now.to_string()).parse().unwrap();
                assert!(next > now, "{expression} at {now}: {next}");
            }
        }
    }

    #[test]
    fn a_schedule_that_cannot_run_is_refused_with_the_cause() {
        for (expression, time_zone, cause) in [
            ("* * * * * *", "UTC", "five fields"),
            ("61 * * * *", "UTC", "not a cron expression"),
            ("*/0 * * * *", "UTC", "not a cron expression"),
            ("0 0 30 2 *", "UTC", "never comes"),
            ("0 0 * * *", "Mars/Olympus", "not a known time zone"),
        ] {
            let refusal = next(expression, time_zone, "2027-01-01T00:00:00Z");
            assert!(refusal.contains(cause), "{expression}: {refusal}");
        }
    }
}
