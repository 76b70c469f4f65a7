//! What the interpreter asks of the machine, and what it tells it.

use std::ops::Range;
use std::rc::Rc;

use crate::{Environment, Error, Gap, Hole, Meter};

/// The machine that a script would run on. Paths are absolute, unless they start with a [`Hole`].
pub trait World {
    fn meter(&mut self) -> &mut Meter;

    /// A variable of the environment that the outermost shell starts with.
    fn variable(&self, name: &str) -> Option<String>;

    /// The value of `$PPID`.
    fn parent_process(&self) -> String {
        Hole::Unknown.text()
    }

    fn presence(&mut self, path: &str) -> Presence;

    fn list(&mut self, directory: &str) -> Vec<String>;

    fn read(&mut self, path: &str) -> String;

    /// `path` is emptied now. [`Self::write`] follows once the command's output is known.
    fn truncate(&mut self, path: &str);

    fn write(&mut self, path: &str, content: &str, append: bool);

    /// Text that reaches the terminal past any pipe.
    fn print(&mut self, text: &str);

    /// The text of a file that is about to be sourced. [`Self::leave_script`] follows.
    fn enter_script(&mut self, path: &str) -> String;

    fn leave_script(&mut self, fault: Option<Error>);

    /// Part of the script was passed over, and the rest is still followed.
    fn skipped(&mut self, gap: Gap);

    /// Any command that is not built into the shell.
    fn run(&mut self, command: &Command) -> Outcome;
}

/// What is at a path, links followed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    File,
    Directory,
    Absent,
    /// An earlier command may have put something there.
    Unknown,
}

/// A command with its words resolved, or the circumstances in which a script starts.
#[derive(Debug, Clone, Default)]
pub struct Command {
    /// The program and its arguments; for a script, `$0` and its arguments.
    pub words: Vec<String>,
    pub directory: Rc<str>,
    pub stdin: Rc<str>,
    pub environment: Environment,
    /// Where the words stand in the text that the shell was given, if they are written out there.
    pub span: Option<Range<usize>>,
    /// For a script, the shell that reads it.
    pub dialect: Dialect,
}

/// The language of a shell. Those that are not named here are read as bash.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Dialect {
    #[default]
    Bash,
    Zsh,
}

impl Dialect {
    /// The language of the shell with this name or path, such as `/bin/zsh-5.9`.
    pub fn of(program: &str) -> Self {
        if program.rsplit('/').next().is_some_and(|name| name.contains("zsh")) {
            Self::Zsh
        } else {
            Self::Bash
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Outcome {
    pub output: String,
    pub status: Status,
}

/// How a command ends. Only a sure status keeps what depends on it from being judged.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Success,
    Failure,
    /// It hardly ever fails, like `mkdir -p`. What follows `||` is still looked at.
    Likely,
    Unknown,
}

impl Status {
    pub(crate) fn of(truth: Option<bool>) -> Self {
        truth.map_or(Self::Unknown, |truth| if truth { Self::Success } else { Self::Failure })
    }

    pub(crate) fn negated(self) -> Self {
        match self {
            Self::Success => Self::Failure,
            Self::Failure => Self::Success,
            Self::Likely | Self::Unknown => Self::Unknown,
        }
    }

    /// The status of a command that ends in one of two ways.
    pub(crate) fn or(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Self::Success | Self::Likely, Self::Success | Self::Likely) => Self::Likely,
            _ => Self::Unknown,
        }
    }
}

impl Outcome {
    pub fn printing(output: impl Into<String>) -> Self {
        Self { output: output.into(), status: Status::Unknown }
    }

    pub fn unknown() -> Self {
        Self::printing(Hole::Unknown.text())
    }

    /// A command that succeeds as a rule, with this output.
    pub fn likely(output: impl Into<String>) -> Self {
        Self { output: output.into(), status: Status::Likely }
    }
}
