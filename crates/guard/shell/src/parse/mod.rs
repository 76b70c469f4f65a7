//! A recursive-descent parser for bash.
//!
//! Every place where bash would run a command becomes a node, including heredocs, `${x:-…}`,
//! `[[ ]]`, arithmetic and nested backticks. It never backtracks over more than a token.

mod command;
mod compound;
mod cursor;
mod parameter;
mod redirect;
mod word;

use std::rc::Rc;

use redirect::PendingHeredoc;

use crate::error::{Error, Result};
use crate::limits::{COMMAND_COST, MAX_SOURCE_BYTES, MAX_SYNTAX_PIECES};
use crate::syntax::{Chain, Connector, List, Part, Pipeline};

/// The commands before the first fault, and that fault. Bash runs those lines before it complains.
pub(crate) fn parse(source: &str) -> (List, Option<Error>) {
    let mut list = List::new();
    let fault = if source.len() > MAX_SOURCE_BYTES {
        Err(Error::TooLong)
    } else {
        Parser::new(source, 0, MAX_SYNTAX_PIECES).program(&mut list)
    };
    (list, fault.err())
}

/// Whether `source` is shell text at all.
pub fn check(source: &str) -> Result<()> {
    parse(source).1.map_or(Ok(()), Err)
}

struct Parser<'a> {
    source: &'a str,
    rest: &'a str,
    depth: usize,
    pieces_left: usize,
    heredocs: Vec<PendingHeredoc>,
}

impl<'a> Parser<'a> {
    fn new(source: &'a str, depth: usize, pieces_left: usize) -> Self {
        Self { source, rest: source, depth, pieces_left, heredocs: Vec::new() }
    }

    fn program(&mut self, list: &mut List) -> Result<()> {
        self.chains(list)?;
        if self.rest.is_empty() { self.read_heredocs() } else { self.expected("a command") }
    }

    /// Commands up to whatever closes the construct around them.
    fn list(&mut self) -> Result<List> {
        let mut list = List::new();
        self.nested(|parser| parser.chains(&mut list))?;
        Ok(list)
    }

    fn chains(&mut self, list: &mut List) -> Result<()> {
        loop {
            self.skip_lines()?;
            if self.at_end_of_list() {
                return Ok(());
            }
            let mut chain = self.chain()?;
            chain.background = self.eat("&");
            let is_separated =
                chain.background || self.rest.starts_with('\n') || self.at_end_of_list() || self.eat(";");
            list.push(chain);
            if !is_separated {
                return self.expected("`;` or a new line");
            }
        }
    }

    fn at_end_of_list(&self) -> bool {
        self.rest.is_empty()
            || [")", ";;", ";&"].iter().any(|token| self.rest.starts_with(token))
            || matches!(self.keyword(), "then" | "elif" | "else" | "fi" | "do" | "done" | "esac" | "}")
    }

    fn chain(&mut self) -> Result<Chain> {
        let mut chain = Chain { first: self.pipeline()?, rest: Vec::new(), background: false };
        loop {
            let connector = if self.eat("&&") {
                Connector::And
            } else if self.eat("||") {
                Connector::Or
            } else {
                return Ok(chain);
            };
            self.skip_lines()?;
            chain.rest.push((connector, self.pipeline()?));
        }
    }

    fn pipeline(&mut self) -> Result<Pipeline> {
        let mut pipeline = Pipeline { negated: false, stages: Vec::with_capacity(1) };
        loop {
            if self.eat_keyword("!") {
                pipeline.negated = !pipeline.negated;
            } else if self.eat_keyword("time") {
                self.eat_keyword("-p");
                self.eat_keyword("--");
            } else {
                break;
            }
        }
        loop {
            self.spend(COMMAND_COST)?;
            pipeline.stages.push(self.command()?);
            self.skip_blanks();
            if self.rest.starts_with("||") || !(self.eat("|&") || self.eat("|")) {
                return Ok(pipeline);
            }
            self.skip_lines()?;
        }
    }

    /// What follows `$(`, `<(` or `>(`.
    fn substitution(&mut self, make: fn(Rc<List>) -> Part) -> Result<Part> {
        // A new line in here does not start the bodies of heredocs that were opened outside.
        let outer = std::mem::take(&mut self.heredocs);
        let list = self.list()?;
        let unread = std::mem::replace(&mut self.heredocs, outer);
        self.heredocs.extend(unread);
        self.expect(")")?;
        Ok(make(Rc::new(list)))
    }
}
