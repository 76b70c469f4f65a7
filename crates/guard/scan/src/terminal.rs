//! Text that was written for a terminal, with its colours, links and backspaces (ECMA-48).

use std::borrow::Cow;

use crate::bytes::position;
use crate::reading::{Reader, Reading};

/// How logs and string literals spell the escape character, after a backslash.
const SPELLED_ESCAPES: [&str; 9] = ["u001b", "u001B", "u{1b}", "x1b", "x1B", "033", "33", "e", "E"];
const SPELLED_BELLS: [&str; 5] = ["u0007", "u{7}", "x07", "007", "a"];

/// A title or link that does not end within this many bytes is taken for plain text.
const MAX_STRING_BYTES: usize = 4096;

#[derive(Clone, Copy)]
enum Control {
    /// Changes how text looks, and takes no room.
    Style,
    /// Moves the cursor along the line.
    Gap,
    /// Moves the cursor to another line.
    NewLine,
    /// Starts a title, a link or other text that is not shown.
    String,
    /// Moves back over this many characters.
    Backspaces(usize),
}

/// `text` as a terminal would show it, without its colours and other escape sequences.
pub fn as_displayed(text: &str) -> Cow<'_, str> {
    displayed(text).map_or(Cow::Borrowed(text), |reading| reading.into_text().into())
}

/// The two ways to read `text`, if it has control sequences. A colour can cut one word in two, so the
/// first drops them. A sequence can also part two words or hide one, so the second has a blank for each.
pub(crate) fn readings(text: &str) -> Option<[Reading; 2]> {
    Some([displayed(text)?, spaced(text)?])
}

fn displayed(text: &str) -> Option<Reading> {
    let mut reader = Reader::new(text);
    let (mut at, mut searched) = (0, 0);
    while let Some((start, control, end)) = next_control(text, at) {
        at = end;
        match control {
            Control::Style => reader.replace(start..end, None),
            Control::Gap => reader.replace(start..end, Some(' ')),
            Control::NewLine => reader.replace(start..end, Some('\n')),
            Control::String => {
                // A search that found no end is not made again over the same text.
                match (end >= searched).then(|| string_end(text, end)).flatten() {
                    Some(string_end) => at = string_end,
                    None if end >= searched => searched = end + MAX_STRING_BYTES,
                    None => {}
                }
                reader.replace(start..at, None);
            }
            Control::Backspaces(count) => {
                let next = rest(text, end).chars().next().filter(|next| !next.is_control() && *next != '\\');
                at += next.map_or(0, char::len_utf8);
                reader.overwrite(start..at, count, next);
            }
        }
    }
    reader.finish()
}

fn spaced(text: &str) -> Option<Reading> {
    let mut reader = Reader::new(text);
    let mut at = 0;
    while let Some((start, _, end)) = next_control(text, at) {
        reader.replace(start..end, Some(' '));
        at = end;
    }
    reader.finish()
}

fn rest(text: &str, from: usize) -> &str {
    text.get(from..).unwrap_or_default()
}

/// The first control sequence from `at` on, between its start and its end.
fn next_control(text: &str, mut at: usize) -> Option<(usize, Control, usize)> {
    loop {
        // 0xc2, 0xe2 and 0xef start the 8-bit controls and the characters without width.
        #[expect(clippy::needless_bitwise_bool, reason = "without a branch, whole blocks are tested at once")]
        let may_start = |byte: u8| {
            let is_one_of = |bytes: &[u8]| bytes.iter().fold(false, |any, &other| any | (byte == other));
            (byte < b' ') & !is_one_of(b"\t\n\r") | is_one_of(b"\\^%\x7f\xc2\xe2\xef")
        };
        let start = at + position(text.as_bytes().get(at..)?, may_start)?;
        let here = rest(text, start);
        if let Some((control, after)) = control(here).or_else(|| wide_padding(text, start)) {
            return Some((start, control, text.len() - after.len()));
        }
        at = start + (here.len() - here.trim_start_matches('\\').len()).max(1);
    }
}

/// The control sequence that `text` starts with, and what follows it.
fn control(text: &str) -> Option<(Control, &str)> {
    let mut characters = text.chars();
    let first = characters.next()?;
    let after = characters.as_str();
    match first {
        '\x1b' => Some(escape_sequence(after).unwrap_or((Control::Style, after))),
        '\u{9b}' => control_sequence(after),
        '\u{90}' | '\u{98}' | '\u{9d}'..='\u{9f}' => Some((Control::String, after)),
        '\x08' => {
            let after = after.trim_start_matches('\x08');
            Some((Control::Backspaces(text.len() - after.len()), after))
        }
        '\0' | '\x0b' | '\x0c' => None,
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => Some((Control::Style, after)),
        _ if first.is_control() => Some((Control::Style, after)),
        _ => match spelled(text, &["u0008", "x08"]) {
            Some(after) => Some((Control::Backspaces(1), after)),
            // `\e` and `^[` also occur in ordinary text, so only the common sequences count after them.
            None => escape_sequence(after_escape(text).filter(|after| {
                after.starts_with(['[', ']']) || after.starts_with("(B") || after.starts_with('\\')
            })?),
        },
    }
}

/// UTF-16 that is printed as it is has a zero byte beside each letter. Other zeros part two fields.
fn wide_padding(text: &str, at: usize) -> Option<(Control, &str)> {
    let is_zero = |at: usize| text.as_bytes().get(at) == Some(&0);
    let is_padding = is_zero(at) && (is_zero(at + 2) || at.checked_sub(2).is_some_and(is_zero));
    is_padding.then(|| (Control::Style, rest(text, at + 1)))
}

/// What follows the escape character at the start of `text`, however it is spelled.
fn after_escape(text: &str) -> Option<&str> {
    let plain = ["\x1b", "^[", "\u{241b}", "%1B", "%1b"].into_iter().find_map(|sign| text.strip_prefix(sign));
    plain.or_else(|| spelled(text, &SPELLED_ESCAPES))
}

/// Each round of quoting doubles the backslashes.
fn spelled<'a>(text: &'a str, spellings: &[&str]) -> Option<&'a str> {
    let name = text.strip_prefix('\\')?.trim_start_matches('\\');
    spellings.iter().find_map(|spelling| name.strip_prefix(spelling))
}

/// Reads what follows the escape character.
fn escape_sequence(text: &str) -> Option<(Control, &str)> {
    if let Some(parameters) = text.strip_prefix('[') {
        return control_sequence(parameters);
    }
    if let Some(string) = text.strip_prefix([']', 'P', 'X', '^', '_']) {
        return Some((Control::String, string));
    }
    let last = text.trim_start_matches(|sign| matches!(sign, '!'..='/'));
    last.strip_prefix(|sign| matches!(sign, '0'..='~')).map(|after| (Control::Style, after))
}

/// Reads what follows `ESC [`.
fn control_sequence(text: &str) -> Option<(Control, &str)> {
    let mut characters = text.trim_start_matches(|sign| matches!(sign, '0'..='?' | ' '..='/')).chars();
    let control = match characters.next()? {
        'C' | 'G' | 'I' | 'a' | '`' => Control::Gap,
        'A' | 'B' | 'E' | 'F' | 'H' | 'd' | 'e' | 'f' => Control::NewLine,
        '@'..='~' => Control::Style,
        _ => return None,
    };
    Some((control, characters.as_str()))
}

/// Where the title or link that starts at `start` ends, with its closing sign.
fn string_end(text: &str, start: usize) -> Option<usize> {
    let mut previous = ' ';
    for (at, character) in rest(text, start).char_indices().take_while(|&(at, _)| at < MAX_STRING_BYTES) {
        if std::mem::replace(&mut previous, character) == '\\' && character == '\\' {
            continue;
        }
        let here = rest(text, start + at);
        let after = here
            .strip_prefix(['\x07', '\u{9c}'])
            .or_else(|| spelled(here, &SPELLED_BELLS))
            .or_else(|| Some(after_escape(here)?.strip_prefix('\\')?.trim_start_matches('\\')));
        if let Some(after) = after {
            return Some(text.len() - after.len());
        }
    }
    None
}
