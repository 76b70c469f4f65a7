//! Blocks, branches and loops.

use super::expressions::Level;
use super::lexer::is_name;
use super::parser::Parser;
use crate::Language::{Perl, Php, Ruby};
use crate::syntax::{Flow, Node};

impl Parser<'_> {
    pub(super) fn statements(&mut self) -> Node {
        Node::Block(self.many(|_| false, Self::statement))
    }

    pub(super) fn statement(&mut self) -> Node {
        Node::At(self.line(), self.unplaced_statement().into())
    }

    pub(super) fn unplaced_statement(&mut self) -> Node {
        if self.language == Perl && self.word().starts_with(char::is_uppercase) && self.word_at(1) == ":" {
            // A label.
            self.advance();
            self.advance();
        }
        self.nested(|parser| {
            parser.definition().or_else(|| parser.compound()).unwrap_or_else(|| {
                let simple = parser.simple();
                if parser.language.has_bare_calls() { parser.modified(simple) } else { simple }
            })
        })
    }

    fn simple(&mut self) -> Node {
        if self.language != Ruby || self.word_at(1) != "," {
            return self.expression();
        }
        let names = self.many(|it| it.word() == "=" || it.word() == ";", |it| Node::name(it.take_word()));
        let names = Node::List(names);
        if self.at_assignment_sign() { self.assignment(names, |it| it.tuple(Level::Words)) } else { names }
    }

    /// `statement if condition` and its kin.
    fn modified(&mut self, statement: Node) -> Node {
        let word = if self.token().starts_line { "" } else { self.word() };
        if !matches!(word, "if" | "unless" | "while" | "until" | "for" | "foreach" | "rescue") {
            return statement;
        }
        self.advance();
        let head = self.expression();
        match word {
            "if" => Node::If(vec![(head, statement)]),
            "unless" => Node::If(vec![(Node::Not(head.into()), statement)]),
            "for" | "foreach" => Node::each(Node::name("$_"), head, statement),
            "rescue" => Node::Block(vec![Node::Try(statement.into()), Node::Maybe(head.into())]),
            _ => Self::repeat_while(head, statement),
        }
    }

    pub(super) fn compound(&mut self) -> Option<Node> {
        let read: fn(&mut Self) -> Node = match (self.word(), self.language) {
            ("if", _) | ("unless", Ruby | Perl) => Self::branches,
            ("while", _) | ("until", Ruby | Perl) => Self::while_loop,
            ("for", _) | ("foreach", Perl | Php) => Self::for_loop,
            ("try", Php) | ("begin", Ruby) => Self::attempt,
            ("switch", Php) | ("case", Ruby) => Self::switch,
            ("do", Php) => Self::optional_clause,
            ("{", Perl | Php) => Self::body,
            ("return" | "break" | "continue" | "throw", Php) => Self::jump,
            _ => return None,
        };
        Some(read(self))
    }

    /// The statements that belong to the head just read. Ruby's `end` is left for the caller.
    pub(super) fn body(&mut self) -> Node {
        if self.language == Ruby {
            _ = self.eat("then") || self.eat("do");
            let outside = std::mem::take(&mut self.leaves_do);
            let ends =
                |it: &Self| matches!(it.word(), "end" | "else" | "elsif" | "when" | "rescue" | "ensure");
            let statements = self.many(ends, Self::statement);
            self.leaves_do = outside;
            Node::Block(statements)
        } else if self.word() == "{" {
            self.bracketed(Self::statements)
        } else {
            let statement = self.statement();
            self.eat(";");
            statement
        }
    }

    /// A body, the clauses that handle its exceptions, and Ruby's `end`.
    pub(super) fn guarded_body(&mut self) -> Node {
        let mut parts = vec![Node::Try(self.body().into())];
        while matches!(self.word(), "catch" | "rescue" | "else" | "finally" | "ensure" | "when") {
            parts.push(self.optional_clause());
        }
        self.end();
        Node::Block(parts)
    }

    /// A body that is complete with Ruby's `end`.
    pub(super) fn closed_body(&mut self) -> Node {
        let body = self.body();
        if self.language != Ruby || self.eat("end") {
            return body;
        }
        Node::Block(vec![Node::Try(body.into()), self.guarded_body()])
    }

    fn end(&mut self) {
        _ = self.language == Ruby && self.eat("end");
    }

    /// A clause whose head says nothing that we use.
    fn optional_clause(&mut self) -> Node {
        let word = self.take_word();
        match self.language {
            Ruby if matches!(word, "rescue" | "when") => self.skip_to(&["then"]),
            Ruby => {}
            _ => self.skip_to(&["{"]),
        }
        Node::Maybe(self.body().into())
    }

    fn head(&mut self) -> Node {
        if self.language != Ruby && self.word() == "(" {
            return Node::Block(self.bracketed(|parser| parser.many(|_| false, Self::expression)));
        }
        let outside = std::mem::replace(&mut self.leaves_do, true);
        let head = self.expression();
        self.leaves_do = outside;
        head
    }

    fn branches(&mut self) -> Node {
        let mut branches = Vec::new();
        loop {
            let condition = match self.take_word() {
                "unless" => Node::Not(self.head().into()),
                "else" if self.language == Ruby || !self.eat("if") => {
                    branches.push((Node::Bool(true), self.body()));
                    break;
                }
                _ => self.head(),
            };
            branches.push((condition, self.body()));
            if !matches!(self.word(), "elsif" | "elseif" | "else") {
                break;
            }
        }
        self.end();
        Node::If(branches)
    }

    fn while_loop(&mut self) -> Node {
        self.advance();
        let head = self.head();
        Self::repeat_while(head, self.closed_body())
    }

    /// Perl's `while (<FILE>)` puts the line in `$_`, which no other language reads.
    fn repeat_while(condition: Node, body: Node) -> Node {
        Node::repeat(Node::assign(Node::name("$_"), condition), body)
    }

    fn for_loop(&mut self) -> Node {
        self.advance();
        let (target, source) = match self.language {
            Ruby => {
                let target = self.tuple(Level::Comparison);
                self.eat("in");
                (target, self.head())
            }
            Perl => {
                self.eat("my");
                let target = if is_name(self.word()) { self.take_word() } else { "$_" };
                (Node::name(target), self.atom())
            }
            _ => self.bracketed(Self::loop_head),
        };
        Node::each(target, source, self.closed_body())
    }

    /// The target and source in PHP's `($list as $x)` or `(start; test; step)`.
    fn loop_head(&mut self) -> (Node, Node) {
        let first = self.expression();
        if !self.eat("as") {
            let rest = self.many(|_| false, Self::expression);
            return (Node::Unknown, Node::derived([first].into_iter().chain(rest).collect()));
        }
        match self.item() {
            Node::Pair(_, value) => (*value, first),
            target => (target, first),
        }
    }

    fn attempt(&mut self) -> Node {
        self.advance();
        self.guarded_body()
    }

    fn switch(&mut self) -> Node {
        self.advance();
        let subject = if self.at_statement_end() { Node::Unknown } else { self.head() };
        let arms = if self.language == Ruby {
            self.guarded_body()
        } else {
            let arm = |parser: &mut Self| {
                if matches!(parser.word(), "case" | "default") {
                    parser.skip_to(&[":"]);
                    parser.advance();
                    return Node::Nothing;
                }
                Node::maybe(parser.statement())
            };
            Node::Block(self.bracketed(|parser| parser.many(|_| false, arm)))
        };
        Node::Block(vec![subject, arms])
    }

    pub(super) fn jump(&mut self) -> Node {
        let word = self.take_word();
        let has_value = !self.at_statement_end() && !matches!(self.word(), "if" | "unless" | "end");
        let value = if has_value { self.tuple(Level::Words) } else { Node::Nothing };
        let flow = match word {
            "return" => Flow::Return,
            "break" | "last" => Flow::Break,
            "continue" | "next" => Flow::Continue,
            _ => Flow::Raise,
        };
        Node::Jump(flow, value.into())
    }
}
