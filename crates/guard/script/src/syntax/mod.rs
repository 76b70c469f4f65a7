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
        Language::Python => python(source),
        Language::JavaScript => grammars::javascript(path, source),
        Language::Ruby | Language::Perl | Language::Php => handwritten::parse(language, source),
    }
}

/// Models often escape the quotes inside an f-string's braces, as in `f"{row[\"id\"]}"`. Python
/// refuses that and runs nothing, so it is enough to follow what was meant.
fn python(source: &str) -> Parsed {
    let parsed = grammars::python(source);
    let may_be_that = !parsed.gaps.is_empty() && source.contains("f\"") && source.contains("\\\"");
    let meant = may_be_that.then(|| grammars::python(&source.replace("\\\"", "'")));
    meant.filter(|meant| meant.gaps.is_empty()).unwrap_or(parsed)
}
