//! Follows a program's tree with values that are only partly known.
//!
//! A condition that cannot be decided takes every branch, and a loop over something unknown runs once.

mod calls;
mod collections;
mod control;
mod members;
mod operators;
mod patterns;
mod text;
mod value;
mod variables;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

pub(crate) use calls::Arguments;
pub(crate) use patterns::matches_wildcard;
pub(crate) use value::{Foreign, Heap, Value};
use variables::Scope;

use crate::budget::{Budget, MAX_TEXT};
use crate::effects::{Declared, Stream};
use crate::syntax::{self, Flow, Function, Node};
use crate::{LimitReached, Machine, Program};

pub(crate) struct Evaluator<'a> {
    pub(crate) program: &'a Program<'a>,
    pub(crate) machine: &'a mut dyn Machine,
    pub(crate) budget: Budget,
    pub(crate) heap: Heap,
    pub(crate) flow: Flow,
    pub(crate) streams: Vec<Stream>,
    /// The streams that have something left to deliver.
    pub(crate) unflushed: BTreeSet<usize>,
    pub(crate) paths_read: BTreeSet<String>,
    /// Environment variables that the program has set.
    pub(crate) exported: BTreeMap<String, Rc<str>>,
    /// The `.env` file that the program has loaded.
    pub(crate) dotenv: Option<Rc<str>>,
    /// The program has named an in-memory database, so its models live there.
    pub(crate) uses_scratch_database: bool,
    /// The command line options that the program takes, unless they are more than we can parse.
    pub(crate) declared_options: Option<Vec<Declared>>,
    scopes: Vec<Scope>,
    scope: usize,
    wholly_imported: Vec<Rc<str>>,
    /// The functions being followed, outermost first.
    active: Vec<Rc<Function>>,
    /// What the innermost function may have returned so far.
    returned: Option<Value>,
    /// What the innermost comprehension has yielded so far.
    yielded: Arguments,
    /// Whether the code being followed might not run.
    in_doubt: bool,
}

impl<'a> Evaluator<'a> {
    pub(crate) fn follow(program: &'a Program<'a>, machine: &'a mut dyn Machine) -> Result<(), LimitReached> {
        let mut evaluator = Self {
            program,
            machine,
            budget: Budget::default(),
            heap: Heap::default(),
            flow: Flow::Onward,
            streams: Vec::new(),
            unflushed: BTreeSet::new(),
            paths_read: BTreeSet::new(),
            exported: BTreeMap::new(),
            dotenv: None,
            uses_scratch_database: false,
            declared_options: Some(Vec::new()),
            scopes: vec![Scope::default()],
            scope: 0,
            wholly_imported: Vec::new(),
            active: Vec::new(),
            returned: None,
            yielded: Arguments::default(),
            in_doubt: false,
        };
        evaluator.follow_source(program.source);
        evaluator.close_streams_from(0);
        evaluator.budget.settle(evaluator.machine)
    }

    pub(crate) fn follow_source(&mut self, source: &str) -> Value {
        if source.len() > MAX_TEXT {
            self.budget.fail(LimitReached::Size);
        }
        if !self.budget.spend(source.len() / 8) {
            return Value::unknown();
        }
        match syntax::parse(self.program.language, source) {
            // A `return` or `break` out here may come from code that was misread, so it hides nothing.
            Ok(statements) => self.statements(&statements, Flow::Raise),
            Err(limit) => {
                self.budget.fail(limit);
                Value::unknown()
            }
        }
    }

    fn evaluate(&mut self, node: &Node) -> Value {
        if !self.budget.enter() {
            return Value::unknown();
        }
        let value = self.dispatch(node);
        self.budget.leave();
        value
    }

    fn dispatch(&mut self, node: &Node) -> Value {
        match node {
            Node::Unknown => Value::unknown(),
            Node::Nothing => Value::Nothing,
            Node::Bool(truth) => Value::Bool(*truth),
            Node::Number(number) => Value::Number(*number),
            Node::Text(text) => {
                self.uses_scratch_database |= text.ends_with(":memory:") || &**text == "sqlite://";
                Value::Text(text.clone())
            }
            Node::Pattern(pattern) => Value::Pattern(pattern.clone()),
            Node::Name(name) => self.read_name(name),
            Node::Library(name) => self.library_value(name),
            Node::ImportAll(module) => {
                self.wholly_imported.push(module.clone());
                Value::Nothing
            }
            Node::Template(parts) => self.template(parts),
            Node::List(items) => self.list_literal(items),
            Node::Map(entries) => self.map_literal(entries),
            Node::Pair(_, inner) | Node::Spread(inner) => self.evaluate(inner),
            Node::Not(inner) => Value::from(self.condition(inner).map(|truth| !truth)),
            Node::Chain(first, links) => self.chain(first, links),
            Node::Assign { target, operator, value } => self.assignment(target, *operator, value),
            Node::Declare(target, value) => self.declaration(target, value),
            Node::Function(function) => Value::Function(function.clone(), self.scope),
            Node::Class(body) => self.class(body),
            Node::Block(statements) => self.block(statements),
            Node::If(branches) => self.branches(branches),
            Node::Maybe(inner) => self.perhaps(|it| it.evaluate(inner)),
            Node::For { target, source, body } => self.for_each(target, source, body),
            Node::Collect(inner) => self.collect(inner),
            Node::Yield(element) => self.yield_element(element),
            Node::Closing(inner) => self.closing(inner),
            Node::Try(inner) => self.attempt(inner),
            Node::Jump(flow, value) => self.jump(*flow, value),
        }
    }

    fn template(&mut self, parts: &[Node]) -> Value {
        let mut text = String::new();
        for part in parts {
            let value = self.evaluate(part);
            text.push_str(&self.text(&value));
        }
        Value::text(&text)
    }
}
