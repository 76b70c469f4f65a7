//! Makes a text fit to keep: no secret in it, and of bounded size.

use std::borrow::Cow;

use crate::redact;

/// The most that is kept of any one string.
pub const MAX_TEXT_BYTES: usize = 4096;

/// Redaction comes before the cut, as half a secret may no longer look like one. It reads further than what
/// is kept by more than the longest key.
const READ_BYTES: usize = 3 * MAX_TEXT_BYTES;

const NOTE_START: &str = "[cut: ";
const NOTE_END: &str = " more bytes]";

/// `text` without its secrets, and at most [`MAX_TEXT_BYTES`] of it.
pub fn seal_text(mut text: String) -> String {
    seal_in_place(&mut text);
    text
}

/// As [`seal_text`].
pub fn seal_in_place(text: &mut String) {
    let (read, unread) = read_part(text);
    text.truncate(read.len());
    if let Cow::Owned(redacted) = redact(text) {
        *text = redacted;
    }
    let kept = text.floor_char_boundary(MAX_TEXT_BYTES);
    text.replace_range(kept.., &note(unread.saturating_add(text.len() - kept)));
}

/// A copy of `text` that is short however long that is, and seals to the same. It is not redacted yet.
pub fn start_to_seal(text: &str) -> String {
    let (read, unread) = read_part(text);
    read.to_owned() + &note(unread)
}

fn note(cut_bytes: usize) -> String {
    if cut_bytes == 0 { String::new() } else { format!("{NOTE_START}{cut_bytes}{NOTE_END}") }
}

/// The part that redaction reads, and how many bytes are missing after it.
fn read_part(text: &str) -> (&str, usize) {
    let noted = text.strip_suffix(NOTE_END).and_then(|rest| rest.rsplit_once(NOTE_START));
    let (text, cut_before) =
        noted.and_then(|(text, count)| Some((text, count.parse().ok()?))).unwrap_or((text, 0));
    let (start, rest) = text.split_at(text.floor_char_boundary(READ_BYTES));
    let read = if rest.is_empty() { start } else { without_last_word(start) };
    (read, (text.len() - read.len()).saturating_add(cut_before))
}

/// Redaction can shorten a text until its end comes into view, so that must not be half a secret.
fn without_last_word(text: &str) -> &str {
    let whole_words = text.trim_end_matches(|character: char| character.is_ascii_graphic());
    if whole_words.len() < MAX_TEXT_BYTES { text } else { whole_words }
}
