//! Python's expressions and patterns.

use super::{lower, statements};
use crate::syntax::escapes::unescaped;
use crate::syntax::grammars::concrete::Concrete;
use crate::syntax::{Link, Node, Operator};
use crate::{Cause, Language};

pub(super) fn expression(it: Concrete<'_>) -> Option<Node> {
    let field = |name| it.lower_field(name, lower);
    let inner = || it.first().map_or(Node::Nothing, lower);
    Some(match it.kind() {
        "identifier" => it.name(),
        "attribute" | "call" | "subscript" | "binary_operator" | "boolean_operator" => {
            it.chain(left, link, lower)
        }
        "string" => string(it),
        "concatenated_string" => Node::Template(it.lower_children(lower)),
        "integer" => Node::number(it.text()),
        "true" => Node::Bool(true),
        "false" => Node::Bool(false),
        "none" => Node::Nothing,
        "float" | "ellipsis" => Node::Unknown,
        "list" | "tuple" | "set" | "expression_list" | "pattern_list" | "list_pattern" | "tuple_pattern" => {
            Node::List(it.lower_children(lower))
        }
        "dictionary" => Node::Map(it.lower_children(lower)),
        "pair" => Node::pair(field("key"), field("value")),
        "keyword_argument" => Node::pair(Node::text(it.field_text("name")), field("value")),
        "list_splat" | "dictionary_splat" | "list_splat_pattern" => Node::spread(inner()),
        "dictionary_splat_pattern" => Node::Keywords(inner().into()),
        "parenthesized_expression" | "parenthesized_list_splat" | "await" => inner(),
        "list_comprehension" | "set_comprehension" | "dictionary_comprehension" | "generator_expression" => {
            comprehension(it)
        }
        "comparison_operator" => comparison(it),
        "not_operator" => Node::Not(field("argument").into()),
        "unary_operator" => Node::unary(it.field_text("operator"), field("argument")),
        "conditional_expression" => match <[Node; 3]>::try_from(it.lower_children(lower)) {
            Ok([chosen, condition, otherwise]) => Node::choice(condition, chosen, otherwise),
            Err(parts) => Node::derived(parts),
        },
        "named_expression" => Node::assign(field("name"), field("value")),
        "as_pattern" => {
            Node::assign(it.field("alias").map_or(Node::Unknown, target), Node::Enter(inner().into()))
        }
        "lambda" => statements::function(it),
        "yield" if it.child("from").is_some() => Node::generated(Node::spread(inner())),
        "yield" => Node::generated(inner()),
        // These are only met loose inside a syntax error.
        "argument_list" | "dotted_name" | "parameters" | "type" => Node::derived(it.lower_children(lower)),
        _ => return None,
    })
}

/// What follows `as`.
fn target(it: Concrete<'_>) -> Node {
    it.first().map_or_else(|| it.name(), lower)
}

fn left(it: Concrete<'_>) -> Option<Concrete<'_>> {
    match it.kind() {
        "attribute" => it.field("object"),
        "call" => it.field("function"),
        "subscript" => it.field("value"),
        "binary_operator" | "boolean_operator" => it.field("left"),
        _ => None,
    }
}

fn link(left: Node, it: Concrete<'_>) -> Node {
    match it.kind() {
        "attribute" => it.member(left, "attribute"),
        "call" => left.called(match it.field("arguments") {
            Some(list) if list.kind() == "argument_list" => list.lower_children(lower),
            generator => generator.into_iter().map(lower).collect(),
        }),
        "subscript" => left.linked(match it.fields("subscript").as_slice() {
            [only] if only.kind() == "slice" => slice(*only),
            [only] => Link::Index(lower(*only)),
            several => Link::Index(Node::derived(several.iter().flat_map(|it| operands(*it)).collect())),
        }),
        _ => left.linked(Link::Binary(operator(it.field_text("operator")), it.lower_field("right", lower))),
    }
}

fn operands(subscript: Concrete<'_>) -> Vec<Node> {
    if subscript.kind() == "slice" { subscript.lower_children(lower) } else { vec![lower(subscript)] }
}

fn slice(it: Concrete<'_>) -> Link {
    let tokens = it.tokens();
    let bound = |part: &[Concrete<'_>]| part.first().copied().map_or(Node::Nothing, lower);
    match tokens.split(|token| token.kind() == ":").collect::<Vec<_>>().as_slice() {
        [start, end] => Link::Slice(bound(start), bound(end)),
        _ => Link::Index(Node::derived(operands(it))),
    }
}

fn operator(sign: &str) -> Operator {
    match sign {
        "or" => Operator::Or,
        "and" => Operator::And,
        "is" => Operator::Equal,
        "is not" | "<>" => Operator::NotEqual,
        "in" => Operator::In,
        "not in" => Operator::NotIn,
        common => Operator::of(common),
    }
}

fn comparison(it: Concrete<'_>) -> Node {
    let operator = match it.fields("operators").as_slice() {
        [only] => operator(only.kind()),
        _ => Operator::Compare,
    };
    let operands = it.children().map(lower);
    operands.reduce(|left, right| left.linked(Link::Binary(operator, right))).unwrap_or(Node::Unknown)
}

fn comprehension(it: Concrete<'_>) -> Node {
    let clauses: Vec<_> = it.children().filter(|child| child.kind().ends_with("_clause")).collect();
    if it.is_too_deep(clauses.len()) {
        return it.unread(Cause::Nesting);
    }
    let element = Node::Yield(it.lower_field("body", lower).into());
    let nested = clauses.into_iter().rev().fold(element, |inside, clause| match clause.field("left") {
        Some(target) => Node::each(lower(target), clause.lower_field("right", lower), inside),
        None => Node::If(vec![(clause.first().map_or(Node::Unknown, lower), inside)]),
    });
    Node::Collect(nested.into())
}

fn string(it: Concrete<'_>) -> Node {
    let start = it.first().map_or("", Concrete::text);
    let quote = start.trim_start_matches(char::is_alphabetic);
    let (is_raw, is_format) = (start.contains(['r', 'R']), start.contains(['f', 'F', 't', 'T']));
    let decode = |text: &str| {
        let text = if is_format { text.replace("{{", "{").replace("}}", "}") } else { text.to_owned() };
        if is_raw { text } else { unescaped(&text, Language::Python) }
    };
    it.template((start.len(), quote.len()), "interpolation", decode, lower)
}
