//! Values as the tables hold them.

use jiff::Timestamp;
use kingsentry_journal::Day;
use kingsentry_judge::Risk;

pub(crate) fn day_number(day: &Day) -> i64 {
    let date = day.date();
    i64::from(date.year()) * 10_000 + i64::from(date.month()) * 100 + i64::from(date.day())
}

pub(crate) fn time(microseconds: i64) -> Timestamp {
    Timestamp::from_microsecond(microseconds).unwrap_or_default()
}

pub(crate) fn earliest(since: Option<Timestamp>) -> i64 {
    since.map_or(i64::MIN, Timestamp::as_microsecond)
}

pub(crate) fn risk(rank: u8) -> Risk {
    [Risk::Low, Risk::Medium, Risk::High].get(usize::from(rank)).copied().unwrap_or(Risk::Critical)
}

pub(crate) fn limit(count: usize) -> i64 {
    count.try_into().unwrap_or(i64::MAX)
}

/// With one `/` at its end, so that `shop` is no prefix of `shop-old`.
pub(crate) fn folder(path: Option<&str>) -> Option<String> {
    path.map(|path| format!("{}/", path.trim_end_matches('/')))
}

/// For `IN (...)`.
pub(crate) fn list(ids: impl IntoIterator<Item = i64>) -> String {
    ids.into_iter().map(|id| id.to_string()).collect::<Vec<_>>().join(",")
}
