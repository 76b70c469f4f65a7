//! The expressions of a justfile.

use kingsentry_shell::Hole;

use super::Just;
use crate::paths;

pub(super) const TRIPLE_QUOTES: [&str; 3] = ["'''", "\"\"\"", "```"];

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
            _ if let Some(quote) = TRIPLE_QUOTES.into_iter().find(|quote| self.0.starts_with(quote)) => {
                self.0.match_indices(quote).nth(1).map_or(self.0.len(), |(end, _)| end + quote.len())
            }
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
            Some(_)
                if [":=", "==", "!=", "=~", "&&", "||", "::"]
                    .iter()
                    .any(|operator| self.0.starts_with(operator)) =>
            {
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
        self.plan.budget.spend_on(line);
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
            .filter(|value| self.plan.budget.spend_on(value))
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
        if words.eat("||") || words.eat("&&") {
            value = Hole::derived_from(&(value + &self.operand(words)));
        }
        value
    }

    pub(super) fn operand(&mut self, words: &mut Words<'_>) -> String {
        let is_call =
            |word: &str, before: &str| before.strip_prefix(word).is_some_and(|after| after.starts_with('('));
        let (before, word) = (words.rest(), words.take());
        if !self.plan.budget.enter() {
            return String::new();
        }
        let quotes = if TRIPLE_QUOTES.iter().any(|quote| word.starts_with(quote)) { 3 } else { 1 };
        let inside = word.get(quotes..word.len().saturating_sub(quotes)).unwrap_or_default();
        let value = match word.chars().next() {
            Some('\'') => inside.to_owned(),
            Some('"') => inside.replace("\\\"", "\"").replace("\\n", "\n"),
            Some('`') => self.plan.shell_output(inside),
            Some('(') => self.arguments(words).concat(),
            Some('{') => {
                let value = self.expression(words);
                words.eat("}");
                value
            }
            // A string with variables or expressions in it.
            _ if matches!(word, "x" | "f")
                && before.get(1..).is_some_and(|it| it.starts_with(['"', '\''])) =>
            {
                Hole::derived_from(&self.operand(words))
            }
            _ if word == "if" => self.conditional(words),
            _ if is_call(word, before) && words.eat("(") => {
                let arguments = self.arguments(words);
                self.function(word, &arguments)
            }
            _ => self.variable(word),
        };
        self.plan.budget.leave();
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
                self.plan.machine.variable(name).or_else(|| default.first().cloned())
            }
            ("home_dir", _) => self.plan.machine.variable("HOME"),
            ("justfile_dir" | "invocation_dir" | "source_dir", _) => Some(self.plan.machine.directory()),
            ("just_executable", _) => Some("just".to_owned()),
            ("absolute_path" | "canonicalize", [path]) => {
                Some(paths::resolve(&self.plan.machine.directory(), path))
            }
            ("parent_dir", [path]) => Some(paths::parent(path)),
            ("file_name", [path]) => Some(paths::file_name(path).to_owned()),
            ("join", parts) => Some(parts.join("/")),
            ("quote", [text]) if self.plan.budget.spend_on(text) => Some(paths::shell_quoted(text)),
            ("trim" | "clean", [text]) => Some(text.trim().to_owned()),
            ("shell", [command, ..]) => Some(self.plan.shell_output(command)),
            _ => None,
        };
        known.unwrap_or_else(|| Hole::derived_from(&arguments.concat()))
    }
}
