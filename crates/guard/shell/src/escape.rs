//! Backslash escapes, as `$'…'`, `printf` and `echo -e` read them.

use std::iter::Peekable;
use std::str::Chars;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Escapes {
    /// `$'…'` and a `printf` format.
    Quotes,
    /// `echo -e` and `%b`, where octal numbers start with a zero.
    Echo,
}

pub fn unescape(text: &str, escapes: Escapes) -> String {
    let mut bytes = Vec::with_capacity(text.len());
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        let escaped = if character == '\\' { escape(&mut characters, escapes) } else { None };
        match escaped.unwrap_or(Escaped::Character(character)) {
            Escaped::Byte(byte) => bytes.push(byte),
            Escaped::Character(character) => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

enum Escaped {
    Byte(u8),
    Character(char),
}

/// Reads what follows a backslash. `None` leaves it unread, and the backslash stands for itself.
fn escape(characters: &mut Peekable<Chars<'_>>, escapes: Escapes) -> Option<Escaped> {
    let mut ahead = characters.clone();
    let byte = |value: u32| Escaped::Byte(value.to_le_bytes()[0]);
    let escaped = match ahead.next()? {
        'a' => Escaped::Byte(0x07),
        'b' => Escaped::Byte(0x08),
        'e' | 'E' => Escaped::Byte(0x1b),
        'f' => Escaped::Byte(0x0c),
        'n' => Escaped::Byte(b'\n'),
        'r' => Escaped::Byte(b'\r'),
        't' => Escaped::Byte(b'\t'),
        'v' => Escaped::Byte(0x0b),
        '\\' => Escaped::Byte(b'\\'),
        quote @ ('\'' | '"' | '?') if escapes == Escapes::Quotes => Escaped::Character(quote),
        'x' => byte(number(&mut ahead, 16, 2)?),
        'u' => Escaped::Character(char::from_u32(number(&mut ahead, 16, 4)?)?),
        'U' => Escaped::Character(char::from_u32(number(&mut ahead, 16, 8)?)?),
        '0' if escapes == Escapes::Echo => byte(number(&mut ahead, 8, 3).unwrap_or(0)),
        '0'..='7' if escapes == Escapes::Quotes => return number(characters, 8, 3).map(byte),
        _ => return None,
    };
    *characters = ahead;
    Some(escaped)
}

fn number(characters: &mut Peekable<Chars<'_>>, radix: u32, most_digits: usize) -> Option<u32> {
    let digits = std::iter::from_fn(|| characters.next_if(|next| next.is_digit(radix))?.to_digit(radix));
    digits.take(most_digits).reduce(|value, digit| value * radix + digit)
}
