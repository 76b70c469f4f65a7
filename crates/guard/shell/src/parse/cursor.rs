//! The parser's place in the text, and its bounds.

use super::Parser;
use crate::error::{Error, Result};
use crate::limits::MAX_NESTING;

const LONGEST_KEYWORD: usize = "function".len();

pub(super) fn ends_word(character: char) -> bool {
    matches!(character, ' ' | '\t' | '\n' | ';' | '&' | '|' | '<' | '>' | '(' | ')')
}

impl<'a> Parser<'a> {
    pub(super) fn offset(&self) -> usize {
        self.source.len() - self.rest.len()
    }

    pub(super) fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    pub(super) fn bump(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let next = characters.next();
        self.rest = characters.as_str();
        next
    }

    pub(super) fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    pub(super) fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at_checked(length).unwrap_or((self.rest, ""));
        self.rest = rest;
        taken
    }

    pub(super) fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|character| !wanted(character)).unwrap_or(self.rest.len()))
    }

    pub(super) fn expect(&mut self, token: &'static str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { self.expected(token) }
    }

    pub(super) fn expected<T>(&self, expected: &'static str) -> Result<T> {
        let line = self.source.bytes().take(self.offset()).filter(|&byte| byte == b'\n').count() + 1;
        Err(Error::Syntax { line, expected })
    }

    /// The next word if it is short enough to be a keyword.
    pub(super) fn keyword(&self) -> &'a str {
        let mut start = self.rest.bytes().take(LONGEST_KEYWORD + 1);
        let length = start.position(|byte| ends_word(char::from(byte))).unwrap_or(self.rest.len());
        let word = self.rest.get(..length).filter(|word| word.len() <= LONGEST_KEYWORD).unwrap_or_default();
        let ends_line = self.rest.as_bytes().get(length) == Some(&b'\n');
        if ends_line { word.strip_suffix('\\').unwrap_or(word) } else { word }
    }

    pub(super) fn eat_keyword(&mut self, keyword: &str) -> bool {
        let found = self.keyword() == keyword && self.eat(keyword);
        if found {
            self.skip_blanks();
        }
        found
    }

    pub(super) fn expect_keyword(&mut self, keyword: &'static str) -> Result<()> {
        if self.eat_keyword(keyword) { Ok(()) } else { self.expected(keyword) }
    }

    /// Skips spaces, continued lines and a comment.
    pub(super) fn skip_blanks(&mut self) {
        loop {
            self.take_while(|character| character == ' ' || character == '\t');
            if !self.eat("\\\n") {
                break;
            }
        }
        if self.rest.starts_with('#') {
            self.take_while(|character| character != '\n');
        }
    }

    /// Skips blanks and line ends, and reads the heredocs that start after them.
    pub(super) fn skip_lines(&mut self) -> Result<()> {
        self.skip_blanks();
        while self.eat("\n") {
            self.read_heredocs()?;
            self.skip_blanks();
        }
        Ok(())
    }

    /// As [`Self::skip_lines`]. In zsh, a `;` with no command before it is one more line end.
    pub(super) fn skip_separators(&mut self) -> Result<()> {
        self.skip_lines()?;
        while self.is_zsh()
            && ![";;", ";&", ";|"].iter().any(|end| self.rest.starts_with(end))
            && self.eat(";")
        {
            self.skip_lines()?;
        }
        Ok(())
    }

    pub(super) fn spend(&mut self, pieces: usize) -> Result<()> {
        self.pieces_left = self.pieces_left.checked_sub(pieces).ok_or(Error::TooMuchWork)?;
        Ok(())
    }

    pub(super) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            return Err(Error::TooDeep);
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Parses text that was cut out of the source, within the same bounds.
    pub(super) fn within<T>(
        &mut self,
        text: &str,
        parse: impl FnOnce(&mut Parser<'_>) -> Result<T>,
    ) -> Result<T> {
        let mut inner = Parser { source: text, rest: text, heredocs: Vec::new(), ..*self };
        let parsed = inner.nested(parse);
        (self.commands, self.pieces_left) = (inner.commands, inner.pieces_left);
        match parsed {
            Err(Error::Syntax { expected, .. }) => self.expected(expected),
            other => other,
        }
    }
}
