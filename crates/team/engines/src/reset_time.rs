//! Reads in an error's words when the provider will take requests again.

use jiff::civil::{DateTime, Time};
use jiff::{SignedDuration, Timestamp, Zoned};

/// `now` is in the engine's time zone, which is the daemon's.
pub(crate) fn in_words(message: &str, now: &Zoned) -> Option<Timestamp> {
    let message = message.to_lowercase();
    let (_, rest) = message.rsplit_once("try again ")?;
    let sentence = rest.lines().next()?.split(". ").next()?.trim_end_matches('.');
    match sentence.split_once(' ')? {
        ("in" | "after", wait) => now.timestamp().checked_add(wait.parse::<SignedDuration>().ok()?).ok(),
        // The seconds are cut off, so the limit may last until the end of that minute.
        ("at", time) => local_time(time, now)?.checked_add(SignedDuration::from_mins(1)).ok(),
        _ => None,
    }
}

/// Codex writes `Jan 3rd, 2027 12:35 AM`, or only the time if that is today.
fn local_time(text: &str, now: &Zoned) -> Option<Timestamp> {
    let time = match text.split_once(',') {
        Some((day, rest)) => {
            let day = day.trim_end_matches(char::is_alphabetic);
            DateTime::strptime("%b %d %Y %I:%M %p", format!("{day}{rest}")).ok()?
        }
        None => now.date().to_datetime(Time::strptime("%I:%M %p", text).ok()?),
    };
    now.time_zone().to_timestamp(time).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wait_or_a_local_time_is_read() {
        let now = "2027-01-02T22:00:00+08:00[+08:00]".parse().unwrap();
        for (message, expected) in [
            (
                "Rate limit reached. Please try again in 11.5s. Visit the docs.",
                Some("2027-01-02T14:00:11.5Z"),
            ),
            ("Please try again in 6m0s.", Some("2027-01-02T14:06:00Z")),
            ("max RPM: 3, please try again after 20 seconds", Some("2027-01-02T14:00:20Z")),
            (
                "You’ve hit your usage limit. Try again at Jan 3rd, 2027 12:35 AM.",
                Some("2027-01-02T16:36:00Z"),
            ),
            ("Purchase more credits or try again at 11:05 PM.\n", Some("2027-01-02T15:06:00Z")),
            ("It is usually temporary — try again in a moment.", None),
        ] {
            assert_eq!(in_words(message, &now), expected.map(|time| time.parse().unwrap()), "{message}");
        }
    }
}
