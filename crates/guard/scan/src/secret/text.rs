//! Moving through text by byte offset, without a way to panic.

use std::ops::Range;

pub(super) fn slice(text: &str, range: Range<usize>) -> &str {
    text.get(range).unwrap_or_default()
}

pub(super) fn rest(text: &str, from: usize) -> &str {
    text.get(from..).unwrap_or_default()
}

/// Where the run of bytes that starts at `from` ends. `within` must treat all non-ASCII bytes alike.
pub(super) fn run_end(text: &str, from: usize, within: impl Fn(u8) -> bool) -> usize {
    let tail = text.as_bytes().get(from..).unwrap_or_default();
    from + tail.iter().take_while(|&&byte| within(byte)).count()
}

pub(super) fn skip_blanks(text: &str, from: usize) -> usize {
    run_end(text, from, |byte| matches!(byte, b' ' | b'\t'))
}

pub(super) const fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}

/// Every run of letters, digits, `_` and `-`.
pub(super) fn words(text: &str) -> Vec<Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(|| {
        let start = run_end(text, end, |byte| !is_word_byte(byte));
        end = run_end(text, start, is_word_byte);
        (start < end).then_some(start..end)
    })
    .collect()
}

pub(super) fn strip_suffix_ignoring_case<'a>(text: &'a str, suffix: &str) -> Option<&'a str> {
    let (head, tail) = text.split_at_checked(text.len().checked_sub(suffix.len())?)?;
    tail.eq_ignore_ascii_case(suffix).then_some(head)
}

pub(super) fn is_one_of(word: &str, words: &[&str]) -> bool {
    words.iter().any(|other| word.eq_ignore_ascii_case(other))
}
