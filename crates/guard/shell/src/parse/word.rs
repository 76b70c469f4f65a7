//! Words: quoting, and the expansions inside them.

use std::rc::Rc;

use super::Parser;
use super::compound::split_at_closing;
use super::cursor::ends_word;
use crate::error::Result;
use crate::escape::{Escapes, unescape};
use crate::syntax::{List, Parameter, Part, Word, is_name_char};

/// Where a word stands, which decides what ends it and which quotes work.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Context {
    Command,
    /// After `=~`, where brackets and bars belong to the word.
    Regex,
    /// Inside the round brackets of a zsh wildcard, to the end of that text.
    Group,
    DoubleQuotes,
    /// A heredoc or arithmetic, which runs to the end of its text.
    Text,
    /// Inside `${…}`. It ends at the brace, or at `until`.
    Operand {
        until: char,
        quoted: bool,
    },
}

impl Context {
    pub(super) fn is_quoted(self) -> bool {
        matches!(self, Self::DoubleQuotes | Self::Text | Self::Operand { quoted: true, .. })
    }

    fn ends_at(self, character: char) -> bool {
        match self {
            Self::Command => ends_word(character),
            Self::Regex => matches!(character, ' ' | '\t' | '\n' | ')' | ';' | '&'),
            Self::DoubleQuotes => character == '"',
            Self::Text | Self::Group => false,
            Self::Operand { until, .. } => character == '}' || character == until,
        }
    }

    fn lets_backslash_quote(self, character: char) -> bool {
        !self.is_quoted()
            || matches!(character, '$' | '`' | '\\')
            || (character == '"' && self != Self::Text)
            || self.ends_at(character)
    }
}

/// `"$@"`
pub(super) fn all_arguments() -> Word {
    vec![Part::DoubleQuoted(Rc::new(vec![plain_parameter("@")]))]
}

fn plain_parameter(name: &str) -> Part {
    Part::Parameter(Rc::new(Parameter::named(name)))
}

impl Parser<'_> {
    pub(super) fn at_word(&self) -> bool {
        match self.peek() {
            Some('}') if self.is_zsh() => self.keyword() != "}",
            Some(next) if !ends_word(next) => true,
            _ => self.at_process_substitution() || self.number_range().is_some(),
        }
    }

    /// Where an argument is due, zsh takes a round bracket for the start of a wildcard.
    pub(super) fn at_zsh_group(&self) -> bool {
        let inside = self.rest.strip_prefix('(').filter(|_| self.is_zsh());
        inside.is_some_and(|inside| !inside.trim_start_matches([' ', '\t']).starts_with(')'))
    }

    pub(super) fn at_process_substitution(&self) -> bool {
        self.rest.starts_with("<(") || self.rest.starts_with(">(")
    }

    pub(super) fn word(&mut self) -> Result<Word> {
        let mut word = self.parts(Context::Command)?;
        if self.is_zsh() {
            self.unread_closing_brace(&mut word);
        }
        Ok(word)
    }

    /// Text in which only `$`, backticks and backslashes are special.
    pub(super) fn expanding_text(&mut self, text: &str) -> Result<Word> {
        self.within(text, |parser| parser.parts(Context::Text))
    }

    pub(super) fn parts(&mut self, context: Context) -> Result<Word> {
        let mut word = Word::with_capacity(1);
        while let Some(part) = self.part(context, &mut word)? {
            match (word.last_mut(), part) {
                (Some(Part::Bare(text)), Part::Bare(more))
                | (Some(Part::Quoted(text)), Part::Quoted(more)) => {
                    text.push_str(&more);
                }
                (_, part) => {
                    self.spend(1)?;
                    word.push(part);
                }
            }
        }
        Ok(word)
    }

    pub(super) fn part(&mut self, context: Context, word: &mut Word) -> Result<Option<Part>> {
        while self.eat("\\\n") {}
        let Some(next) = self.peek() else { return Ok(None) };
        if self.is_zsh()
            && context == Context::Command
            && let Some(part) = self.zsh_part(word)?
        {
            return Ok(Some(part));
        }
        let quoted = context.is_quoted();
        Ok(Some(match next {
            '<' if !quoted && self.eat("<(") => self.substitution(Part::ProcessOutput)?,
            '>' if !quoted && self.eat(">(") => self.substitution(Part::ProcessInput)?,
            '(' if context == Context::Regex && self.eat("(") => self.opaque_group(b'(', b')')?,
            '(' if context == Context::Command && takes_wildcard_sign(word) && self.eat("(") => {
                Part::ExtendedWildcard(Rc::new(self.bracketed(b'(', b')')?))
            }
            _ if context.ends_at(next) => return Ok(None),
            '\\' => self.backslash(context),
            '\'' if !quoted => self.single_quotes()?,
            '"' if context != Context::Text => self.double_quotes()?,
            '`' => self.backticks(context)?,
            '$' => self.dollar(context)?,
            _ => {
                let is_plain = |character| !context.ends_at(character) && !"\\'\"`$(<>".contains(character);
                let first = self.take(next.len_utf8());
                text_part([first, self.take_while(is_plain)].concat(), context)
            }
        }))
    }

    fn backslash(&mut self, context: Context) -> Part {
        self.bump();
        let quoted = self.peek().filter(|&next| context.lets_backslash_quote(next)).and_then(|_| self.bump());
        Part::Quoted(quoted.unwrap_or('\\').to_string())
    }

    fn single_quotes(&mut self) -> Result<Part> {
        self.bump();
        let text = self.take_while(|character| character != '\'');
        self.expect("'").map(|()| Part::Quoted(text.to_owned()))
    }

    fn double_quotes(&mut self) -> Result<Part> {
        self.bump();
        let inner = self.parts(Context::DoubleQuotes)?;
        self.expect("\"").map(|()| Part::DoubleQuoted(Rc::new(inner)))
    }

    /// The text up to `closing`, with the backslashes that `is_dropped_before` picks taken out.
    fn escaped_text(
        &mut self,
        closing: &'static str,
        is_dropped_before: impl Fn(char) -> bool,
    ) -> Result<String> {
        let mut text = String::new();
        while !self.eat(closing) {
            match self.bump() {
                Some('\\') => {
                    let next = self.bump();
                    text.extend(
                        (!next.is_some_and(&is_dropped_before)).then_some('\\').into_iter().chain(next),
                    );
                }
                Some(character) => text.push(character),
                None => return self.expected(closing),
            }
        }
        Ok(text)
    }

    fn backticks(&mut self, context: Context) -> Result<Part> {
        self.bump();
        let text = self.escaped_text("`", |next| {
            matches!(next, '$' | '`' | '\\') || (next == '"' && context == Context::DoubleQuotes)
        })?;
        let mut list = List::new();
        self.within(&text, |parser| parser.program(&mut list))?;
        Ok(Part::Substitution(Rc::new(list)))
    }

    fn dollar(&mut self, context: Context) -> Result<Part> {
        self.bump();
        while self.eat("\\\n") {}
        if let Some(expression) = self.arithmetic()? {
            return Ok(Part::Opaque(Rc::new(expression)));
        }
        if self.is_zsh()
            && let Some(parameter) = self.zsh_parameter()?
        {
            return Ok(parameter);
        }
        match self.peek() {
            Some('(') if self.eat("(") => self.substitution(Part::Substitution),
            Some('[') if self.eat("[") => self.opaque_group(b'[', b']'),
            Some('{') if self.eat("{") => self.nested(|parser| parser.braced_parameter(context)),
            Some('\'') if !context.is_quoted() && self.eat("'") => {
                Ok(Part::Quoted(unescape(&self.escaped_text("'", |_| false)?, Escapes::Quotes)))
            }
            Some('"') if !context.is_quoted() => self.double_quotes(),
            Some('0'..='9' | '@' | '*' | '#' | '?' | '$' | '!' | '-') => Ok(plain_parameter(self.take(1))),
            Some(next) if is_name_char(next) => Ok(plain_parameter(self.take_while(is_name_char))),
            _ => Ok(text_part("$".to_owned(), context)),
        }
    }

    /// The rest of a bracket whose value is not modelled.
    fn opaque_group(&mut self, open: u8, close: u8) -> Result<Part> {
        Ok(Part::Opaque(Rc::new(self.bracketed(open, close)?)))
    }

    pub(super) fn bracketed(&mut self, open: u8, close: u8) -> Result<Word> {
        let Some((inside, rest)) = split_at_closing(self.rest, open, close) else {
            return self.expected("a closing bracket");
        };
        self.rest = rest;
        self.expanding_text(inside)
    }
}

fn text_part(text: String, context: Context) -> Part {
    if context.is_quoted() { Part::Quoted(text) } else { Part::Bare(text) }
}

/// Takes the sign of an extended wildcard, such as the `!` of `!(keep)`, off the end of `word`.
fn takes_wildcard_sign(word: &mut Word) -> bool {
    match word.last_mut() {
        Some(Part::Bare(text)) if text.ends_with(['?', '*', '+', '@', '!']) => text.pop().is_some(),
        _ => false,
    }
}
