//! Makes a text fit to keep: no secret in it, and of bounded size.

use std::borrow::Cow;

use crate::redact;

/// The most that is kept of any one string.
pub const MAX_TEXT_BYTES: usize = 4096;

/// `text` without its secrets, and at most [`MAX_TEXT_BYTES`] of it.
pub fn seal_text(mut text: String) -> String {
    seal_in_place(&mut text);
    text
}

/// As [`seal_text`].
pub fn seal_in_place(text: &mut String) {
    // Redaction comes before the cut, as half a secret may no longer look like one. It reads further
    // than what is kept by more than the longest key.
    let read = text.get(..text.floor_char_boundary(3 * MAX_TEXT_BYTES)).unwrap_or_default();
    let end = if read.len() < text.len() { without_last_word(read).len() } else { read.len() };
    let unread = text.len() - end;
    text.truncate(end);
    if let Cow::Owned(redacted) = redact(text) {
        *text = redacted;
    }
    if unread > 0 || text.len() > MAX_TEXT_BYTES {
        let end = text.floor_char_boundary(MAX_TEXT_BYTES);
        let note = format!("[cut: {} more bytes]", text.len() + unread - end);
        text.replace_range(end.., &note);
    }
}

/// Redaction can shorten a text until its end comes into view, so that must not be half a secret.
fn without_last_word(text: &str) -> &str {
    let whole_words = text.trim_end_matches(|character: char| character.is_ascii_graphic());
    if whole_words.len() < MAX_TEXT_BYTES { text } else { whole_words }
}
