//! Python's statements.

use super::lower;
use crate::syntax::grammars::concrete::Concrete;
use crate::syntax::{Flow, Node, Operator};

pub(super) fn statement(it: Concrete<'_>) -> Option<Node> {
    let field = |name| it.lower_field(name, lower);
    let jump = |flow| Node::Jump(flow, it.first().map_or(Node::Nothing, lower).into());
    Some(match it.kind() {
        "block" | "else_clause" | "finally_clause" | "delete_statement" => Node::Block(it.statements(lower)),
        "expression_statement" => {
            Node::only(it.children().map(|child| child.expression_statement(lower)).collect(), Node::Block)
        }
        // What the parser made out inside an error may still show a harm.
        "ERROR" | "assert_statement" | "except_clause" => Node::maybe(Node::Block(it.statements(lower))),
        "assignment" => {
            it.field("right").map_or(Node::Nothing, |value| Node::assign(field("left"), lower(value)))
        }
        "augmented_assignment" => {
            Node::update(field("left"), Operator::of_assignment(it.field_text("operator")), field("right"))
        }
        "if_statement" => branches(it),
        "for_statement" => with_else(it, Node::each(field("left"), field("right"), field("body"))),
        "while_statement" => with_else(it, Node::repeat(field("condition"), field("body"))),
        "try_statement" => attempt(it),
        "with_statement" => with(it),
        "match_statement" => cases(it),
        "return_statement" => jump(Flow::Return),
        "raise_statement" => jump(Flow::Raise),
        "break_statement" => jump(Flow::Break),
        "continue_statement" => jump(Flow::Continue),
        "function_definition" => Node::declare(field("name"), function(it)),
        "class_definition" => class(it),
        "decorated_definition" => decorated(it),
        "import_statement" => Node::Block(it.fields("name").into_iter().flat_map(import).collect()),
        "import_from_statement" => import_from(it),
        "global_statement" | "nonlocal_statement" => {
            Node::Block(it.children().map(|name| Node::Outer(name.text().into())).collect())
        }
        "print_statement" => Node::call("print", it.fields("argument").into_iter().map(lower).collect()),
        "exec_statement" => Node::call("exec", vec![field("code")]),
        "pass_statement" | "future_import_statement" | "type_alias_statement" => Node::Nothing,
        _ => return None,
    })
}

fn branches(it: Concrete<'_>) -> Node {
    let branch = |clause: Concrete<'_>| match clause.field("condition") {
        Some(condition) => (lower(condition), clause.lower_field("consequence", lower)),
        None => (Node::Bool(true), clause.lower_field("body", lower)),
    };
    Node::If([it].into_iter().chain(it.fields("alternative")).map(branch).collect())
}

fn with_else(it: Concrete<'_>, rounds: Node) -> Node {
    match it.field("alternative") {
        Some(otherwise) => Node::Block(vec![rounds, Node::maybe(lower(otherwise))]),
        None => rounds,
    }
}

fn attempt(it: Concrete<'_>) -> Node {
    let clause = |clause: Concrete<'_>| match clause.kind() {
        "block" => Node::Try(lower(clause).into()),
        "else_clause" => Node::maybe(lower(clause)),
        _ => lower(clause),
    };
    Node::Block(it.children().map(clause).collect())
}

fn with(it: Concrete<'_>) -> Node {
    let items = it.child("with_clause").into_iter().flat_map(Concrete::children);
    let items = items.map(|item| match item.lower_field("value", lower) {
        named @ Node::Assign { .. } => named,
        manager => Node::Enter(manager.into()),
    });
    Node::Closing(
        Node::Block(items.chain([Node::Try(it.lower_field("body", lower).into())]).collect()).into(),
    )
}

/// Patterns are not matched, so any case may be the one.
fn cases(it: Concrete<'_>) -> Node {
    let case = |case: Concrete<'_>| {
        let guard = case.field("guard").and_then(Concrete::first).map_or(Node::Nothing, lower);
        Node::maybe(Node::Block(vec![guard, case.lower_field("consequence", lower)]))
    };
    let cases = it.field("body").into_iter().flat_map(Concrete::children).map(case);
    Node::Block(it.fields("subject").into_iter().map(lower).chain(cases).collect())
}

/// A `def` or a `lambda`.
pub(super) fn function(it: Concrete<'_>) -> Node {
    let parameters = it.field("parameters").into_iter().flat_map(Concrete::children);
    Node::function(parameters.filter_map(parameter).collect(), it.lower_field("body", lower))
}

fn parameter(it: Concrete<'_>) -> Option<Node> {
    Some(match it.kind() {
        "keyword_separator" | "positional_separator" => return None,
        "typed_parameter" => lower(it.first()?),
        "default_parameter" | "typed_default_parameter" => {
            Node::assign(it.lower_field("name", lower), it.lower_field("value", lower))
        }
        _ => lower(it),
    })
}

/// A class is a map of its members, laid over those of its bases.
fn class(it: Concrete<'_>) -> Node {
    let bases = it.field("superclasses").into_iter().flat_map(Concrete::children).rev().map(lower);
    let parts = bases.chain([Node::Class(it.lower_field("body", lower).into())]);
    Node::declare(it.lower_field("name", lower), Node::Map(parts.map(Node::spread).collect()))
}

fn decorated(it: Concrete<'_>) -> Node {
    let name = it.field("definition").map_or("", |definition| definition.field_text("name"));
    let decorators = it.children().filter(|child| child.kind() == "decorator").filter_map(Concrete::first);
    let uses = decorators.map(|decorator| Node::Decorate(lower(decorator).into(), name.into()));
    Node::Block([it.lower_field("definition", lower)].into_iter().chain(uses).collect())
}

/// The dotted name in `a.b` or `a.b as c`, and the alias.
fn aliased(it: Concrete<'_>) -> (&str, Option<&str>) {
    (it.field("name").unwrap_or(it).text(), it.field("alias").map(Concrete::text))
}

fn import(it: Concrete<'_>) -> [Node; 2] {
    let (module, alias) = aliased(it);
    let root = module.split('.').next().unwrap_or(module);
    let (name, library) = alias.map_or((root, root), |alias| (alias, module));
    [Node::Import(module.into()), Node::declare(Node::name(name), Node::Library(library.into()))]
}

fn import_from(it: Concrete<'_>) -> Node {
    let module = it.field_text("module_name");
    let names = it.fields("name").into_iter().map(aliased).map(|(name, alias)| {
        Node::declare(
            Node::name(alias.unwrap_or(name)),
            Node::Library(format!("{module:.200}.{name}").into()),
        )
    });
    let all = it.child("wildcard_import").map(|_| Node::ImportAll(module.into()));
    Node::Block([Node::Import(module.into())].into_iter().chain(names).chain(all).collect())
}
