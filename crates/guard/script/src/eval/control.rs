//! Blocks, branches, loops and jumps.

use kingsentry_shell::Hole;

use super::variables::Binding;
use super::{Evaluator, Value};
use crate::syntax::{Flow, Node};
use crate::{Cause, Language};

/// A loop with no more items left than this is never summarised.
const FEW_ITEMS: usize = 8;

impl Evaluator<'_> {
    pub(super) fn block(&mut self, statements: &[Node]) -> Value {
        self.statements(statements, Flow::Continue)
    }

    /// Follows statements until a jump that goes at least as far as `ending`.
    pub(super) fn statements(&mut self, statements: &[Node], ending: Flow) -> Value {
        if self.program.language != Language::Python && self.budget.spend(statements.len() / 8) {
            self.hoist_functions(statements);
        }
        let mut last = Value::Nothing;
        for statement in statements {
            if self.flow >= ending || !self.budget.holds() {
                break;
            }
            self.flow = Flow::Onward;
            last = self.evaluate(statement);
        }
        last
    }

    fn hoist_functions(&mut self, statements: &[Node]) {
        for statement in statements {
            let statement = if let Node::At(_, inner) = statement { inner } else { statement };
            if matches!(statement, Node::Declare(_, value) if matches!(**value, Node::Function(_))) {
                self.evaluate(statement);
            }
        }
    }

    pub(super) fn condition(&mut self, node: &Node) -> Option<bool> {
        let value = self.evaluate(node);
        match (&value, self.program.language) {
            (Value::Pattern(_), Language::Perl) => {
                self.variable("$_").and_then(|line| self.matches(&line, &value))
            }
            _ => self.truth(&value),
        }
    }

    /// Follows code that might not run, so a jump in it ends nothing outside it.
    pub(crate) fn perhaps(&mut self, body: impl FnOnce(&mut Self) -> Value) -> Value {
        let outside = (std::mem::replace(&mut self.in_doubt, true), self.flow);
        let value = body(self);
        (self.in_doubt, self.flow) = outside;
        value
    }

    pub(super) fn branches(&mut self, branches: &[(Node, Node)]) -> Value {
        let mut outcome = None;
        for (condition, body) in branches {
            let truth = self.condition(condition);
            let value = match truth {
                Some(false) => continue,
                Some(true) if outcome.is_none() => return self.evaluate(body),
                _ => self.perhaps(|it| it.evaluate(body)),
            };
            outcome = Some(match outcome {
                Some(earlier) => self.either(earlier, value),
                None => value,
            });
            if truth.is_some() {
                break;
            }
        }
        outcome.unwrap_or(Value::Nothing)
    }

    pub(super) fn for_each(&mut self, target: &Node, source: &Node, body: &Node) -> Value {
        let source = self.evaluate(source);
        self.iterate(&source, &mut |it, item| {
            it.bind(target, item, Binding::Declare);
            it.evaluate(body);
        });
        Value::Nothing
    }

    /// Visits each item of `source`. When steps run low, one partly unknown item stands for the rest.
    pub(crate) fn iterate(&mut self, source: &Value, visit: &mut dyn FnMut(&mut Self, Value)) {
        let (items, is_exact) = self.elements(source);
        let was_in_doubt = self.in_doubt;
        self.in_doubt |= !is_exact;
        let mut rest = items.as_slice();
        while let Some((item, others)) = rest.split_first() {
            let is_summarised = self.budget.is_running_low() && rest.len() > FEW_ITEMS;
            if is_summarised {
                self.budget.skip(Cause::Repetition);
            }
            let item = if is_summarised { self.summary(rest) } else { item.clone() };
            visit(self, item);
            let flow = self.flow;
            if flow <= Flow::Break || !is_exact {
                self.flow = Flow::Onward;
            }
            if is_summarised || flow > Flow::Continue && is_exact || !self.budget.holds() {
                break;
            }
            rest = others;
        }
        self.in_doubt = was_in_doubt;
    }

    /// What `items` start with, then a hole.
    fn summary(&self, items: &[Value]) -> Value {
        let texts: Vec<_> = items.iter().map(|item| self.text(item)).collect();
        let mut shared = texts.first().map_or("", |first| first);
        for text in &texts {
            let length =
                shared.chars().zip(text.chars()).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum();
            shared = shared.get(..length).unwrap_or_default();
        }
        let summary = format!("{shared}{}", Hole::derived_from(&texts.concat()));
        if let Some(Value::Path(_)) = items.first() { Value::path(&summary) } else { Value::text(&summary) }
    }

    pub(super) fn collect(&mut self, inner: &Node) -> Value {
        let outer = std::mem::take(&mut self.yielded);
        self.in_scope(self.scope, |it| it.evaluate(inner));
        let yielded = std::mem::replace(&mut self.yielded, outer);
        if yielded.named.is_empty() {
            self.heap.list(yielded.positional, false)
        } else {
            self.heap.map(yielded.named.into_iter().collect())
        }
    }

    pub(super) fn yield_element(&mut self, element: &Node) -> Value {
        let element = self.arguments(std::slice::from_ref(element));
        self.yielded.positional.extend(element.positional);
        self.yielded.named.extend(element.named);
        Value::Nothing
    }

    pub(super) fn generate(&mut self, item: &Node) -> Value {
        let items = self.arguments(std::slice::from_ref(item)).positional;
        self.generated.extend(items);
        Value::unknown()
    }

    /// The program's own context manager will surely exit, so that is followed at once.
    pub(super) fn enter(&mut self, manager: &Node) -> Value {
        let manager = self.evaluate(manager);
        let Value::Map(members) = manager else { return manager };
        let mut call = |names: [&str; 2]| {
            let name = names.into_iter().find(|name| self.heap.field(members, name).is_some())?;
            Some(self.perhaps(|it| it.method(&manager, name, &[].into())))
        };
        let entered = call(["__enter__", "__aenter__"]);
        call(["__exit__", "__aexit__"]);
        entered.unwrap_or(manager)
    }

    pub(super) fn closing(&mut self, inner: &Node) -> Value {
        let first_inside = self.streams.len();
        let value = self.evaluate(inner);
        self.close_streams_from(first_inside);
        value
    }

    /// An exception may cut the code short anywhere, so the clauses after it are followed even past a jump.
    pub(super) fn attempt(&mut self, inner: &Node) -> Value {
        let value = self.evaluate(inner);
        if self.flow != Flow::Continue {
            self.flow = Flow::Onward;
        }
        value
    }

    pub(super) fn jump(&mut self, flow: Flow, value: &Node) -> Value {
        let value = self.evaluate(value);
        if flow == Flow::Return {
            self.returned = Some(match self.returned.take() {
                Some(earlier) => self.either(earlier, value),
                None => value,
            });
        }
        self.flow = self.flow.max(flow);
        Value::Nothing
    }
}
