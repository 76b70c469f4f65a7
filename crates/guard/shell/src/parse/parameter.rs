//! `${…}` and its operators.

use std::rc::Rc;

use super::Parser;
use super::word::Context;
use crate::error::Result;
use crate::syntax::{IfUnset, Operator, Parameter, Part, Side, Word, is_name_char};

const IF_UNSET: [(&str, IfUnset); 4] =
    [("-", IfUnset::Default), ("=", IfUnset::Assign), ("?", IfUnset::Fail), ("+", IfUnset::Nothing)];

impl Parser<'_> {
    /// What follows `${`.
    pub(super) fn braced_parameter(&mut self, context: Context) -> Result<Part> {
        // Bash 5.3 runs `${ command; }` and `${| command; }` as substitutions.
        if self.eat("|") || self.rest.starts_with([' ', '\t', '\n']) {
            return self.brace_substitution(context);
        }
        let flags = if self.is_zsh() { self.parameter_flags()? } else { Vec::new() };
        let is_length = !self.rest.starts_with("#}") && self.eat("#");
        let indirect = !self.rest.starts_with("!}") && self.eat("!");
        let is_nested = self.is_zsh() && ["${", "$(", "\""].iter().any(|start| self.rest.starts_with(start));
        let inner =
            if is_nested { self.part(context, &mut Word::new())?.map(|part| vec![part]) } else { None };
        let name = if is_nested {
            ""
        } else if self.rest.starts_with(['@', '*', '#', '?', '$', '!', '-']) {
            self.take(1)
        } else {
            self.take_while(is_name_char)
        };
        let index = if self.eat("[") { Some(self.bracketed(b'[', b']')?) } else { None };
        let operator = match self.operator(context)? {
            Operator::Plain if is_length => Operator::Length,
            operator => operator,
        };
        self.expect("}")?;
        Ok(Part::Parameter(Rc::new(Parameter {
            name: name.to_owned(),
            index,
            indirect,
            operator,
            flags,
            inner,
        })))
    }

    /// Other languages write `${ value }` in heredocs; without a `;` or line end it runs nothing.
    fn brace_substitution(&mut self, context: Context) -> Result<Part> {
        let inside = self.rest.split('}').next().unwrap_or_default();
        let part = if inside.trim_end_matches([' ', '\t']).ends_with([';', '\n']) {
            Part::Substitution(Rc::new(self.list()?))
        } else {
            Part::Opaque(Rc::new(self.operand('}', context.is_quoted())?))
        };
        self.expect("}").map(|()| part)
    }

    fn operator(&mut self, context: Context) -> Result<Operator> {
        let or_empty = self.eat(":");
        if let Some((_, action)) = IF_UNSET.into_iter().find(|(sign, _)| self.eat(sign)) {
            return Ok(Operator::IfUnset { action, or_empty, word: self.operand('}', context.is_quoted())? });
        }
        if or_empty
            && self.is_zsh()
            && self.rest.starts_with(|next: char| next.is_alphabetic() || "#|*^:/".contains(next))
        {
            return Ok(Operator::Modifiers(self.operand('}', true)?));
        }
        if or_empty {
            let offset = self.operand(':', true)?;
            let length = if self.eat(":") { Some(self.operand('}', true)?) } else { None };
            return Ok(Operator::Slice { offset, length });
        }
        Ok(match self.peek() {
            Some('}') => Operator::Plain,
            Some(sign @ ('#' | '%')) => {
                let longest = self.eat_doubled();
                let side = if sign == '#' { Side::Start } else { Side::End };
                Operator::Trim { side, longest, pattern: self.operand('}', false)? }
            }
            Some('/') => self.replacement()?,
            Some(sign @ ('^' | ',')) => {
                let all = self.eat_doubled();
                let pattern = self.operand('}', false)?;
                if pattern.is_empty() {
                    Operator::Case { upper: sign == '^', all }
                } else {
                    Operator::Other(pattern)
                }
            }
            _ => Operator::Other(self.operand('}', context.is_quoted())?),
        })
    }

    fn replacement(&mut self) -> Result<Operator> {
        let all = self.eat_doubled();
        let anchors = [("#", Side::Start), ("%", Side::End)];
        let anchor = anchors.into_iter().find(|(sign, _)| !all && self.eat(sign)).map(|(_, side)| side);
        let pattern = self.operand('/', false)?;
        let with = if self.eat("/") { self.operand('}', false)? } else { Word::new() };
        Ok(Operator::Replace { anchor, all, pattern, with })
    }

    /// Takes a sign, and says whether it stands twice.
    fn eat_doubled(&mut self) -> bool {
        let sign = self.take(1);
        self.eat(sign)
    }

    fn operand(&mut self, until: char, quoted: bool) -> Result<Word> {
        self.parts(Context::Operand { until, quoted })
    }
}
