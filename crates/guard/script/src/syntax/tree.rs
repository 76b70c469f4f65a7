//! The tree that every language is read into. Statements and expressions are one kind of node.

use std::rc::Rc;

use crate::Cause;

pub(crate) enum Node {
    /// A statement and its line.
    At(usize, Box<Node>),
    /// Code that was not lowered. It counts once it is reached.
    Unread(Cause),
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
    /// Loads a module.
    Import(Rc<str>),
    /// `from module import *`.
    ImportAll(Rc<str>),
    Template(Vec<Node>),
    List(Vec<Node>),
    Map(Vec<Node>),
    /// A map's entry or a named argument.
    Pair(Box<Node>, Box<Node>),
    Spread(Box<Node>),
    /// Python's `**parameter`, which takes the named arguments that are left.
    Keywords(Box<Node>),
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
    /// Python's `global` or `nonlocal`: assignments to this name go to the scope that has it.
    Outer(Rc<str>),
    Function(Rc<Function>),
    /// A decorator, and the name of the function or class that it is applied to.
    Decorate(Box<Node>, Rc<str>),
    Class(Box<Node>),
    Block(Vec<Node>),
    /// Code whose new variables end with it.
    Scope(Box<Node>),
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
    /// A generator's `yield`. Its function returns the list of all of them.
    Generate(Box<Node>),
    /// What Python's `with` makes of a value.
    Enter(Box<Node>),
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
    /// Gives an answer that tells nothing of either side.
    Compare,
    Other,
}

impl Operator {
    /// The signs that mean the same in every language.
    pub(super) fn of(sign: &str) -> Self {
        match sign {
            "||" | "??" => Self::Or,
            "&&" => Self::And,
            "==" | "===" => Self::Equal,
            "!=" | "!==" => Self::NotEqual,
            "<" => Self::Less,
            ">" => Self::Greater,
            "<=" | ">=" | "<=>" | "!~" => Self::Compare,
            "=~" => Self::Matches,
            "+" => Self::Add,
            "/" => Self::Divide,
            "%" => Self::Format,
            "<<" => Self::Append,
            _ => Self::Other,
        }
    }

    /// The operator in `+=` and its kin.
    pub(super) fn of_assignment(sign: &str) -> Self {
        Self::of(sign.trim_end_matches('='))
    }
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

    pub(super) fn number(digits: &str) -> Self {
        let digits = digits.replace('_', "");
        let octal =
            digits.strip_prefix("0o").or_else(|| digits.strip_prefix('0').filter(|it| !it.is_empty()));
        let number = octal.map_or_else(|| digits.parse(), |octal| i64::from_str_radix(octal, 8));
        number.map_or(Self::Unknown, Self::Number)
    }

    pub(super) fn pattern(body: &str, flags: &str) -> Self {
        // A group's flags are more than the matcher knows, so it leaves the answer open.
        Self::Pattern(if flags.contains(['i', 'x', 'm']) { "(?i)" } else { body }.into())
    }

    /// The one node, or `several` of any other number.
    pub(super) fn only(nodes: Vec<Self>, several: fn(Vec<Self>) -> Self) -> Self {
        <[Self; 1]>::try_from(nodes).map_or_else(several, |[node]| node)
    }

    /// An unknown value that comes from all of `parts`.
    pub(super) fn derived(parts: Vec<Self>) -> Self {
        Self::Chain(
            Self::Unknown.into(),
            parts.into_iter().map(|it| Link::Binary(Operator::Other, it)).collect(),
        )
    }

    pub(super) fn unary(sign: &str, operand: Self) -> Self {
        match (sign, operand) {
            ("!" | "not", operand) => Self::Not(operand.into()),
            ("-", Self::Number(number)) => Self::Number(-number),
            (_, operand) => Self::Block(vec![operand, Self::Unknown]),
        }
    }

    pub(super) fn spread(inner: Self) -> Self {
        Self::Spread(inner.into())
    }

    pub(super) fn maybe(inner: Self) -> Self {
        Self::Maybe(inner.into())
    }

    pub(super) fn choice(condition: Self, chosen: Self, otherwise: Self) -> Self {
        Self::If(vec![(condition, chosen), (Self::Bool(true), otherwise)])
    }

    pub(super) fn generated(item: Self) -> Self {
        Self::Generate(item.into())
    }

    pub(super) fn pair(key: Self, value: Self) -> Self {
        Self::Pair(key.into(), value.into())
    }

    pub(super) fn assign(target: Self, value: Self) -> Self {
        Self::Assign { target: target.into(), operator: None, value: value.into() }
    }

    pub(super) fn update(target: Self, operator: Operator, value: Self) -> Self {
        Self::Assign { target: target.into(), operator: Some(operator), value: value.into() }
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

    /// A loop that nothing counts is followed twice: the second round sees what the first changed.
    pub(super) fn repeat(condition: Self, body: Self) -> Self {
        let rounds = Self::List(vec![Self::Unknown, Self::spread(Self::Unknown)]);
        Self::each(Self::Unknown, rounds, Self::Block(vec![condition, body]))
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
