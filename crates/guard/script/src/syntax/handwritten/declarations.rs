//! Functions, classes, variables and imports.

use super::expressions::Level;
use super::lexer::is_name;
use super::parser::Parser;
use crate::Language::{Perl, Php, Ruby};
use crate::syntax::Node;

impl Parser<'_> {
    pub(super) fn definition(&mut self) -> Option<Node> {
        while matches!(self.word(), "public" | "protected" | "private" | "static" | "final" | "abstract")
            && is_name(self.word_at(1))
        {
            self.advance();
        }
        let is_named = is_name(self.word_at(1));
        let read: fn(&mut Self) -> Node = match (self.word(), self.language) {
            ("def", Ruby) => Self::named_function,
            ("function", Php) | ("sub", Perl) if is_named => Self::named_function,
            ("class", Ruby | Php) | ("module", Ruby) => Self::class,
            ("use" | "no" | "package", Perl) | ("use" | "namespace", Php) if is_named => Self::pragma,
            _ => return None,
        };
        Some(read(self))
    }

    fn pragma(&mut self) -> Node {
        let (keyword, name) = (self.take_word(), self.word());
        self.skip_to(if keyword == "use" { &[] } else { &["{"] });
        let is_version = name.trim_start_matches('v').starts_with(|first: char| first.is_ascii_digit());
        if keyword == "use" && !is_version { Node::Import(name.into()) } else { Node::Nothing }
    }

    fn named_function(&mut self) -> Node {
        self.advance();
        let mut name = self.take_word();
        if self.eat(".") {
            name = self.take_word();
        }
        Node::declare(Node::name(name), self.function_tail())
    }

    /// The parameters and body of a function.
    fn function_tail(&mut self) -> Node {
        let parameters = match self.word() {
            "(" => self.bracketed(|parser| parser.parameters("")),
            _ if self.language == Ruby => {
                self.many(|it| it.at_statement_end() || it.word() == "=", Self::parameter)
            }
            _ => Vec::new(),
        };
        if self.language != Ruby {
            self.skip_to(&["{", "=>"]);
        }
        let is_expression = self.eat(if self.language == Ruby { "=" } else { "=>" });
        Node::function(parameters, if is_expression { self.above(Level::Words) } else { self.closed_body() })
    }

    pub(super) fn anonymous_function(&mut self) -> Node {
        if self.take_word() != "->" {
            return self.function_tail();
        }
        let parameters = if self.word() == "(" { self.arguments() } else { Vec::new() };
        Node::function(
            parameters,
            if self.word() == "{" { self.bracketed(Self::statements) } else { self.closed_body() },
        )
    }

    pub(super) fn ruby_block(&mut self) -> Node {
        let parameters = |parser: &mut Self| {
            let parameters = if parser.eat("|") { parser.parameters("|") } else { vec![Node::name("it")] };
            parser.eat("|");
            parameters
        };
        if self.word() == "{" {
            return self.bracketed(|parser| Node::function(parameters(parser), parser.statements()));
        }
        self.advance();
        Node::function(parameters(self), self.closed_body())
    }

    fn parameters(&mut self, end: &str) -> Vec<Node> {
        self.many(
            |parser| !end.is_empty() && parser.word() == end,
            |parser| {
                while parser.language == Php && !parser.at_end() && !parser.word().starts_with('$') {
                    parser.advance();
                }
                let parameter = parser.parameter();
                parser.skip_to(&["=", ",", "|"]);
                if parser.eat("=") { Node::assign(parameter, parser.above(Level::Bits)) } else { parameter }
            },
        )
    }

    fn parameter(&mut self) -> Node {
        if matches!(self.word(), "*" | "**" | "...") && is_name(self.word_at(1)) {
            self.advance();
            return Node::spread(Node::name(self.take_word()));
        }
        if is_name(self.word()) { Node::name(self.take_word()) } else { self.nested(Self::atom) }
    }

    fn class(&mut self) -> Node {
        self.advance();
        let name = if is_name(self.word()) { Node::name(self.take_word()) } else { Node::Unknown };
        self.skip_to(&["{"]);
        Node::declare(name, Node::Class(self.closed_body().into()))
    }

    /// Perl's `my`, a pattern, and perhaps its value.
    pub(super) fn declaration(&mut self) -> Node {
        self.advance();
        let target = self.nested(Self::atom);
        Node::declare(target, if self.eat("=") { self.above(Level::Words) } else { Node::Unknown })
    }
}
