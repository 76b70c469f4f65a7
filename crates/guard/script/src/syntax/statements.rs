//! Blocks, branches and loops.

use super::Blocks;
use super::expressions::Level;
use super::lexer::is_name;
use super::parser::Parser;
use super::tree::{Flow, Node};
use crate::Language::{JavaScript, Perl, Php, Python, Ruby};

impl Parser<'_> {
    pub(super) fn statements(&mut self) -> Node {
        Node::Block(self.many(|_| false, Self::statement))
    }

    pub(super) fn statement(&mut self) -> Node {
        self.nested(|parser| {
            parser.definition().or_else(|| parser.compound()).unwrap_or_else(|| {
                let simple = parser.simple();
                if parser.language.has_bare_calls() { parser.modified(simple) } else { simple }
            })
        })
    }

    fn simple(&mut self) -> Node {
        let assigns_tuples = self.language == Python || self.language == Ruby && self.word_at(1) == ",";
        if !assigns_tuples {
            return self.expression();
        }
        let first = if self.language == Ruby {
            Node::List(self.many(|it| it.word() == "=" || it.word() == ";", |it| Node::name(it.take_word())))
        } else {
            self.tuple(Level::Loosest)
        };
        if matches!(first, Node::Name(_)) && self.word() == ":" {
            self.skip_to(&["="]);
        }
        if self.at_assignment_sign() { self.assignment(first, |it| it.nested(Self::simple)) } else { first }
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
            ("try", Python | JavaScript | Php) | ("begin", Ruby) => Self::attempt,
            ("with", Python) => Self::with,
            ("switch", JavaScript | Php) | ("case", Ruby) => Self::switch,
            ("match" | "case", Python) if self.ahead(1).spaced && !matches!(self.word_at(1), "=" | "+=") => {
                Self::optional_clause
            }
            ("else", Python) | ("do", JavaScript | Php) => Self::optional_clause,
            ("{", JavaScript | Perl | Php) => Self::body,
            ("return" | "break" | "continue" | "throw", Python | JavaScript | Php)
            | ("raise" | "yield", Python) => Self::jump,
            _ => return None,
        };
        Some(read(self))
    }

    /// The statements that belong to the head just read. Ruby's `end` is left for the caller.
    pub(super) fn body(&mut self) -> Node {
        match self.language.blocks() {
            Blocks::Braced if self.word() == "{" => self.bracketed(Self::statements),
            Blocks::Braced => {
                let statement = self.statement();
                self.eat(";");
                statement
            }
            Blocks::Indented => {
                self.skip_to(&[":"]);
                self.eat(":");
                let first = self.token();
                let is_outside = |parser: &Self| {
                    parser.token().starts_line && (!first.starts_line || parser.token().indent < first.indent)
                };
                Node::Block(self.many(is_outside, Self::statement))
            }
            Blocks::Ended => {
                _ = self.eat("then") || self.eat("do");
                let outside = std::mem::take(&mut self.leaves_do);
                let ends =
                    |it: &Self| matches!(it.word(), "end" | "else" | "elsif" | "when" | "rescue" | "ensure");
                let statements = self.many(ends, Self::statement);
                self.leaves_do = outside;
                Node::Block(statements)
            }
        }
    }

    /// A body, the clauses that handle its exceptions, and Ruby's `end`.
    pub(super) fn guarded_body(&mut self, indent: usize) -> Node {
        let mut parts = vec![Node::Try(self.body().into())];
        while self.continues(indent, &["except", "catch", "rescue", "else", "finally", "ensure", "when"]) {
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
        Node::Block(vec![Node::Try(body.into()), self.guarded_body(0)])
    }

    fn end(&mut self) {
        _ = self.language == Ruby && self.eat("end");
    }

    /// Whether one of `words` comes next and belongs to the statement that began at `indent`.
    fn continues(&self, indent: usize, words: &[&str]) -> bool {
        words.contains(&self.word()) && (self.language != Python || self.token().indent == indent)
    }

    /// A clause whose head says nothing that we use.
    fn optional_clause(&mut self) -> Node {
        let word = self.take_word();
        match self.language.blocks() {
            Blocks::Braced => self.skip_to(&["{"]),
            Blocks::Ended if matches!(word, "rescue" | "when") => self.skip_to(&["then"]),
            _ => {}
        }
        Node::Maybe(self.body().into())
    }

    fn head(&mut self) -> Node {
        if self.language.blocks() == Blocks::Braced && self.word() == "(" {
            return Node::Block(self.bracketed(|parser| parser.many(|_| false, Self::expression)));
        }
        let outside = std::mem::replace(&mut self.leaves_do, true);
        let head = self.expression();
        self.leaves_do = outside;
        head
    }

    fn branches(&mut self) -> Node {
        let indent = self.token().indent;
        let mut branches = Vec::new();
        loop {
            let condition = match self.take_word() {
                "unless" => Node::Not(self.head().into()),
                "else" if self.language.blocks() != Blocks::Braced || !self.eat("if") => {
                    branches.push((Node::Bool(true), self.body()));
                    break;
                }
                _ => self.head(),
            };
            branches.push((condition, self.body()));
            if !self.continues(indent, &["elif", "elsif", "elseif", "else"]) {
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
        self.eat("await");
        let (target, source) = match self.language {
            Python | Ruby => {
                let target = self.tuple(Level::Comparison);
                self.eat("in");
                (target, if self.language == Ruby { self.head() } else { self.tuple(Level::Loosest) })
            }
            Perl => {
                self.eat("my");
                let target = if is_name(self.word()) { self.take_word() } else { "$_" };
                (Node::name(target), self.atom())
            }
            JavaScript | Php if self.word() == "(" => self.bracketed(Self::loop_head),
            JavaScript | Php => return Node::Unknown,
        };
        Node::each(target, source, self.closed_body())
    }

    /// The target and source in `(const x of list)`, `($list as $x)` or `(start; test; step)`.
    fn loop_head(&mut self) -> (Node, Node) {
        _ = self.eat("const") || self.eat("let") || self.eat("var");
        let first = self.above(Level::Comparison);
        match self.take_word() {
            "of" => (first, self.expression()),
            "in" => (first, Node::call("Object.keys", vec![self.expression()])),
            "as" => match self.item() {
                Node::Pair(_, value) => (*value, first),
                target => (target, first),
            },
            _ => match first {
                Node::Assign { target, .. } => (*target, Node::Unknown),
                _ => (Node::Unknown, Node::Unknown),
            },
        }
    }

    fn attempt(&mut self) -> Node {
        let indent = self.token().indent;
        self.advance();
        self.guarded_body(indent)
    }

    fn with(&mut self) -> Node {
        self.advance();
        let item = |parser: &mut Self| {
            let value = parser.expression();
            if parser.eat("as") { Node::assign(parser.above(Level::Comparison), value) } else { value }
        };
        let mut parts = if self.word() == "(" && self.word_at(self.width()) == ":" {
            self.bracketed(|parser| parser.many(|_| false, item))
        } else {
            self.many(|parser| parser.word() == ":" || parser.token().starts_line, item)
        };
        parts.push(Node::Try(self.body().into()));
        Node::Closing(Node::Block(parts).into())
    }

    fn switch(&mut self) -> Node {
        self.advance();
        let subject = if self.at_statement_end() { Node::Unknown } else { self.head() };
        let arms = if self.language == Ruby {
            self.guarded_body(0)
        } else {
            let arm = |parser: &mut Self| Node::Maybe(parser.statement().into());
            Node::Block(self.bracketed(|parser| parser.many(|_| false, arm)))
        };
        Node::Block(vec![subject, arms])
    }

    pub(super) fn jump(&mut self) -> Node {
        let word = self.take_word();
        let has_value = !self.at_statement_end() && !matches!(self.word(), "if" | "unless" | "end");
        let value = if has_value { self.tuple(Level::Words) } else { Node::Nothing };
        let flow = match word {
            "yield" => return Node::Maybe(Node::Jump(Flow::Return, Node::List(vec![value]).into()).into()),
            "return" => Flow::Return,
            "break" | "last" => Flow::Break,
            "continue" | "next" => Flow::Continue,
            _ => Flow::Raise,
        };
        Node::Jump(flow, value.into())
    }
}
