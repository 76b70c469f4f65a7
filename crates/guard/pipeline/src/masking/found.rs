//! The places of secrets in a text, and the masks that go there.

use std::cmp::Reverse;
use std::ops::Range;

use kingsentry_judge::mask_for;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Found<'a> {
    /// The secret's bytes in the text.
    pub range: Range<usize>,
    /// That of its setting or file, or else its kind.
    pub name: &'a str,
}

/// In order, with those that overlap made one. Of two in one place, the earlier in `found` gives the name.
pub(super) fn merged(mut found: Vec<Found<'_>>) -> Vec<Found<'_>> {
    found.sort_by_key(|it| (it.range.start, Reverse(it.range.end)));
    found.dedup_by(|next, last| {
        let overlaps = next.range.start < last.range.end;
        if overlaps {
            last.range.end = last.range.end.max(next.range.end);
        }
        overlaps
    });
    found
}

/// `found` has been [`merged`].
pub(super) fn with_masks(bytes: &[u8], found: &[Found<'_>]) -> Vec<u8> {
    let (mut masked, mut done) = (Vec::with_capacity(bytes.len()), 0);
    for Found { range, name } in found {
        masked.extend_from_slice(bytes.get(done..range.start).unwrap_or_default());
        masked.extend_from_slice(mask_for(name).as_bytes());
        done = range.end;
    }
    masked.extend_from_slice(bytes.get(done..).unwrap_or_default());
    masked
}
