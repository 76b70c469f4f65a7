//! Follows a script without running it.
//!
//! Where it is not known whether a command succeeds, both ways are followed. So the interpreter
//! works on a small set of [`State`]s, and a command that several of them reach is reported for each.

mod builtin;
mod condition;
mod control;
mod directory;
mod input;
mod options;
mod redirect;
mod simple;
mod state;
mod variable;
mod zsh;

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::rc::Rc;

use input::Input;
use redirect::Pipes;
use simple::Call;
use state::{Body, Function, joint_status};
pub(crate) use state::{Flow, Functions, State};

use crate::error::Result;
use crate::parse::{Parsed, parse};
use crate::syntax::{Chain, Connector, List, Node, Pipeline};
use crate::{Command, Dialect, Error, Hole, Outcome, Stage, Status, World};

/// Tells `world` what `source` would do, and returns what it would print.
/// After a fault, everything before it has still been told.
pub fn follow(world: &mut dyn World, source: &str, start: &Command) -> (Outcome, Option<Error>) {
    let mut shell = Shell {
        world,
        dialect: start.dialect,
        pipes: Pipes::default(),
        aliases: BTreeMap::new(),
        input: Input::new(Rc::clone(&start.stdin)),
        output: String::new(),
        descriptors: BTreeMap::new(),
        readers: Vec::new(),
        traps: BTreeSet::new(),
        calls: Vec::new(),
        conditions: 0,
        jobs: 0,
        loops: 0,
        sourced: 0,
        texts: 0,
    };
    let states =
        shell.evaluate(source, vec![State::starting(start)]).and_then(|states| shell.run_traps(states));
    let status = states.as_deref().map_or(Status::Unknown, joint_status);
    (Outcome { output: shell.output, status }, states.err())
}

pub(crate) struct Shell<'w> {
    pub(crate) world: &'w mut dyn World,
    dialect: Dialect,
    input: Input,
    pipes: Pipes,
    /// What has been written to the current standard output, by every way through the script.
    output: String,
    /// The files that numbered descriptors are open on.
    descriptors: BTreeMap<u32, String>,
    /// Each `>(…)` of the current command, with its path.
    readers: Vec<(String, Rc<List>)>,
    /// Code that runs at some later time.
    traps: BTreeSet<String>,
    /// The texts that a name has been made an alias for, on any way through the script.
    aliases: BTreeMap<String, BTreeSet<String>>,
    calls: Vec<Call>,
    /// How many conditions are being tested; `set -e` does not hold inside one.
    conditions: usize,
    /// How many pipelines and background jobs hold the current command.
    jobs: usize,
    loops: usize,
    sourced: usize,
    /// How many texts are being run, one inside the other, as by `eval`.
    texts: usize,
}

impl Shell<'_> {
    pub(crate) fn is_zsh(&self) -> bool {
        self.dialect == Dialect::Zsh
    }

    /// Runs text in the current shell.
    fn evaluate(&mut self, source: &str, states: Vec<State>) -> Result<Vec<State>> {
        self.world.meter().spend_on_text(source)?;
        let Parsed { list, fault, commands } = parse(source, self.dialect);
        self.world.meter().allow_for(commands);
        self.texts += 1;
        let states = self.list(&list, states);
        self.texts -= 1;
        fault.map_or(Ok(states?), Err)
    }

    /// Runs what was left for later: traps, those that they set, and any `>(…)` that no command has fed.
    fn run_traps(&mut self, states: Vec<State>) -> Result<Vec<State>> {
        let resumed =
            self.merge(states.iter().map(|state| State { flow: Flow::Onward, ..state.clone() }).collect());
        let mut done = BTreeSet::new();
        while let Some(trap) = self.traps.pop_first() {
            if done.insert(trap.clone()) {
                self.maybe(|shell| shell.evaluate(&trap, resumed.clone()))?;
            }
        }
        self.each_state(resumed, |shell, state| shell.redirected(&[], state, |_, state| Ok(vec![state])))?;
        Ok(states)
    }

    fn list(&mut self, list: &List, states: Vec<State>) -> Result<Vec<State>> {
        let required = self.world.meter().required.len();
        let done = self.chains(list, states);
        self.world.meter().required.truncate(required);
        done
    }

    fn chains(&mut self, list: &List, mut states: Vec<State>) -> Result<Vec<State>> {
        for chain in list {
            states = if chain.background {
                self.jobs += 1;
                let done = self.each_state(states, |shell, state| {
                    // What follows does not wait for it.
                    shell.maybe(|shell| shell.chain(chain, vec![state.clone()]))?;
                    Ok(vec![state.with(Status::Likely)])
                });
                self.jobs -= 1;
                done?
            } else {
                self.chain(chain, states)?
            };
        }
        Ok(states)
    }

    fn chain(&mut self, chain: &Chain, states: Vec<State>) -> Result<Vec<State>> {
        let outside = self.world.meter().open_branches();
        let mut states = self.link(&chain.first, chain.rest.is_empty(), states)?;
        let first_moment = self.world.meter().now();
        let mut ends_on_failure = chain.rest.is_empty()
            && self.conditions == 0
            && states.iter().all(|state| !state.goes_on() || state.scope.options.exit_on_error);
        let (mut previous, mut tested) = (None, &chain.first);
        for (position, (connector, pipeline)) in chain.rest.iter().enumerate() {
            let is_mixed = previous.replace(*connector).is_some_and(|previous| previous != *connector);
            if is_mixed {
                self.world.meter().close_branches(outside);
            }
            let (taken, mut skipped) = split(states, *connector);
            if skipped.iter().any(State::goes_on) {
                self.world.meter().open_branch();
                if *connector == Connector::And && !is_mixed && tested.is_plain() {
                    self.world.meter().await_success();
                }
            }
            let done = self.link(pipeline, position + 1 == chain.rest.len(), taken)?;
            // `save || exit 1`
            ends_on_failure |=
                position == 0 && *connector == Connector::Or && !done.iter().any(State::goes_on);
            skipped.extend(done);
            states = self.merge(skipped);
            tested = pipeline;
        }
        if ends_on_failure && chain.first.is_plain() && !chain.background {
            self.world.meter().required.push(first_moment);
        }
        self.world.meter().close_branches(outside);
        Ok(states)
    }

    /// One pipeline of a chain. Only the last can end the script under `set -e`.
    fn link(&mut self, pipeline: &Pipeline, is_last: bool, states: Vec<State>) -> Result<Vec<State>> {
        if !is_last || pipeline.negated {
            return self.testing(|shell| shell.pipeline(pipeline, states));
        }
        let mut states = self.pipeline(pipeline, states)?;
        // A group whose last command was a failed test does not end the script.
        if self.conditions == 0 && matches!(pipeline.stages.last(), Some(Node::Simple(_))) {
            for state in states.iter_mut().filter(|state| state.goes_on()) {
                if state.status == Status::Failure && state.scope.options.exit_on_error {
                    state.flow = Flow::Exit;
                }
            }
        }
        Ok(states)
    }

    fn pipeline(&mut self, pipeline: &Pipeline, states: Vec<State>) -> Result<Vec<State>> {
        let (running, mut stopped): (Vec<_>, Vec<_>) = states.into_iter().partition(State::goes_on);
        let mut done = match pipeline.stages.as_slice() {
            _ if running.is_empty() => running,
            [only] => self.node(only, running)?,
            stages => self.each_state(running, |shell, state| shell.stages(stages, state))?,
        };
        for state in done.iter_mut().filter(|state| pipeline.negated && state.goes_on()) {
            state.status = state.status.negated();
        }
        stopped.extend(done);
        Ok(self.merge(stopped))
    }

    fn stages(&mut self, stages: &[Node], state: State) -> Result<Vec<State>> {
        let outer = self.input.clone();
        let (mut piped, mut last_states) = (String::new(), Vec::new());
        let (outer_stage, pipeline) = (self.world.meter().stage, self.world.meter().new_pipeline());
        let (outer_pipes, depth) = (self.pipes, self.world.meter().depth() + 1);
        self.jobs += 1;
        for (position, stage) in stages.iter().enumerate() {
            self.world.meter().stage = Some(Stage { pipeline, position });
            self.pipes = Pipes { depth, input: position > 0, output: position + 1 < stages.len() };
            if position > 0 {
                self.input = Input::new(piped.into());
            }
            (piped, last_states) = self.capture(|shell| shell.node(stage, vec![state.clone()]))?;
        }
        self.jobs -= 1;
        self.world.meter().stage = outer_stage;
        (self.input, self.pipes) = (outer, outer_pipes);
        self.output += &piped;
        let states = if self.is_zsh() || state.scope.options.last_pipe { last_states } else { vec![state] };
        Ok(states.into_iter().map(|state| state.with(Status::Unknown)).collect())
    }

    fn node(&mut self, node: &Node, states: Vec<State>) -> Result<Vec<State>> {
        self.world.meter().descend()?;
        let states = match node {
            Node::Simple(simple) => self.each_state(states, |shell, state| shell.simple(simple, state)),
            Node::Compound(compound, redirects) if redirects.is_empty() => self.compound(compound, states),
            Node::Compound(compound, redirects) => self.each_state(states, |shell, state| {
                shell.redirected(redirects, state, |shell, state| shell.compound(compound, vec![state]))
            }),
            Node::Function { name, body } => self.each_state(states, |shell, mut state| {
                state.scope.functions.put(name, Some(Function(vec![Body(Rc::clone(body))])));
                if is_called_by_the_shell(name) {
                    shell.traps.insert(name.clone());
                }
                Ok(vec![state.with(Status::Likely)])
            }),
        };
        self.world.meter().ascend();
        states
    }

    /// Runs `step` for each state that goes on. Each sees the same input.
    fn each_state(
        &mut self,
        states: Vec<State>,
        mut step: impl FnMut(&mut Self, State) -> Result<Vec<State>>,
    ) -> Result<Vec<State>> {
        let (input, start) = (self.input.clone(), self.output.len());
        let mut first_output = None;
        let mut done = Vec::with_capacity(states.len());
        for state in states {
            if !state.goes_on() {
                done.push(state);
                continue;
            }
            self.input = input.clone();
            let before = self.output.len();
            done.extend(step(self, state)?);
            // The same text from another way through the script is printed once, not twice.
            match first_output {
                Some(end) if self.output.get(start..end) == self.output.get(before..) => {
                    self.output.truncate(before);
                }
                Some(_) => {}
                None => first_output = Some(self.output.len()),
            }
        }
        Ok(self.merge(done))
    }

    fn capture<T>(&mut self, step: impl FnOnce(&mut Self) -> Result<T>) -> Result<(String, T)> {
        let outer = mem::take(&mut self.output);
        let done = step(self);
        let captured = mem::replace(&mut self.output, outer);
        done.map(|done| (captured, done))
    }

    /// Runs a step that the script may or may not take.
    fn maybe<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        let outside = self.world.meter().open_branches();
        self.world.meter().open_branch();
        let done = step(self);
        self.world.meter().close_branches(outside);
        done
    }

    fn testing<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        self.conditions += 1;
        let done = step(self);
        self.conditions -= 1;
        done
    }

    /// The output of `$(…)`.
    pub(crate) fn substitute(&mut self, list: &List, state: &mut State) -> Result<String> {
        let mut inner = state.clone();
        inner.scope.options.exit_on_error = false;
        let before = self.world.meter().branches_seen();
        let (output, states) = self.capture(|shell| shell.list(list, vec![inner]))?;
        state.status = joint_status(&states);
        // The lines of different branches are all there, but the real value has only some of them.
        let is_mixed = self.world.meter().branches_seen() > before && output.trim_end().contains('\n');
        Ok(if is_mixed { output + &Hole::Unknown.text() } else { output })
    }
}

fn is_called_by_the_shell(function: &str) -> bool {
    function.starts_with("TRAP")
        || matches!(function, "zshexit" | "chpwd" | "command_not_found_handle" | "command_not_found_handler")
}

/// The states in which what follows `connector` runs, and those in which it does not.
fn split(states: Vec<State>, connector: Connector) -> (Vec<State>, Vec<State>) {
    let (mut taken, mut skipped) = (Vec::new(), Vec::new());
    for state in states {
        match (state.status, connector) {
            _ if !state.goes_on() => skipped.push(state),
            (Status::Success | Status::Likely, Connector::And) | (Status::Failure, Connector::Or) => {
                taken.push(state);
            }
            (Status::Failure, Connector::And) | (Status::Success, Connector::Or) => skipped.push(state),
            (Status::Unknown, Connector::And) => {
                skipped.push(state.clone().with(Status::Failure));
                taken.push(state);
            }
            (Status::Unknown | Status::Likely, Connector::Or) => {
                skipped.push(state.clone().with(Status::Success));
                taken.push(state);
            }
        }
    }
    (taken, skipped)
}
