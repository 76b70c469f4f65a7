//! Scopes, names and assignment.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::value::Fields;
use super::{Evaluator, Value};
use crate::syntax::{Link, Node, Operator};
use crate::{Cause, Language, library};

#[derive(Default)]
pub(super) struct Scope {
    variables: Fields,
    outer: Option<usize>,
    /// The names that Python code has declared `global` or `nonlocal`.
    shared: BTreeSet<Rc<str>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Binding {
    Declare,
    Assign,
}

impl Evaluator<'_> {
    /// Runs `body` in a new scope inside `outer`.
    pub(super) fn in_scope<T>(&mut self, outer: usize, body: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.push(Scope { outer: Some(outer), ..Scope::default() });
        let caller = std::mem::replace(&mut self.scope, self.scopes.len() - 1);
        let result = body(self);
        self.scope = caller;
        result
    }

    pub(super) fn class(&mut self, body: &Node) -> Value {
        let outer = self.scope;
        self.in_scope(outer, |it| {
            it.evaluate(body);
            let mut members =
                it.scopes.get(it.scope).map(|scope| scope.variables.clone()).unwrap_or_default();
            // Only in Ruby does a method see its siblings by their bare names.
            for member in members.values_mut().filter(|_| it.program.language != Language::Ruby) {
                if let Value::Function(_, scope) = member
                    && *scope == it.scope
                {
                    *scope = outer;
                }
            }
            it.heap.map(members)
        })
    }

    pub(super) fn share(&mut self, name: &Rc<str>) -> Value {
        if let Some(scope) = self.scopes.get_mut(self.scope) {
            scope.shared.insert(name.clone());
        }
        Value::Nothing
    }

    fn find(&self, name: &str) -> Option<(usize, &Value)> {
        let mut at = self.scope;
        loop {
            let scope = self.scopes.get(at)?;
            match scope.variables.get(name) {
                Some(value) => return Some((at, value)),
                None => at = scope.outer?,
            }
        }
    }

    pub(crate) fn variable(&self, name: &str) -> Option<Value> {
        self.find(name).map(|(_, value)| value.clone())
    }

    /// The value of a name, without calling it.
    pub(crate) fn look_up(&mut self, name: &str) -> Value {
        if let Some(value) = self.variable(name) {
            return value;
        }
        self.budget.spend(self.wholly_imported.len());
        let mut imported = self.wholly_imported.iter().map(|module| format!("{module:.200}.{name}"));
        let imported = imported.find(|name| library::knows(self.program.language, name));
        let value = self.library_value(imported.as_deref().unwrap_or(name));
        // The arguments are one list, which the program may shift.
        if let Value::List(_) = value {
            self.set_in(0, name.into(), value.clone());
        }
        value
    }

    /// In Ruby, to name a method is to call it.
    pub(super) fn read_name(&mut self, name: &str) -> Value {
        let value = self.look_up(name);
        let is_method = match &value {
            Value::Function(function, _) => function.parameters.iter().all(|it| !matches!(it, Node::Name(_))),
            Value::Foreign(foreign) => foreign.name == name && name.starts_with(char::is_lowercase),
            _ => false,
        };
        if is_method && self.program.language == Language::Ruby {
            self.call(&value, &[].into())
        } else {
            value
        }
    }

    pub(super) fn declaration(&mut self, target: &Node, value: &Node) -> Value {
        let value = self.evaluate(value);
        self.bind(target, value.clone(), Binding::Declare);
        value
    }

    pub(super) fn assignment(&mut self, target: &Node, operator: Option<Operator>, value: &Node) -> Value {
        let value = match operator {
            Some(operator) => {
                let old = self.evaluate(target);
                self.binary(old, operator, value)
            }
            None => self.evaluate(value),
        };
        self.bind(target, value.clone(), Binding::Assign);
        value
    }

    pub(super) fn bind(&mut self, target: &Node, value: Value, binding: Binding) {
        if !self.budget.spend(1) {
            return;
        }
        match target {
            Node::Name(name) if binding == Binding::Declare => self.declare(name.clone(), value),
            Node::Name(name) => self.assign(name, value),
            Node::Spread(inner) | Node::Keywords(inner) => self.bind(inner, value, binding),
            Node::Assign { target, value: default, .. } => {
                let value = if matches!(value, Value::Nothing) { self.evaluate(default) } else { value };
                self.bind(target, value, binding);
            }
            Node::List(targets) => {
                for (position, target) in (0..).zip(targets) {
                    let part = match target {
                        Node::Spread(_) => self.slice(&value, &Value::Number(position), &Value::Nothing),
                        _ => self.index(&value, &Value::Number(position)),
                    };
                    self.bind(target, part, binding);
                }
            }
            Node::Map(entries) => {
                for entry in entries {
                    if let Node::Pair(key, target) = entry {
                        let key = self.evaluate(key);
                        let part = self.member(&value, &self.text(&key));
                        self.bind(target, part, binding);
                    } else {
                        self.bind(entry, value.clone(), binding);
                    }
                }
            }
            Node::Chain(first, links) => self.store(first, links, value),
            _ => {}
        }
    }

    pub(super) fn declare(&mut self, name: Rc<str>, value: Value) {
        self.set_in(self.scope, name, value);
    }

    fn assign(&mut self, name: &Rc<str>, value: Value) {
        let found = self.find(name);
        let is_shared = self.scopes.get(self.scope).is_some_and(|scope| scope.shared.contains(name));
        let scope = match (self.program.language, found) {
            _ if is_shared => found.map_or(0, |(scope, _)| scope),
            (Language::Python | Language::Php, _) => self.scope,
            (_, Some((scope, _))) => scope,
            _ if name.starts_with('@') => 0,
            _ => self.scope,
        };
        let value = match (found, &value) {
            (Some((_, old)), Value::Bool(_) | Value::Number(_)) if self.in_doubt => self.derived([old]),
            // A fallback that may never happen must not hide what the variable held.
            (Some((_, old)), Value::Nothing) if self.in_doubt => old.clone(),
            (Some((_, old)), Value::Text(text)) if self.in_doubt && text.is_empty() => old.clone(),
            (Some((_, Value::Text(old) | Value::Path(old))), Value::Text(new) | Value::Path(new))
                if self.in_doubt && !old.is_empty() && old != new =>
            {
                self.budget.skip(Cause::Alternatives);
                value
            }
            _ => value,
        };
        self.set_in(scope, name.clone(), value);
    }

    fn set_in(&mut self, scope: usize, name: Rc<str>, value: Value) {
        if let Some(scope) = self.scopes.get_mut(scope) {
            scope.variables.insert(name, value);
        }
    }

    /// Assigns to a member or an element.
    fn store(&mut self, first: &Node, links: &[Link], value: Value) {
        let Some((last, links)) = links.split_last() else { return };
        let owner = self.chain(first, links);
        let key = match last {
            Link::Member(name) => Value::Text(name.clone()),
            Link::Index(index) => self.evaluate(index),
            _ => Value::unknown(),
        };
        match owner {
            Value::Environment => _ = self.exported.insert(self.text(&key).to_string(), self.text(&value)),
            Value::Map(map) => {
                let is_flag = self.in_doubt && matches!(value, Value::Bool(_) | Value::Number(_));
                self.heap.set_field(map, self.text(&key), if is_flag { Value::unknown() } else { value });
            }
            Value::Foreign(foreign) => foreign.absorb(&self.text(&value)),
            Value::List(elements) if let Link::Slice(start, end) = last => {
                let added = self.flattened([&value]);
                let is_whole = matches!((start, end), (Node::Nothing, Node::Nothing));
                self.heap.edit(elements, |items| if is_whole { *items = added } else { items.extend(added) });
            }
            Value::List(elements) => {
                let position =
                    if let Value::Number(position) = key { usize::try_from(position).ok() } else { None };
                self.heap.edit(elements, |items| match position.and_then(|at| items.get_mut(at)) {
                    Some(item) => *item = value,
                    None => items.push(value),
                });
            }
            _ => {}
        }
    }
}
