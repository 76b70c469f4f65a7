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
    // Redaction comes before the cut, as half a secret may no longer look like one. It need not
    // read much further than what is kept.
    let unread = text.split_off(text.floor_char_boundary(16 * MAX_TEXT_BYTES)).len();
    if let Cow::Owned(redacted) = redact(text) {
        *text = redacted;
    }
    if text.len() + unread > MAX_TEXT_BYTES {
        let end = text.floor_char_boundary(MAX_TEXT_BYTES);
        let note = format!("[cut: {} more bytes]", text.len() + unread - end);
        text.replace_range(end.., &note);
    }
}
