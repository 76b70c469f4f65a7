//! One parser for the commonest forms of Ruby, Perl and PHP, in which agents write little but one-liners.
//!
//! What it does not know it skips and reports, and a mistake stays inside its brackets.

mod atoms;
mod declarations;
mod expressions;
mod lexer;
mod parser;
mod quoted;
mod statements;
mod strings;

pub(super) use parser::parse;

use crate::Language;

impl Language {
    /// Variables start with `$`, statements end only at `;`, blocks are braced, and `.` joins text.
    fn has_sigils(self) -> bool {
        matches!(self, Self::Perl | Self::Php)
    }

    /// Calls need no parentheses, and a statement may end with its condition.
    pub(crate) fn has_bare_calls(self) -> bool {
        matches!(self, Self::Ruby | Self::Perl)
    }
}
