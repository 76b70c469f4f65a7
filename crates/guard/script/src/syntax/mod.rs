//! Reads the five languages into one small tree.
//!
//! The reader is tolerant: what it does not know is skipped, and a mistake stays inside its brackets.

mod atoms;
mod declarations;
mod expressions;
mod lexer;
mod parser;
mod quoted;
mod statements;
mod strings;
mod tree;

pub(crate) use parser::parse;
pub(crate) use tree::{Flow, Function, Link, Node, Operator};

use crate::Language;

/// How a language marks the statements that belong to an `if`, a loop or a function.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Blocks {
    Indented,
    Braced,
    Ended,
}

impl Language {
    fn blocks(self) -> Blocks {
        match self {
            Self::Python => Blocks::Indented,
            Self::Ruby => Blocks::Ended,
            Self::JavaScript | Self::Perl | Self::Php => Blocks::Braced,
        }
    }

    fn has_hash_comments(self) -> bool {
        self != Self::JavaScript
    }

    fn has_slash_comments(self) -> bool {
        matches!(self, Self::JavaScript | Self::Php)
    }

    fn has_pattern_literals(self) -> bool {
        matches!(self, Self::JavaScript | Self::Ruby | Self::Perl)
    }

    /// Variables start with `$`, statements end only at `;`, and `.` joins text.
    fn has_sigils(self) -> bool {
        matches!(self, Self::Perl | Self::Php)
    }

    /// Calls need no parentheses, and a statement may end with its condition.
    pub(crate) fn has_bare_calls(self) -> bool {
        matches!(self, Self::Ruby | Self::Perl)
    }
}
