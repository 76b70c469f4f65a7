//! Operators, calls and member access.

use super::lexer::{Kind, is_name};
use super::parser::Parser;
use crate::Language::{Perl, Php, Ruby};
use crate::syntax::{Link, Node, Operator};

/// How tightly an operator binds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Loosest,
    /// `and` and `or`.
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
                if parser.token().starts_line {
                    return left;
                }
                if let Some((operator, level)) = parser.binary_operator().filter(|(_, level)| *level > floor)
                {
                    parser.advance();
                    left = left.linked(Link::Binary(operator, parser.above(level)));
                } else if floor < Level::Conditional && parser.word() == "?" && parser.deepen() {
                    left = parser.conditional(left);
                } else if parser.at_assignment_sign() && parser.deepen() {
                    left = parser.assignment(left, |parser| parser.above(Level::Words));
                } else {
                    return left;
                }
            }
        })
    }

    fn binary_operator(&self) -> Option<(Operator, Level)> {
        let word = self.word();
        let common = |level| (Operator::of(word), level);
        Some(match (word, self.language) {
            ("or" | "xor", _) => (Operator::Or, Level::Words),
            ("and", _) => (Operator::And, Level::Words),
            ("||" | "??", _) | ("//", Perl) => (Operator::Or, Level::Or),
            ("&&", _) => common(Level::And),
            ("eq", Perl) => (Operator::Equal, Level::Comparison),
            ("ne", Perl) => (Operator::NotEqual, Level::Comparison),
            ("lt" | "gt" | "le" | "ge" | "cmp", Perl) | ("instanceof", Php) => {
                (Operator::Compare, Level::Comparison)
            }
            ("==" | "===" | "!=" | "!==" | "<" | ">" | "<=" | ">=" | "<=>" | "=~" | "!~", _) => {
                common(Level::Comparison)
            }
            ("<<" | "|" | "&" | "^" | ">>" | "..", _) | ("...", Ruby | Perl) => common(Level::Bits),
            (".", Perl | Php) => (Operator::Add, Level::Sum),
            ("+" | "-", _) => common(Level::Sum),
            ("/" | "%" | "*" | "**", _) | ("x", Perl) => common(Level::Product),
            _ => return None,
        })
    }

    fn conditional(&mut self, condition: Node) -> Node {
        self.advance();
        let chosen = self.above(Level::Words);
        let otherwise = if self.eat(":") { self.above(Level::Assignment) } else { Node::Unknown };
        Node::choice(condition, chosen, otherwise)
    }

    pub(super) fn at_assignment_sign(&self) -> bool {
        let word = self.word();
        word.ends_with('=') && !matches!(word, "==" | "===" | "!=" | "!==" | "<=" | ">=")
    }

    pub(super) fn assignment(&mut self, target: Node, value: impl FnOnce(&mut Self) -> Node) -> Node {
        let operator = match self.take_word() {
            "=" => None,
            ".=" => Some(Operator::Add),
            "//=" => Some(Operator::Or),
            sign => Some(Operator::of_assignment(sign)),
        };
        Node::Assign { target: target.into(), operator, value: value(self).into() }
    }

    fn operand(&mut self) -> Node {
        let (word, language) = (self.word(), self.language);
        let is_file_test = language == Perl && matches!(self.word_at(1), "e" | "f" | "d" | "r" | "w" | "s");
        let (floor, wrap): (Level, fn(Node) -> Node) = match (word, language) {
            ("!", _) => (Level::Product, |node| Node::unary("!", node)),
            ("not", Ruby | Perl) => (Level::And, |node| Node::unary("!", node)),
            ("...", _) | ("*" | "**", Ruby) => (Level::Assignment, Node::spread),
            ("-", _) if is_file_test => {
                self.advance();
                (Level::Product, |node| Node::call("-e", vec![node]))
            }
            ("-", _) => (Level::Product, |node| Node::unary("-", node)),
            ("++" | "--", _) => (Level::Product, |node| Node::assign(node, Node::Unknown)),
            ("%", Perl) if self.word_at(1) == "{" => {
                self.advance();
                return self.body();
            }
            ("+" | "~" | "\\" | "&" | "@", _) | ("new", Php) | ("*" | "%", Perl) => {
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
            let is_dot = matches!(word, "&." | "::") || word == "." && !language.has_sigils();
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
                "++" | "--" => {
                    self.advance();
                    return Node::assign(node, Node::Unknown);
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
        let mut keys = self.many(|_| false, Self::item);
        match (keys.pop(), keys.is_empty()) {
            (Some(only), true) => Link::Index(only),
            (last, _) => Link::Index(Node::derived(keys.into_iter().chain(last).collect())),
        }
    }

    fn hash_key(&mut self) -> Link {
        let is_bare = self.word().starts_with(char::is_alphabetic) && self.ahead(1).kind == Kind::End;
        Link::Index(if is_bare { Node::text(self.take_word()) } else { self.expression() })
    }

    pub(super) fn arguments(&mut self) -> Vec<Node> {
        self.bracketed(|parser| parser.many(|_| false, Self::item))
    }

    /// An argument or an element, which may be named.
    pub(super) fn item(&mut self) -> Node {
        let is_named = match (self.word_at(1), self.language) {
            (":", Ruby | Php) | ("=>", Perl) => is_name(self.word()),
            _ => false,
        };
        let first = if is_named && !self.word().starts_with('$') {
            Node::text(self.take_word())
        } else {
            self.above(Level::Words)
        };
        if matches!(self.word(), ":" | "=>") {
            self.advance();
            Node::pair(first, self.above(Level::Words))
        } else {
            first
        }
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
            Kind::Word("eq" | "ne" | "lt" | "gt" | "le" | "ge" | "cmp" | "x") if self.language == Perl => {
                false
            }
            Kind::Word("[" | "(" | "!" | "\\") => token.spaced,
            Kind::Word("{") => token.spaced && self.language == Perl,
            Kind::Word("*" | "-" | "&" | "%") => token.spaced && !self.ahead(1).spaced,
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
