//! Arguments, and calls of the program's own functions.

use std::rc::Rc;

use super::variables::Binding;
use super::{Evaluator, Value};
use crate::syntax::{Flow, Function, Link, Node};
use crate::{Cause, Language};

/// How many times a function is followed into itself.
const MAX_RECURSION: usize = 4;

#[derive(Default, Clone)]
pub(crate) struct Arguments {
    pub(crate) positional: Vec<Value>,
    pub(crate) named: Vec<(Rc<str>, Value)>,
}

impl<const N: usize> From<[Value; N]> for Arguments {
    fn from(positional: [Value; N]) -> Self {
        Self { positional: positional.into(), named: Vec::new() }
    }
}

impl Arguments {
    pub(crate) fn values(&self) -> impl Iterator<Item = &Value> + Clone {
        self.positional.iter().chain(self.named.iter().map(|(_, value)| value))
    }

    /// The argument at `position`, where named ones count after the others.
    pub(crate) fn at(&self, position: usize) -> Value {
        self.values().nth(position).cloned().unwrap_or_else(Value::unknown)
    }

    pub(crate) fn named(&self, name: &str) -> Option<&Value> {
        self.named.iter().find(|(key, _)| &**key == name).map(|(_, value)| value)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.positional.is_empty() && self.named.is_empty()
    }

    pub(crate) fn callback(&self) -> Option<&Value> {
        self.positional.iter().rfind(|value| value.is_function())
    }

    /// These arguments with `first` before them.
    pub(crate) fn after(&self, first: &Value) -> Self {
        let positional = std::iter::once(first).chain(&self.positional).cloned().collect();
        Self { positional, named: self.named.clone() }
    }

    /// These arguments without the first.
    pub(crate) fn rest(&self) -> Self {
        Self { positional: self.positional.iter().skip(1).cloned().collect(), named: self.named.clone() }
    }
}

impl Evaluator<'_> {
    pub(crate) fn text_at(&self, arguments: &Arguments, position: usize) -> Rc<str> {
        self.text(&arguments.at(position))
    }

    /// A named argument, or a field of an options map, by any of its names.
    pub(crate) fn option(&self, arguments: &Arguments, names: &[&str]) -> Option<Value> {
        let in_maps = |name| {
            arguments.positional.iter().find_map(|value| match value {
                Value::Map(map) => self.heap.field(*map, name),
                _ => None,
            })
        };
        let found = names.iter().find_map(|name| arguments.named(name).or_else(|| in_maps(name)));
        found.filter(|value| !matches!(value, Value::Nothing | Value::Bool(false))).cloned()
    }

    pub(super) fn arguments(&mut self, nodes: &[Node]) -> Arguments {
        let mut arguments = Arguments::default();
        for node in nodes {
            match node {
                Node::Pair(key, value) => {
                    let key = self.evaluate(key);
                    arguments.named.push((self.text(&key), self.evaluate(value)));
                }
                Node::Spread(inner) => match self.evaluate(inner) {
                    Value::List(list) if self.budget.spend(self.heap.items(list).len()) => {
                        arguments.positional.extend_from_slice(self.heap.items(list));
                    }
                    Value::Map(map) => {
                        let fields = self.heap.fields(map).take_while(|_| self.budget.spend(1));
                        arguments.named.extend(fields.map(|(key, value)| (key.clone(), value.clone())));
                    }
                    other => arguments.positional.push(other),
                },
                _ => arguments.positional.push(self.evaluate(node)),
            }
        }
        arguments
    }

    pub(super) fn chain(&mut self, first: &Node, links: &[Link]) -> Value {
        let mut value = match (first, links.first()) {
            (Node::Name(name), Some(Link::Call(_))) => self.look_up(name),
            _ => self.evaluate(first),
        };
        for link in links {
            if self.flow != Flow::Onward || !self.budget.spend(1) {
                break;
            }
            value = self.link(value, link);
        }
        value
    }

    fn link(&mut self, value: Value, link: &Link) -> Value {
        match link {
            Link::Member(name) => self.member(&value, name),
            Link::Index(index) => {
                let index = self.evaluate(index);
                self.index(&value, &index)
            }
            Link::Slice(start, end) => {
                let (start, end) = (self.evaluate(start), self.evaluate(end));
                self.slice(&value, &start, &end)
            }
            Link::Call(arguments) => {
                let arguments = self.arguments(arguments);
                self.call(&value, &arguments)
            }
            Link::Method(name, arguments) => {
                let arguments = self.arguments(arguments);
                self.method(&value, name, &arguments)
            }
            Link::Binary(operator, right) => self.binary(value, *operator, right),
        }
    }

    pub(crate) fn call(&mut self, callee: &Value, arguments: &Arguments) -> Value {
        self.call_on(None, callee, arguments)
    }

    pub(super) fn call_on(&mut self, owner: Option<&Value>, callee: &Value, arguments: &Arguments) -> Value {
        if !self.budget.enter() {
            return Value::unknown();
        }
        let result = match callee {
            Value::Function(function, scope) => self.call_function(function, *scope, owner, arguments),
            Value::Foreign(foreign) => self.call_foreign(foreign, None, arguments),
            Value::Map(_) => self.instantiate(callee, arguments),
            other => {
                self.budget.skip(Cause::Computed);
                self.call_unknown(other, arguments)
            }
        };
        self.budget.leave();
        result
    }

    /// An instance starts as a copy of its class.
    pub(super) fn instantiate(&mut self, class: &Value, arguments: &Arguments) -> Value {
        let Value::Map(class) = *class else { return Value::unknown() };
        let names = ["__init__", "constructor", "initialize", "__construct"];
        let constructor = names.iter().find_map(|name| self.heap.field(class, name)).cloned();
        let members = self.heap.fields(class).take_while(|_| self.budget.spend(1));
        let members = members.chain(arguments.named.iter().map(|(key, value)| (key, value)));
        let instance = self.heap.map(members.map(|(key, value)| (key.clone(), value.clone())).collect());
        if let Some(constructor) = constructor {
            self.call_on(Some(&instance), &constructor, arguments);
        }
        instance
    }

    fn call_function(
        &mut self,
        function: &Rc<Function>,
        scope: usize,
        owner: Option<&Value>,
        arguments: &Arguments,
    ) -> Value {
        let recursion = self.active.iter().filter(|active| Rc::ptr_eq(active, function)).count();
        if recursion == MAX_RECURSION || recursion > 0 && self.budget.is_running_low() {
            self.budget.skip(Cause::Repetition);
            return self.derived(arguments.values());
        }
        self.active.push(function.clone());
        let outer_returned = self.returned.take();
        let outer_generated = std::mem::take(&mut self.generated);
        let last = self.in_scope(scope, |it| {
            it.bind_parameters(&function.parameters, owner, arguments);
            it.evaluate(&function.body)
        });
        let returned = std::mem::replace(&mut self.returned, outer_returned);
        self.active.pop();
        if self.flow != Flow::Raise {
            self.flow = Flow::Onward;
        }
        let generated = std::mem::replace(&mut self.generated, outer_generated);
        if !generated.is_empty() {
            return self.heap.list(generated, false);
        }
        let gives_last = self.program.language.has_bare_calls() || !matches!(function.body, Node::Block(_));
        match returned {
            Some(returned) if gives_last => self.either(returned, last),
            Some(returned) => returned,
            None if gives_last => last,
            None => Value::unknown(),
        }
    }

    fn bind_parameters(&mut self, parameters: &[Node], owner: Option<&Value>, arguments: &Arguments) {
        let language = self.program.language;
        let takes_owner =
            matches!(parameters.first(), Some(Node::Name(name)) if matches!(&**name, "self" | "cls"));
        if let Some(owner) = owner {
            for name in ["this", "$this", "self", "cls"] {
                self.declare(name.into(), owner.clone());
            }
        }
        if language == Language::Perl {
            let all = self.heap.list(arguments.positional.clone(), true);
            self.declare("@_".into(), all);
            self.declare("$_".into(), arguments.at(0));
        }
        self.budget.spend(parameters.len() * arguments.named.len() / 8);
        let mut positional = arguments.positional.iter().cloned();
        for parameter in parameters.iter().skip(usize::from(takes_owner && owner.is_some())) {
            let value = match without_default(parameter) {
                Node::Spread(_) => Some(self.heap.list(positional.by_ref().collect(), false)),
                Node::Keywords(_) => {
                    let left = arguments.named.iter().filter(|(name, _)| !is_parameter(parameters, name));
                    Some(self.heap.map(left.cloned().collect()))
                }
                Node::Name(name) => arguments.named(name).cloned().or_else(|| positional.next()),
                _ => positional.next(),
            };
            let missing =
                if matches!(parameter, Node::Assign { .. }) { Value::Nothing } else { Value::unknown() };
            self.bind(parameter, value.unwrap_or(missing), Binding::Declare);
        }
    }

    /// Code that we cannot see may pass on whatever it is given: to its result, to a callback or to a file.
    pub(crate) fn call_unknown(&mut self, owner: &Value, arguments: &Arguments) -> Value {
        let result = self.derived(arguments.values().chain([owner]));
        for argument in arguments.values() {
            match argument {
                Value::Function(function, _) => {
                    let positional = vec![result.clone(); function.parameters.len().max(1)];
                    self.perhaps(|it| it.call(argument, &Arguments { positional, named: Vec::new() }));
                }
                Value::Stream(_) => self.emit(argument, &self.text(&result)),
                _ => {}
            }
        }
        result
    }
}

fn without_default(parameter: &Node) -> &Node {
    if let Node::Assign { target, .. } = parameter { target } else { parameter }
}

fn is_parameter(parameters: &[Node], name: &str) -> bool {
    parameters.iter().any(|it| matches!(without_default(it), Node::Name(own) if &**own == name))
}
