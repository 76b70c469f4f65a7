//! Text from agents, files and feeds stays text on a terminal.

use std::fmt::Write as _;

/// Control characters, line separators and the marks that reorder text.
pub fn steers(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// As [`steers`], but for line feeds and tabs, which text of several lines needs.
pub fn steers_beyond_layout(character: char) -> bool {
    steers(character) && !matches!(character, '\n' | '\t')
}

/// What [`steers`], and what has no width, so that two names could differ in it and look the same.
pub fn is_invisible(character: char) -> bool {
    steers(character)
        || matches!(character, '\u{ad}' | '\u{200b}'..='\u{200d}' | '\u{2060}'..='\u{206f}' | '\u{feff}')
}

/// `text` on one line, with every character that [`steers`] spelled out.
pub fn escape_line(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if steers(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// As [`escape_line`], but lines and tabs stay. If `text` is JSON, it keeps its value.
pub fn escape_text(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.replace("\r\n", "\n").chars() {
        if steers_beyond_layout(character) {
            let _ = write!(shown, "\\u{:04x}", u32::from(character));
        } else {
            shown.push(character);
        }
    }
    shown
}
