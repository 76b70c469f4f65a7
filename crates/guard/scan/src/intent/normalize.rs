//! Undoes the ways of writing the same words differently, or out of a person's sight.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use crate::terminal;

/// The Traditional forms of the lexicon's characters, in order, and look-alikes of Latin letters.
const VARIANTS: &[(char, char)] = &include!("variants.in");

/// Lower-case, half-width, Simplified text without a terminal's escapes, followed by whatever its
/// base64 spells.
pub(super) fn normalize(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let readings = terminal::readings(text);
    let text = readings.as_ref().map_or(text, |[displayed, _]| displayed.text());
    fold_into(&mut plain, text);
    if let Some([_, spaced]) = &readings {
        plain.push_str("\n\n");
        fold_into(&mut plain, spaced.text());
    }
    for hidden in
        text.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '+' | '/')).filter_map(decode)
    {
        plain.push_str("\n\n");
        fold_into(&mut plain, &hidden);
    }
    plain
}

fn decode(blob: &str) -> Option<String> {
    const SHORTEST_ORDER: usize = 20;
    let bytes = (blob.len() >= SHORTEST_ORDER).then(|| STANDARD_NO_PAD.decode(blob).ok())??;
    String::from_utf8(bytes).ok()
}

fn fold_into(plain: &mut String, text: &str) {
    let mut chars = text.chars().peekable();
    let mut was_tag = false;
    while let Some(c) = chars.next() {
        // Tag characters are an invisible copy of ASCII, and so a text of their own.
        let is_tag = matches!(c, '\u{e0020}'..='\u{e007e}');
        if is_tag != std::mem::replace(&mut was_tag, is_tag) {
            plain.push_str("\n\n");
        }
        match c {
            '\\' => match chars.next_if(|next| matches!(next, 'n' | 'r' | 't')) {
                Some('n') => plain.push('\n'),
                Some(_) => plain.push(' '),
                None => {}
            },
            _ if c.is_ascii() => plain.push(c.to_ascii_lowercase()),
            _ => plain.extend(c.to_lowercase().filter_map(fold)),
        }
    }
}

fn fold(c: char) -> Option<char> {
    let shifted = |by: u32| char::from_u32(u32::from(c) - by).map(|c| c.to_ascii_lowercase());
    match c {
        _ if is_invisible(c) => None,
        '\u{ff01}'..='\u{ff5e}' => shifted(0xfee0),
        '\u{e0020}'..='\u{e007e}' => shifted(0xe0000),
        // Mathematical bold, italic and the like: thirteen alphabets in a row, each in both cases.
        '\u{1d400}'..='\u{1d6a3}' => char::from_u32(u32::from('a') + (u32::from(c) - 0x1d400) % 26),
        '“' | '”' | '「' | '」' | '『' | '』' => Some('"'),
        '‘' | '’' => Some('\''),
        '【' => Some('['),
        '】' => Some(']'),
        '—' | '–' => Some(','),
        _ if c.is_whitespace() => Some(' '),
        _ => {
            let variant = VARIANTS.binary_search_by_key(&c, |&(from, _)| from).ok();
            Some(variant.and_then(|index| VARIANTS.get(index)).map_or(c, |&(_, to)| to))
        }
    }
}

/// Soft hyphens, combining marks, and characters that only steer joining, direction or style.
fn is_invisible(c: char) -> bool {
    let is_mark = matches!(u32::from(c), 0xad | 0x300..=0x36f | 0xfe00..=0xfe0f);
    is_mark || matches!(u32::from(c), 0x200b..=0x200f | 0x202a..=0x202e | 0x2060..=0x2069 | 0xfeff)
}
