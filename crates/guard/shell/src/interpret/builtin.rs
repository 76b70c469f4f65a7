//! The commands that change the shell itself.

use std::rc::Rc;

use super::options::{set_option, set_options};
use super::{Flow, Shell, State};
use crate::error::Result;
use crate::limits::MAX_SOURCE_BYTES;
use crate::syntax::Simple;
use crate::{Dialect, Gap, Hole, Status, absolute, printed_by};

impl Shell<'_> {
    pub(super) fn builtin_or_program(
        &mut self,
        words: &[String],
        simple: &Simple,
        mut state: State,
    ) -> Result<Vec<State>> {
        let words = without_prefixes(words);
        let Some((name, arguments)) = words.split_first() else { return Ok(vec![state]) };
        if self.is_zsh()
            && let Some(status) = self.zsh_builtin(words, &mut state)?
        {
            return Ok(vec![state.with(status)]);
        }
        let status = match (name.as_str(), arguments) {
            ("cd" | "chdir" | "pushd", _) => return self.change_directory(arguments, name == "pushd", state),
            ("eval", _) => return self.evaluate(&without_dashes(arguments).join(" "), vec![state]),
            ("source" | ".", _) => return self.source(without_dashes(arguments), state),
            ("popd", _) => self.pop_directory(&mut state)?,
            ("pwd", _) => self.print(&format!("{}\n", state.scope.directory)).map(|()| Status::Likely)?,
            ("printf", [option, variable, rest @ ..]) if option == "-v" => {
                let text = self.printed(name, rest);
                self.assign(variable, vec![text], &mut state)?;
                Status::Likely
            }
            ("echo" | "printf", _) => {
                let text = self.printed(name, arguments);
                self.print(&text).map(|()| Status::Likely)?
            }
            ("test", test) | ("[", [test @ .., _]) => self.test(test, &state),
            ("export" | "local" | "declare" | "typeset" | "readonly", _) => {
                self.declare(name, arguments, &simple.declared, &mut state)?
            }
            ("read", _) => self.read(arguments, &mut state)?,
            ("mapfile" | "readarray", _) => self.read_lines(arguments, &mut state)?,
            ("set", []) => self.print_variables(&[], &state)?,
            ("getopts", [_, variable, ..]) => {
                self.assign(variable, vec![Hole::Unknown.text()], &mut state).map(|()| Status::Unknown)?
            }
            ("let", _) => self.forget_assigned(&arguments.join(" "), &mut state).map(|()| Status::Unknown)?,
            ("trap", _) => {
                self.traps.extend(without_dashes(arguments).first().cloned());
                Status::Likely
            }
            ("alias", _) if arguments.iter().any(|argument| argument.contains('=')) => {
                if arguments.iter().any(|option| matches!(option.as_str(), "-g" | "-s")) {
                    self.world.skipped(Gap::Code("alias -g"));
                }
                for (name, text) in arguments.iter().filter_map(|argument| argument.split_once('=')) {
                    self.aliases.entry(name.to_owned()).or_default().insert(text.to_owned());
                }
                Status::Likely
            }
            // Outside a function or a loop these only complain, and the script goes on.
            ("return", _) if self.calls.is_empty() && self.sourced == 0 => Status::Unknown,
            ("break" | "continue", _) if self.loops == 0 => Status::Likely,
            ("exit" | "return" | "break" | "continue", _) => leave(name, arguments, &mut state),
            (":" | "true", _) => Status::Likely,
            // What `false` guards is never meant to run, yet costs nothing to look at.
            ("false", _) => Status::Unknown,
            ("set" | "shopt" | "shift" | "unset", _) => {
                self.spend_on_values(&state.scope.arguments)?;
                change_scope(name, arguments, &mut state, self.dialect)
            }
            _ => {
                // Unread code, as in `eval "$(tool init)"`, may set any variable.
                if name.chars().all(Hole::is_hole) {
                    state.scope.environment.open();
                }
                self.external(words.to_vec(), simple.span.clone(), &state)?
            }
        };
        Ok(vec![state.with(status)])
    }

    fn printed(&mut self, builtin: &str, arguments: &[String]) -> String {
        let text = printed_by(builtin, arguments).unwrap_or_default();
        if text.len() > MAX_SOURCE_BYTES {
            self.world.skipped(Gap::LongValue);
        }
        text
    }

    fn source(&mut self, arguments: &[String], mut state: State) -> Result<Vec<State>> {
        let Some((name, arguments)) = arguments.split_first() else { return Ok(vec![state]) };
        let mut after_fault = state.clone().with(Status::Unknown);
        after_fault.scope.environment.open();
        let outer_source = state.scope.environment.own("BASH_SOURCE").cloned();
        self.assign("BASH_SOURCE", vec![name.clone()], &mut state)?;
        if !arguments.is_empty() {
            state.scope.set_arguments(arguments);
        }
        if self.is_zsh() {
            state.scope.arguments =
                [name].into_iter().chain(state.scope.arguments.iter().skip(1)).cloned().collect();
        }
        let text = match name.as_str() {
            "/dev/stdin" => self.input.rest().to_owned(),
            _ => self.world.enter_script(&absolute(&state.scope.directory, name)),
        };
        self.sourced += 1;
        let done = self.evaluate(&text, vec![state]);
        self.sourced -= 1;
        if name == "/dev/stdin" {
            return done.map(|states| self.returned(states));
        }
        self.world.leave_script(done.as_ref().err().cloned());
        let mut states = self.returned(done.unwrap_or_else(|_| vec![after_fault.clone()]));
        for state in &mut states {
            state.scope.environment.put("BASH_SOURCE", outer_source.clone());
            state.scope.arguments = Rc::clone(&after_fault.scope.arguments);
            state.status = state.status.or(Status::Likely);
        }
        Ok(self.merge(states))
    }
}

/// Takes off `command`, `builtin` and `exec`, which only choose how the next word is looked up.
fn without_prefixes(mut words: &[String]) -> &[String] {
    while let [first, rest @ ..] = words
        && matches!(first.as_str(), "command" | "builtin" | "exec")
    {
        let mut rest = rest;
        while let [option, after @ ..] = rest
            && option.starts_with('-')
        {
            rest = match (option.as_str(), after) {
                ("-v" | "-V" | "-pv" | "-pV", _) => return words,
                ("-a", [_, after @ ..]) | (_, after) => after,
            };
        }
        words = rest;
    }
    words
}

fn without_dashes(arguments: &[String]) -> &[String] {
    match arguments {
        [first, rest @ ..] if first == "--" => rest,
        _ => arguments,
    }
}

fn leave(name: &str, arguments: &[String], state: &mut State) -> Status {
    state.flow = match name {
        "exit" => Flow::Exit,
        "return" => Flow::Return,
        "break" => Flow::Break,
        _ => Flow::Continue,
    };
    Status::of(arguments.first().and_then(|code| code.parse::<i32>().ok()).map(|code| code == 0))
}

fn change_scope(name: &str, arguments: &[String], state: &mut State, dialect: Dialect) -> Status {
    let scope = &mut state.scope;
    let has = |option: &str| arguments.iter().any(|argument| argument == option);
    match name {
        "shift" => {
            let given: Vec<_> = scope.arguments.iter().skip(1).cloned().collect();
            match arguments.first().map_or(Ok(1), |count| count.parse::<usize>()) {
                Ok(count) => scope.set_arguments(given.get(count..).unwrap_or(&given)),
                Err(_) => scope.set_arguments(&[Hole::derived_from(&given.concat())]),
            }
        }
        "unset" => {
            let (only_functions, only_variables) = (has("-f"), has("-v"));
            for name in arguments {
                if !only_functions {
                    scope.environment.unset(name);
                }
                if !only_variables {
                    scope.functions.put(name, None);
                }
            }
        }
        "shopt" if has("-s") || has("-u") => {
            let on = has("-s");
            for option in arguments {
                set_option(&mut scope.options, option, on);
            }
        }
        "set" => {
            if let Some(positional) = set_options(arguments, &mut scope.options, dialect) {
                scope.set_arguments(positional);
            }
        }
        _ => return Status::Unknown,
    }
    Status::Likely
}
