//! The text operations of `${…}`.

use crate::Pattern;
use crate::syntax::Side;

/// Every way to cut `text` in two, from the shortest start to the longest.
fn cuts(text: &str) -> impl DoubleEndedIterator<Item = (&str, &str)> {
    (0..=text.len()).filter_map(|at| text.split_at_checked(at))
}

/// What is left of `text` without a match at one side, if there is one.
fn without<'a>(text: &'a str, pattern: &Pattern, side: Side, longest: bool) -> Option<&'a str> {
    let rest = |(start, end): (&'a str, &'a str)| match side {
        Side::Start => pattern.matches(start).then_some(end),
        Side::End => pattern.matches(end).then_some(start),
    };
    if longest == (side == Side::Start) { cuts(text).rev().find_map(rest) } else { cuts(text).find_map(rest) }
}

pub(super) fn trim(text: &str, pattern: &Pattern, side: Side, longest: bool) -> String {
    without(text, pattern, side, longest).unwrap_or(text).to_owned()
}

pub(super) fn replace(text: &str, pattern: &Pattern, with: &str, anchor: Option<Side>, all: bool) -> String {
    if let Some(side) = anchor {
        return match (without(text, pattern, side, true), side) {
            (Some(rest), Side::Start) => [with, rest].concat(),
            (Some(rest), Side::End) => [rest, with].concat(),
            (None, _) => text.to_owned(),
        };
    }
    let mut replaced = String::new();
    let mut rest = text.chars();
    while !rest.as_str().is_empty() {
        let here = rest.as_str();
        match without(here, pattern, Side::Start, true).filter(|after| after.len() < here.len()) {
            Some(after) if all => {
                replaced += with;
                rest = after.chars();
            }
            Some(after) => return replaced + with + after,
            None => replaced.extend(rest.next()),
        }
    }
    replaced
}

/// A negative offset or length counts from the end.
pub(super) fn slice<T>(mut items: Vec<T>, offset: i64, length: Option<i64>) -> Vec<T> {
    let count = i64::try_from(items.len()).unwrap_or(i64::MAX);
    let start = if offset < 0 { count + offset } else { offset };
    let end =
        length.map_or(count, |length| if length < 0 { count + length } else { start.saturating_add(length) });
    let (Ok(start), Ok(end)) = (usize::try_from(start), usize::try_from(end)) else { return Vec::new() };
    items.truncate(end);
    items.split_off(start.min(items.len()))
}

pub(super) fn change_case(text: &str, upper: bool, all: bool) -> String {
    let first = text.chars().next().map_or(0, char::len_utf8);
    let (changed, kept) = text.split_at(if all { text.len() } else { first });
    (if upper { changed.to_uppercase() } else { changed.to_lowercase() }) + kept
}
