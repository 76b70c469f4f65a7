//! Rake's task files, which are Ruby. The program's arguments are the tasks to run.

use crate::eval::{Arguments, Evaluator, Value};

impl Evaluator<'_> {
    /// `None` unless the call is one of Rake's.
    pub(super) fn rake_call(&mut self, function: &str, arguments: &Arguments) -> Option<Value> {
        if !matches!(function, "namespace" | "task") {
            return None;
        }
        // The name is the first argument, or the key in `task name: :environment`.
        let name = match (arguments.positional.first(), arguments.named.first()) {
            (Some(Value::Map(map)), _) => self.heap.fields(*map).next()?.0.to_string(),
            (Some(first), _) if !first.is_function() => self.text(first).to_string(),
            (_, named) => named?.0.to_string(),
        };
        let is_wanted = self.program.arguments.iter().any(|task| {
            let mut parts = task.split('[').next().unwrap_or(task).rsplit(':');
            if function == "task" {
                parts.next() == Some(&name)
            } else {
                parts.skip(1).any(|part| part == name)
            }
        });
        let block = arguments.callback().filter(|_| is_wanted);
        Some(block.map_or_else(Value::unknown, |block| {
            self.call(block, &[Value::unknown(), Value::unknown()].into())
        }))
    }
}
