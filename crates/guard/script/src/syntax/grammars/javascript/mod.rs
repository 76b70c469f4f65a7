//! Lowers JavaScript and TypeScript, with JSX. Types are dropped.

mod declarations;
mod expressions;
mod statements;

use super::concrete::Concrete;
use crate::Cause;
use crate::syntax::Node;

pub(super) fn lower(it: Concrete<'_>) -> Node {
    if it.is_too_deep(0) {
        return it.unread(Cause::Nesting);
    }
    expressions::expression(it)
        .or_else(|| statements::statement(it))
        .or_else(|| declarations::declaration(it))
        .unwrap_or_else(|| it.unread(Cause::construct(it.kind())))
}

/// Whether nodes of this kind hold nothing but types.
pub(super) fn is_type(kind: &str) -> bool {
    matches!(
        kind,
        "type_annotation" | "type_arguments" | "type_parameters" | "interface_body" | "object_type"
    )
}
