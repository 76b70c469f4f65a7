//! A recursive-descent parser for bash and zsh.
//!
//! Every place where bash would run a command becomes a node, including heredocs, `${x:-…}`,
//! `[[ ]]`, arithmetic and nested backticks. It never backtracks over more than a token.

mod command;
mod compound;
mod cursor;
mod parameter;
mod redirect;
mod word;
mod zsh;

use std::rc::Rc;

use redirect::PendingHeredoc;

use crate::Dialect;
use crate::error::{Error, Result};
use crate::limits::{MAX_COMMANDS, MAX_SOURCE_BYTES, MAX_SYNTAX_PIECES};
use crate::syntax::{Chain, Connector, List, Part, Pipeline};

pub(crate) struct Parsed {
    /// The commands before the first fault. A shell runs those lines before it complains.
    pub(crate) list: List,
    pub(crate) fault: Option<Error>,
    pub(crate) commands: usize,
}

pub(crate) fn parse(source: &str, dialect: Dialect) -> Parsed {
    let mut list = List::new();
    let mut parser = Parser {
        source,
        rest: source,
        dialect,
        depth: 0,
        commands: 0,
        pieces_left: MAX_SYNTAX_PIECES,
        heredocs: Vec::new(),
    };
    let done = if source.len() > MAX_SOURCE_BYTES { Err(Error::TooLong) } else { parser.program(&mut list) };
    Parsed { list, fault: done.err(), commands: parser.commands }
}

/// Whether `source` is shell text at all.
pub fn check(source: &str) -> Result<()> {
    parse(source, Dialect::Bash).fault.map_or(Ok(()), Err)
}

struct Parser<'a> {
    source: &'a str,
    rest: &'a str,
    dialect: Dialect,
    depth: usize,
    commands: usize,
    pieces_left: usize,
    heredocs: Vec<PendingHeredoc>,
}

impl Parser<'_> {
    fn is_zsh(&self) -> bool {
        self.dialect == Dialect::Zsh
    }

    fn program(&mut self, list: &mut List) -> Result<()> {
        self.separated_chains(list)?;
        if self.rest.is_empty() { self.read_heredocs() } else { self.expected("a command") }
    }

    /// Commands up to whatever closes the construct around them.
    fn list(&mut self) -> Result<List> {
        let mut list = List::new();
        self.nested(|parser| parser.separated_chains(&mut list))?;
        Ok(list)
    }

    /// What `if` and `while` test. In zsh, the body may follow with nothing between.
    fn condition(&mut self) -> Result<List> {
        let mut list = List::new();
        let chains = if self.is_zsh() { Self::chains } else { Self::separated_chains };
        self.nested(|parser| chains(parser, &mut list))?;
        Ok(list)
    }

    fn separated_chains(&mut self, list: &mut List) -> Result<()> {
        self.chains(list)?;
        if self.at_end_of_list() { Ok(()) } else { self.expected("`;` or a new line") }
    }

    /// Stops at the end of the list, or after a chain that no separator follows.
    fn chains(&mut self, list: &mut List) -> Result<()> {
        loop {
            self.skip_separators()?;
            if self.at_end_of_list() {
                return Ok(());
            }
            let mut chain = self.chain()?;
            chain.background = (self.is_zsh() && (self.eat("&!") || self.eat("&|"))) || self.eat("&");
            let is_separated =
                chain.background || self.rest.starts_with('\n') || self.at_end_of_list() || self.eat(";");
            list.push(chain);
            if !is_separated {
                return Ok(());
            }
        }
    }

    fn at_end_of_list(&self) -> bool {
        self.rest.is_empty()
            || [")", ";;", ";&"].iter().any(|token| self.rest.starts_with(token))
            || matches!(self.keyword(), "then" | "elif" | "else" | "fi" | "do" | "done" | "esac" | "}")
            || (self.is_zsh() && (self.rest.starts_with(";|") || self.keyword() == "end"))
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
            if self.commands == MAX_COMMANDS {
                return Err(Error::TooMuchWork);
            }
            self.commands += 1;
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
