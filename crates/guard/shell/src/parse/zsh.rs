//! The syntax that zsh adds: short forms of its compound commands, groups in wildcards, and the
//! flags and modifiers of parameters.

use std::rc::Rc;

use super::Parser;
use super::compound::split_at_closing;
use super::cursor::ends_word;
use super::word::Context;
use crate::error::Result;
use crate::syntax::{
    Chain, Compound, Flag, List, Node, Operator, Parameter, Part, Simple, Word, is_name_char,
};

const ANONYMOUS: &str = "(anon)";

/// The letters that may follow `$name:` without braces.
const MODIFIERS: &str = "aAcehlPqQrtu";

const SIGN_FLAGS: [(char, Flag); 4] =
    [('=', Flag::SplitIntoWords), ('~', Flag::Glob), ('^', Flag::Other), ('+', Flag::IsSet)];

impl Parser<'_> {
    /// A compound command that bash does not have, or writes another way.
    pub(super) fn zsh_compound(&mut self) -> Result<Option<Compound>> {
        if self.eat_empty_parentheses() {
            return self.anonymous_function().map(Some);
        }
        if self.eat("{") {
            let mut list = self.list_until("}")?;
            if self.eat_keyword("always") {
                self.expect("{")?;
                list.extend(self.list_until("}")?);
            }
            return Ok(Some(Compound::Group(list)));
        }
        if self.eat_keyword("repeat") {
            let condition = vec![Chain::of(Compound::Arithmetic(self.word()?).into())];
            return Ok(Some(Compound::While { until: false, condition, body: self.loop_body()? }));
        }
        if self.eat_keyword("foreach") {
            let (names, items) = self.loop_header()?;
            self.eat(";");
            return Ok(Some(Compound::For { names, items, body: self.list_until("end")? }));
        }
        Ok(None)
    }

    /// A function without a name is called at once, with the words that follow it.
    pub(super) fn anonymous_function(&mut self) -> Result<Compound> {
        self.skip_lines()?;
        let body = match self.nested(Self::compound)? {
            Some(compound) => compound.into(),
            None => self.nested(Self::command)?,
        };
        self.skip_blanks();
        let mut words = vec![vec![Part::Quoted(ANONYMOUS.to_owned())]];
        words.extend(self.words()?);
        let function = Node::Function { name: ANONYMOUS.to_owned(), body: Rc::new(body) };
        let call = Node::Simple(Simple { words, ..Simple::default() });
        Ok(Compound::Group(vec![Chain::of(function), Chain::of(call)]))
    }

    /// In place of `then … fi` or `do … done`: a list in braces, or one chain.
    pub(super) fn short_body(&mut self) -> Result<List> {
        if self.eat("{") { self.list_until("}") } else { Ok(vec![self.nested(Self::chain)?]) }
    }

    /// Whether the bracket before a `case` pattern is part of it, as in `(free|net)bsd*)`.
    pub(super) fn at_group_of_pattern(&self) -> bool {
        let group = self.rest.strip_prefix('(').filter(|_| self.is_zsh());
        let after = group.and_then(|inside| split_at_closing(inside, b'(', b')'));
        after.is_some_and(|(_, after)| !after.starts_with([' ', '\t', '\n', ';']))
    }

    /// The length of a range of numbers such as `<1-20>`, if the text starts with one.
    pub(super) fn number_range(&self) -> Option<usize> {
        let after_digits = |text: &'_ str, sign: char| {
            text.trim_start_matches(|digit: char| digit.is_ascii_digit()).strip_prefix(sign).map(str::len)
        };
        let low = self.rest.strip_prefix('<').filter(|_| self.is_zsh())?;
        let high = self.rest.get(self.rest.len() - after_digits(low, '-')?..)?;
        Some(self.rest.len() - after_digits(high, '>')?)
    }

    /// A part that only zsh has, at a place where wildcards are live.
    pub(super) fn zsh_part(&mut self, word: &mut Word) -> Result<Option<Part>> {
        if word.is_empty() && self.eat("=(") {
            return self.substitution(Part::ProcessOutput).map(Some);
        }
        if let Some(length) = self.number_range() {
            return Ok(Some(Part::Bare(self.take(length).to_owned())));
        }
        let before = self.rest;
        if self.eat_empty_parentheses() || !self.eat("(") {
            self.rest = before;
            return Ok(None);
        }
        // Alternatives, as in `*.(js|ts)`, or qualifiers, as in `*(.)`.
        let Some((inside, rest)) = split_at_closing(self.rest, b'(', b')') else { return self.expected(")") };
        self.rest = rest;
        word.push(Part::Bare("(".to_owned()));
        word.extend(self.within(inside, |parser| parser.parts(Context::Group))?);
        Ok(Some(Part::Bare(")".to_owned())))
    }

    /// Leaves unread a brace that closes a group without a space before it, as in `{echo a}`.
    pub(super) fn unread_closing_brace(&mut self, word: &mut Word) {
        let count = |brace| -> usize {
            word.iter()
                .map(|part| if let Part::Bare(text) = part { text.matches(brace).count() } else { 0 })
                .sum()
        };
        let closes = self.peek().is_none_or(ends_word) && count('}') > count('{');
        let rest = self.offset().checked_sub(1).and_then(|at| self.source.get(at..));
        if let (Some(Part::Bare(text)), Some(rest)) = (word.last_mut(), rest)
            && closes
            && rest.starts_with('}')
            && text.ends_with('}')
        {
            text.pop();
            self.rest = rest;
        }
    }

    /// What follows `$` without braces, such as `=name`, `#list`, `list[1]` or `path:t`.
    pub(super) fn zsh_parameter(&mut self) -> Result<Option<Part>> {
        let before = self.rest;
        let flags = self.sign_flags();
        let is_length = self.rest.strip_prefix('#').is_some_and(|name| name.starts_with(is_name_char));
        self.take(usize::from(is_length));
        let name = match self.peek() {
            Some('0'..='9') => self.take_while(|digit| digit.is_ascii_digit()),
            Some('@' | '*') => self.take(1),
            _ => self.take_while(is_name_char),
        };
        if name.is_empty() {
            self.rest = before;
            return Ok(None);
        }
        let index = self.subscript()?;
        let mut modifiers = String::new();
        while let Some(letter) = self.rest.strip_prefix(':').and_then(|rest| rest.chars().next())
            && MODIFIERS.contains(letter)
        {
            modifiers += self.take(2);
        }
        let operator = match modifiers.strip_prefix(':') {
            _ if is_length => Operator::Length,
            Some(modifiers) => Operator::Modifiers(vec![Part::Quoted(modifiers.to_owned())]),
            None => Operator::Plain,
        };
        Ok(Some(Part::Parameter(Rc::new(Parameter { index, operator, flags, ..Parameter::named(name) }))))
    }

    fn subscript(&mut self) -> Result<Option<Word>> {
        let inside = self.rest.strip_prefix('[').and_then(|rest| rest.split([']', '\n', '[']).next());
        let is_closed = inside.is_some_and(|inside| {
            self.rest.get(1 + inside.len()..).is_some_and(|rest| rest.starts_with([']', '[']))
        });
        if is_closed && self.eat("[") { self.bracketed(b'[', b']').map(Some) } else { Ok(None) }
    }

    /// What may stand between `${` and the name, such as `(s:,:)` or `=`.
    pub(super) fn parameter_flags(&mut self) -> Result<Vec<Flag>> {
        let mut flags = Vec::new();
        if self.eat("(") {
            while !self.eat(")") {
                self.spend(1)?;
                flags.push(match self.bump() {
                    Some('@') => Flag::Members,
                    Some('f') => Flag::Split("\n".to_owned()),
                    Some('0') => Flag::Split("\0".to_owned()),
                    Some('s') => Flag::Split(self.flag_argument()?),
                    Some('F') => Flag::Join("\n".to_owned()),
                    Some('j') => Flag::Join(self.flag_argument()?),
                    Some('U') => Flag::Case { upper: true },
                    Some('L') => Flag::Case { upper: false },
                    Some('e') => Flag::Evaluate,
                    Some('l' | 'r' | 'g' | 'I' | 'Z') => self.flag_argument().map(|_| Flag::Other)?,
                    Some(_) => Flag::Other,
                    None => return self.expected(")"),
                });
            }
        }
        flags.extend(self.sign_flags());
        Ok(flags)
    }

    fn sign_flags(&mut self) -> Vec<Flag> {
        let signs = self.take_while(|next| SIGN_FLAGS.iter().any(|(sign, _)| *sign == next));
        // A doubled sign switches its option off.
        let is_on = |(sign, _): &(char, Flag)| signs.matches(*sign).count() == 1;
        SIGN_FLAGS.into_iter().filter(is_on).map(|(_, flag)| flag).collect()
    }

    /// Text between two of any one character, or between brackets.
    fn flag_argument(&mut self) -> Result<String> {
        let closing = match self.bump() {
            Some('(') => ')',
            Some('[') => ']',
            Some('{') => '}',
            Some('<') => '>',
            other => other.unwrap_or_default(),
        };
        let argument = self.take_while(|next| next != closing).to_owned();
        self.bump().map_or_else(|| self.expected(")"), |_| Ok(argument))
    }
}
