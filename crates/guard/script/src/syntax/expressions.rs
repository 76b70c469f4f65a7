//! Operators, calls and member access.

use super::lexer::{Kind, is_name};
use super::parser::Parser;
use super::tree::{Link, Node, Operator};
use crate::Language::{JavaScript, Perl, Php, Python, Ruby};

/// How tightly an operator binds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Loosest,
    /// `and` and `or` in Ruby, Perl and PHP.
    Words,
    Assignment,
    Conditional,
    Or,
    And,
    Comparison,
    Bits,
    Sum,
    Product,
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Node {
        self.above(Level::Loosest)
    }

    /// An expression whose operators all bind tighter than `floor`.
    pub(super) fn above(&mut self, floor: Level) -> Node {
        self.nested(|parser| {
            let mut left = parser.operand();
            loop {
                if parser.token().starts_line && parser.language != JavaScript {
                    return left;
                }
                if let Some((operator, level)) = parser.binary_operator().filter(|(_, level)| *level > floor)
                {
                    let word = parser.take_word();
                    let negated = word == "is" && parser.eat("not") || word == "not" && parser.eat("in");
                    let operator = if negated && word == "is" { Operator::NotEqual } else { operator };
                    left = left.linked(Link::Binary(operator, parser.above(level)));
                } else if floor < Level::Conditional && parser.at_conditional() && parser.deepen() {
                    left = parser.conditional(left);
                } else if parser.at_assignment() && parser.deepen() {
                    left = parser.assignment(left, |parser| parser.above(Level::Words));
                } else {
                    return left;
                }
            }
        })
    }

    fn binary_operator(&self) -> Option<(Operator, Level)> {
        Some(match (self.word(), self.language) {
            ("or", Python) | ("||" | "??", _) | ("//", Perl) => (Operator::Or, Level::Or),
            ("and", Python) | ("&&", _) => (Operator::And, Level::And),
            ("or", Ruby | Perl | Php) => (Operator::Or, Level::Words),
            ("and", Ruby | Perl | Php) => (Operator::And, Level::Words),
            ("==" | "===", _) | ("is", Python) | ("eq", Perl) => (Operator::Equal, Level::Comparison),
            ("!=" | "!==", _) | ("ne", Perl) => (Operator::NotEqual, Level::Comparison),
            ("<", _) => (Operator::Less, Level::Comparison),
            (">", _) => (Operator::Greater, Level::Comparison),
            ("in", Python | JavaScript) => (Operator::In, Level::Comparison),
            ("not", Python) => (Operator::NotIn, Level::Comparison),
            ("=~", _) => (Operator::Matches, Level::Comparison),
            ("<=" | ">=" | "<=>" | "!~" | "instanceof", _) => (Operator::Compare, Level::Comparison),
            ("as" | "satisfies", JavaScript) => (Operator::Cast, Level::Comparison),
            ("<<", _) => (Operator::Append, Level::Bits),
            ("|" | "&" | "^" | ">>" | "..", _) => (Operator::Other, Level::Bits),
            ("+", _) | (".", Perl | Php) => (Operator::Add, Level::Sum),
            ("-", _) => (Operator::Other, Level::Sum),
            ("/", _) => (Operator::Divide, Level::Product),
            ("%", _) => (Operator::Format, Level::Product),
            ("*" | "**" | "//", _) | ("x", Perl) | ("@", Python) => (Operator::Other, Level::Product),
            _ => return None,
        })
    }

    fn at_conditional(&self) -> bool {
        self.word() == if self.language == Python { "if" } else { "?" }
    }

    fn conditional(&mut self, left: Node) -> Node {
        self.advance();
        let middle = self.above(Level::Words);
        let has_else = self.eat(if self.language == Python { "else" } else { ":" });
        let otherwise = if has_else { self.above(Level::Assignment) } else { Node::Unknown };
        let branch = if self.language == Python { (middle, left) } else { (left, middle) };
        Node::If(vec![branch, (Node::Bool(true), otherwise)])
    }

    /// Python's assignments are statements, except for `:=`.
    fn at_assignment(&self) -> bool {
        if self.language == Python { self.word() == ":=" } else { self.at_assignment_sign() }
    }

    pub(super) fn at_assignment_sign(&self) -> bool {
        let word = self.word();
        word.ends_with('=') && !matches!(word, "==" | "===" | "!=" | "!==" | "<=" | ">=")
    }

    pub(super) fn assignment(&mut self, target: Node, value: impl FnOnce(&mut Self) -> Node) -> Node {
        let operator = match self.take_word() {
            "=" | ":=" => None,
            "+=" | ".=" => Some(Operator::Add),
            "/=" => Some(Operator::Divide),
            "||=" | "??=" | "//=" => Some(Operator::Or),
            _ => Some(Operator::Other),
        };
        Node::Assign { target: target.into(), operator, value: value(self).into() }
    }

    fn operand(&mut self) -> Node {
        let (word, language) = (self.word(), self.language);
        let is_file_test = language == Perl && matches!(self.word_at(1), "e" | "f" | "d" | "r" | "w" | "s");
        let (floor, wrap): (Level, fn(Node) -> Node) = match (word, language) {
            ("!", _) => (Level::Product, |node| Node::Not(node.into())),
            ("not", Python | Ruby | Perl) => (Level::And, |node| Node::Not(node.into())),
            ("...", _) | ("*" | "**", Python | Ruby) => (Level::Assignment, |node| Node::Spread(node.into())),
            ("-", _) if is_file_test => {
                self.advance();
                (Level::Product, |node| Node::call("-e", vec![node]))
            }
            ("-", _) => (Level::Product, |node| match node {
                Node::Number(number) => Node::Number(-number),
                other => Node::Block(vec![other, Node::Unknown]),
            }),
            ("++", _) => (Level::Product, |node| Node::assign(node, Node::Unknown)),
            ("typeof" | "delete" | "void", JavaScript) => {
                (Level::Product, |node| Node::Block(vec![node, Node::Unknown]))
            }
            ("+" | "~" | "\\" | "&" | "@" | "await" | "async", _) | ("new", JavaScript | Php) => {
                (Level::Product, |node| node)
            }
            _ => {
                let atom = self.atom();
                return self.postfixes(atom);
            }
        };
        self.advance();
        wrap(self.above(floor))
    }

    fn postfixes(&mut self, mut node: Node) -> Node {
        loop {
            let (token, word, language) = (self.token(), self.word(), self.language);
            let is_dot = matches!(word, "?." | "&." | "::") || word == "." && !language.has_sigils();
            let is_arrow = matches!(word, "->" | "?->") && language.has_sigils();
            let is_attached = !token.spaced || !language.has_bare_calls();
            node = match word {
                _ if is_dot || is_arrow => self.member(node),
                _ if token.starts_line => return node,
                "(" if is_attached => node.called(self.arguments()),
                "[" if is_attached => node.linked(self.bracketed(Self::subscript)),
                "{" if language == Perl && !token.spaced => node.linked(self.bracketed(Self::hash_key)),
                "{" if language == Ruby => node.with_block(self.ruby_block()),
                "do" if language == Ruby && !self.leaves_do => node.with_block(self.ruby_block()),
                "!" if language == JavaScript => {
                    self.advance();
                    node
                }
                "++" => {
                    self.advance();
                    return Node::assign(node, Node::Unknown);
                }
                _ if language == JavaScript && !token.spaced && matches!(token.kind, Kind::Text(_)) => {
                    node.called(vec![self.atom()])
                }
                _ => return node,
            };
        }
    }

    fn member(&mut self, owner: Node) -> Node {
        self.advance();
        self.eat("#");
        if !is_name(self.word()) {
            return owner;
        }
        let name = self.take_word();
        let member = owner.linked(Link::Member(name.into()));
        let is_called = self.language.has_bare_calls()
            && !name.starts_with(char::is_uppercase)
            && !self.at_assignment_sign()
            && self.word() != "(";
        match (is_called, self.language) {
            (true, Ruby) if self.at_bare_argument() => member.called(self.bare_arguments()),
            (true, _) => member.called(Vec::new()),
            (false, _) => member,
        }
    }

    fn subscript(&mut self) -> Link {
        let bound = |parser: &mut Self| {
            if parser.at_end() || parser.word() == ":" { Node::Nothing } else { parser.above(Level::Words) }
        };
        let start = bound(self);
        if self.eat(":") { Link::Slice(start, bound(self)) } else { Link::Index(start) }
    }

    fn hash_key(&mut self) -> Link {
        let is_bare = self.word().starts_with(char::is_alphabetic) && self.ahead(1).kind == Kind::End;
        Link::Index(if is_bare { Node::text(self.word()) } else { self.expression() })
    }

    pub(super) fn arguments(&mut self) -> Vec<Node> {
        self.bracketed(|parser| parser.many(|_| false, Self::item))
    }

    /// An argument or an element, which may be named or be a comprehension.
    pub(super) fn item(&mut self) -> Node {
        let is_named = match (self.word_at(1), self.language) {
            ("=", Python) | (":", Ruby | Php | JavaScript) | ("=>", Perl) => is_name(self.word()),
            _ => false,
        };
        let first = if is_named && !self.word().starts_with('$') {
            Node::text(self.take_word())
        } else {
            self.above(Level::Words)
        };
        let item = if matches!(self.word(), "=" | ":" | "=>") {
            self.advance();
            Node::pair(first, self.above(Level::Words))
        } else {
            first
        };
        if self.language == Python && matches!(self.word(), "for" | "async") {
            Node::Collect(self.clauses(item).into())
        } else {
            item
        }
    }

    fn clauses(&mut self, element: Node) -> Node {
        self.nested(|parser| {
            parser.eat("async");
            if parser.eat("for") {
                let target = parser.tuple(Level::Comparison);
                parser.eat("in");
                let source = parser.above(Level::Conditional);
                Node::each(target, source, parser.clauses(element))
            } else if parser.eat("if") {
                Node::If(vec![(parser.above(Level::Conditional), parser.clauses(element))])
            } else {
                Node::Yield(element.into())
            }
        })
    }

    /// One expression, or a list if commas follow it.
    pub(super) fn tuple(&mut self, floor: Level) -> Node {
        let first = self.above(floor);
        if self.word() != "," {
            return first;
        }
        let mut items = vec![first];
        while self.eat(",") && !self.at_statement_end() && !matches!(self.word(), "=" | "in") {
            items.push(self.above(floor));
        }
        Node::List(items)
    }

    /// Whether what comes next is the first argument of a call without parentheses.
    pub(super) fn at_bare_argument(&self) -> bool {
        let token = self.token();
        match token.kind {
            _ if token.starts_line => false,
            Kind::Word(
                "if" | "unless" | "while" | "until" | "for" | "foreach" | "do" | "end" | "then" | "and"
                | "or" | "rescue" | "else" | "in",
            ) => false,
            Kind::Word("eq" | "ne" | "x") if self.language == Perl => false,
            Kind::Word("[" | "(" | "!" | "\\") => token.spaced,
            Kind::Word("*" | "-" | "&") => token.spaced && !self.ahead(1).spaced,
            Kind::Word(word) => is_name(word),
            _ => true,
        }
    }

    pub(super) fn bare_arguments(&mut self) -> Vec<Node> {
        let outside = std::mem::replace(&mut self.leaves_do, true);
        let mut arguments = vec![self.item()];
        while self.eat(",") {
            arguments.push(self.item());
        }
        self.leaves_do = outside;
        arguments
    }
}
