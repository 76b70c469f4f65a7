//! Variables, and the ways to assign them.

use std::rc::Rc;

use super::Make;
use super::text::split_outside_references;

#[derive(Clone)]
pub(super) struct Variable {
    pub(super) value: Rc<str>,
    /// It is expanded each time that it is used.
    pub(super) is_deferred: bool,
}

pub(super) struct Assignment<'a> {
    pub(super) name: &'a str,
    /// What comes before the `=`: nothing, `:`, `+`, `?` or `!`.
    flavour: &'a str,
    value: &'a str,
    is_exported: bool,
    overrides: bool,
}

impl<'a> Assignment<'a> {
    pub(super) fn parse(line: &'a str) -> Option<Self> {
        let (head, value) = split_outside_references(line, b'=')?;
        let name = head.trim_end_matches([':', '+', '?', '!']);
        let flavour = head.get(name.len()..)?;
        if split_outside_references(name, b':').is_some() {
            return None;
        }
        let has = |keyword| name.split_whitespace().any(|word| word == keyword);
        let (is_exported, overrides) = (has("export"), has("override"));
        Some(Self {
            name: name.split_whitespace().next_back()?,
            flavour,
            value: value.trim_start(),
            is_exported,
            overrides,
        })
    }
}

impl Make<'_> {
    pub(super) fn set(&mut self, name: &str, value: &str) -> Option<Variable> {
        self.variables.insert(name.to_owned(), Variable { value: value.into(), is_deferred: false })
    }

    pub(super) fn assign(&mut self, assignment: &Assignment<'_>) {
        let (name, text) = (self.expand(assignment.name), assignment.value);
        if assignment.is_exported {
            self.exported.insert(name.clone());
        }
        if self.overridden.contains(&name) && !assignment.overrides {
            return;
        }
        let (value, is_deferred) = match (assignment.flavour, self.variables.get(&name).cloned()) {
            ("?", old) if old.is_some() || self.plan.machine.variable(&name).is_some() => return,
            ("+", Some(old)) if old.is_deferred => (format!("{} {text}", old.value), true),
            ("+", Some(old)) => (format!("{} {}", old.value, self.expand(text)), false),
            ("" | "?" | "+", _) => (text.to_owned(), true),
            ("!", _) => (self.function("shell", text), false),
            _ => (self.expand(text), false),
        };
        self.plan.budget.spend_on(&value);
        self.variables.insert(name, Variable { value: value.into(), is_deferred });
    }
}
