//! Binary operators. Arithmetic is left unknown, so a counter never decides a branch.

use kingsentry_shell::Hole;

use super::{Evaluator, Value, patterns};
use crate::paths;
use crate::syntax::{Node, Operator};

impl Evaluator<'_> {
    pub(super) fn binary(&mut self, left: Value, operator: Operator, right: &Node) -> Value {
        if matches!(operator, Operator::And | Operator::Or) {
            return self.logical(left, operator == Operator::Or, right);
        }
        let right = self.evaluate(right);
        self.apply(left, operator, &right)
    }

    /// `decisive` is the truth that ends the operator early: true for `or`.
    fn logical(&mut self, left: Value, decisive: bool, right: &Node) -> Value {
        match self.truth(&left) {
            Some(truth) if truth == decisive => left,
            Some(_) => self.evaluate(right),
            None => match self.perhaps(|it| it.evaluate(right)) {
                Value::Bool(truth) if truth == decisive => Value::Bool(truth),
                _ if decisive => left,
                right if self.truth(&right).is_some() => Value::unknown(),
                right => right,
            },
        }
    }

    fn apply(&mut self, left: Value, operator: Operator, right: &Value) -> Value {
        match (operator, &left, right) {
            (Operator::Equal, ..) => self.equal(&left, right).into(),
            (Operator::NotEqual, ..) => self.equal(&left, right).map(|truth| !truth).into(),
            (Operator::In, ..) => self.contains(right, &left).into(),
            (Operator::NotIn, ..) => self.contains(right, &left).map(|truth| !truth).into(),
            (Operator::Matches, ..) => self.matches(&left, right).into(),
            (Operator::Less, Value::Number(left), Value::Number(right)) => Value::Bool(left < right),
            (Operator::Greater, Value::Number(left), Value::Number(right)) => Value::Bool(left > right),
            (Operator::Less | Operator::Greater | Operator::Compare, ..)
            | (_, Value::Number(_), Value::Number(_)) => Value::unknown(),
            (Operator::Add, Value::List(_), _) | (Operator::Add, _, Value::List(_)) => {
                let items = self.flattened([&left, right]);
                self.heap.list(items, false)
            }
            (Operator::Add | Operator::Divide, Value::Path(_), _) | (Operator::Divide, _, Value::Path(_)) => {
                Value::path(&paths::resolve(&self.text(&left), &self.text(right)))
            }
            (Operator::Divide, ..) if self.uses.pathlib && right.known_text().is_some() => {
                Value::path(&paths::resolve(&self.text(&left), &self.text(right)))
            }
            (Operator::Add, ..) => Value::text(&self.joined([&left, right], "")),
            (Operator::Format, Value::Text(template), _) => self.printf(template, &self.flattened([right])),
            (Operator::Append, Value::List(_) | Value::Stream(_), _) => {
                self.method(&left, "push", &[right.clone()].into());
                left
            }
            _ => self.derived([&left, right]),
        }
    }

    pub(super) fn equal(&self, left: &Value, right: &Value) -> Option<bool> {
        match (left, right) {
            (Value::Nothing, Value::Nothing) => Some(true),
            (Value::Bool(left), Value::Bool(right)) => Some(left == right),
            (Value::Number(left), Value::Number(right)) => Some(left == right),
            (Value::Text(_), Value::Text(_)) => {
                let (left, right) = (self.text(left), self.text(right));
                (!Hole::any_in(&left) && !Hole::any_in(&right)).then(|| left == right)
            }
            (Value::Nothing, other) | (other, Value::Nothing) => {
                (self.truth(other) == Some(true)).then_some(false)
            }
            _ => None,
        }
    }

    pub(super) fn contains(&self, whole: &Value, part: &Value) -> Option<bool> {
        match whole {
            Value::List(list) => {
                // The names of the interpreter and the program are not known, but they are no options.
                let is_option = part.known_text().is_some_and(|text| text.starts_with('-'));
                let names = self
                    .uses
                    .command_line
                    .filter(|(line, _)| line == list && is_option)
                    .map_or(0, |(_, names)| names);
                let items = self.heap.items(*list).iter().skip(names).take_while(|_| self.budget.spend(1));
                let found = any(items.map(|item| self.equal(item, part)));
                found.filter(|_| self.heap.is_exact(*list))
            }
            Value::Text(_) => {
                let (whole, part) = (self.text(whole), self.text(part));
                (!Hole::any_in(&whole) && !Hole::any_in(&part)).then(|| whole.contains(&*part))
            }
            _ => None,
        }
    }

    pub(crate) fn matches(&self, text: &Value, pattern: &Value) -> Option<bool> {
        let (text, pattern) = (self.text(text), self.text(pattern));
        if Hole::any_in(&text) || Hole::any_in(&pattern) {
            None
        } else {
            patterns::matches_regex(&pattern, &text)
        }
    }
}

/// Whether any answer is yes, or `None` if that depends on one that is not known.
pub(super) fn any(answers: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut outcome = Some(false);
    for answer in answers {
        match answer {
            Some(true) => return Some(true),
            Some(false) => {}
            None => outcome = None,
        }
    }
    outcome
}
