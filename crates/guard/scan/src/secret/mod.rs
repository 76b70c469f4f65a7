//! Finding and redacting secrets.
//!
//! Each detector makes one pass and reports candidates. The live ones are secrets; redaction removes
//! them all, so it can never miss what [`find_secrets`] finds.

mod command;
mod escapes;
mod key_block;
mod lines;
mod name;
mod named;
mod prose;
mod text;
mod url;
mod value;
mod vendor;

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;

pub use name::is_secret_name;

use crate::reading::Reading;
use crate::terminal;

const MARKER: &str = "[redacted]";

/// Removing one value can join its neighbours into another; real text settles in one round.
const MAX_ROUNDS: usize = 8;

/// A live-looking secret.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Secret {
    /// What a person would call it, such as "GitHub token".
    pub kind: &'static str,
    /// Its bytes in the text, on character boundaries.
    pub range: Range<usize>,
}

/// Text that stands where a secret would.
struct Candidate {
    kind: &'static str,
    range: Range<usize>,
    /// False for what may as well be a placeholder, a default or code.
    live: bool,
}

impl Candidate {
    /// Hides nothing, but moves a detector past a value that it has read, which keeps it linear.
    fn passing_over(end: usize) -> Self {
        Self { kind: "", range: end..end, live: false }
    }
}

/// The live-looking secrets in `text`, in order and without overlaps.
pub fn find_secrets(text: &str) -> Vec<Secret> {
    merge(candidates(text).into_iter().filter(|candidate| candidate.live).collect())
}

/// Replaces with `[redacted]` every secret, and every literal value that stands where one would.
///
/// References such as `$TOKEN` stay readable.
pub fn redact(text: &str) -> Cow<'_, str> {
    replace_all(text, |_| true)
}

/// Replaces with `[redacted]` only what [`find_secrets`] finds. This is for text that someone has to act
/// on, where [`redact`] would also take the word after "token:" in a sentence.
pub fn mask_secrets(text: &str) -> Cow<'_, str> {
    replace_all(text, |candidate| candidate.live)
}

fn replace_all(text: &str, is_wanted: fn(&Candidate) -> bool) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    for _ in 0..MAX_ROUNDS {
        match replace_once(&text, is_wanted) {
            Some(redacted) => text = Cow::Owned(redacted),
            None => break,
        }
    }
    text
}

fn replace_once(text: &str, is_wanted: fn(&Candidate) -> bool) -> Option<String> {
    let mut found = candidates(text);
    found.retain(|candidate| is_wanted(candidate) && text.get(candidate.range.clone()) != Some(MARKER));
    if found.is_empty() {
        return None;
    }
    let mut redacted = String::with_capacity(text.len());
    let mut kept_from = 0;
    for Secret { range, .. } in merge(found) {
        redacted.extend([text::slice(text, kept_from..range.start), MARKER]);
        kept_from = range.end;
    }
    redacted.push_str(text::rest(text, kept_from));
    Some(redacted)
}

fn candidates(text: &str) -> Vec<Candidate> {
    let in_lines = |lines: Range<usize>| {
        detect_as_displayed(text::slice(text, lines.clone())).into_iter().map(move |found| Candidate {
            range: lines.start + found.range.start..lines.start + found.range.end,
            ..found
        })
    };
    lines::worth_reading(text).into_iter().flat_map(in_lines).collect()
}

fn detect_as_displayed(text: &str) -> Vec<Candidate> {
    match terminal::readings(text) {
        Some(readings) => readings.iter().flat_map(|reading| found_in(reading, detect_unescaped)).collect(),
        None => detect_unescaped(text),
    }
}

/// Looks at `text` as it stands, and with its escapes undone.
fn detect_unescaped(text: &str) -> Vec<Candidate> {
    let mut found = detect(text);
    found.extend(escapes::unescaped(text).iter().flat_map(|reading| found_in(reading, detect)));
    found
}

/// What `detect` finds in a reading, at its place in the original.
fn found_in(reading: &Reading, detect: fn(&str) -> Vec<Candidate>) -> impl Iterator<Item = Candidate> {
    let found = detect(reading.text()).into_iter();
    found.map(|candidate| Candidate { range: reading.original(candidate.range), ..candidate })
}

/// The most specific detectors come first: theirs is the name that a merged secret keeps.
fn detect(text: &str) -> Vec<Candidate> {
    let words = text::words(text);
    let mut found = Vec::new();
    key_block::detect(text, &mut found);
    vendor::detect(text, &words, &mut found);
    url::detect(text, &mut found);
    command::detect(text, &words, &mut found);
    named::detect(text, &words, &mut found);
    prose::detect_chinese(text, &mut found);
    found.retain(|candidate| !candidate.range.is_empty());
    found
}

fn merge(mut found: Vec<Candidate>) -> Vec<Secret> {
    found.sort_by_key(|candidate| (candidate.range.start, Reverse(candidate.live)));
    let mut merged: Vec<Secret> = Vec::new();
    for Candidate { kind, range, .. } in found {
        match merged.last_mut() {
            Some(last) if range.start < last.range.end => last.range.end = last.range.end.max(range.end),
            _ => merged.push(Secret { kind, range }),
        }
    }
    merged
}
