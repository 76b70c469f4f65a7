//! What a program starts with: variables, arguments, standard streams and well-known folders.

use kingsentry_shell::Hole;

use super::streams::{Sink, Stream};
use crate::eval::{Arguments, Evaluator, Value};
use crate::library::Constant;
use crate::{Language, paths};

impl Evaluator<'_> {
    pub(super) fn constant(&mut self, constant: Constant) -> Value {
        let program_file = || self.program.path.map(|path| paths::resolve(&self.machine.directory(), path));
        match constant {
            Constant::Text(text) => Value::text(text),
            Constant::Require => Value::foreign("require"),
            Constant::Environment => Value::Environment,
            Constant::Arguments(leading) => {
                // Node gives an inline program no name of its own.
                let is_unnamed = self.program.language == Language::JavaScript && self.program.path.is_none();
                let leading = leading.saturating_sub(usize::from(is_unnamed));
                let names = std::iter::repeat_n(Value::unknown(), leading);
                let given = self.program.arguments.iter().take_while(|word| self.budget.spend_on(word));
                let words = names.chain(given.map(|word| Value::text(word))).collect();
                let list =
                    self.heap.list(words, !self.program.arguments.iter().any(|word| Hole::any_in(word)));
                if let Value::List(list) = list {
                    self.uses.command_line = Some((list, leading));
                }
                list
            }
            Constant::Input => {
                let input = self.text(&Value::text(self.program.stdin));
                self.open_stream(Stream::new(Sink::Nowhere, input))
            }
            Constant::Console => self.open_stream(Stream::new(Sink::Console, "".into())),
            Constant::Home => Value::text(&self.home()),
            Constant::HomeObject => Value::path(&self.home()),
            Constant::Directory => Value::text(&self.machine.directory()),
            Constant::DirectoryObject => Value::path(&self.machine.directory()),
            Constant::TemporaryDirectory => {
                let named =
                    self.machine.variable("TMPDIR").filter(|path| !path.is_empty() && !Hole::any_in(path));
                Value::text(named.as_deref().unwrap_or("/tmp"))
            }
            Constant::ProgramFile => program_file().map_or_else(Value::unknown, |path| Value::text(&path)),
            Constant::ProgramDirectory => Value::text(
                &program_file().map_or_else(|| self.machine.directory(), |path| paths::parent(&path)),
            ),
        }
    }

    pub(super) fn home(&self) -> String {
        self.machine.variable("HOME").unwrap_or_else(|| Hole::Unknown.text())
    }

    /// One variable of the environment or of a `.env` file.
    pub(crate) fn setting(&self, variables: &Value, name: &str) -> Value {
        let in_file = |content: &str| {
            if self.budget.spend_on(content) { dotenv_value(content, name) } else { Value::Nothing }
        };
        match variables {
            // Node's loader answers with an object that holds the variables.
            Value::Dotenv(_) if name == "parsed" => variables.clone(),
            Value::Dotenv(content) => in_file(content),
            _ => {
                match self.exported.get(name).cloned().or_else(|| self.machine.variable(name).map(Into::into))
                {
                    Some(value) => Value::Text(value),
                    None => self.dotenv.as_deref().map_or(Value::Nothing, in_file),
                }
            }
        }
    }

    pub(crate) fn settings_method(
        &mut self,
        variables: &Value,
        name: &str,
        arguments: &Arguments,
    ) -> Option<Value> {
        Some(match name {
            "get" | "fetch" | "pop" | "delete" | "setdefault" => {
                let value = match self.index(variables, &arguments.at(0)) {
                    Value::Nothing => arguments.values().nth(1).cloned().unwrap_or(Value::Nothing),
                    value => value,
                };
                if name == "setdefault" {
                    self.exported.insert(self.text_at(arguments, 0).to_string(), self.text(&value));
                }
                value
            }
            "set" | "store" => {
                self.exported.insert(self.text_at(arguments, 0).to_string(), self.text_at(arguments, 1));
                Value::Nothing
            }
            "keys" | "values" | "items" | "entries" => self.entries(variables, name),
            "copy" | "to_h" | "to_hash" | "toObject" => variables.clone(),
            _ => return None,
        })
    }

    pub(super) fn load_dotenv(&mut self, arguments: &Arguments) -> Value {
        let given = arguments.positional.first().filter(|path| path.known_text().is_some()).cloned();
        let path = self.option(arguments, &["path", "dotenv_path"]).or(given);
        let content = self.read(&path.map_or_else(|| ".env".into(), |path| self.text(&path)));
        self.dotenv = Some(content.clone());
        Value::Dotenv(content)
    }

    /// Python's `expandvars`, which leaves an unset variable as it is written.
    pub(super) fn expand_variables(&self, text: &str) -> Value {
        let mut parts = text.split('$');
        let mut expanded = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let plain = || {
                part.split_at_checked(
                    part.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(part.len()),
                )
            };
            let (name, after) =
                part.strip_prefix('{').map_or_else(plain, |it| it.split_once('}')).unwrap_or(("", part));
            match self.setting(&Value::Environment, name) {
                Value::Nothing => expanded.extend(["$", part]),
                value => expanded.extend([&*self.text(&value), after]),
            }
        }
        Value::text(&expanded)
    }
}

/// A secret `.env` file also holds ports and flags, which are told apart by name.
fn dotenv_value(content: &str, name: &str) -> Value {
    if !Hole::any_in(content) {
        let value = content
            .lines()
            .find_map(|line| line.trim_start_matches("export ").strip_prefix(name)?.strip_prefix('='));
        return value.map_or(Value::Nothing, |value| Value::text(value.trim_matches(['"', '\'', ' '])));
    }
    let name = name.to_uppercase();
    let is_secret = ["KEY", "TOKEN", "SECRET", "PASS", "CREDENTIAL", "DSN", "DATABASE_URL"]
        .iter()
        .any(|it| name.contains(it));
    Value::hole(if is_secret && Hole::Secret.is_in(content) { Hole::Credential } else { Hole::Unknown })
}
