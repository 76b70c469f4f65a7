//! Follows a program's tree with values that are only partly known.
//!
//! A condition that cannot be decided takes every branch, and a loop over something unknown runs once.

mod calls;
mod collections;
mod control;
mod decorators;
mod members;
mod operators;
mod patterns;
mod text;
mod value;
mod variables;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use kingsentry_shell::Hole;

pub(crate) use calls::Arguments;
pub(crate) use patterns::matches_wildcard;
pub(crate) use value::{Foreign, Heap, Value};
use variables::Scope;

use crate::budget::Budget;
use crate::effects::{Declared, Stream};
use crate::syntax::{self, Flow, Function, Node};
use crate::{Cause, Gap, Machine, Program};

/// What the program has shown of itself, which tells what its unknown values are likely to be.
#[derive(Default)]
pub(crate) struct Uses {
    /// It has named an in-memory database, so its models live there.
    pub(crate) scratch_database: bool,
    pub(crate) pathlib: bool,
    /// Its command line as it last asked for it, and how many words stand before its own arguments.
    pub(crate) command_line: Option<(value::ListId, usize)>,
}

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
    pub(crate) uses: Uses,
    /// The command line options that the program takes, unless they are more than we can parse.
    pub(crate) declared_options: Option<Vec<Declared>>,
    scopes: Vec<Scope>,
    scope: usize,
    wholly_imported: Vec<Rc<str>>,
    /// The functions being followed, outermost first.
    active: Vec<Rc<Function>>,
    /// What the innermost function may have returned so far.
    returned: Option<Value>,
    /// What the innermost generator has yielded so far.
    generated: Vec<Value>,
    /// What the innermost comprehension has yielded so far.
    yielded: Arguments,
    /// Whether the code being followed might not run.
    in_doubt: bool,
    /// Whether the code comes from a string, whose lines are not the program's.
    in_string: bool,
    /// The functions that a command line library was given as commands.
    commands: Vec<decorators::Command>,
}

impl<'a> Evaluator<'a> {
    pub(crate) fn follow(program: &'a Program<'a>, machine: &'a mut dyn Machine) -> Vec<Gap> {
        let mut evaluator = Self {
            program,
            machine,
            budget: Budget::new(program.source),
            heap: Heap::default(),
            flow: Flow::Onward,
            streams: Vec::new(),
            unflushed: BTreeSet::new(),
            paths_read: BTreeSet::new(),
            exported: BTreeMap::new(),
            dotenv: None,
            uses: Uses::default(),
            declared_options: Some(Vec::new()),
            scopes: vec![Scope::default()],
            scope: 0,
            wholly_imported: Vec::new(),
            active: Vec::new(),
            returned: None,
            yielded: Arguments::default(),
            in_doubt: false,
            in_string: false,
            commands: Vec::new(),
            generated: Vec::new(),
        };
        let value = evaluator.follow_source(program.source);
        if program.prints_value {
            let text = evaluator.text(&value);
            evaluator.machine.print(&text);
        }
        evaluator.run_chosen_command();
        evaluator.close_streams_from(0);
        evaluator.budget.settle(evaluator.machine)
    }

    fn follow_source(&mut self, source: &str) -> Value {
        let Some(source) = self.budget.admit(source) else { return Value::unknown() };
        let parsed = syntax::parse(self.program.language, self.program.path, &source);
        // Where whole stretches of code are unknown, the rest need not parse without them.
        let has_unknown_lines = source.lines().any(|line| line.starts_with(Hole::is_hole));
        if (has_unknown_lines || self.in_string && Hole::any_in(&source)) && !parsed.gaps.is_empty() {
            self.budget.skip(Cause::Computed);
        } else {
            for gap in parsed.gaps {
                self.on_line(gap.line, |it| it.budget.skip(gap.cause));
            }
        }
        // A `return` or `break` out here may come from code that was misread, so it hides nothing.
        self.statements(&parsed.statements, Flow::Raise)
    }

    /// Follows the argument of `eval` or its kin.
    pub(crate) fn follow_string(&mut self, code: &str) -> Value {
        let outside = std::mem::replace(&mut self.in_string, true);
        let value = self.perhaps(|it| it.follow_source(code));
        self.in_string = outside;
        value
    }

    fn on_line<T>(&mut self, line: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        if self.in_string {
            return work(self);
        }
        let outer = self.budget.move_to_line(line);
        let result = work(self);
        self.budget.move_to_line(outer);
        result
    }

    fn evaluate(&mut self, node: &Node) -> Value {
        if let Node::At(line, statement) = node {
            return self.on_line(*line, |it| it.evaluate(statement));
        }
        if !self.budget.enter() {
            return Value::unknown();
        }
        let value = self.dispatch(node);
        self.budget.leave();
        value
    }

    fn dispatch(&mut self, node: &Node) -> Value {
        match node {
            Node::At(_, statement) => self.evaluate(statement),
            Node::Unread(cause) => {
                self.budget.skip(cause.clone());
                Value::unknown()
            }
            Node::Unknown => Value::unknown(),
            Node::Nothing => Value::Nothing,
            Node::Bool(truth) => Value::Bool(*truth),
            Node::Number(number) => Value::Number(*number),
            Node::Text(text) => {
                self.uses.scratch_database |= text.ends_with(":memory:") || &**text == "sqlite://";
                Value::Text(text.clone())
            }
            Node::Pattern(pattern) => Value::Pattern(pattern.clone()),
            Node::Name(name) => self.read_name(name),
            Node::Library(name) => self.library_value(name),
            Node::Import(module) => {
                self.uses.pathlib |= &**module == "pathlib";
                self.note_import(module);
                Value::Nothing
            }
            Node::ImportAll(module) => {
                self.wholly_imported.push(module.clone());
                Value::Nothing
            }
            Node::Template(parts) => self.template(parts),
            Node::List(items) => self.list_literal(items),
            Node::Map(entries) => self.map_literal(entries),
            Node::Pair(_, inner) | Node::Spread(inner) | Node::Keywords(inner) => self.evaluate(inner),
            Node::Not(inner) => Value::from(self.condition(inner).map(|truth| !truth)),
            Node::Chain(first, links) => self.chain(first, links),
            Node::Assign { target, operator, value } => self.assignment(target, *operator, value),
            Node::Declare(target, value) => self.declaration(target, value),
            Node::Function(function) => Value::Function(function.clone(), self.scope),
            Node::Outer(name) => self.share(name),
            Node::Decorate(decorator, name) => self.decorate(decorator, name),
            Node::Class(body) => self.class(body),
            Node::Block(statements) => self.block(statements),
            Node::Scope(inner) => self.in_scope(self.scope, |it| it.evaluate(inner)),
            Node::If(branches) => self.branches(branches),
            Node::Maybe(inner) => self.perhaps(|it| it.evaluate(inner)),
            Node::For { target, source, body } => self.for_each(target, source, body),
            Node::Collect(inner) => self.collect(inner),
            Node::Yield(element) => self.yield_element(element),
            Node::Generate(item) => self.generate(item),
            Node::Enter(manager) => self.enter(manager),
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
