//! Reading, assigning and declaring variables.

use std::collections::BTreeSet;

use super::{Shell, State};
use crate::environment::Variable;
use crate::error::Result;
use crate::limits::MAX_SEPARATORS;
use crate::syntax::{Assigned, Assignment, is_name};
use crate::{Gap, Hole, Status};

/// What zsh sets itself, beside the names that start with `ZSH_`.
const ZSH_PARAMETERS: [&str; 11] = [
    "status",
    "pipestatus",
    "path",
    "fpath",
    "commands",
    "functions",
    "funcstack",
    "match",
    "MATCH",
    "HOST",
    "USERNAME",
];

impl Shell<'_> {
    /// A parameter's values: none if it is unset, and several for an array.
    pub(crate) fn values(&self, name: &str, state: &State) -> Vec<String> {
        let scope = &state.scope;
        if let Some(variable) = scope.environment.own(name) {
            return variable.values.to_vec();
        }
        if let Ok(position) = name.parse::<usize>() {
            // An unknown last argument may have been split into more.
            let unknown_tail =
                scope.arguments.last().filter(|last| last.chars().all(Hole::is_hole) && !last.is_empty());
            return scope.arguments.get(position).or(unknown_tail).cloned().into_iter().collect();
        }
        match name {
            "@" | "*" => scope.arguments.iter().skip(1).cloned().collect(),
            "#" if !scope.arguments.iter().any(|argument| Hole::any_in(argument)) => {
                vec![scope.arguments.len().saturating_sub(1).to_string()]
            }
            "PWD" => vec![scope.directory.to_string()],
            "BASH_SOURCE" => self.values("0", state),
            "IFS" => vec![scope.separators()],
            "PPID" => vec![self.world.parent_process()],
            "#" | "?" | "$" | "!" | "-" | "_" | "OLDPWD" | "RANDOM" | "SRANDOM" | "SECONDS"
            | "EPOCHSECONDS" | "EPOCHREALTIME" | "LINENO" | "UID" | "EUID" | "HOSTNAME" | "OSTYPE"
            | "MACHTYPE" | "HOSTTYPE" | "PIPESTATUS" | "FUNCNAME" | "OPTARG" | "OPTIND" => {
                vec![Hole::Unknown.text()]
            }
            _ if self.is_zsh() && (name.starts_with("ZSH_") || ZSH_PARAMETERS.contains(&name)) => {
                vec![Hole::Unknown.text()]
            }
            _ if name.starts_with("BASH") => vec![Hole::Unknown.text()],
            _ => scope.environment.inherited(name, self.world).into_iter().collect(),
        }
    }

    pub(crate) fn scalar(&self, name: &str, state: &State) -> Option<String> {
        self.values(name, state).into_iter().next()
    }

    /// Without `HOME`, bash still finds the user's home.
    pub(crate) fn home(&self, state: &State) -> String {
        self.scalar("HOME", state)
            .or_else(|| self.world.variable("HOME"))
            .unwrap_or_else(|| Hole::Unknown.text())
    }

    pub(crate) fn assign(&mut self, name: &str, values: Vec<String>, state: &mut State) -> Result<()> {
        self.set_variable(name, values, false, state)
    }

    pub(super) fn assign_array(&mut self, name: &str, values: Vec<String>, state: &mut State) -> Result<()> {
        self.set_variable(name, values, true, state)
    }

    pub(super) fn set_variable(
        &mut self,
        name: &str,
        values: Vec<String>,
        is_array: bool,
        state: &mut State,
    ) -> Result<()> {
        self.trace(&values, state);
        if name == "IFS" && values.concat().chars().count() > MAX_SEPARATORS {
            self.world.skipped(Gap::LongValue);
        }
        let environment = &mut state.scope.environment;
        self.world.meter().spend(1 + values.len() / 8)?;
        let was_exported = match environment.own(name) {
            Some(variable) => variable.exported,
            None => environment.inherited(name, self.world).is_some(),
        };
        let exported = was_exported || state.scope.options.export_all;
        environment.put(name, Some(Variable { values: values.into(), exported, is_array }));
        Ok(())
    }

    /// Whether the variable is an array after `assignment`. In zsh, `+=` adds a member to one.
    pub(super) fn leaves_array(&self, assignment: &Assignment, state: &State) -> bool {
        assignment.makes_array() || (self.is_zsh() && assignment.append && is_array(&assignment.name, state))
    }

    /// The values that `assignment` gives its variable.
    pub(super) fn assigned(&mut self, assignment: &Assignment, state: &mut State) -> Result<Vec<String>> {
        let keeps_old = assignment.append || assignment.index.is_some();
        let mut values = if keeps_old { self.values(&assignment.name, state) } else { Vec::new() };
        self.world.meter().spend_on_text(&values.concat())?;
        match (&assignment.value, &assignment.index) {
            (Assigned::Array(words), _) => values.extend(self.expand_words(words, state)?),
            (Assigned::Scalar(word), Some(index)) => {
                let position = self.expand_text(index, state)?.parse::<usize>().ok();
                let position = position.and_then(|position| position.checked_sub(usize::from(self.is_zsh())));
                let value = self.expand_text(word, state)?;
                match position.and_then(|position| values.get_mut(position)) {
                    Some(member) => *member = value,
                    None => values.push(value),
                }
            }
            (Assigned::Scalar(word), None) if self.leaves_array(assignment, state) => {
                values.push(self.expand_text(word, state)?);
            }
            (Assigned::Scalar(word), None) => {
                values = vec![values.concat() + &self.expand_text(word, state)?];
            }
        }
        Ok(values)
    }

    /// `export`, `local`, `declare`, `typeset` and `readonly`.
    pub(super) fn declare(
        &mut self,
        builtin: &str,
        arguments: &[String],
        declared: &[Assignment],
        state: &mut State,
    ) -> Result<Status> {
        let (options, operands): (Vec<_>, Vec<_>) =
            arguments.iter().partition(|word| word.starts_with(['-', '+']));
        let flags: BTreeSet<char> = options
            .iter()
            .filter(|option| option.starts_with('-'))
            .flat_map(|option| option.chars())
            .collect();
        let has = |flag| flags.contains(&flag);
        if has('f') || has('F') {
            if builtin == "export" || has('x') {
                for name in operands {
                    state.scope.export_function(name);
                }
            }
            return Ok(Status::Likely);
        }
        if has('p') || (operands.is_empty() && declared.is_empty() && builtin != "local") {
            return self.print_variables(&operands, state);
        }
        let mut settings = Vec::new();
        for assignment in declared {
            let values = self.assigned(assignment, state)?;
            settings.push((assignment.name.as_str(), Some(values), self.leaves_array(assignment, state)));
        }
        settings.extend(operands.iter().map(|operand| match operand.split_once('=') {
            Some((name, value)) => (name, Some(vec![value.to_owned()]), false),
            None => (operand.as_str(), None, has('a') || has('A') || is_array(operand, state)),
        }));
        let is_local = matches!(builtin, "local" | "declare" | "typeset") && !has('g');
        for (name, values, is_array) in settings {
            if !is_name(name) {
                state.scope.environment.open();
                continue;
            }
            let is_new_local = is_local && self.make_local(name, state);
            let mut values =
                values.unwrap_or_else(|| if is_new_local { Vec::new() } else { self.values(name, state) });
            // Integers, references and changes of case are not modelled.
            if builtin != "export" && ['i', 'n', 'l', 'u'].into_iter().any(has) {
                values = vec![Hole::derived_from(&values.concat())];
            }
            self.set_variable(name, values.clone(), is_array, state)?;
            if builtin == "export" || has('x') {
                state
                    .scope
                    .environment
                    .put(name, Some(Variable { values: values.into(), exported: !has('n'), is_array }));
            }
        }
        Ok(Status::Likely)
    }

    pub(super) fn print_variables(&mut self, names: &[&String], state: &State) -> Result<Status> {
        if names.is_empty() {
            return self.external(vec!["env".to_owned()], None, state);
        }
        for name in names {
            let line = format!("{name}={}\n", self.values(name, state).join(" "));
            self.print(&line)?;
        }
        Ok(Status::Likely)
    }
}

fn is_array(name: &str, state: &State) -> bool {
    state.scope.environment.own(name).is_some_and(|variable| variable.is_array)
}
