//! When an agenda item is next due.

use croner::Cron;
use jiff::Timestamp;

use crate::api::Schedule;
use crate::error::{Error, Result, limit};

const MAX_EXPRESSION_BYTES: usize = 200;

/// The first time after `now`, if there is one.
pub(crate) fn next_after(schedule: &Schedule, now: Timestamp) -> Result<Option<Timestamp>> {
    let (expression, time_zone) = match schedule {
        Schedule::Once { at } => return Ok((*at > now).then_some(*at)),
        Schedule::Cron { expression, time_zone } => (expression, time_zone),
    };
    limit("the cron expression", expression, MAX_EXPRESSION_BYTES)?;
    let wrong = |cause: String| Error::Invalid(format!("`{expression}` is not a cron expression: {cause}"));
    if expression.split_whitespace().count() != 5 {
        return Err(wrong("it needs five fields: minute, hour, day, month and weekday".to_owned()));
    }
    let cron = expression.parse::<Cron>().map_err(|error| wrong(error.to_string()))?;
    let now = now
        .in_tz(time_zone)
        .map_err(|_| Error::Invalid(format!("`{time_zone}` is not a known time zone")))?;
    Ok(cron.find_next_occurrence(&now, false).ok().map(|next| next.timestamp()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn next(expression: &str, now: &str) -> Result<Option<String>> {
        let schedule = Schedule::Cron { expression: expression.into(), time_zone: "Asia/Shanghai".into() };
        Ok(next_after(&schedule, now.parse().unwrap())?.map(|next| next.to_string()))
    }

    #[test]
    fn cron_runs_in_its_time_zone_and_not_twice() {
        assert_eq!(next("0 9 * * 1-5", "2027-01-01T00:30:00Z").unwrap().unwrap(), "2027-01-01T01:00:00Z");
        assert_eq!(next("0 9 * * 1-5", "2027-01-01T01:00:00.2Z").unwrap().unwrap(), "2027-01-04T01:00:00Z");
    }

    #[test]
    fn nothing_runs_every_second() {
        assert!(next("* * * * * *", "2027-01-01T00:00:00Z").unwrap_err().to_string().contains("five fields"));
    }
}
