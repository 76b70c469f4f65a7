//! The shell lines that a task runner would run.

mod just;
mod make;

pub use just::just_recipes;
use kingsentry_shell::Hole;
pub use make::make_recipes;

use crate::budget::{Budget, MAX_TEXT};
use crate::{LimitReached, Machine, paths};

#[derive(Debug, Clone, Copy)]
pub struct MakeRequest<'a> {
    /// The text of the makefile.
    pub source: &'a str,
    /// None means the default goal.
    pub targets: &'a [String],
    /// The `NAME=value` words of the command line.
    pub overrides: &'a [String],
}

#[derive(Debug, Clone, Copy)]
pub struct JustRequest<'a> {
    /// The text of the justfile.
    pub source: &'a str,
    /// Recipe names, each followed by its arguments. None means the default recipe.
    pub arguments: &'a [String],
    /// The `NAME=value` words of the command line.
    pub overrides: &'a [String],
}

/// `source` with plain line ends and no byte-order mark, or nothing if it is too large.
fn normalised(source: &str, budget: &Budget) -> String {
    if source.len() > MAX_TEXT {
        budget.fail(LimitReached::Size);
    }
    if budget.spend(source.len() / 16) {
        source.trim_start_matches('\u{FEFF}').replace("\r\n", "\n")
    } else {
        String::new()
    }
}

fn shell_output(command: &str, machine: &mut dyn Machine, budget: &Budget) -> String {
    if !budget.spend_on_effect() {
        return Hole::Unknown.text();
    }
    machine.run(&["sh", "-c", command].map(String::from), "").trim_end_matches('\n').to_owned()
}

/// `line`, after the exported variables that it uses.
fn exporting(variables: &[(&str, String)], line: &str) -> String {
    let exports =
        variables.iter().map(|(name, value)| format!("export {name}={}; ", paths::shell_quoted(value)));
    exports.chain([line.to_owned()]).collect()
}
