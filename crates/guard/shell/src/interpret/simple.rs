//! Simple commands: assignments, then a function, a built-in or a program.

use std::ops::Range;
use std::rc::Rc;

use super::state::{Function, merge};
use super::{Flow, Shell, State};
use crate::environment::Variable;
use crate::error::{Error, Result};
use crate::syntax::Simple;
use crate::{Command, Hole, Status};

/// A function that calls itself is followed this deep; further calls would show nothing new.
const MAX_RECURSION: usize = 3;

/// A function call that has not returned.
pub(super) struct Call {
    function: Function,
    /// What its local variables hide.
    hidden: Vec<Hidden>,
    jobs: usize,
}

struct Hidden(String, Option<Variable>);

impl Hidden {
    fn new(name: &str, state: &State) -> Self {
        Self(name.to_owned(), state.scope.environment.own(name).cloned())
    }

    fn restore(hidden: &[Self], states: &mut [State]) {
        for state in states {
            for Self(name, variable) in hidden.iter().rev() {
                state.scope.environment.put(name, variable.clone());
            }
        }
    }
}

impl Shell<'_> {
    pub(super) fn simple(&mut self, simple: &Simple, mut state: State) -> Result<Vec<State>> {
        state.status = Status::Likely;
        let words = self.expand_words(&simple.words, &mut state)?;
        if !state.goes_on() {
            return Ok(vec![state]);
        }
        self.trace(&words, &state);
        self.redirected(&simple.redirects, state, |shell, mut state| {
            let mut hidden = Vec::new();
            for assignment in &simple.assignments {
                let values = shell.assigned(assignment, &mut state)?;
                if !words.is_empty() {
                    hidden.push(Hidden::new(&assignment.name, &state));
                    state.scope.environment.export(&assignment.name, "");
                }
                shell.assign(&assignment.name, values, &mut state)?;
            }
            if !state.goes_on() {
                return Ok(vec![state]);
            }
            let mut states = shell.dispatch(&words, simple, state)?;
            Hidden::restore(&hidden, &mut states);
            Ok(states)
        })
    }

    fn dispatch(&mut self, words: &[String], simple: &Simple, state: State) -> Result<Vec<State>> {
        let Some((name, arguments)) = words.split_first() else {
            // `$(<file)` is the file's contents.
            if simple.is_bare_input() {
                self.print(&self.input.shared())?;
            }
            return Ok(vec![state]);
        };
        match state.scope.functions.get(name.as_str()).cloned() {
            Some(function) => self.call(function, arguments, state),
            None => self.builtin_or_program(words, simple, state),
        }
    }

    fn call(&mut self, function: Function, arguments: &[String], mut state: State) -> Result<Vec<State>> {
        let earlier: Vec<_> = self.calls.iter().filter(|call| call.function == function).collect();
        if earlier.len() == MAX_RECURSION {
            let multiplies = arguments.is_empty() && earlier.iter().all(|call| call.jobs < self.jobs);
            self.output.push(Hole::Unknown.as_char());
            return if multiplies { Err(Error::ForkBomb) } else { Ok(vec![state.with(Status::Unknown)]) };
        }
        let outer_arguments = Rc::clone(&state.scope.arguments);
        state.scope.set_arguments(arguments);
        let body = Rc::clone(&function.0);
        self.calls.push(Call { function, hidden: Vec::new(), jobs: self.jobs });
        let done = self.node(&body, vec![state]);
        let hidden = self.calls.pop().map(|call| call.hidden).unwrap_or_default();
        let mut states = done?;
        Hidden::restore(&hidden, &mut states);
        for state in &mut states {
            state.scope.arguments = Rc::clone(&outer_arguments);
        }
        Ok(returned(states))
    }

    /// Whether `name` was not yet local to the current function. False outside one.
    pub(super) fn make_local(&mut self, name: &str, state: &State) -> bool {
        let call = self.calls.last_mut().filter(|call| call.hidden.iter().all(|hidden| hidden.0 != name));
        call.map(|call| call.hidden.push(Hidden::new(name, state))).is_some()
    }

    pub(super) fn external(
        &mut self,
        words: Vec<String>,
        span: Option<Range<usize>>,
        state: &State,
    ) -> Result<Status> {
        self.world.meter().spend_on_text(self.input.rest())?;
        let outcome = self.world.run(&Command {
            words,
            directory: Rc::clone(&state.scope.directory),
            stdin: self.input.shared(),
            environment: state.scope.environment.clone(),
            span: if self.texts == 1 { span } else { None },
        });
        self.print(&outcome.output)?;
        Ok(outcome.status)
    }

    /// Under `set -x` the shell shows each word, once it is expanded.
    pub(super) fn trace(&mut self, words: &[String], state: &State) {
        if state.scope.options.trace {
            self.world.print(&words.join(" "));
        }
    }

    pub(super) fn print(&mut self, text: &str) -> Result<()> {
        self.world.meter().spend_on_text(text)?;
        self.output += text;
        Ok(())
    }
}

/// The states after a function or a sourced file, which `return` leaves.
pub(super) fn returned(mut states: Vec<State>) -> Vec<State> {
    for state in states.iter_mut().filter(|state| state.flow != Flow::Exit) {
        state.flow = Flow::Onward;
    }
    merge(states)
}
