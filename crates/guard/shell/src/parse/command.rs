//! Simple commands, assignments and function definitions.

use std::rc::Rc;

use super::Parser;
use crate::error::Result;
use crate::syntax::{Assigned, Assignment, Node, Simple, Word, bare_text, is_name, is_name_char};

impl Parser<'_> {
    pub(super) fn command(&mut self) -> Result<Node> {
        if self.eat_keyword("function") {
            if self.is_zsh() && (self.keyword() == "{" || self.eat_empty_parentheses()) {
                return self.anonymous_function().map(Node::from);
            }
            let name = self.word()?;
            self.skip_blanks();
            self.eat_empty_parentheses();
            return self.function(&name);
        }
        if self.eat_keyword("coproc") {
            self.skip_coprocess_name();
        }
        let Some(compound) = self.compound()? else { return self.simple() };
        let mut redirects = Vec::new();
        loop {
            self.skip_blanks();
            match self.redirect()? {
                Some(redirect) => redirects.push(redirect),
                None => return Ok(Node::Compound(Box::new(compound), redirects)),
            }
        }
    }

    fn simple(&mut self) -> Result<Node> {
        let start = self.offset();
        let mut simple = Simple::default();
        let mut declares = false;
        loop {
            self.skip_blanks();
            if let Some(redirect) = self.redirect()? {
                simple.redirects.push(redirect);
            } else if !(self.at_word() || (!simple.words.is_empty() && self.at_zsh_group())) {
                break;
            } else if (simple.words.is_empty() || declares)
                && let Some(assignment) = self.assignment()?
            {
                if declares { &mut simple.declared } else { &mut simple.assignments }.push(assignment);
            } else {
                let from = simple.span.as_ref().map_or(self.offset(), |span| span.start);
                let word = self.word()?;
                simple.span = Some(from..self.offset());
                if simple.words.is_empty() {
                    self.skip_blanks();
                    if self.eat_empty_parentheses() {
                        return self.function(&word);
                    }
                    declares = matches!(
                        bare_text(&word),
                        Some("export" | "local" | "declare" | "typeset" | "readonly")
                    );
                }
                simple.words.push(word);
            }
        }
        if self.offset() == start { self.expected("a command") } else { Ok(Node::Simple(simple)) }
    }

    fn function(&mut self, name: &Word) -> Result<Node> {
        let Some(name) = bare_text(name) else { return self.expected("a function name") };
        self.skip_lines()?;
        Ok(Node::Function { name: name.to_owned(), body: Rc::new(self.nested(Self::command)?) })
    }

    pub(super) fn eat_empty_parentheses(&mut self) -> bool {
        let after = self
            .rest
            .strip_prefix('(')
            .and_then(|rest| rest.trim_start_matches([' ', '\t']).strip_prefix(')'));
        after.map(|rest| self.rest = rest).is_some()
    }

    /// A coprocess has a name only when a compound command follows.
    fn skip_coprocess_name(&mut self) {
        let before = self.rest;
        self.take_while(is_name_char);
        self.skip_blanks();
        if self.keyword() != "{" && !self.rest.starts_with('(') {
            self.rest = before;
        }
    }

    fn assignment(&mut self) -> Result<Option<Assignment>> {
        let before = self.rest;
        let name = self.take_while(is_name_char);
        let index =
            self.eat("[").then(|| self.take_while(|character| !matches!(character, ']' | '\n' | ' ')));
        let is_closed = index.is_none() || self.eat("]");
        let append = self.eat("+");
        if !(is_name(name) && is_closed && self.eat("=")) {
            self.rest = before;
            return Ok(None);
        }
        let index = index.map(|text| self.expanding_text(text)).transpose()?;
        let value =
            if self.eat("(") { Assigned::Array(self.array()?) } else { Assigned::Scalar(self.word()?) };
        Ok(Some(Assignment { name: name.to_owned(), index, append, value }))
    }

    pub(super) fn array(&mut self) -> Result<Vec<Word>> {
        let mut words = Vec::new();
        self.skip_lines()?;
        while self.at_word() || self.at_zsh_group() {
            words.push(self.word()?);
            self.skip_lines()?;
        }
        self.expect(")")?;
        Ok(words)
    }
}
