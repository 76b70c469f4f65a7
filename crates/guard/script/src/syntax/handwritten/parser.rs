//! The parser's cursor over tokens.

use super::lexer::{self, Kind, Token};
use crate::syntax::{Node, Parsed};
use crate::{Cause, Gap, Language};

const MAX_NESTING: usize = 100;

pub(super) struct Parser<'a> {
    pub(super) language: Language,
    tokens: Vec<Token<'a>>,
    position: usize,
    /// Tokens from here on are out of sight: they follow the brackets being read.
    end: usize,
    depth: usize,
    too_deep: bool,
    gaps: Vec<Gap>,
    /// For code inside a string, the line of the string.
    outer_line: Option<usize>,
    /// Inside the head of a Ruby loop or the arguments of a bare call, `do` belongs to something further out.
    pub(super) leaves_do: bool,
}

pub(in crate::syntax) fn parse(language: Language, source: &str) -> Parsed {
    let mut parser = Parser::new(language, source, 0);
    Parsed { statements: parser.many(|_| false, Parser::statement), gaps: parser.gaps }
}

impl<'a> Parser<'a> {
    fn new(language: Language, source: &'a str, depth: usize) -> Self {
        let tokens = lexer::tokens(language, source);
        Self {
            language,
            end: tokens.len(),
            tokens,
            position: 0,
            depth,
            too_deep: false,
            gaps: Vec::new(),
            outer_line: None,
            leaves_do: false,
        }
    }

    /// Reads code that is interpolated in a string.
    pub(super) fn embedded(&mut self, code: &'a str) -> Node {
        // Each level scans its text again, so it counts for more than a bracket does.
        let mut parser = Self::new(self.language, code, self.depth + 8);
        parser.outer_line = Some(self.line());
        let node = Node::only(parser.many(|_| false, Self::unplaced_statement), Node::Block);
        self.too_deep |= parser.too_deep;
        self.gaps.append(&mut parser.gaps);
        node
    }

    pub(super) fn line(&self) -> usize {
        let token = self.tokens.get(self.position).or(self.tokens.last());
        self.outer_line.or(token.map(|token| token.line)).unwrap_or(1)
    }

    /// Notes that the text here is not understood.
    pub(super) fn stumble(&mut self) {
        let gap = Cause::Syntax.at(self.line());
        if !self.too_deep && self.gaps.last() != Some(&gap) {
            self.gaps.push(gap);
        }
    }

    pub(super) fn ahead(&self, distance: usize) -> Token<'a> {
        let position = self.position + distance;
        let end = Token { kind: Kind::End, spaced: true, starts_line: true, line: 0, closer: None };
        self.tokens.get(position).filter(|_| position < self.end && !self.too_deep).copied().unwrap_or(end)
    }

    pub(super) fn token(&self) -> Token<'a> {
        self.ahead(0)
    }

    /// The word at a distance, or nothing if another kind of token is there.
    pub(super) fn word_at(&self, distance: usize) -> &'a str {
        if let Kind::Word(word) = self.ahead(distance).kind { word } else { "" }
    }

    pub(super) fn word(&self) -> &'a str {
        self.word_at(0)
    }

    /// How far it is past this token, or past the brackets that it opens.
    pub(super) fn width(&self) -> usize {
        self.token().closer.map_or(1, |closer| closer + 1 - self.position)
    }

    pub(super) fn at_end(&self) -> bool {
        self.token().kind == Kind::End
    }

    pub(super) fn at_statement_end(&self) -> bool {
        self.token().starts_line || self.word() == ";"
    }

    pub(super) fn advance(&mut self) {
        self.position += 1;
    }

    pub(super) fn take_word(&mut self) -> &'a str {
        let word = self.word();
        self.advance();
        word
    }

    pub(super) fn eat(&mut self, word: &str) -> bool {
        let found = self.word() == word;
        self.position += usize::from(found);
        found
    }

    /// Skips whole brackets until one of `words` or the end of the statement.
    pub(super) fn skip_to(&mut self, words: &[&str]) {
        while !self.at_statement_end() && !words.contains(&self.word()) {
            self.position += self.width();
        }
    }

    /// Reads what is inside the brackets that open here, and moves past them whatever `read` made of it.
    pub(super) fn bracketed<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        if self.token().closer.is_none() {
            self.stumble();
        }
        let closer = self.token().closer.unwrap_or(self.end).min(self.end);
        let outside = (self.end, self.leaves_do);
        (self.end, self.leaves_do) = (closer, false);
        self.advance();
        let inside = read(self);
        while self.eat(",") || self.eat(";") {}
        if !self.at_end() {
            self.stumble();
        }
        (self.end, self.leaves_do) = outside;
        self.position = closer + 1;
        inside
    }

    /// Reads nodes until `done`, skipping separators and whatever `read` cannot start on.
    pub(super) fn many(
        &mut self,
        done: impl Fn(&Self) -> bool,
        read: impl Fn(&mut Self) -> Node,
    ) -> Vec<Node> {
        let mut nodes = Vec::new();
        while !self.at_end() && !done(self) {
            let start = self.position;
            if self.eat(",") || self.eat(";") || self.language == Language::Perl && self.eat("=>") {
                continue;
            }
            let node = read(self);
            if self.position == start {
                self.stumble();
                self.advance();
            } else {
                nodes.push(node);
            }
        }
        nodes
    }

    pub(super) fn nested(&mut self, read: impl FnOnce(&mut Self) -> Node) -> Node {
        if !self.deepen() {
            return Node::Unknown;
        }
        let outside = self.depth - 1;
        let node = read(self);
        self.depth = outside;
        node
    }

    /// Counts one more level until the enclosing `nested` ends. False once the limit is passed.
    pub(super) fn deepen(&mut self) -> bool {
        self.depth += 1;
        if self.depth > MAX_NESTING && !self.too_deep {
            self.too_deep = true;
            self.gaps.push(Cause::Nesting.at(self.line()));
        }
        !self.too_deep
    }
}
