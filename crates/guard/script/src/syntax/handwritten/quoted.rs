//! Finds where string literals, patterns and here-documents end.

use super::lexer::{Kind, Lexer, is_name_part};
use super::strings::{Quoted, braced};
use crate::Language::{Perl, Php, Ruby};

impl<'a> Lexer<'a> {
    /// The literal that starts here, if one does.
    pub(super) fn quoted(&mut self, first: char, spaced: bool) -> Option<Kind<'a>> {
        match (self.language, first) {
            (_, '"') => Some(Kind::Text(Quoted::double(self.delimited(true)))),
            (_, '\'') => Some(Kind::Text(Quoted::single(self.delimited(false)))),
            (_, '`') => Some(Kind::Command(Quoted::double(self.delimited(true)))),
            (Ruby | Perl, '/') if self.expects_value(spaced) => Some(self.slash_pattern()),
            (Ruby, '%') if self.expects_value(spaced) => self.percent_literal(),
            (Ruby, ':') => self.symbol(spaced),
            (_, '<') => self.here_document().or_else(|| self.angle(spaced)),
            (Perl, 'q' | 'm' | 's' | 't' | 'y') => self.quote_operator(),
            _ => None,
        }
    }

    /// The text between the delimiter that comes next and its partner.
    fn delimited(&mut self, interpolates: bool) -> &'a str {
        let open = self.rest.chars().next().unwrap_or(' ');
        self.take(open.len_utf8());
        self.until_closed(open, interpolates)
    }

    fn until_closed(&mut self, open: char, interpolates: bool) -> &'a str {
        let close = closing(open);
        let has_code = interpolates && self.language == Ruby;
        let start = self.rest;
        let mut depth = 0_usize;
        while let Some(character) = self.rest.chars().next() {
            if character == close && depth == 0 {
                let body = self.since(start);
                self.take(1);
                return body;
            }
            self.take(character.len_utf8());
            if character == '\\' {
                self.take(self.rest.chars().next().map_or(0, char::len_utf8));
            } else if has_code && character == '#' && self.rest.starts_with('{') {
                self.rest = braced(self.rest).1;
            } else if character == close {
                depth -= 1;
            } else if character == open {
                depth += 1;
            }
        }
        self.is_unclosed = true;
        start
    }

    fn slash_pattern(&mut self) -> Kind<'a> {
        self.take(1);
        let (mut escaped, mut in_class) = (false, false);
        let end = self.rest.bytes().position(|byte| {
            let ends = byte == b'/' && !escaped && !in_class;
            in_class = if escaped { in_class } else { byte == b'[' || in_class && byte != b']' };
            escaped = !escaped && byte == b'\\';
            ends
        });
        self.is_unclosed = end.is_none();
        let body = self.take(end.unwrap_or(self.rest.len()));
        self.rest = self.rest.strip_prefix('/').unwrap_or(self.rest);
        self.pattern_with_flags(body)
    }

    fn pattern_with_flags(&mut self, body: &'a str) -> Kind<'a> {
        Kind::Pattern(body, self.take_while(|flag| flag.is_ascii_lowercase()))
    }

    fn percent_literal(&mut self) -> Option<Kind<'a>> {
        let (letter, length) = match *self.rest.as_bytes() {
            [_, letter, open, ..] if b"wWiqQxr".contains(&letter) && open.is_ascii_punctuation() => {
                (letter, 2)
            }
            [_, b'(' | b'[' | b'{', ..] => (b'Q', 1),
            _ => return None,
        };
        self.take(length);
        let body = self.delimited(false);
        Some(match letter {
            b'q' => Kind::Text(Quoted::single(body)),
            b'Q' => Kind::Text(Quoted::double(body)),
            b'x' => Kind::Command(Quoted::double(body)),
            b'r' => self.pattern_with_flags(body),
            _ => Kind::Words(body),
        })
    }

    fn symbol(&mut self, spaced: bool) -> Option<Kind<'a>> {
        let name = self.rest.strip_prefix(':').filter(|name| name.starts_with(char::is_alphabetic))?;
        if !spaced && !self.expects_value(spaced) {
            return None;
        }
        self.rest = name;
        Some(Kind::Text(Quoted::single(self.take_while(|part| is_name_part(part) || part == '?'))))
    }

    fn quote_operator(&mut self) -> Option<Kind<'a>> {
        let (name, literal) = self.rest.split_at_checked(self.rest.find(|part| !is_name_part(part))?)?;
        let literal = if name.starts_with('q') { literal.trim_start_matches(' ') } else { literal };
        let open = literal.chars().next().filter(|open| "/{([<|!#'\"~@%,:^+".contains(*open))?;
        if !matches!(name, "q" | "qq" | "qw" | "qx" | "qr" | "m" | "s" | "tr" | "y")
            || matches!(self.previous_word(), "->" | "-" | "sub")
        {
            return None;
        }
        self.rest = literal;
        let body = self.delimited(false);
        Some(match name {
            "q" => Kind::Text(Quoted::single(body)),
            "qq" => Kind::Text(Quoted::double(body)),
            "qw" => Kind::Words(body),
            "qx" => Kind::Command(Quoted::double(body)),
            "qr" | "m" => self.pattern_with_flags(body),
            _ => {
                let replacement = if closing(open) == open {
                    self.until_closed(open, false)
                } else {
                    self.take_while(char::is_whitespace);
                    self.delimited(false)
                };
                match self.pattern_with_flags("(?s)") {
                    Kind::Pattern(_, flags) if flags.contains('e') => Kind::Replacement(replacement),
                    pattern => pattern,
                }
            }
        })
    }

    fn here_document(&mut self) -> Option<Kind<'a>> {
        let marker = self.rest.strip_prefix("<<")?.trim_start_matches(['~', '-']);
        let marker = if self.language == Php { marker.strip_prefix('<').unwrap_or(marker) } else { marker };
        let quote = marker.chars().next().filter(|quote| matches!(quote, '"' | '\''));
        let label = marker.strip_prefix(['"', '\'']).unwrap_or(marker);
        if quote.is_none() && !label.starts_with(char::is_uppercase) {
            return None;
        }
        self.rest = label;
        let label = self.take_while(is_name_part);
        self.rest = quote.and_then(|quote| self.rest.strip_prefix(quote)).unwrap_or(self.rest);
        let text = self.after_documents.unwrap_or_else(|| self.rest.split_once('\n').unwrap_or_default().1);
        let after_label = |line: &'a str| line.trim_start_matches([' ', '\t']).strip_prefix(label);
        let is_end = |line| {
            after_label(line)
                .is_some_and(|after| after.trim().is_empty() || after.starts_with([';', ')', ',']))
        };
        let length = text.split_inclusive('\n').take_while(|line| !is_end(line)).map(str::len).sum();
        let (body, end) = text.split_at_checked(length)?;
        self.after_documents = Some(after_label(end).unwrap_or(end));
        Some(Kind::Text(if quote == Some('\'') { Quoted::single(body) } else { Quoted::double(body) }))
    }

    fn angle(&mut self, spaced: bool) -> Option<Kind<'a>> {
        if self.language != Perl || !self.expects_value(spaced) {
            return None;
        }
        let inside = self.rest.strip_prefix('<')?;
        let (body, end) = inside.split_at_checked(inside.find(['>', '<', ' ', '\n'])?)?;
        self.rest = end.strip_prefix('>')?;
        Some(Kind::Angle(body))
    }
}

fn closing(open: char) -> char {
    match open {
        '(' => ')',
        '[' => ']',
        '{' => '}',
        '<' => '>',
        same => same,
    }
}
