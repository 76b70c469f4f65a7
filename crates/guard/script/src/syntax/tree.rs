//! The tree that every language is read into. Statements and expressions are one kind of node.

use std::rc::Rc;

pub(crate) enum Node {
    Unknown,
    Nothing,
    Bool(bool),
    Number(i64),
    Text(Rc<str>),
    /// A regular expression.
    Pattern(Rc<str>),
    Name(Rc<str>),
    /// The dotted name of something imported.
    Library(Rc<str>),
    /// `from module import *`.
    ImportAll(Rc<str>),
    Template(Vec<Node>),
    List(Vec<Node>),
    Map(Vec<Node>),
    /// A map's entry or a named argument.
    Pair(Box<Node>, Box<Node>),
    Spread(Box<Node>),
    Not(Box<Node>),
    /// A value and what is applied to it from left to right. Being flat, a long chain needs no deep stack.
    Chain(Box<Node>, Vec<Link>),
    Assign {
        target: Box<Node>,
        operator: Option<Operator>,
        value: Box<Node>,
    },
    /// An assignment that makes a new local variable.
    Declare(Box<Node>, Box<Node>),
    Function(Rc<Function>),
    Class(Box<Node>),
    Block(Vec<Node>),
    /// Conditions and their branches.
    If(Vec<(Node, Node)>),
    /// Code that may or may not run.
    Maybe(Box<Node>),
    For {
        target: Box<Node>,
        source: Box<Node>,
        body: Box<Node>,
    },
    /// A comprehension: the list or map of what is yielded inside.
    Collect(Box<Node>),
    Yield(Box<Node>),
    /// Python's `with`: files opened inside are closed at its end.
    Closing(Box<Node>),
    /// Code whose exceptions are caught.
    Try(Box<Node>),
    Jump(Flow, Box<Node>),
}

pub(crate) enum Link {
    Member(Rc<str>),
    Index(Node),
    Slice(Node, Node),
    Call(Vec<Node>),
    Method(Rc<str>, Vec<Node>),
    Binary(Operator, Node),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Operator {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    Greater,
    In,
    NotIn,
    Matches,
    Add,
    Divide,
    Format,
    Append,
    /// Gives the left side: a cast.
    Cast,
    /// Gives an answer that tells nothing of either side.
    Compare,
    Other,
}

/// Where control goes next.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Flow {
    Onward,
    Continue,
    Break,
    Return,
    Raise,
}

pub(crate) struct Function {
    /// Patterns, each perhaps an `Assign` that gives its default.
    pub(crate) parameters: Vec<Node>,
    pub(crate) body: Node,
}

impl Node {
    pub(super) fn text(text: &str) -> Self {
        Self::Text(text.into())
    }

    pub(super) fn name(name: &str) -> Self {
        Self::Name(name.into())
    }

    pub(super) fn pair(key: Self, value: Self) -> Self {
        Self::Pair(key.into(), value.into())
    }

    pub(super) fn assign(target: Self, value: Self) -> Self {
        Self::Assign { target: target.into(), operator: None, value: value.into() }
    }

    pub(super) fn declare(target: Self, value: Self) -> Self {
        Self::Declare(target.into(), value.into())
    }

    pub(super) fn function(parameters: Vec<Self>, body: Self) -> Self {
        Self::Function(Rc::new(Function { parameters, body }))
    }

    pub(super) fn each(target: Self, source: Self, body: Self) -> Self {
        Self::For { target: target.into(), source: source.into(), body: body.into() }
    }

    /// A loop that is followed once, as nothing says how often it runs.
    pub(super) fn repeat(condition: Self, body: Self) -> Self {
        Self::each(Self::Unknown, Self::Unknown, Self::Block(vec![condition, body]))
    }

    pub(super) fn call(function: &str, arguments: Vec<Self>) -> Self {
        Self::Library(function.into()).linked(Link::Call(arguments))
    }

    pub(super) fn linked(self, link: Link) -> Self {
        match self {
            Self::Chain(first, mut links) => {
                links.push(link);
                Self::Chain(first, links)
            }
            first => Self::Chain(first.into(), vec![link]),
        }
    }

    /// Calls this node, as a method if it names a member.
    pub(super) fn called(mut self, arguments: Vec<Self>) -> Self {
        if let Self::Chain(_, links) = &mut self
            && let Some(Link::Member(name)) = links.pop_if(|link| matches!(link, Link::Member(_)))
        {
            return self.linked(Link::Method(name, arguments));
        }
        self.linked(Link::Call(arguments))
    }

    /// Gives a Ruby block to the call that this node ends with.
    pub(super) fn with_block(mut self, block: Self) -> Self {
        if let Self::Chain(_, links) = &mut self
            && let Some(Link::Call(arguments) | Link::Method(_, arguments)) = links.last_mut()
        {
            arguments.push(block);
            return self;
        }
        self.called(vec![block])
    }
}
