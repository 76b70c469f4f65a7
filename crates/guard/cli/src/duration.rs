//! Lengths of time as people type them.

use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp};
use kingsentry_messages::guard_cli as say;

#[derive(Debug, thiserror::Error)]
#[error("{}", say::not_a_duration())]
pub(crate) struct NotADuration;

pub(crate) fn parse(text: &str) -> Result<SignedDuration, NotADuration> {
    let span = text.trim().to_lowercase().parse::<Span>();
    let length = span.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
    length.ok().filter(SignedDuration::is_positive).ok_or(NotADuration)
}

pub(crate) fn time_ago(text: &str) -> Result<Timestamp, NotADuration> {
    Ok(Timestamp::now().checked_sub(parse(text)?).unwrap_or(Timestamp::MIN))
}
