//! Carries out the library's actions on the machine.

mod environment;
mod files;
mod foreign;
mod network;
mod options;
mod path_helpers;
mod processes;
mod rake;
mod sdks;
mod stores;
mod streams;

use base64::Engine;
use kingsentry_shell::Hole;
pub(crate) use options::Declared;
pub(crate) use streams::Stream;

use crate::eval::{Arguments, Evaluator, Value, matches_wildcard};
use crate::library::{self, Action};
use crate::syntax::Flow;
use crate::{Cause, Language, paths};

impl Evaluator<'_> {
    fn perform(&mut self, action: Action, arguments: &Arguments) -> Value {
        let first = arguments.at(0);
        match action {
            Action::Command(template) => self.command(template, arguments),
            Action::Process(shell, output) => self.process(shell, output, arguments),
            Action::File(action) => self.file_action(action, arguments),
            Action::Path(action) => self.path_action(action, arguments),
            Action::Network(action) => self.network_action(action, arguments),
            Action::Kill(process, signal) => self.kill(&arguments.at(process), &arguments.at(signal)),
            Action::Method(name) => self.method(&first, name, &arguments.rest()),
            Action::MethodOfSecond(name) => self.method_of_second(name, arguments),
            Action::Identity => first,
            Action::Stringify => Value::Text(self.text(&first)),
            Action::Opaque => Value::unknown(),
            Action::Credential => Value::hole(Hole::Credential),
            Action::Constant(constant) => self.constant(constant),
            Action::Length => self.length(&first),
            Action::Listed | Action::Enumerate => self.listed(arguments, matches!(action, Action::Enumerate)),
            Action::Mapped if matches!(first, Value::Environment | Value::Dotenv(_) | Value::Map(_)) => first,
            Action::Mapped => self.map_of(arguments),
            Action::Member => self.index(&first, &arguments.at(1)),
            Action::Regex if arguments.positional.len() == 1 => Value::Pattern(self.text(&first)),
            Action::MatchesRegex
                if arguments.values().count() == 2
                    && self.matches(&arguments.at(1), &first) == Some(false) =>
            {
                Value::Nothing
            }
            Action::Regex | Action::MatchesRegex => self.derived(arguments.values()),
            Action::MatchesWildcard => {
                let (name, pattern) = (self.text(&first), self.text_at(arguments, 1));
                matches_wildcard(&pattern, &name)
                    .filter(|_| !Hole::any_in(&name) && !Hole::any_in(&pattern))
                    .into()
            }
            Action::Format => self.printf(&self.text(&first), &arguments.rest().positional),
            Action::ShellQuote => Value::text(&paths::shell_quoted(&self.text(&first))),
            Action::Bytes if arguments.at(1).known_text() != Some("base64") => Value::Text(self.text(&first)),
            Action::Bytes | Action::DecodeBase64 => decode_base64(&self.text(&first)),
            Action::Print => self.print(arguments),
            Action::Exit => self.exit(arguments),
            Action::Evaluate => self.run_as_code(&first),
            Action::Deserialize => self.deserialize(&first),
            Action::Require => self.require(&first),
            Action::GetVariable if arguments.is_empty() => Value::Environment,
            Action::GetVariable => self.method(&Value::Environment, "get", arguments),
            Action::SetVariable => self.method(&Value::Environment, "set", arguments),
            Action::ExpandVariables => self.expand_variables(&self.text(&first)),
            Action::LoadDotenv => self.load_dotenv(arguments),
            Action::Schedule => self.schedule(arguments),
            Action::Promise => self.promise(&first),
            Action::Shift => {
                let own = arguments.positional.first().cloned().or_else(|| self.variable("@_"));
                let list = own.unwrap_or_else(|| self.look_up("$ARGV"));
                self.method(&list, "shift", &[].into())
            }
        }
    }

    fn method_of_second(&mut self, name: &str, arguments: &Arguments) -> Value {
        let owner = if name == "split" {
            arguments.at(1)
        } else {
            let mut items = Vec::new();
            for list in arguments.positional.iter().skip(1) {
                let is_item = matches!(list, Value::Text(_));
                items.extend(if is_item { vec![list.clone()] } else { self.elements(list).0 });
            }
            self.heap.list(items, false)
        };
        // PHP names a function with a string.
        let first = match arguments.at(0) {
            Value::Text(function) if name == "map" => Value::foreign(&function),
            other => other,
        };
        self.method(&owner, name, &[first].into())
    }

    fn listed(&mut self, arguments: &Arguments, is_numbered: bool) -> Value {
        let (mut items, is_exact) =
            arguments.positional.first().map(|it| self.elements(it)).unwrap_or_default();
        if is_numbered && self.budget.spend(items.len()) {
            items =
                items.into_iter().map(|item| self.heap.list(vec![Value::unknown(), item], true)).collect();
        }
        self.heap.list(items, is_exact)
    }

    fn print(&mut self, arguments: &Arguments) -> Value {
        let mut text = self.joined(&arguments.positional, " ");
        match arguments.named("file") {
            Some(file) => {
                text.extend((self.program.language == Language::Python).then_some('\n'));
                self.emit(file, &text);
            }
            None => self.machine.print(&text),
        }
        Value::unknown()
    }

    fn exit(&mut self, arguments: &Arguments) -> Value {
        if let Some(Value::Text(message)) = arguments.positional.first() {
            self.machine.print(message);
        }
        self.flow = Flow::Raise;
        Value::Nothing
    }

    fn run_as_code(&mut self, code: &Value) -> Value {
        let code = self.text(code);
        if !Hole::any_in(&code) {
            return self.follow_string(&code);
        }
        self.budget.skip(Cause::Computed);
        if self.budget.spend_on_effect() {
            self.machine.evaluate(&code);
        }
        // What is known of it runs too.
        if !code.trim().chars().all(Hole::is_hole) {
            self.follow_string(&code);
        }
        Value::derived(&code)
    }

    /// Data that the program made itself is harmless to load, so only a download counts.
    fn deserialize(&mut self, data: &Value) -> Value {
        let data = self.text(data);
        if Hole::Download.is_in(&data) {
            self.machine.evaluate(&data);
        }
        Value::derived(&data)
    }

    fn require(&mut self, specifier: &Value) -> Value {
        let specifier = self.text(specifier);
        self.note_import(&specifier);
        match (self.program.language, &*specifier) {
            (Language::Python, module) => self.library_value(module),
            (_, "dotenv/config") => self.load_dotenv(&[].into()),
            (_, data) if paths::split_extension(data).1 == ".json" => Value::derived(&self.read(data)),
            (_, module) => self.library_value(&library::module_name(module)),
        }
    }

    /// Loading a module runs its code, which is not followed.
    pub(crate) fn note_import(&self, module: &str) {
        if Hole::any_in(module) {
            self.budget.skip(Cause::Computed);
        } else if !library::is_modelled(self.program.language, module) {
            self.budget.skip(Cause::import(module));
        }
    }

    fn schedule(&mut self, arguments: &Arguments) -> Value {
        let (target, positional) = match arguments.named("target") {
            Some(target) => (target.clone(), self.flattened(arguments.named("args"))),
            None => (arguments.at(0), arguments.rest().positional),
        };
        self.perhaps(|it| it.call(&target, &Arguments { positional, named: Vec::new() }));
        Value::unknown()
    }

    /// A promise is the value that it resolves to.
    fn promise(&mut self, executor: &Value) -> Value {
        let resolve = Value::foreign("resolve()");
        self.perhaps(|it| it.call(executor, &[resolve.clone(), Value::unknown()].into()));
        self.derived([&resolve])
    }
}

fn decode_base64(text: &str) -> Value {
    let bytes = base64::engine::general_purpose::STANDARD.decode(text.trim()).ok();
    bytes
        .and_then(|bytes| String::from_utf8(bytes).ok())
        .map_or_else(|| Value::derived(text), |it| Value::text(&it))
}
