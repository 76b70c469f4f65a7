//! Make's variable references and functions.

use kingsentry_shell::Hole;

use super::Make;
use super::text::{split_outside_references, stem};
use crate::{Cause, paths};

impl Make<'_> {
    pub(super) fn expand(&mut self, text: &str) -> String {
        if !self.plan.budget.spend_on(text) || !self.plan.budget.enter() {
            return String::new();
        }
        let mut expanded = String::new();
        let mut rest = text;
        while let Some((before, reference)) = rest.split_once('$') {
            expanded.push_str(before);
            let mut characters = reference.chars();
            let first = characters.next().unwrap_or('$');
            rest = characters.as_str();
            let value = match first {
                '$' => "$".to_owned(),
                '(' | '{' => {
                    let closer = if first == '(' { b')' } else { b'}' };
                    let (inside, after) = split_outside_references(rest, closer).unwrap_or((rest, ""));
                    rest = after;
                    self.reference(inside)
                }
                name => self.value(&name.to_string()),
            };
            if self.plan.budget.spend_on(&value) {
                expanded.push_str(&value);
            }
        }
        self.plan.budget.leave();
        expanded + rest
    }

    fn reference(&mut self, inside: &str) -> String {
        if let Some((name, arguments)) = inside.split_once([' ', '\t'])
            && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-')
        {
            return self.function(name, arguments.trim_start());
        }
        let name = self.expand(inside);
        match name.split_once(':').and_then(|(name, change)| Some((name, change.split_once('=')?))) {
            Some((name, (old, new))) => {
                let (words, any) = (self.value(name), if old.contains('%') { "" } else { "%" });
                self.substitute(&format!("{any}{old}"), &format!("{any}{new}"), &words)
            }
            None => self.value(&name),
        }
    }

    pub(super) fn value(&mut self, name: &str) -> String {
        match self.variables.get(name).cloned() {
            Some(variable) if variable.is_deferred => self.expand(&variable.value),
            Some(variable) => variable.value.to_string(),
            None if Hole::any_in(name) => Hole::derived_from(name),
            None if matches!(name, "CURDIR" | "PWD") => self.plan.machine.directory(),
            None => self.plan.machine.variable(name).unwrap_or_else(|| built_in(name).to_owned()),
        }
    }

    pub(super) fn function(&mut self, name: &str, text: &str) -> String {
        let (first, rest) = split_outside_references(text, b',').unwrap_or((text, ""));
        let (second, third) = split_outside_references(rest, b',').unwrap_or((rest, ""));
        match name {
            "if" => match self.expand(first) {
                condition if Hole::any_in(&condition) => {
                    Hole::derived_from(&(self.expand(second) + &self.expand(third)))
                }
                condition => self.expand(if condition.trim().is_empty() { third } else { second }),
            },
            "or" => Some(self.expand(first))
                .filter(|it| !it.trim().is_empty() || rest.is_empty())
                .unwrap_or_else(|| self.expand(&format!("$(or {rest})"))),
            "foreach" => {
                let words = self.expand(second);
                let each =
                    |word| self.with_variables(&[(first.trim().to_owned(), word)], |it| it.expand(third));
                words.split_whitespace().map(String::from).map(each).collect::<Vec<_>>().join(" ")
            }
            "call" => {
                let (name, mut rest, mut arguments) = (self.expand(first), rest, Vec::new());
                while !rest.is_empty() {
                    let (argument, after) = split_outside_references(rest, b',').unwrap_or((rest, ""));
                    arguments.push(((arguments.len() + 1).to_string(), self.expand(argument)));
                    rest = after;
                }
                self.with_variables(&arguments, |it| it.value(name.trim()))
            }
            "subst" | "patsubst" => {
                let (old, new, text) = (self.expand(first), self.expand(second), self.expand(third));
                if name == "patsubst" {
                    self.substitute(old.trim(), new.trim(), &text)
                } else if !old.is_empty()
                    && self.plan.budget.spend(text.matches(&old).count() * new.len() / 16)
                {
                    text.replace(&old, &new)
                } else {
                    text
                }
            }
            "addprefix" | "addsuffix" | "filter" | "filter-out" | "findstring" | "word" => {
                let (first, words) = (self.expand(first), self.expand(rest));
                self.function_of_two(name, first.trim(), &words)
            }
            _ => {
                let text = self.expand(text);
                self.function_of_one(name, &text)
            }
        }
    }

    fn function_of_two(&self, name: &str, first: &str, text: &str) -> String {
        let words = text.split_whitespace().take_while(|_| self.plan.budget.spend(1 + first.len() / 16));
        let is_listed = |word: &&str| first.split_whitespace().any(|pattern| stem(pattern, word).is_some());
        match name {
            "addprefix" => spaced(words.map(|word| format!("{first}{word}"))),
            "addsuffix" => spaced(words.map(|word| format!("{word}{first}"))),
            _ if Hole::any_in(first) || Hole::any_in(text) => Hole::derived_from(text),
            "findstring" => if text.contains(first) { first } else { "" }.to_owned(),
            "word" => spaced(words.skip(first.parse().unwrap_or(1_usize).saturating_sub(1)).take(1)),
            _ => spaced(words.filter(|word| is_listed(word) == (name == "filter"))),
        }
    }

    fn function_of_one(&mut self, name: &str, text: &str) -> String {
        let mut words = text.split_whitespace().take_while(|_| self.plan.budget.spend(1));
        match name {
            "shell" => self.plan.shell_output(text).replace('\n', " "),
            "wildcard" if !Hole::any_in(text) => spaced(
                words
                    .filter(|_| self.plan.budget.spend_on_effect())
                    .flat_map(|pattern| self.plan.machine.glob(pattern)),
            ),
            "strip" | "sort" => spaced(words),
            "firstword" => spaced(words.next().into_iter()),
            "lastword" => spaced(words.last().into_iter()),
            "dir" => spaced(
                words.map(|word| format!("{}/", word.rsplit_once('/').map_or(".", |(folder, _)| folder))),
            ),
            "notdir" => spaced(words.map(|word| word.rsplit('/').next().unwrap_or(word))),
            "basename" => spaced(words.map(|word| paths::split_extension(word).0)),
            "suffix" => spaced(words.map(|word| paths::split_extension(word).1)),
            "abspath" | "realpath" => {
                spaced(words.map(|word| paths::resolve(&self.plan.machine.directory(), word)))
            }
            "info" | "warning" | "error" => {
                self.plan.machine.print(text);
                String::new()
            }
            "file" => self.file(text),
            "guile" => {
                self.plan.budget.skip(Cause::construct("$(guile)"));
                Hole::Unknown.text()
            }
            "eval" => {
                self.read_on_line(text);
                String::new()
            }
            _ => Hole::derived_from(text),
        }
    }

    /// `$(file >path,text)` and `$(file <path)`.
    fn file(&mut self, call: &str) -> String {
        let (target, text) = call.split_once(',').unwrap_or((call, ""));
        let path = target.trim_start_matches(['<', '>']).trim();
        if !self.plan.budget.spend_on_effect() {
            return String::new();
        }
        if target.starts_with('<') {
            return self.plan.machine.read(path);
        }
        self.plan.machine.write(path, text, target.starts_with(">>"));
        String::new()
    }

    fn substitute(&self, old: &str, new: &str, words: &str) -> String {
        let words = words.split_whitespace().take_while(|_| self.plan.budget.spend_on(new));
        spaced(
            words.map(|word| {
                stem(old, word).map_or_else(|| word.to_owned(), |stem| new.replacen('%', stem, 1))
            }),
        )
    }

    fn with_variables(
        &mut self,
        variables: &[(String, String)],
        body: impl FnOnce(&mut Self) -> String,
    ) -> String {
        let hidden: Vec<_> = variables.iter().map(|(name, value)| (name, self.set(name, value))).collect();
        let result = body(self);
        for (name, variable) in hidden {
            match variable {
                Some(variable) => self.variables.insert(name.clone(), variable),
                None => self.variables.remove(name),
            };
        }
        result
    }
}

fn spaced(words: impl Iterator<Item = impl Into<String>>) -> String {
    words.map(Into::into).collect::<Vec<String>>().join(" ")
}

/// Without these, a recipe's first operand would be taken for its program.
fn built_in(name: &str) -> &'static str {
    match name {
        "MAKE" => "make",
        "RM" => "rm -f",
        "CC" | "LINK.c" | "LINK.o" | "LINK.S" => "cc",
        "CXX" | "LINK.cc" | "LINK.cpp" => "g++",
        "COMPILE.c" | "COMPILE.S" => "cc -c",
        "COMPILE.cc" | "COMPILE.cpp" => "g++ -c",
        "CPP" => "cc -E",
        "AS" => "as",
        "LD" => "ld",
        "FC" => "f77",
        "LEX" => "lex",
        "YACC" => "yacc",
        "ARFLAGS" => "rv",
        "AR" => "ar",
        "SHELL" => "/bin/sh",
        _ => "",
    }
}
