//! The commands that change the shell itself.

use std::rc::Rc;

use super::simple::returned;
use super::state::{Options, merge};
use super::{Flow, Shell, State};
use crate::error::Result;
use crate::syntax::Simple;
use crate::{Hole, Status, absolute, printed_by};

impl Shell<'_> {
    pub(super) fn builtin_or_program(
        &mut self,
        words: &[String],
        simple: &Simple,
        mut state: State,
    ) -> Result<Vec<State>> {
        let words = without_prefixes(words);
        let Some((name, arguments)) = words.split_first() else { return Ok(vec![state]) };
        let status = match (name.as_str(), arguments) {
            ("cd" | "pushd", _) => return self.change_directory(arguments, name == "pushd", state),
            ("eval", _) => return self.evaluate(&without_dashes(arguments).join(" "), vec![state]),
            ("source" | ".", _) => return self.source(without_dashes(arguments), state),
            ("popd", _) => self.pop_directory(&mut state)?,
            ("pwd", _) => self.print(&format!("{}\n", state.scope.directory)).map(|()| Status::Likely)?,
            ("printf", [option, variable, rest @ ..]) if option == "-v" => {
                self.assign(variable, printed_by(name, rest).into_iter().collect(), &mut state)?;
                Status::Likely
            }
            ("echo" | "printf", _) => {
                self.print(&printed_by(name, arguments).unwrap_or_default()).map(|()| Status::Likely)?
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
                self.world.meter().spend(self.traps.len() / 8)?;
                let code = without_dashes(arguments).first().filter(|code| !self.traps.contains(code));
                self.traps.extend(code.cloned());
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
                self.world.meter().spend(state.scope.environment.len() / 8)?;
                change_scope(name, arguments, &mut state)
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

    fn source(&mut self, arguments: &[String], mut state: State) -> Result<Vec<State>> {
        let Some((name, arguments)) = arguments.split_first() else { return Ok(vec![state]) };
        let mut after_fault = state.clone().with(Status::Unknown);
        after_fault.scope.environment.open();
        let outer_source = state.scope.environment.own("BASH_SOURCE").cloned();
        self.assign("BASH_SOURCE", vec![name.clone()], &mut state)?;
        if !arguments.is_empty() {
            state.scope.set_arguments(arguments);
        }
        let text = match name.as_str() {
            "/dev/stdin" => self.input.rest().to_owned(),
            _ => self.world.enter_script(&absolute(&state.scope.directory, name)),
        };
        self.sourced += 1;
        let done = self.evaluate(&text, vec![state]);
        self.sourced -= 1;
        if name == "/dev/stdin" {
            return done.map(returned);
        }
        self.world.leave_script(done.as_ref().err().cloned());
        let mut states = returned(done.unwrap_or_else(|_| vec![after_fault.clone()]));
        for state in &mut states {
            state.scope.environment.put("BASH_SOURCE", outer_source.clone());
            state.scope.arguments = Rc::clone(&after_fault.scope.arguments);
            state.status = state.status.or(Status::Likely);
        }
        Ok(merge(states))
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

fn change_scope(name: &str, arguments: &[String], state: &mut State) -> Status {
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
                if !only_variables && scope.functions.contains_key(name.as_str()) {
                    Rc::make_mut(&mut scope.functions).remove(name.as_str());
                }
            }
        }
        "shopt" if has("-s") || has("-u") => {
            let on = has("-s");
            for option in arguments {
                switch(&mut scope.options, option, on);
            }
        }
        "set" => {
            if let Some(positional) = set_options(arguments, &mut scope.options) {
                scope.set_arguments(positional);
            }
        }
        _ => return Status::Unknown,
    }
    Status::Likely
}

/// Applies the options of `set`, and returns the positional parameters if it gives any.
fn set_options<'a>(mut arguments: &'a [String], options: &mut Options) -> Option<&'a [String]> {
    loop {
        let (first, rest) = arguments.split_first()?;
        if first == "--" {
            return Some(rest);
        }
        let Some(flags) = first.strip_prefix(['-', '+']) else { return Some(arguments) };
        arguments = rest;
        for flag in flags.chars() {
            let name = match flag {
                'e' => "errexit",
                'u' => "nounset",
                'f' => "noglob",
                'a' => "allexport",
                'x' => "xtrace",
                'o' => arguments.split_off_first().map_or("", String::as_str),
                _ => continue,
            };
            switch(options, name, first.starts_with('-'));
        }
    }
}

fn switch(options: &mut Options, name: &str, on: bool) {
    match name {
        "errexit" => options.exit_on_error = on,
        "nounset" => options.no_unset = on,
        "noglob" => options.no_glob = on,
        "allexport" => options.export_all = on,
        "xtrace" => options.trace = on,
        "nullglob" => options.null_glob = on,
        "dotglob" => options.glob.hidden = on,
        "globstar" => options.glob.recursive = on,
        _ => {}
    }
}
