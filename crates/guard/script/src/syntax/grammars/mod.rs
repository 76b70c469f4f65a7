//! Parses with tree-sitter. Its grammars are constant tables, so a call that runs no script pays nothing,
//! and it keeps its stack on the heap, so no nesting overflows ours.

mod concrete;
mod javascript;
mod python;

use std::borrow::Cow;
use std::cell::Cell;
use std::ops::ControlFlow;

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};
use tree_sitter_typescript::{LANGUAGE_TSX, LANGUAGE_TYPESCRIPT};

use self::concrete::{Concrete, Lower};
use super::Parsed;
use crate::{Cause, Gap, paths};

/// The parser is handed this many bytes at a time, so that its going back over them can be counted.
const CHUNK_BYTES: usize = 256;

/// Recovery from errors can take more than linear time. These bound it, in units of one byte scanned.
const WORK_PER_BYTE: usize = 256;
const BASE_WORK: usize = 8 << 20;
/// The parser reports progress after each hundred operations.
const WORK_PER_REPORT: usize = 2_000;
const WORK_PER_REPORT_IN_ERROR: usize = 100_000;

pub(super) fn python(source: &str) -> Parsed {
    let text = python::without_comment_lines(&plain_text(source));
    let split = std::iter::once_with(|| python::with_clauses_on_own_lines(&text)).flatten();
    let texts = [Cow::from(&text)].into_iter().chain(split.map(Cow::from));
    lowered(texts.map_while(|text| tree(&tree_sitter_python::LANGUAGE.into(), &text)), source, python::lower)
}

pub(super) fn javascript(path: Option<&str>, source: &str) -> Parsed {
    let plain = tree_sitter_javascript::LANGUAGE;
    let grammars: &[_] = match paths::split_extension(path.unwrap_or_default()).1 {
        ".js" | ".mjs" | ".cjs" | ".jsx" => &[plain, LANGUAGE_TSX],
        ".ts" | ".mts" | ".cts" => &[LANGUAGE_TYPESCRIPT],
        ".tsx" => &[LANGUAGE_TSX],
        // TypeScript comes first, because JavaScript takes `f<T>(x)` for two comparisons.
        _ => &[LANGUAGE_TYPESCRIPT, plain, LANGUAGE_TSX],
    };
    let text = plain_text(source);
    lowered(grammars.iter().map_while(|grammar| tree(&(*grammar).into(), &text)), source, javascript::lower)
}

/// `source` as the parser sees it. Holes and the bytes of other encodings become parts of names, and a
/// lone carriage return ends a line. Lengths stay, so that text can be taken from the source.
fn plain_text(source: &str) -> String {
    let mut text = String::with_capacity(source.len());
    for character in source.chars() {
        match character {
            '\r' => text.push('\n'),
            _ if character.is_ascii() || character.is_whitespace() => text.push(character),
            _ => text.extend(std::iter::repeat_n('_', character.len_utf8())),
        }
    }
    text
}

/// `None` if parsing takes too much work.
fn tree(grammar: &tree_sitter::Language, text: &str) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(grammar).ok()?;
    let work_left = Cell::new(BASE_WORK + WORK_PER_BYTE * text.len());
    let spend = |work| {
        work_left.set(work_left.get().saturating_sub(work));
        work_left.get() > 0
    };
    let mut read = |offset: usize, _| {
        let end = text.ceil_char_boundary(offset + CHUNK_BYTES);
        text.as_bytes().get(offset..end).filter(|chunk| spend(chunk.len())).unwrap_or_default()
    };
    let mut report = |state: &ParseState| {
        let work = if state.has_error() { WORK_PER_REPORT_IN_ERROR } else { WORK_PER_REPORT };
        if spend(work) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let options = ParseOptions::new().progress_callback(&mut report);
    parser.parse_with_options(&mut read, None, Some(options)).filter(|_| spend(0))
}

/// Lowers the first of `attempts` that has no errors, or else the first of all.
fn lowered(mut attempts: impl Iterator<Item = Tree>, source: &str, lower: Lower) -> Parsed {
    let Some(first) = attempts.next() else {
        return Parsed { statements: Vec::new(), gaps: vec![Cause::Steps.at(1)] };
    };
    let is_accepted = |tree: &Tree| !tree.root_node().has_error();
    let tree = if is_accepted(&first) { first } else { attempts.find(is_accepted).unwrap_or(first) };
    Parsed { statements: Concrete::root(&tree, source).statements(lower), gaps: errors(&tree, source) }
}

/// The innermost nodes that hold errors. An outer one may well span the whole file.
fn errors(tree: &Tree, source: &str) -> Vec<Gap> {
    let mut gaps = Vec::new();
    let mut cursor = tree.walk();
    let mut pending = Vec::from_iter(Some((tree.root_node(), false)).filter(|(root, _)| root.has_error()));
    while let Some((node, is_in_type)) = pending.pop() {
        let is_in_type = is_in_type || javascript::is_type(node.kind());
        let before = pending.len();
        pending.extend(
            node.children(&mut cursor).filter(tree_sitter::Node::has_error).map(|it| (it, is_in_type)),
        );
        // TypeScript's types gain syntax faster than the grammar does, and none of it runs.
        let is_of_type = is_in_type && node.start_position().row == node.end_position().row
            || source.get(node.byte_range()) == Some("type");
        if pending.len() == before && !is_of_type {
            gaps.push(Cause::Syntax.at(node.start_position().row + 1));
        }
    }
    gaps.reverse();
    gaps
}
