//! One way that a script may have gone so far.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use super::Shell;
use super::options::Options;
use crate::limits::{MAX_DIFFERENCES, MAX_SEPARATORS, MAX_STATES};
use crate::syntax::Node;
use crate::table::Table;
use crate::{Command, Environment, Gap, Hole, Status, World};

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

pub(crate) type Functions = Table<Function>;

/// The bodies that a name has. There are several once ways that define it differently have been joined.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Function(pub(super) Vec<Body>);

/// Two bodies are the same only if they come from one definition.
#[derive(Debug, Clone)]
pub(crate) struct Body(pub(super) Rc<Node>);

impl PartialEq for Body {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Body {}

impl Hash for Body {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        Rc::as_ptr(&self.0).hash(hasher);
    }
}

impl State {
    pub(super) fn starting(start: &Command) -> Self {
        let scope = Scope {
            environment: start.environment.inheritance(),
            directory: Rc::clone(&start.directory),
            arguments: start.words.as_slice().into(),
            options: Options::default(),
            functions: start.environment.functions.clone(),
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
        own.map_or(" \t\n", String::as_str).chars().take(MAX_SEPARATORS).collect()
    }

    /// Replaces the positional parameters, and keeps `$0`.
    pub(super) fn set_arguments(&mut self, arguments: &[String]) {
        let name = self.arguments.first().cloned().unwrap_or_default();
        self.arguments = [name].into_iter().chain(arguments.iter().cloned()).collect();
    }

    /// `export -f`
    pub(super) fn export_function(&mut self, name: &str) {
        if let Some(function) = self.functions.get(name) {
            self.environment.functions.put(name, Some(function.clone()));
        }
    }

    /// Makes this scope stand for `other` too. Returns how many variables and functions differed.
    fn blur(&mut self, other: &Self, world: &mut dyn World) -> usize {
        world.skipped(Gap::ManyWays);
        let variables = self.environment.blur(&other.environment);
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
        self.options.glob.hidden |= other.options.glob.hidden;
        self.options.glob.recursive |= other.options.glob.recursive;
        let functions = self.functions.differences(&other.functions);
        for (name, function) in functions.iter().filter_map(|name| Some((name, other.functions.get(name)?))) {
            let mut bodies = function.0.clone();
            let known = self.functions.get(name).into_iter().flat_map(|known| &known.0);
            bodies.extend(known.filter(|body| !function.0.contains(body)).cloned());
            if bodies.len() > MAX_STATES {
                world.skipped(Gap::Code("name() { … }"));
                bodies.truncate(MAX_STATES);
            }
            self.functions.put(name, Some(Function(bodies)));
        }
        variables + functions.len()
    }
}

impl Shell<'_> {
    /// Joins the states that are alike, and blurs others together until few enough are left.
    pub(super) fn merge(&mut self, states: Vec<State>) -> Vec<State> {
        if states.len() < 2 {
            return states;
        }
        let mut merged: Vec<State> = Vec::new();
        let mut are_far_apart = false;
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
                Some(nearest) => are_far_apart |= self.absorb(nearest, &state) > MAX_DIFFERENCES,
                None => merged.push(state),
            }
        }
        if are_far_apart { self.one_for_each_flow(merged) } else { merged }
    }

    fn one_for_each_flow(&mut self, states: Vec<State>) -> Vec<State> {
        let mut merged: Vec<State> = Vec::new();
        for state in states {
            match merged.iter_mut().find(|known| known.flow == state.flow) {
                Some(known) => _ = self.absorb(known, &state),
                None => merged.push(state),
            }
        }
        merged
    }

    fn absorb(&mut self, state: &mut State, other: &State) -> usize {
        state.status = state.status.or(other.status);
        state.scope.blur(&other.scope, self.world)
    }
}

pub(super) fn joint_status(states: &[State]) -> Status {
    states.iter().map(|state| state.status).reduce(Status::or).unwrap_or(Status::Unknown)
}
