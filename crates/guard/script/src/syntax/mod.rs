//! Reads every language into one small tree.
//!
//! Python, JavaScript and TypeScript are parsed by their tree-sitter `grammars`, and those trees are
//! lowered. Ruby, Perl and PHP share a `handwritten` parser that knows their commonest forms.

mod escapes;
mod grammars;
mod handwritten;
mod tree;

pub(crate) use tree::{Flow, Function, Link, Node, Operator};

use crate::{Gap, Language};

/// A program, and the parts of its text that could not be parsed.
pub(crate) struct Parsed {
    pub(crate) statements: Vec<Node>,
    pub(crate) gaps: Vec<Gap>,
}

/// `path` tells JavaScript from TypeScript.
pub(crate) fn parse(language: Language, path: Option<&str>, source: &str) -> Parsed {
    match language {
        Language::Python => grammars::python(source),
        Language::JavaScript => grammars::javascript(path, source),
        Language::Ruby | Language::Perl | Language::Php => handwritten::parse(language, source),
    }
}
