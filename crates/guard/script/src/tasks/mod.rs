//! The shell commands that a task runner would run.

mod document;
mod just;
mod make;
mod manifest;
mod taskfile;

use std::rc::Rc;

pub use just::just_plan;
use kingsentry_shell::Hole;
pub use make::make_plan;
pub use manifest::{Manifest, Runner};
pub use taskfile::{TASKFILE_NAMES, taskfile_plan};

use crate::budget::{Budget, Place};
use crate::{Cause, Gap, Machine, paths};

/// A run of `make`, `just` or `task`, in the machine's directory.
#[derive(Debug, Clone, Copy)]
pub struct Request<'a> {
    /// The absolute path of the task file.
    pub path: &'a str,
    pub source: &'a str,
    /// The names of tasks, and any arguments that the runner takes among them. None means the default task.
    pub words: &'a [String],
    /// The `NAME=value` words of the command line.
    pub overrides: &'a [String],
}

/// What a runner would do, as far as its files were read.
#[derive(Debug, Default)]
#[must_use]
pub struct Plan {
    pub steps: Vec<Step>,
    pub gaps: Vec<Gap>,
}

/// Text that gets a shell of its own.
#[derive(Debug, Clone, Default)]
pub struct Step {
    pub text: String,
    /// Where it runs, unless that is the runner's directory.
    pub directory: Option<String>,
    pub environment: Rc<[(String, String)]>,
    /// The included file that holds it, unless it is in the task file itself.
    pub file: Option<Rc<str>>,
}

/// What the runners share: the machine, the limits, and the steps so far.
struct Planner<'a> {
    machine: &'a mut dyn Machine,
    budget: Budget,
    steps: Vec<Step>,
}

impl<'a> Planner<'a> {
    fn new(request: &Request<'_>, machine: &'a mut dyn Machine) -> Self {
        Self { machine, budget: Budget::new(request.source), steps: Vec::new() }
    }

    /// Text that was expanded after a limit was passed has parts missing, and is left out.
    fn push(&mut self, step: Step) {
        if self.budget.spend_on(&step.text) && self.budget.spend(step.environment.len()) {
            self.steps.push(Step { file: self.budget.place().file, ..step });
        }
    }

    fn shell_output(&mut self, command: &str) -> String {
        if !self.budget.spend_on_effect() {
            return Hole::Unknown.text();
        }
        self.machine.run(&["sh", "-c", command].map(String::from), "").trim_end_matches('\n').to_owned()
    }

    /// The first of `candidates` that is there.
    fn find(&mut self, candidates: impl IntoIterator<Item = String>) -> Option<String> {
        candidates.into_iter().find(|path| self.budget.spend(8) && self.machine.exists(path) == Some(true))
    }

    /// The text of a file that the task file includes, and the place where it starts.
    fn include(&mut self, path: &str, is_optional: bool) -> Option<(String, Place)> {
        if self.find([path.to_owned()]).is_none() {
            // A rule or an earlier command may yet make it.
            if !is_optional {
                self.budget.skip(Cause::Computed);
            }
            return None;
        }
        self.budget.spend_on_effect();
        let source = self.machine.source(path);
        if !source.is_empty() && source.chars().all(Hole::is_hole) {
            self.budget.skip(Cause::Computed);
            self.machine.evaluate(&source);
            return None;
        }
        let file = paths::resolve(&self.machine.directory(), path).into();
        Some((source, Place { file: Some(file), line: 1 }))
    }

    fn finish(self) -> Plan {
        Plan { gaps: self.budget.settle(self.machine), steps: self.steps }
    }
}

/// A command that gives `script` to `interpreter` on standard input.
fn piped_to(interpreter: &str, script: &str) -> String {
    format!("{interpreter} <<'END_OF_TASK'\n{script}\nEND_OF_TASK")
}

fn quoted_words(words: &[impl AsRef<str>]) -> String {
    words.iter().map(|word| kingsentry_shell::quote(word.as_ref())).collect::<Vec<_>>().join(" ")
}

/// Whether a command line starts a shell whose language is bash's, or near enough.
fn is_shell(command: &str) -> bool {
    let mut names = command.split_whitespace().map(paths::file_name);
    names.any(|name| matches!(name, "sh" | "bash" | "dash" | "zsh" | "ksh" | "ash" | "posix"))
}
