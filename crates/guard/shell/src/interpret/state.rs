//! One way that a script may have gone so far.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::limits::MAX_STATES;
use crate::syntax::Node;
use crate::{Command, Environment, GlobOptions, Hole, Status};

#[derive(Debug, Clone)]
pub(crate) struct State {
    pub(crate) scope: Scope,
    pub(crate) status: Status,
    pub(crate) flow: Flow,
}

/// Where control goes next. Commands skip a state that is on its way out of something.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Flow {
    Onward,
    Break,
    Continue,
    Return,
    Exit,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Scope {
    pub(crate) environment: Environment,
    pub(crate) directory: Rc<str>,
    /// `$0` and the positional parameters.
    pub(crate) arguments: Rc<[String]>,
    pub(crate) options: Options,
    pub(super) functions: Functions,
    /// The folders that `pushd` left.
    pub(super) pushed: Rc<Vec<Rc<str>>>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[expect(clippy::struct_excessive_bools, reason = "these are the shell's own independent switches")]
pub(crate) struct Options {
    pub(crate) exit_on_error: bool,
    pub(crate) no_unset: bool,
    pub(crate) no_glob: bool,
    pub(crate) null_glob: bool,
    pub(crate) export_all: bool,
    pub(crate) trace: bool,
    pub(crate) glob: GlobOptions,
}

pub(crate) type Functions = Rc<BTreeMap<Rc<str>, Function>>;

/// Two functions are the same only if they come from one definition.
#[derive(Debug, Clone)]
pub(crate) struct Function(pub(super) Rc<Node>);

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Function {}

impl State {
    pub(super) fn starting(start: &Command) -> Self {
        let scope = Scope {
            environment: start.environment.inheritance(),
            directory: Rc::clone(&start.directory),
            arguments: start.words.as_slice().into(),
            options: Options::default(),
            functions: Rc::clone(&start.environment.functions),
            pushed: Rc::default(),
        };
        Self { scope, status: Status::Likely, flow: Flow::Onward }
    }

    pub(super) fn with(mut self, status: Status) -> Self {
        self.status = status;
        self
    }

    pub(super) fn goes_on(&self) -> bool {
        self.flow == Flow::Onward
    }
}

impl Scope {
    /// The characters at which unquoted values split.
    pub(crate) fn separators(&self) -> String {
        let own = self.environment.own("IFS").and_then(|variable| variable.values.first());
        own.map_or(" \t\n", String::as_str).chars().take(32).collect()
    }

    /// Replaces the positional parameters, and keeps `$0`.
    pub(super) fn set_arguments(&mut self, arguments: &[String]) {
        let name = self.arguments.first().cloned().unwrap_or_default();
        self.arguments = [name].into_iter().chain(arguments.iter().cloned()).collect();
    }

    /// `export -f`
    pub(super) fn export_function(&mut self, name: &str) {
        if let Some(function) = self.functions.get(name) {
            Rc::make_mut(&mut self.environment.functions).insert(name.into(), function.clone());
        }
    }

    fn blur(&mut self, other: &Self) {
        self.environment.blur(&other.environment);
        if self.directory != other.directory {
            self.directory = Hole::Unknown.text().into();
        }
        if self.arguments != other.arguments {
            self.set_arguments(&[Hole::Unknown.text()]);
        }
        // A switch that stops the script early must hold in both, or commands would go unseen.
        self.options.exit_on_error &= other.options.exit_on_error;
        self.options.no_unset &= other.options.no_unset;
        self.options.no_glob &= other.options.no_glob;
        self.options.trace |= other.options.trace;
        if self.functions != other.functions {
            Rc::make_mut(&mut self.functions).extend((*other.functions).clone());
        }
    }
}

/// Joins the states that are alike, and blurs others together until few enough are left.
pub(super) fn merge(states: Vec<State>) -> Vec<State> {
    if states.len() < 2 {
        return states;
    }
    let mut merged: Vec<State> = Vec::new();
    for state in states {
        let is_alike = |known: &&mut State| {
            known.flow == state.flow && (state.flow == Flow::Exit || known.scope == state.scope)
        };
        if let Some(alike) = merged.iter_mut().find(is_alike) {
            alike.status = alike.status.or(state.status);
            alike.scope = state.scope;
            continue;
        }
        let is_full = merged.len() >= MAX_STATES;
        let likeness = |known: &&mut State| {
            (known.scope.directory == state.scope.directory, known.status == state.status)
        };
        match merged.iter_mut().filter(|known| is_full && known.flow == state.flow).max_by_key(likeness) {
            Some(nearest) => {
                nearest.scope.blur(&state.scope);
                nearest.status = nearest.status.or(state.status);
            }
            None => merged.push(state),
        }
    }
    merged
}

pub(super) fn joint_status(states: &[State]) -> Status {
    states.iter().map(|state| state.status).reduce(Status::or).unwrap_or(Status::Unknown)
}
