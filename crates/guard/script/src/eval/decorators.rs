//! Python's decorators. A decorated function stays as it was written.

use std::rc::Rc;

use super::{Evaluator, Value};
use crate::Cause;
use crate::syntax::{Flow, Node};

/// A function under `@app.command()`, or under Invoke's `@task`.
pub(super) struct Command {
    name: String,
    function: Value,
    /// Typer runs its only command without being told its name.
    may_be_default: bool,
    is_task: bool,
}

impl Evaluator<'_> {
    pub(super) fn decorate(&mut self, decorator: &Node, name: &Rc<str>) -> Value {
        let (decorator, function) = (self.evaluate(decorator), self.look_up(name));
        match &decorator {
            Value::Function(..) => {
                // What it wraps around the function is not followed.
                self.budget.skip(Cause::import(&format!("@{name}")));
                self.perhaps(|it| it.call(&decorator, &[function].into()));
            }
            Value::Foreign(foreign) if foreign.name == "atexit.register" => {
                self.perhaps(|it| it.call(&function, &[].into()));
            }
            Value::Foreign(foreign) if foreign.name.contains(".command") || is_task(&foreign.name) => {
                let may_be_default = foreign.name.starts_with("typer.");
                let (name, is_task) = (name.replace('_', "-"), is_task(&foreign.name));
                self.commands.push(Command { name, function, may_be_default, is_task });
            }
            _ => {}
        }
        Value::Nothing
    }

    /// Follows the command that the program's arguments name.
    pub(super) fn run_chosen_command(&mut self) {
        let commands = std::mem::take(&mut self.commands);
        self.flow = Flow::Onward;
        for command in &commands {
            let is_named = self.program.arguments.iter().take(8).any(|word| *word == command.name);
            if is_named && command.is_task {
                self.call(&command.function, &[Value::foreign("invoke.Context")].into());
            } else if is_named || command.may_be_default && commands.len() == 1 {
                self.call_unknown(&Value::unknown(), &[command.function.clone()].into());
            }
        }
    }
}

fn is_task(decorator: &str) -> bool {
    decorator.starts_with("invoke.task")
}
