//! Text as it reads once JSON, Python and percent escapes are undone.

use super::text::{rest, run_end, slice};
use crate::reading::{Reader, Reading};

/// `None` when there is nothing to undo.
pub(super) fn unescaped(original: &str) -> Option<Reading> {
    let mut reader = Reader::new(original);
    let mut at = 0;
    loop {
        let start = run_end(original, at, |byte| !matches!(byte, b'\\' | b'%'));
        if start >= original.len() {
            return reader.finish();
        }
        let (meaning, length) = escape(rest(original, start));
        at = start + length;
        if meaning.is_some() {
            reader.replace(start..at, meaning);
        }
    }
}

/// The ASCII character that `text` starts by spelling, if any, and how many bytes to pass over.
fn escape(text: &str) -> (Option<char>, usize) {
    let ascii = |digits| u8::from_str_radix(digits, 16).ok().filter(u8::is_ascii).map(char::from);
    if text.starts_with('%') {
        // `%25` in front of two more digits is a URL inside a URL.
        let twice = text.starts_with("%25").then(|| ascii(slice(text, 3..5))).flatten();
        let once = ascii(slice(text, 1..3));
        return twice.map_or((once, if once.is_some() { 3 } else { 1 }), |_| (twice, 5));
    }
    // Each round of escaping doubles the backslashes.
    let slashes = run_end(text, 0, |byte| byte == b'\\');
    let (meaning, length) = match rest(text, slashes).as_bytes() {
        [b'n' | b'r', ..] => (Some('\n'), 1),
        [b't' | b'\n', ..] => (Some(' '), 1),
        [byte @ (b'"' | b'\'' | b'/'), ..] => (Some(char::from(*byte)), 1),
        [b'u', b'0', b'0', ..] => (ascii(slice(text, slashes + 3..slashes + 5)), 5),
        _ => (None, 0),
    };
    (meaning, slashes + meaning.map_or(0, |_| length))
}
