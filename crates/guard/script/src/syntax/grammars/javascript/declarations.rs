//! JavaScript's variables, functions, classes and modules.

use super::expressions::key;
use super::lower;
use crate::syntax::grammars::concrete::Concrete;
use crate::syntax::{Link, Node};

/// Holds a module while its members are bound. No program can spell this name.
const MODULE: &str = "<module>";

pub(super) fn declaration(it: Concrete<'_>) -> Option<Node> {
    let field = |name| it.lower_field(name, lower);
    Some(match it.kind() {
        "lexical_declaration" | "variable_declaration" | "using_declaration" => {
            Node::only(it.lower_children(lower), Node::Block)
        }
        "variable_declarator" => Node::declare(field("name"), field("value")),
        "function_declaration" | "generator_function_declaration" => {
            Node::declare(field("name"), function(it))
        }
        "function_expression" | "generator_function" | "arrow_function" => function(it),
        "method_definition" => Node::pair(it.lower_field("name", key), function(it)),
        "required_parameter" | "optional_parameter" => match it.field("value") {
            Some(default) => Node::assign(field("pattern"), lower(default)),
            None => field("pattern"),
        },
        "class_declaration" | "abstract_class_declaration" => Node::declare(field("name"), class(it)),
        "class" => class(it),
        "field_definition" => Node::pair(it.lower_field("property", key), field("value")),
        "public_field_definition" | "enum_assignment" => {
            Node::pair(it.lower_field("name", key), field("value"))
        }
        "class_static_block" | "internal_module" | "module" => field("body"),
        "enum_declaration" => {
            let members = it.field("body").into_iter().flat_map(Concrete::children);
            let valued = members.filter(|member| member.kind() == "enum_assignment");
            Node::declare(field("name"), Node::Map(valued.map(lower).collect()))
        }
        "import_statement" if it.child("type").is_some() => Node::Nothing,
        "import_statement" => import(it),
        "export_statement" => export(it),
        "interface_declaration"
        | "type_alias_declaration"
        | "ambient_declaration"
        | "function_signature"
        | "import_alias"
        | "method_signature"
        | "abstract_method_signature"
        | "index_signature"
        | "decorator"
        | "export_clause" => Node::Nothing,
        kind if super::is_type(kind) => Node::Nothing,
        _ => return None,
    })
}

fn function(it: Concrete<'_>) -> Node {
    let listed = it.field("parameters").into_iter().flat_map(Concrete::children);
    // TypeScript gives the type of `this` as if it were a parameter.
    let parameters: Vec<_> =
        listed.chain(it.field("parameter")).filter(|it| it.field_text("pattern") != "this").collect();
    let body = match it.field("body") {
        Some(block) if block.kind() == "statement_block" => {
            let fields = parameters.iter().filter_map(|parameter| field_from(*parameter));
            Node::Block(fields.chain(block.statements(lower)).collect())
        }
        expression => expression.map_or(Node::Unknown, lower),
    };
    Node::function(parameters.into_iter().map(lower).collect(), body)
}

/// `constructor(private path: string)` also sets `this.path`.
fn field_from(parameter: Concrete<'_>) -> Option<Node> {
    parameter.child("accessibility_modifier").or_else(|| parameter.child("readonly"))?;
    let name = parameter.field_text("pattern");
    Some(Node::assign(Node::name("this").linked(Link::Member(name.into())), Node::name(name)))
}

/// A class is a map of its members, laid over those of its base.
fn class(it: Concrete<'_>) -> Node {
    let heritage = it.child("class_heritage").and_then(Concrete::first);
    let base = heritage.and_then(|clause| match clause.kind() {
        "extends_clause" => clause.field("value"),
        "implements_clause" => None,
        _ => Some(clause),
    });
    let members = it.field("body").into_iter().flat_map(Concrete::children).map(lower);
    Node::Map(base.map(lower).map(Node::spread).into_iter().chain(members).collect())
}

fn required(it: Concrete<'_>) -> Node {
    Node::call("require", vec![it.lower_field("source", lower)])
}

fn import(it: Concrete<'_>) -> Node {
    if let Some(clause) = it.child("import_require_clause") {
        return Node::declare(clause.first().map_or(Node::Unknown, lower), required(clause));
    }
    let member = |specifier: Concrete<'_>| {
        let name = specifier.field("alias").or_else(|| specifier.field("name"));
        Node::pair(specifier.lower_field("name", key), name.map_or(Node::Unknown, lower))
    };
    let target = |target: Concrete<'_>| match target.kind() {
        "named_imports" => Node::Map(target.children().map(member).collect()),
        _ => lower(target.first().unwrap_or(target)),
    };
    let targets = it.child("import_clause").into_iter().flat_map(Concrete::children);
    let bindings = targets.map(|it| Node::declare(target(it), Node::name(MODULE)));
    Node::Block([Node::declare(Node::name(MODULE), required(it))].into_iter().chain(bindings).collect())
}

fn export(it: Concrete<'_>) -> Node {
    match it.field("source") {
        Some(_) if it.child("type").is_some() => Node::Nothing,
        Some(_) => required(it),
        None => it.children().next_back().map_or(Node::Nothing, lower),
    }
}
