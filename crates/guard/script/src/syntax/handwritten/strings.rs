//! Decodes a string literal into text and the code interpolated in it.

use super::lexer::is_name_part;
use crate::Language;
use crate::syntax::escapes::unescape;

/// A string literal as written, without its quotes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Quoted<'a> {
    pub(super) body: &'a str,
    /// It is in double quotes, where all escapes count too.
    pub(super) interpolates: bool,
}

pub(super) enum Piece<'a> {
    Text(String),
    Code(&'a str),
}

impl<'a> Quoted<'a> {
    pub(super) fn single(body: &'a str) -> Self {
        Self { body, interpolates: false }
    }

    pub(super) fn double(body: &'a str) -> Self {
        Self { body, interpolates: true }
    }

    pub(super) fn pieces(self, language: Language) -> Vec<Piece<'a>> {
        let mut pieces = Vec::new();
        let mut text = String::with_capacity(self.body.len());
        let mut rest = self.body;
        while let Some(character) = rest.chars().next() {
            let after = rest.get(character.len_utf8()..).unwrap_or_default();
            if character == '\\' && (self.interpolates || after.starts_with(['\\', '\''])) {
                rest = unescape(after, language, &mut text);
            } else if self.interpolates
                && let Some((code, after)) = interpolation(rest, language)
            {
                pieces.extend([Piece::Text(std::mem::take(&mut text)), Piece::Code(code)]);
                rest = after;
            } else {
                text.push(character);
                rest = after;
            }
        }
        pieces.push(Piece::Text(text));
        pieces
    }
}

/// Splits `{inside}after`. Without a closing brace, all the rest is inside.
pub(super) fn braced(text: &str) -> (&str, &str) {
    let inside = text.get(1..).unwrap_or_default();
    let mut depth = 1_usize;
    let end = inside.bytes().position(|byte| {
        depth = depth + usize::from(byte == b'{') - usize::from(byte == b'}');
        depth == 0
    });
    end.and_then(|end| inside.get(..end).zip(inside.get(end + 1..))).unwrap_or((inside, ""))
}

/// The code that `text` starts with, and the text after it.
fn interpolation(text: &str, language: Language) -> Option<(&str, &str)> {
    match (language, text.as_bytes()) {
        (Language::Php, [b'{', b'$', ..]) => Some(braced(text)),
        (Language::Ruby, [b'#', b'{', ..]) => text.get(1..).map(braced),
        (Language::Perl | Language::Php, [b'$', b'{', ..]) => {
            text.split_at_checked(text.len() - braced(text.get(1..)?).1.len())
        }
        (Language::Perl | Language::Php, [b'$', first, ..]) | (Language::Perl, [b'@', first, ..])
            if is_name_part(char::from(*first)) =>
        {
            let mut after = text.get(1..)?.trim_start_matches(is_name_part);
            let subscript = after.strip_prefix("->").unwrap_or(after).strip_prefix(['{', '[']);
            let is_key = |part| is_name_part(part) || matches!(part, '$' | '\'');
            if let Some(end) =
                subscript.and_then(|key| key.trim_start_matches(is_key).strip_prefix(['}', ']']))
            {
                after = end;
            }
            text.split_at_checked(text.len() - after.len())
        }
        _ => None,
    }
}
