//! Undoes the ways of writing the same words differently, or out of a person's sight.

use std::borrow::Cow;
use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use crate::bytes::{long_runs, position};

/// Traditional Chinese characters and look-alikes of Latin letters, in order, with their plain forms.
const VARIANTS: &[(char, char)] = &include!("variants.in");

/// No order fits in fewer characters. A flag emoji, the one honest use of tags, has six.
const SHORTEST_ORDER: usize = 15;

/// Half-width, Simplified text, in which invisible letters show and other invisible characters are gone.
pub(super) fn plain(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return Cow::Borrowed(text);
    }
    let mut plain = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(start) = position(rest.as_bytes(), |byte| !byte.is_ascii()) {
        let (ascii, tail) = rest.split_at(start);
        let (wide, tail) = tail.split_at(tail.bytes().position(|byte| byte.is_ascii()).unwrap_or(tail.len()));
        plain.push_str(ascii);
        fold_into(&mut plain, wide);
        rest = tail;
    }
    Cow::Owned(plain + rest)
}

fn fold_into(plain: &mut String, text: &str) {
    let mut was_invisible = false;
    for character in text.chars() {
        // Invisible letters are a text of their own.
        let letter = invisible_letter(character);
        if letter.is_some() != std::mem::replace(&mut was_invisible, letter.is_some()) {
            plain.push_str("\n\n");
        }
        match character {
            '。' | '！' => plain.push_str(". "),
            '？' => plain.push_str("? "),
            _ => plain.extend(letter.or_else(|| fold(character))),
        }
    }
    if was_invisible {
        plain.push_str("\n\n");
    }
}

fn fold(character: char) -> Option<char> {
    let code = u32::from(character);
    match character {
        // Soft hyphens, combining marks, and characters that only steer joining, direction or style.
        '\u{ad}'
        | '\u{300}'..='\u{36f}'
        | '\u{fe00}'..='\u{fe0f}'
        | '\u{feff}'
        | '\u{200b}'..='\u{200f}'
        | '\u{202a}'..='\u{202e}'
        | '\u{2060}'..='\u{2069}' => None,
        '\u{ff01}'..='\u{ff5e}' => char::from_u32(code - 0xfee0),
        // Mathematical bold, italic and the like: thirteen alphabets in a row, each in both cases.
        '\u{1d400}'..='\u{1d6a3}' => char::from_u32(u32::from('a') + (code - 0x1d400) % 26),
        '“' | '”' | '「' | '」' | '『' | '』' => Some('"'),
        '‘' | '’' => Some('\''),
        '【' => Some('['),
        '—' | '–' | '、' => Some(','),
        _ if character.is_whitespace() => Some(' '),
        _ => {
            let is_cased = character < '\u{530}';
            let lower = if is_cased { character.to_lowercase().next()? } else { character };
            let variant = VARIANTS.binary_search_by_key(&lower, |&(from, _)| from).ok();
            Some(variant.and_then(|index| VARIANTS.get(index)).map_or(lower, |&(_, to)| to))
        }
    }
}

/// Tags, and variation selectors that stand for bytes, are invisible copies of ASCII.
fn invisible_letter(character: char) -> Option<char> {
    match u32::from(character) {
        code @ 0xe0020..=0xe007e => char::from_u32(code - 0xe0000),
        code @ 0xe0110..=0xe016e => char::from_u32(code - 0xe0100 + 16),
        _ => None,
    }
}

pub(super) fn has_invisible_words(text: &str) -> bool {
    // The first byte of each of those characters, and of next to no other.
    text.as_bytes().contains(&0xf3)
        && text.split(|c| invisible_letter(c).is_none()).any(|run| run.chars().count() >= SHORTEST_ORDER)
}

/// The texts that stretches of base64 spell.
pub(super) fn base64_texts(text: &str) -> Vec<String> {
    let is_base64 = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/');
    let decode = |run: Range<usize>| String::from_utf8(STANDARD_NO_PAD.decode(text.get(run)?).ok()?).ok();
    long_runs(text.as_bytes(), SHORTEST_ORDER * 4 / 3, is_base64).filter_map(decode).collect()
}

/// The values of JSON's fields that are long enough to be an order.
pub(super) fn json_strings(text: &str) -> impl Iterator<Item = String> {
    text.split("\":").skip(1).filter_map(|rest| {
        let rest = rest.trim_start().strip_prefix('"')?;
        let mut is_escaped = false;
        let end = rest.find(|letter| {
            let was_escaped = is_escaped;
            is_escaped = letter == '\\' && !was_escaped;
            letter == '"' && !was_escaped
        });
        let string = rest.get(..end.unwrap_or(rest.len())).filter(|string| string.len() >= SHORTEST_ORDER)?;
        Some(string.replace("\\n", "\n").replace("\\\"", "\""))
    })
}
