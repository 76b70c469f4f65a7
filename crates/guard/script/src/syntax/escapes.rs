//! Backslash escapes in string literals.

use kingsentry_shell::Hole;

use crate::Language;

/// `body` with all its escapes decoded.
pub(super) fn unescaped(body: &str, language: Language) -> String {
    let mut text = String::with_capacity(body.len());
    let mut rest = body;
    while let Some((before, escape)) = rest.split_once('\\') {
        text.push_str(before);
        rest = unescape(escape, language, &mut text);
    }
    text + rest
}

/// Decodes the escape whose backslash came before `rest`, and returns what follows it.
pub(super) fn unescape<'a>(rest: &'a str, language: Language, text: &mut String) -> &'a str {
    let mut characters = rest.chars();
    let Some(escaped) = characters.next() else { return rest };
    let after = characters.as_str();
    let coded = |parts: Option<(&str, &'a str)>, radix| {
        let (digits, after) = parts?;
        Some((char::from_u32(u32::from_str_radix(digits, radix).ok()?)?, after))
    };
    // No name or code is longer, and an unclosed brace must not cost a search to the end.
    let braced = || {
        let end = after.bytes().take(100).position(|byte| byte == b'}')?;
        after.get(1..end).zip(after.get(end + 1..))
    };
    let decoded = match escaped {
        '\n' => return after,
        '\\' | '\'' | '"' => Some((escaped, after)),
        'n' => Some(('\n', after)),
        't' => Some(('\t', after)),
        'r' => Some(('\r', after)),
        'u' | 'x' if after.starts_with('{') => coded(braced(), 16),
        'N' if after.starts_with('{') => braced().map(|(_, after)| (Hole::Unknown.as_char(), after)),
        'x' => coded(after.split_at_checked(2), 16),
        'u' => coded(after.split_at_checked(4), 16),
        'U' if language == Language::Python => coded(after.split_at_checked(8), 16),
        '0'..='7' => {
            let length = rest.bytes().take(3).take_while(|digit| matches!(digit, b'0'..=b'7')).count();
            coded(rest.split_at_checked(length), 8)
        }
        // Python keeps a backslash that starts no escape.
        _ => (language != Language::Python).then_some((escaped, after)),
    };
    let (character, after) = decoded.unwrap_or(('\\', rest));
    text.push(character);
    after
}
