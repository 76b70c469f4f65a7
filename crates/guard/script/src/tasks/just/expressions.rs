//! The expressions of a justfile.

use kingsentry_shell::Hole;

use super::Just;
use crate::paths;
use crate::tasks::shell_output;

/// A cursor over names, strings and operators. At the end, and at a comment, the word is empty.
pub(super) struct Words<'a>(&'a str);

impl<'a> Words<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self(text.trim_start())
    }

    pub(super) fn rest(&self) -> &'a str {
        self.0
    }

    pub(super) fn peek(&self) -> &'a str {
        let is_name = |character: char| character.is_alphanumeric() || matches!(character, '_' | '-');
        let length = match self.0.chars().next() {
            None | Some('#') => 0,
            Some(quote @ ('"' | '\'' | '`')) => {
                let mut escaped = false;
                let closes = |byte: u8| {
                    let closes = !escaped && char::from(byte) == quote;
                    escaped = !escaped && byte == b'\\' && quote == '"';
                    closes
                };
                self.0.bytes().skip(1).position(closes).map_or(self.0.len(), |end| end + 2)
            }
            Some(first) if is_name(first) => self.0.find(|part| !is_name(part)).unwrap_or(self.0.len()),
            Some(_) if [":=", "==", "!=", "=~", "&&"].iter().any(|operator| self.0.starts_with(operator)) => {
                2
            }
            Some(other) => other.len_utf8(),
        };
        self.0.get(..length).unwrap_or_default()
    }

    pub(super) fn take(&mut self) -> &'a str {
        let word = self.peek();
        self.0 = self.0.get(word.len()..).unwrap_or_default().trim_start();
        word
    }

    pub(super) fn eat(&mut self, word: &str) -> bool {
        self.peek() == word && self.take() == word
    }
}

impl Just<'_> {
    pub(super) fn interpolate(&mut self, line: &str) -> String {
        self.budget.spend_on(line);
        let mut text = String::new();
        let mut rest = line;
        while let Some((before, after)) = rest.split_once("{{") {
            text.push_str(before);
            if let Some(after) = after.strip_prefix("{{") {
                text.push_str("{{");
                rest = after;
            } else {
                let (expression, after) = after.split_once("}}").unwrap_or((after, ""));
                text.push_str(&self.expression(&mut Words::new(expression)));
                rest = after;
            }
        }
        text + rest
    }

    pub(super) fn variable(&mut self, name: &str) -> String {
        if let Some(definition) = self.definitions.remove(name)
            && !self.values.contains_key(name)
        {
            let value = self.expression(&mut Words::new(&definition));
            self.values.insert(name.to_owned(), value);
        }
        self.values
            .get(name)
            .filter(|value| self.budget.spend_on(value))
            .cloned()
            .unwrap_or_else(|| Hole::Unknown.text())
    }

    pub(super) fn expression(&mut self, words: &mut Words<'_>) -> String {
        let mut value = if words.peek() == "/" { String::new() } else { self.operand(words) };
        while matches!(words.peek(), "+" | "/") {
            if words.take() == "/" {
                value.push('/');
            }
            value.push_str(&self.operand(words));
        }
        value
    }

    pub(super) fn operand(&mut self, words: &mut Words<'_>) -> String {
        let is_call =
            |word: &str, before: &str| before.strip_prefix(word).is_some_and(|after| after.starts_with('('));
        let (before, word) = (words.rest(), words.take());
        if !self.budget.enter() {
            return String::new();
        }
        let inside = word.get(1..word.len().saturating_sub(1)).unwrap_or_default();
        let value = match word.chars().next() {
            Some('\'') => inside.to_owned(),
            Some('"') => inside.replace("\\\"", "\"").replace("\\n", "\n"),
            Some('`') => shell_output(inside, self.machine, &self.budget),
            Some('(') => self.arguments(words).concat(),
            Some('{') => {
                let value = self.expression(words);
                words.eat("}");
                value
            }
            _ if word == "if" => self.conditional(words),
            _ if is_call(word, before) && words.eat("(") => {
                let arguments = self.arguments(words);
                self.function(word, &arguments)
            }
            _ => self.variable(word),
        };
        self.budget.leave();
        value
    }

    /// The expressions up to a closing parenthesis.
    pub(super) fn arguments(&mut self, words: &mut Words<'_>) -> Vec<String> {
        let mut arguments = Vec::new();
        while !words.eat(")") && !words.peek().is_empty() {
            arguments.push(self.expression(words));
            words.eat(",");
        }
        arguments
    }

    fn conditional(&mut self, words: &mut Words<'_>) -> String {
        let (left, operator, right) = (self.expression(words), words.take(), self.expression(words));
        let consequence = self.operand(words);
        words.eat("else");
        let alternative = self.operand(words);
        if operator == "=~" || Hole::any_in(&left) || Hole::any_in(&right) {
            Hole::derived_from(&(consequence + &alternative))
        } else if (left == right) == (operator == "==") {
            consequence
        } else {
            alternative
        }
    }

    fn function(&mut self, name: &str, arguments: &[String]) -> String {
        let name = name.strip_suffix("ectory").unwrap_or(name);
        let known = match (name, arguments) {
            ("env" | "env_var" | "env_var_or_default", [name, default @ ..]) => {
                self.machine.variable(name).or_else(|| default.first().cloned())
            }
            ("home_dir", _) => self.machine.variable("HOME"),
            ("justfile_dir" | "invocation_dir" | "source_dir", _) => Some(self.machine.directory()),
            ("just_executable", _) => Some("just".to_owned()),
            ("absolute_path" | "canonicalize", [path]) => {
                Some(paths::resolve(&self.machine.directory(), path))
            }
            ("parent_dir", [path]) => Some(paths::parent(path)),
            ("file_name", [path]) => Some(paths::file_name(path).to_owned()),
            ("join", parts) => Some(parts.join("/")),
            ("quote", [text]) if self.budget.spend_on(text) => Some(paths::shell_quoted(text)),
            ("trim" | "clean", [text]) => Some(text.trim().to_owned()),
            ("shell", [command, ..]) => Some(shell_output(command, self.machine, &self.budget)),
            _ => None,
        };
        known.unwrap_or_else(|| Hole::derived_from(&arguments.concat()))
    }
}
