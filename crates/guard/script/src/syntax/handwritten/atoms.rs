//! Literals, names and brackets: what an expression starts with.

use super::lexer::{Kind, is_name};
use super::parser::Parser;
use super::strings::{Piece, Quoted};
use crate::Language::{Perl, Php, Ruby};
use crate::syntax::Node;

impl<'a> Parser<'a> {
    pub(super) fn atom(&mut self) -> Node {
        let node = match self.token().kind {
            Kind::Word(word) => return self.word_atom(word),
            Kind::End => return Node::Unknown,
            Kind::Unclosed => {
                self.stumble();
                Node::Unknown
            }
            Kind::Text(quoted) => self.string(quoted),
            Kind::Number(digits) => Node::number(digits),
            Kind::Command(quoted) => Node::call("`", vec![self.string(quoted)]),
            Kind::Pattern(pattern, flags) => Node::pattern(pattern, flags),
            Kind::Replacement(code) => Node::derived(vec![Node::maybe(self.embedded(code))]),
            Kind::Words(words) => Node::List(words.split_whitespace().map(Node::text).collect()),
            Kind::Angle("") => Node::call("readline", vec![Node::name("STDIN")]),
            Kind::Angle(glob) if glob.contains(['*', '/']) => {
                Node::call("glob", vec![self.string(Quoted::double(glob))])
            }
            Kind::Angle(handle) => Node::call("readline", vec![Node::name(handle)]),
        };
        self.advance();
        node
    }

    fn string(&mut self, quoted: Quoted<'a>) -> Node {
        if !quoted.interpolates && !quoted.body.contains('\\') {
            return Node::text(quoted.body);
        }
        let parts = quoted.pieces(self.language).into_iter().map(|piece| match piece {
            Piece::Text(text) => Node::text(&text),
            Piece::Code(code) => self.embedded(code),
        });
        Node::only(parts.collect(), Node::Template)
    }

    fn word_atom(&mut self, word: &'a str) -> Node {
        let constant = match (word, self.language) {
            ("(", _) => return self.parenthesised(),
            ("[" | "{", _) => return collection(self.arguments()),
            ("function" | "fn", Php) | ("sub", Perl) | ("->", Ruby) => {
                return self.anonymous_function();
            }
            ("if" | "unless" | "case" | "begin", Ruby) => return self.compound().unwrap_or(Node::Unknown),
            ("do" | "eval", Perl) if self.word_at(1) == "{" => {
                self.advance();
                return Node::Try(self.body().into());
            }
            ("my" | "our" | "local", Perl) => return self.declaration(),
            ("return" | "next" | "last" | "break", Ruby | Perl) => return self.jump(),
            ("true", _) => Node::Bool(true),
            ("false", _) => Node::Bool(false),
            ("null", Php) | ("nil", Ruby) | ("undef", Perl) => Node::Nothing,
            _ if is_name(word) => return self.named(word),
            _ => return Node::Unknown,
        };
        self.advance();
        constant
    }

    fn parenthesised(&mut self) -> Node {
        self.bracketed(|parser| {
            if parser.language.has_bare_calls() && !matches!(parser.word_at(1), "," | "=>") {
                return Node::only(parser.many(|_| false, Self::expression), Node::List);
            }
            let first = if parser.at_end() { Vec::new() } else { vec![parser.item()] };
            let is_tuple = parser.word() == ",";
            let items = first.into_iter().chain(parser.many(|_| false, Self::item)).collect();
            if is_tuple { collection(items) } else { Node::only(items, Node::List) }
        })
    }

    fn named(&mut self, word: &'a str) -> Node {
        self.advance();
        let is_variable = word.starts_with(['$', '@', '%']);
        if self.language.has_sigils() && is_variable {
            return self.variable(word);
        }
        let name = Node::name(word);
        match self.language {
            _ if is_variable => name,
            Perl if matches!(word, "print" | "say" | "printf" | "map" | "grep") => self.perl_list_call(word),
            Perl if matches!(word, "open" | "opendir") => self.perl_open(word),
            Perl if self.word() == "(" => name.called(self.arguments()),
            Perl if word.starts_with(char::is_uppercase) && !word.contains("::") || self.word() == "->" => {
                name
            }
            Ruby if word.starts_with(char::is_uppercase) => name,
            Perl | Ruby if self.at_bare_argument() => name.called(self.bare_arguments()),
            Php if matches!(
                word,
                "echo" | "print" | "include" | "include_once" | "require" | "require_once"
            ) =>
            {
                name.called(self.bare_arguments())
            }
            Perl => name.called(Vec::new()),
            _ => name,
        }
    }

    /// Perl's `$x`, `@x` and `%x` share one name, because `$x[0]` and `$x{key}` mean the last two.
    fn variable(&mut self, word: &str) -> Node {
        let (sigil, name) = match word.split_at_checked(1).unwrap_or_default() {
            (sigil, "") if self.word() == "{" && self.width() == 3 && !self.word_at(1).is_empty() => {
                (sigil, self.bracketed(Self::take_word).trim_start_matches('$'))
            }
            // A reference stands for what it refers to.
            (sigil, "" | "#")
                if self.word() == "{" || self.word().starts_with('$') && !self.token().spaced =>
            {
                let reference = if self.word() == "{" { self.body() } else { self.nested(Self::atom) };
                return if sigil == "@" { Node::spread(reference) } else { reference };
            }
            ("$", "_") if self.word() == "[" => return Node::name("@_"),
            parts => parts,
        };
        let variable = if word == "@_" { Node::name(word) } else { Node::name(&format!("${name}")) };
        if sigil == "@" && !self.at_assignment_sign() { Node::Spread(variable.into()) } else { variable }
    }

    /// `print HANDLE list` and `map { block } list`, whose first argument takes no comma.
    fn perl_list_call(&mut self, function: &str) -> Node {
        let read = |parser: &mut Self| {
            let is_handle = is_name(parser.word())
                && !parser.word().starts_with(char::is_lowercase)
                && (matches!(parser.ahead(1).kind, Kind::Text(_))
                    || parser.word_at(1).starts_with(['$', '@']));
            let mut arguments = Vec::new();
            if parser.word() == "{" {
                arguments.push(Node::function(Vec::new(), parser.body()));
            } else if is_handle {
                arguments.push(Node::pair(Node::text("file"), Node::name(parser.take_word())));
            }
            parser.eat(",");
            if parser.at_bare_argument() {
                arguments.extend(parser.bare_arguments());
            } else {
                arguments.push(Node::name("$_"));
            }
            arguments
        };
        Node::call(function, if self.word() == "(" { self.bracketed(read) } else { read(self) })
    }

    /// `open(HANDLE, ...)` is read as `HANDLE = open(...)`.
    fn perl_open(&mut self, function: &str) -> Node {
        let read = |parser: &mut Self| {
            parser.eat("my");
            let handle = Node::name(parser.take_word());
            parser.eat(",");
            Node::declare(handle, Node::call(function, parser.bare_arguments()))
        };
        if self.word() == "(" { self.bracketed(read) } else { read(self) }
    }
}

/// Brackets hold a map if their items are pairs, whichever brackets the language uses for one.
fn collection(items: Vec<Node>) -> Node {
    if items.iter().any(|item| matches!(item, Node::Pair(..))) { Node::Map(items) } else { Node::List(items) }
}
