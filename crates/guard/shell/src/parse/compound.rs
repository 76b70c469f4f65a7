//! Groups, conditionals and loops.

use std::rc::Rc;

use super::Parser;
use super::word::{Context, all_arguments};
use crate::error::Result;
use crate::syntax::{Chain, Compound, List, Part, Word, bare_text, is_name_char};

impl Parser<'_> {
    pub(super) fn compound(&mut self) -> Result<Option<Compound>> {
        if let Some(expression) = self.arithmetic()? {
            return Ok(Some(Compound::Arithmetic(expression)));
        }
        if self.is_zsh()
            && let Some(compound) = self.zsh_compound()?
        {
            return Ok(Some(compound));
        }
        if self.eat("(") {
            let list = self.list()?;
            return self.expect(")").map(|()| Some(Compound::Subshell(list)));
        }
        let keyword = self.keyword();
        let parse: fn(&mut Self) -> Result<Compound> = match keyword {
            "{" => |parser| parser.list_until("}").map(Compound::Group),
            "if" => Self::conditional,
            "while" => |parser| parser.while_loop(false),
            "until" => |parser| parser.while_loop(true),
            "for" | "select" => Self::for_loop,
            "case" => Self::case,
            "[[" => Self::test,
            _ => return Ok(None),
        };
        self.eat_keyword(keyword);
        parse(self).map(Some)
    }

    pub(super) fn list_until(&mut self, keyword: &'static str) -> Result<List> {
        let list = self.list()?;
        self.expect_keyword(keyword).map(|()| list)
    }

    fn conditional(&mut self) -> Result<Compound> {
        let mut arms = Vec::new();
        let is_short = loop {
            let condition = self.condition()?;
            let is_short = self.is_zsh() && !self.at_end_of_list();
            let body = if is_short {
                self.short_body()?
            } else {
                self.expect_keyword("then").and_then(|()| self.list())?
            };
            arms.push((condition, body));
            if !self.eat_keyword("elif") {
                break is_short;
            }
        };
        let has_else = self.eat_keyword("else");
        if is_short {
            let otherwise = if has_else { self.short_body()? } else { List::new() };
            return Ok(Compound::If { arms, otherwise });
        }
        let otherwise = if has_else { self.list()? } else { List::new() };
        self.expect_keyword("fi").map(|()| Compound::If { arms, otherwise })
    }

    fn while_loop(&mut self, until: bool) -> Result<Compound> {
        Ok(Compound::While { until, condition: self.condition()?, body: self.loop_body()? })
    }

    fn for_loop(&mut self) -> Result<Compound> {
        if let Some(header) = self.arithmetic()? {
            let condition = vec![Chain::of(Compound::Arithmetic(header).into())];
            return Ok(Compound::While { until: false, condition, body: self.loop_body()? });
        }
        let (names, items) = self.loop_header()?;
        Ok(Compound::For { names, items, body: self.loop_body()? })
    }

    /// The variables of a `for` loop, and its items.
    pub(super) fn loop_header(&mut self) -> Result<(Vec<String>, Vec<Word>)> {
        let mut names = Vec::new();
        loop {
            self.spend(1)?;
            names.push(self.take_while(is_name_char).to_owned());
            self.skip_blanks();
            if !self.is_zsh() || !self.rest.starts_with(is_name_char) || matches!(self.keyword(), "in" | "do")
            {
                break;
            }
        }
        if self.is_zsh() && self.eat("(") {
            return Ok((names, self.array()?));
        }
        self.skip_lines()?;
        Ok((names, if self.eat_keyword("in") { self.words()? } else { vec![all_arguments()] }))
    }

    /// The words up to the end of the command.
    pub(super) fn words(&mut self) -> Result<Vec<Word>> {
        let mut words = Vec::new();
        while self.at_word() || self.at_zsh_group() {
            words.push(self.word()?);
            self.skip_blanks();
        }
        Ok(words)
    }

    pub(super) fn loop_body(&mut self) -> Result<List> {
        self.skip_blanks();
        self.eat(";");
        self.skip_lines()?;
        if self.is_zsh() && !self.at_end_of_list() {
            return self.short_body();
        }
        if self.eat_keyword("{") {
            return self.list_until("}");
        }
        self.expect_keyword("do")?;
        self.list_until("done")
    }

    fn case(&mut self) -> Result<Compound> {
        let subject = self.word()?;
        self.skip_separators()?;
        let has_braces = self.is_zsh() && self.eat_keyword("{");
        if !has_braces {
            self.expect_keyword("in")?;
        }
        let (mut arms, mut falls_through) = (Vec::new(), false);
        loop {
            self.skip_separators()?;
            if self.eat_keyword(if has_braces { "}" } else { "esac" }) {
                return Ok(Compound::Case { subject, arms, falls_through });
            }
            arms.push((self.case_patterns()?, self.list()?));
            falls_through |= self.eat(";;&") || self.eat(";&") || self.eat(";|");
            self.eat(";;");
        }
    }

    fn case_patterns(&mut self) -> Result<Vec<Word>> {
        let mut patterns = Vec::new();
        if !self.at_group_of_pattern() {
            self.eat("(");
        }
        loop {
            self.skip_blanks();
            if !self.at_word() && !self.at_zsh_group() {
                return self.expected("a pattern or `esac`");
            }
            patterns.push(self.word()?);
            self.skip_blanks();
            if !self.eat("|") {
                return self.expect(")").map(|()| patterns);
            }
        }
    }

    fn test(&mut self) -> Result<Compound> {
        let mut words: Vec<Word> = Vec::new();
        loop {
            self.skip_lines()?;
            if self.eat_keyword("]]") {
                return Ok(Compound::Test(words));
            }
            self.spend(1)?;
            let operator = words.last().and_then(|word| bare_text(word));
            let is_operand = !words.is_empty() && !matches!(operator, Some("&&" | "||" | "!" | "("));
            words.push(if operator == Some("=~") {
                vec![Part::Opaque(Rc::new(self.parts(Context::Regex)?))]
            } else if self.at_word() || (is_operand && self.at_zsh_group()) {
                self.word()?
            } else if let Some(operator) =
                ["&&", "||", "(", ")", "<", ">"].into_iter().find(|token| self.eat(token))
            {
                vec![Part::Bare(operator.to_owned())]
            } else {
                return self.expected("]]");
            });
        }
    }

    /// `((…))`, unless the brackets turn out to be two subshells.
    pub(super) fn arithmetic(&mut self) -> Result<Option<Word>> {
        let Some(inside) = self.rest.strip_prefix("((") else { return Ok(None) };
        let Some((expression, after)) = split_at_closing(inside, b'(', b')') else {
            return self.expected("))");
        };
        let Some(rest) = after.strip_prefix(')') else { return Ok(None) };
        self.rest = rest;
        self.expanding_text(expression).map(Some)
    }
}

/// The text before and after the bracket that closes one which is already open.
pub(super) fn split_at_closing(text: &str, open: u8, close: u8) -> Option<(&str, &str)> {
    let mut depth = 0_usize;
    let mut bytes = text.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'\'' | b'"' => _ = bytes.find(|&(_, next)| next == byte),
            _ if byte == open => depth += 1,
            _ if byte == close && depth == 0 => return text.get(..at).zip(text.get(at + 1..)),
            _ if byte == close => depth -= 1,
            _ => {}
        }
    }
    None
}
