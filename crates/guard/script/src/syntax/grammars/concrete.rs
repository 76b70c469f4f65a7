//! A node of tree-sitter's tree, and the steps of lowering that all grammars share.

use kingsentry_shell::Hole;
use tree_sitter::Tree;

use crate::Cause;
use crate::syntax::{Link, Node};

/// What lies deeper is not lowered. A bracket or a block takes two or three levels.
const MAX_DEPTH: usize = 200;

pub(super) type Lower = fn(Concrete<'_>) -> Node;

#[derive(Clone, Copy)]
pub(super) struct Concrete<'t> {
    node: tree_sitter::Node<'t>,
    source: &'t str,
    depth: usize,
}

impl<'t> Concrete<'t> {
    pub(super) fn root(tree: &'t Tree, source: &'t str) -> Self {
        Self { node: tree.root_node(), source, depth: 0 }
    }

    pub(super) fn kind(self) -> &'t str {
        self.node.kind()
    }

    pub(super) fn text(self) -> &'t str {
        self.source.get(self.node.byte_range()).unwrap_or_default()
    }

    fn line(self) -> usize {
        self.node.start_position().row + 1
    }

    pub(super) fn is_too_deep(self, further: usize) -> bool {
        self.depth + further > MAX_DEPTH
    }

    fn below(self, node: tree_sitter::Node<'t>) -> Self {
        Self { node, depth: self.depth + 1, ..self }
    }

    /// This node, for a chain that is lowered flat and so gets no deeper than `other`.
    pub(super) fn beside(self, other: Self) -> Self {
        Self { depth: other.depth, ..self }
    }

    pub(super) fn field(self, name: &str) -> Option<Self> {
        self.node.child_by_field_name(name).map(|node| self.below(node))
    }

    pub(super) fn field_text(self, name: &str) -> &'t str {
        self.field(name).map_or("", Self::text)
    }

    pub(super) fn fields(self, name: &str) -> Vec<Self> {
        self.node.children_by_field_name(name, &mut self.node.walk()).map(|node| self.below(node)).collect()
    }

    /// The children with their keywords and punctuation, without comments.
    pub(super) fn tokens(self) -> Vec<Self> {
        let is_code = |node: &tree_sitter::Node<'_>| !node.is_extra() || node.is_error();
        self.node.children(&mut self.node.walk()).filter(is_code).map(|node| self.below(node)).collect()
    }

    pub(super) fn children(self) -> impl DoubleEndedIterator<Item = Self> {
        self.tokens().into_iter().filter(|child| child.node.is_named())
    }

    pub(super) fn child(self, kind: &str) -> Option<Self> {
        self.tokens().into_iter().find(|child| child.kind() == kind)
    }

    pub(super) fn first(self) -> Option<Self> {
        self.children().find(|child| !child.node.is_error())
    }

    /// A field is only missing beside a syntax error, which is reported by itself.
    pub(super) fn lower_field(self, name: &str, lower: Lower) -> Node {
        self.field(name).map_or(Node::Unknown, lower)
    }

    pub(super) fn lower_children(self, lower: Lower) -> Vec<Node> {
        self.children().map(lower).collect()
    }

    pub(super) fn statements(self, lower: Lower) -> Vec<Node> {
        self.children().map(|child| child.statement(lower)).collect()
    }

    pub(super) fn statement(self, lower: Lower) -> Node {
        Node::At(self.line(), lower(self).into())
    }

    pub(super) fn unread(self, cause: Cause) -> Node {
        Node::At(self.line(), Node::Unread(cause).into())
    }

    /// A name, or the unknown text that a shell has put in the place of one.
    pub(super) fn name(self) -> Node {
        if Hole::any_in(self.text()) {
            Node::Block(vec![Node::Unread(Cause::Computed), Node::text(&Hole::derived_from(self.text()))])
        } else {
            Node::name(self.text())
        }
    }

    /// An expression as a statement. Unknown text that stands alone is code of its own.
    pub(super) fn expression_statement(self, lower: Lower) -> Node {
        if self.kind() == "identifier" && Hole::any_in(self.text()) {
            Node::call("eval", vec![Node::text(&Hole::derived_from(self.text()))])
        } else {
            lower(self)
        }
    }

    /// Lowers `a.b(c) + d` without recursion, however long it is. `left` gives what a link applies to.
    pub(super) fn chain(
        self,
        left: fn(Self) -> Option<Self>,
        link: fn(Node, Self) -> Node,
        lower: Lower,
    ) -> Node {
        let links: Vec<_> = std::iter::successors(Some(self), |it| Some(left(*it)?.beside(self))).collect();
        match links.split_last() {
            Some((first, links)) if !links.is_empty() => {
                links.iter().rev().fold(lower(self.below(first.node)), |node, it| link(node, *it))
            }
            _ => Node::Unknown,
        }
    }

    pub(super) fn member(self, owner: Node, field: &str) -> Node {
        match self.field(field) {
            Some(name) if !Hole::any_in(name.text()) => owner.linked(Link::Member(name.text().into())),
            name => owner.linked(Link::Index(name.map_or(Node::Unknown, Self::name))),
        }
    }

    /// A string literal inside `quotes` bytes on each side. Children of the kind `code` are interpolated.
    pub(super) fn template(
        self,
        quotes: (usize, usize),
        code: &str,
        decode: impl Fn(&str) -> String,
        lower: Lower,
    ) -> Node {
        let text = |start, end| Node::text(&decode(self.source.get(start..end).unwrap_or_default()));
        let mut start = self.node.start_byte() + quotes.0;
        let mut parts = Vec::new();
        for child in self.children().filter(|child| child.kind() == code) {
            parts.extend([text(start, child.node.start_byte()), child.first().map_or(Node::Unknown, lower)]);
            start = child.node.end_byte();
        }
        parts.push(text(start, self.node.end_byte().saturating_sub(quotes.1)));
        Node::only(parts, Node::Template)
    }
}
