//! JavaScript's expressions and patterns.

use super::lower;
use crate::Language;
use crate::syntax::escapes::unescaped;
use crate::syntax::grammars::concrete::Concrete;
use crate::syntax::{Link, Node, Operator};

pub(super) fn expression(it: Concrete<'_>) -> Option<Node> {
    let field = |name| it.lower_field(name, lower);
    let inner = || it.first().map_or(Node::Nothing, lower);
    Some(match it.kind() {
        "identifier" | "type_identifier" | "this" | "super" | "import" | "meta_property" => it.name(),
        "member_expression" | "call_expression" | "subscript_expression" | "binary_expression" | "new_expression" => {
            it.chain(left, link, lower)
        }
        "string" | "template_string" => {
            it.template((1, 1), "template_substitution", |text| unescaped(text, Language::JavaScript), lower)
        }
        "number" => Node::number(it.text()),
        "regex" => Node::pattern(it.field_text("pattern"), it.field_text("flags")),
        "true" => Node::Bool(true),
        "false" => Node::Bool(false),
        "null" | "undefined" => Node::Nothing,
        "array" | "array_pattern" => array(it),
        "object" | "object_pattern" => Node::Map(it.lower_children(lower)),
        "pair" | "pair_pattern" => Node::pair(it.lower_field("key", key), field("value")),
        "shorthand_property_identifier" | "shorthand_property_identifier_pattern" => {
            Node::pair(Node::text(it.text()), it.name())
        }
        "object_assignment_pattern" => {
            let name = it.field_text("left");
            Node::pair(Node::text(name), Node::assign(Node::name(name), field("right")))
        }
        "spread_element" | "rest_pattern" => Node::spread(inner()),
        "assignment_expression" | "assignment_pattern" => Node::assign(field("left"), field("right")),
        "augmented_assignment_expression" => {
            Node::update(field("left"), Operator::of_assignment(it.field_text("operator")), field("right"))
        }
        "update_expression" => Node::assign(field("argument"), Node::Unknown),
        "unary_expression" => Node::unary(it.field_text("operator"), field("argument")),
        "sequence_expression" => Node::Block(it.lower_children(lower)),
        "parenthesized_expression" | "await_expression" | "non_null_expression" | "as_expression"
        | "satisfies_expression" | "instantiation_expression" | "computed_property_name" => inner(),
        "type_assertion" => it.children().next_back().map_or(Node::Unknown, lower),
        "yield_expression" if it.child("*").is_some() => Node::generated(Node::spread(inner())),
        "yield_expression" => Node::generated(inner()),
        "jsx_element" | "jsx_opening_element" | "jsx_self_closing_element" | "jsx_attribute" | "jsx_expression"
        // These two are only met loose inside a syntax error.
        | "arguments" | "formal_parameters" => Node::derived(it.lower_children(lower)),
        "jsx_closing_element" | "jsx_text" | "jsx_namespace_name" | "html_character_reference"
        | "property_identifier" | "private_property_identifier" => Node::Unknown,
        _ => return None,
    })
}

/// The name of a property.
pub(super) fn key(it: Concrete<'_>) -> Node {
    if it.kind().ends_with("identifier") { Node::text(it.text()) } else { lower(it) }
}

/// An element may be left out, as in `const [, , path] = process.argv`.
fn array(it: Concrete<'_>) -> Node {
    let tokens = it.tokens();
    let inside = tokens.get(1..tokens.len().saturating_sub(1)).unwrap_or_default();
    let element = |part: &[Concrete<'_>]| match part {
        [element, ..] if element.kind() != "," => lower(*element),
        _ => Node::Nothing,
    };
    Node::List(inside.split_inclusive(|token| token.kind() == ",").map(element).collect())
}

fn left(it: Concrete<'_>) -> Option<Concrete<'_>> {
    match it.kind() {
        "member_expression" | "subscript_expression" => it.field("object"),
        "call_expression" => it.field("function"),
        "new_expression" => it.field("constructor"),
        "binary_expression" => it.field("left"),
        _ => None,
    }
}

fn link(left: Node, it: Concrete<'_>) -> Node {
    match it.kind() {
        "member_expression" => it.member(left, "property"),
        "subscript_expression" => left.linked(Link::Index(it.lower_field("index", lower))),
        "binary_expression" => {
            let operator = match it.field_text("operator") {
                "in" => Operator::In,
                "instanceof" => Operator::Compare,
                common => Operator::of(common),
            };
            left.linked(Link::Binary(operator, it.lower_field("right", lower)))
        }
        _ => left.called(match it.field("arguments") {
            Some(list) if list.kind() == "arguments" => list.lower_children(lower),
            template => template.into_iter().map(lower).collect(),
        }),
    }
}
