//! JavaScript's blocks, branches and loops.

use super::lower;
use crate::syntax::grammars::concrete::Concrete;
use crate::syntax::{Flow, Node};

pub(super) fn statement(it: Concrete<'_>) -> Option<Node> {
    let field = |name| it.lower_field(name, lower);
    let jump = |flow| Node::Jump(flow, it.first().map_or(Node::Nothing, lower).into());
    Some(match it.kind() {
        "expression_statement" => it.first().map_or(Node::Nothing, |inner| inner.expression_statement(lower)),
        "statement_block" => block(it),
        // What the parser made out inside an error may still show a harm.
        "ERROR" => Node::maybe(Node::Block(it.statements(lower))),
        "if_statement" | "ternary_expression" => branches(it),
        "for_statement" => {
            let round = Node::Block(vec![Node::maybe(field("body")), field("increment")]);
            Node::Block(vec![field("initializer"), Node::repeat(field("condition"), round)])
        }
        "for_in_statement" if it.field_text("operator") == "in" => {
            Node::each(field("left"), Node::call("Object.keys", vec![field("right")]), field("body"))
        }
        "for_in_statement" => Node::each(field("left"), field("right"), field("body")),
        "while_statement" | "do_statement" => Node::repeat(field("condition"), field("body")),
        "switch_statement" => {
            let cases = it.field("body").into_iter().flat_map(Concrete::children);
            let cases = cases.map(|case| Node::maybe(Node::Block(case.statements(lower))));
            Node::Block([field("value")].into_iter().chain(cases).collect())
        }
        "try_statement" => {
            let body =
                |name| it.field(name).map_or(Node::Nothing, |clause| clause.lower_field("body", lower));
            Node::Block(vec![
                Node::Try(field("body").into()),
                Node::maybe(body("handler")),
                body("finalizer"),
            ])
        }
        // A `break` may name the label, and then ends no more than this statement.
        "labeled_statement" => Node::maybe(field("body")),
        "return_statement" => jump(Flow::Return),
        "throw_statement" => jump(Flow::Raise),
        "break_statement" => Node::Jump(Flow::Break, Node::Nothing.into()),
        "continue_statement" => Node::Jump(Flow::Continue, Node::Nothing.into()),
        "empty_statement" | "debugger_statement" | "hash_bang_line" | ";" => Node::Nothing,
        _ => return None,
    })
}

/// A `const` or `let` ends with its block. A `var` does not.
fn block(it: Concrete<'_>) -> Node {
    let block = Node::Block(it.statements(lower));
    let is_scope = it.child("lexical_declaration").is_some() && it.child("variable_declaration").is_none();
    if is_scope { Node::Scope(block.into()) } else { block }
}

/// A chain of `else if` or of `?:` is lowered flat.
fn branches(first: Concrete<'_>) -> Node {
    let mut branches = Vec::new();
    let mut next = Some(first);
    while let Some(it) = next.take_if(|it| it.kind() == first.kind()) {
        branches.push((it.lower_field("condition", lower), it.lower_field("consequence", lower)));
        let otherwise = it.field("alternative");
        let otherwise =
            otherwise.and_then(|it| if it.kind() == "else_clause" { it.first() } else { Some(it) });
        next = otherwise.map(|it| if it.kind() == first.kind() { it.beside(first) } else { it });
    }
    branches.extend(next.map(|otherwise| (Node::Bool(true), lower(otherwise))));
    Node::If(branches)
}
