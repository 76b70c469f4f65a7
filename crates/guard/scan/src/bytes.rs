//! Quick ways through long texts.

use std::ops::Range;

/// Where the first wanted byte is. Whole blocks are tested without a branch, so that the compiler uses SIMD.
pub(crate) fn position(bytes: &[u8], is_wanted: impl Fn(u8) -> bool) -> Option<usize> {
    const BLOCK: usize = 32;
    let lacks = |block: &&[u8; BLOCK]| !block.iter().fold(false, |any, &byte| any | is_wanted(byte));
    let start = bytes.as_chunks().0.iter().take_while(lacks).count() * BLOCK;
    Some(start + bytes.get(start..)?.iter().position(|&byte| is_wanted(byte))?)
}

/// The runs of at least `shortest` bytes that are all `within`.
pub(crate) fn long_runs(
    bytes: &[u8],
    shortest: usize,
    within: impl Fn(u8) -> bool,
) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    std::iter::from_fn(move || {
        // Looking back from where the shortest run would end passes over most bytes.
        while let Some(other) = bytes.get(start..start + shortest)?.iter().rposition(|&byte| !within(byte)) {
            start += other + 1;
        }
        let end = start + bytes.get(start..)?.iter().take_while(|&&byte| within(byte)).count();
        Some(std::mem::replace(&mut start, end)..end)
    })
}
