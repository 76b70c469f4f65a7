//! Simple commands: assignments, then a function, a built-in or a program.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use super::state::Body;
use super::{Flow, Shell, State};
use crate::environment::Variable;
use crate::error::{Error, Result};
use crate::limits::MAX_RECURSION;
use crate::syntax::{Simple, bare_text};
use crate::{Command, Dialect, Gap, Hole, Status, quote};

/// A function call that has not returned.
pub(super) struct Call {
    function: Body,
    /// What its local variables hide.
    hidden: Hidden,
    jobs: usize,
}

/// Variables as they were before a command or function gave them values of its own.
#[derive(Default)]
struct Hidden(BTreeMap<String, Option<Variable>>);

impl Hidden {
    /// Whether `name` was not yet hidden.
    fn add(&mut self, name: &str, state: &State) -> bool {
        let is_new = !self.0.contains_key(name);
        if is_new {
            self.0.insert(name.to_owned(), state.scope.environment.own(name).cloned());
        }
        is_new
    }

    fn restore(&self, states: &mut [State]) {
        for state in states {
            for (name, variable) in &self.0 {
                state.scope.environment.put(name, variable.clone());
            }
        }
    }
}

impl Shell<'_> {
    pub(super) fn simple(&mut self, simple: &Simple, mut state: State) -> Result<Vec<State>> {
        state.status = Status::Likely;
        let words = self.command_words(simple, &mut state)?;
        if !state.goes_on() {
            return Ok(vec![state]);
        }
        self.trace(&words, &state);
        self.redirected(&simple.redirects, state, |shell, mut state| {
            let mut hidden = Hidden::default();
            for assignment in &simple.assignments {
                let values = shell.assigned(assignment, &mut state)?;
                if !words.is_empty() {
                    hidden.add(&assignment.name, &state);
                    state.scope.environment.export(&assignment.name, "");
                }
                let is_array = shell.leaves_array(assignment, &state);
                shell.set_variable(&assignment.name, values, is_array, &mut state)?;
            }
            if !state.goes_on() {
                return Ok(vec![state]);
            }
            let mut states = shell.dispatch(&words, simple, state)?;
            hidden.restore(&mut states);
            Ok(states)
        })
    }

    /// Zsh lets a command start with words that only change how it is read.
    fn command_words(&mut self, simple: &Simple, state: &mut State) -> Result<Vec<String>> {
        let is_modifier = |word: &&str| self.is_zsh() && matches!(*word, "noglob" | "nocorrect" | "-");
        let modifiers: Vec<_> =
            simple.words.iter().map_while(|word| bare_text(word).filter(is_modifier)).collect();
        let no_glob = state.scope.options.no_glob;
        state.scope.options.no_glob |= modifiers.contains(&"noglob");
        let words = self.expand_words(simple.words.get(modifiers.len()..).unwrap_or_default(), state);
        state.scope.options.no_glob = no_glob;
        words
    }

    /// Whether a shell expands an alias depends on its options and on when it read the line, so the
    /// command is followed both ways.
    fn follow_aliases(&mut self, name: &str, arguments: &[String], state: &State) -> Result<()> {
        let Some(texts) = self.aliases.remove(name) else { return Ok(()) };
        let arguments: Vec<_> = arguments.iter().map(|argument| quote(argument)).collect();
        for text in &texts {
            let (command, input) = (format!("{text} {}", arguments.join(" ")), self.input.clone());
            self.maybe(|shell| shell.evaluate(&command, vec![state.clone()]))?;
            self.input = input;
        }
        self.aliases.insert(name.to_owned(), texts);
        Ok(())
    }

    fn dispatch(&mut self, words: &[String], simple: &Simple, state: State) -> Result<Vec<State>> {
        let Some((name, arguments)) = words.split_first() else {
            // `$(<file)` is the file's contents.
            if simple.is_bare_input() {
                self.print(&self.input.shared())?;
            }
            return Ok(vec![state]);
        };
        self.follow_aliases(name, arguments, &state)?;
        let bodies = state.scope.functions.get(name).map(|function| function.0.clone()).unwrap_or_default();
        match bodies.as_slice() {
            [] => self.builtin_or_program(words, simple, state),
            [only] => self.call(only.clone(), words, state),
            _ => {
                let (mut done, input) = (Vec::new(), self.input.clone());
                for body in bodies {
                    self.input = input.clone();
                    done.extend(self.maybe(|shell| shell.call(body, words, state.clone()))?);
                }
                Ok(self.merge(done))
            }
        }
    }

    fn call(&mut self, function: Body, words: &[String], mut state: State) -> Result<Vec<State>> {
        let arguments = words.get(1..).unwrap_or_default();
        let earlier: Vec<_> = self.calls.iter().filter(|call| call.function == function).collect();
        if earlier.len() == MAX_RECURSION {
            let multiplies = arguments.is_empty() && earlier.iter().all(|call| call.jobs < self.jobs);
            self.world.skipped(Gap::DeepRecursion);
            self.output.push(Hole::Unknown.as_char());
            return if multiplies { Err(Error::ForkBomb) } else { Ok(vec![state.with(Status::Unknown)]) };
        }
        let outer_arguments = Rc::clone(&state.scope.arguments);
        // In zsh, `$0` is the function's name.
        if self.is_zsh() {
            state.scope.arguments = words.into();
        } else {
            state.scope.set_arguments(arguments);
        }
        let body = Rc::clone(&function.0);
        self.calls.push(Call { function, hidden: Hidden::default(), jobs: self.jobs });
        let done = self.node(&body, vec![state]);
        let hidden = self.calls.pop().map(|call| call.hidden).unwrap_or_default();
        let mut states = done?;
        hidden.restore(&mut states);
        for state in &mut states {
            state.scope.arguments = Rc::clone(&outer_arguments);
        }
        Ok(self.returned(states))
    }

    /// Whether `name` was not yet local to the current function. False outside one.
    pub(super) fn make_local(&mut self, name: &str, state: &State) -> bool {
        self.calls.last_mut().is_some_and(|call| call.hidden.add(name, state))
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
            dialect: Dialect::default(),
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

    /// The states after a function or a sourced file, which `return` leaves.
    pub(super) fn returned(&mut self, mut states: Vec<State>) -> Vec<State> {
        for state in states.iter_mut().filter(|state| state.flow != Flow::Exit) {
            state.flow = Flow::Onward;
        }
        self.merge(states)
    }
}
