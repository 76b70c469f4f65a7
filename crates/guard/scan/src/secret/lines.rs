//! Picks the lines that the detectors need to see, which in most texts are few.

use std::ops::Range;

use super::text::{is_word_byte, rest, run_end, slice};
use super::value::is_random;
use super::{key_block, vendor};

/// Whatever a detector finds has one of these on its line, in either letter case, or else is a long token.
/// A capital stands for a class of bytes, as [`fits`] says. Together they fill at most 63 bits.
#[rustfmt::skip]
const SIGNS: &[&[u8]] = &[
    // Parts of names, and the ends of `code=`, `sig=` and `signature=`.
    b"arer", b"auth", b"cred", b"ecr", b"jwt", b"key", b"oki", b"pasW", b"patN", b"pwP", b"tok", b"Q=",
    // A login in a URL, a webhook, a `NOTIFY_URL`, a flag, and SQL's `identified by`.
    b"G@", b"okS", b"y_ur", b"B-G", b"iedB",
    // Chinese, and the escapes that could cut a name in two.
    b"U", b"\\E", b"%D", b"^[",
];

const fn fits(class: u8, byte: u8) -> bool {
    match class {
        b'B' => matches!(byte, b' ' | b'\t' | b'\n' | b'"' | b'\''),
        b'D' => byte.is_ascii_digit(),
        b'E' => matches!(byte, b'u' | b'x' | b'0' | b'3' | b'e' | b'E'),
        b'G' => byte.is_ascii_graphic(),
        b'N' => !byte.is_ascii_lowercase(),
        b'P' => byte == b'd' || !byte.is_ascii_lowercase(),
        b'Q' => matches!(byte | 0x20, b'e' | b'g'),
        b'S' => matches!(byte, b's' | b'/'),
        b'U' => !byte.is_ascii_graphic() && !byte.is_ascii_whitespace(),
        b'W' => matches!(byte | 0x20, b's' | b'w'),
        _ => class == byte.to_ascii_lowercase(),
    }
}

/// The signs laid end to end, a bit for each of their bytes, so that one pass finds them all (shift-and).
struct Matcher {
    /// For each byte, the places that it fits.
    places: [u64; 256],
    firsts: u64,
    lasts: u64,
}

/// The last place is for the bytes of a word.
const IN_WORD: u64 = 1 << 63;

#[expect(clippy::indexing_slicing, reason = "it runs in the compiler")]
static MATCHER: Matcher = {
    let mut matcher = Matcher { places: [0; 256], firsts: 0, lasts: 0 };
    let (mut signs, mut place) = (SIGNS, 0);
    while let [sign, other_signs @ ..] = signs {
        matcher.firsts |= 1 << place;
        let mut classes = *sign;
        while let [class, other_classes @ ..] = classes {
            let mut byte = u8::MAX;
            while let Some(lower) = byte.checked_sub(1) {
                matcher.places[lower as usize] |= (fits(*class, lower) as u64) << place;
                byte = lower;
            }
            (classes, place) = (other_classes, place + 1);
        }
        matcher.lasts |= 1 << (place - 1);
        signs = other_signs;
    }
    assert!(place < 64, "the signs take the place of IN_WORD");
    let mut byte = 0;
    while byte < 0x80 {
        matcher.places[byte as usize] |= IN_WORD * is_word_byte(byte) as u64;
        byte += 1;
    }
    matcher
};

/// A place in the first sign or possible token from `at` on.
fn next_hit(text: &str, mut at: usize) -> Option<usize> {
    let (mut matched, mut word_length) = (0, 0);
    loop {
        // No branch is taken until something is found.
        at += text.as_bytes().get(at..)?.iter().position(|&byte| {
            let places = MATCHER.places.get(usize::from(byte)).copied().unwrap_or_default();
            matched = (matched << 1 | MATCHER.firsts) & places;
            word_length = (word_length + 1) * usize::from(places & IN_WORD != 0);
            matched & MATCHER.lasts != 0 || word_length == vendor::SHORTEST_BODY
        })? + 1;
        if matched & MATCHER.lasts != 0 {
            return Some(at - 1);
        }
        let word = slice(text, at - word_length..run_end(text, at, is_word_byte));
        if word.bytes().any(|byte| byte.is_ascii_digit()) || vendor::has_prefix(word) || is_random(word) {
            return Some(at - 1);
        }
    }
}

/// Stretches of whole lines, in order, outside which no detector finds anything.
pub(super) fn worth_reading(text: &str) -> Vec<Range<usize>> {
    // A key's lines belong together, whatever headers lie between them.
    if text.contains(key_block::LABEL) {
        return std::iter::once(0..text.len()).collect();
    }
    let (mut found, mut at) = (Vec::<Range<usize>>::new(), 0);
    while let Some(hit) = next_hit(text, at) {
        let (start, end) = (statement_start(text, at, hit), line_end(text, hit));
        let reach = statement_end(text, end);
        match found.last_mut() {
            Some(last) if start <= last.end => last.end = last.end.max(reach),
            _ => found.push(start..reach),
        }
        at = end;
    }
    found
}

/// The start of the line at `hit`, or of the earlier one that it continues, but not before `least`.
fn statement_start(text: &str, least: usize, hit: usize) -> usize {
    let before = slice(text, least..text.floor_char_boundary(hit));
    let mut breaks = before.rmatch_indices('\n').map(|(at, _)| at);
    least + breaks.find(|&at| !slice(before, 0..at).ends_with('\\')).map_or(0, |at| at + 1)
}

/// The end of the line at `hit`, or of the last one that continues it.
fn line_end(text: &str, hit: usize) -> usize {
    let hit = text.floor_char_boundary(hit);
    let mut breaks = rest(text, hit).match_indices('\n').map(|(at, _)| hit + at);
    breaks.find(|&at| !slice(text, 0..at).ends_with('\\')).map_or(text.len(), |at| at + 1)
}

/// A sentence that is left open, such as "my password is:", may have its value on the next line.
fn statement_end(text: &str, end: usize) -> usize {
    if slice(text, 0..end).trim_end().ends_with(['.', ';', '{', '}', ')', '>']) {
        return end;
    }
    line_end(text, text.len() - rest(text, end).trim_start().len())
}
