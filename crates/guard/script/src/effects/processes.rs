//! Processes that the program starts, and the commands that its library calls amount to.

use kingsentry_shell::Hole;

use super::streams::{Sink, Stream};
use crate::eval::{Arguments, Evaluator, Value};
use crate::library::{Output, Shell};
use crate::{Cause, Language};

impl Evaluator<'_> {
    pub(super) fn run(&mut self, argv: &[String], stdin: &str) -> String {
        self.flush_written();
        if self.budget.spend_on_effect() { self.machine.run(argv, stdin) } else { Hole::Unknown.text() }
    }

    /// The words that `values` give a command line. Options and callbacks give none.
    fn words<'v>(&self, values: impl IntoIterator<Item = &'v Value>) -> Vec<String> {
        let is_word = |value: &Value| {
            !matches!(value, Value::Map(_) | Value::Function(..) | Value::Environment | Value::Bool(_))
        };
        self.flattened(values)
            .into_iter()
            .filter(is_word)
            .map(|value| self.text(&value).to_string())
            .collect()
    }

    /// The words for the one argument that a call acts on. An object there stands for a path that is not known.
    fn operands(&self, value: &Value) -> Vec<String> {
        match value {
            Value::Map(_) | Value::Function(..) => vec![Hole::Unknown.text()],
            _ => self.words([value]),
        }
    }

    pub(super) fn command(&mut self, template: &str, arguments: &Arguments) -> Value {
        let implicit =
            self.variable("$_").filter(|_| arguments.is_empty()).map(|topic| Arguments::from([topic]));
        let arguments = implicit.as_ref().unwrap_or(arguments);
        let mut argv = Vec::new();
        for word in template.split(' ') {
            let operands = match word {
                "$*" => self.words(&arguments.positional),
                // `exec` takes the program, then a command line that names it again.
                "$+" => self.words(arguments.positional.iter().skip(1)),
                "$1" => self.operands(&arguments.at(0)),
                "$2" => self.operands(&arguments.at(1)),
                "$3" => self.operands(&arguments.at(2)),
                "$1.$2" => vec![format!("{}.{}", self.text_at(arguments, 0), self.text_at(arguments, 1))],
                "$o1" | "$o2" => vec![match arguments.at(usize::from(word == "$o2")) {
                    Value::Number(mode) => format!("{mode:o}"),
                    mode => self.text(&mode).to_string(),
                }],
                literal => vec![literal.to_owned()],
            };
            if operands.is_empty() {
                return Value::unknown();
            }
            argv.extend(operands);
        }
        self.run(&argv, "");
        self.answer(Value::unknown(), arguments)
    }

    pub(super) fn kill(&mut self, process: &Value, signal: &Value) -> Value {
        let signal = match signal {
            // Signal 0 only asks whether the process exists.
            Value::Number(0) => return Value::unknown(),
            Value::Number(number) => number.to_string(),
            Value::Foreign(constant) => {
                constant.name.rsplit(['.', ':']).next().unwrap_or_default().to_owned()
            }
            other => other.known_text().unwrap_or("TERM").to_owned(),
        };
        self.command(
            "kill $1 -- $2",
            &[Value::text(&format!("-{}", signal.trim_start_matches("SIG"))), process.clone()].into(),
        )
    }

    pub(super) fn process(&mut self, shell: Shell, output: Output, arguments: &Arguments) -> Value {
        let argv = self.command_line(shell, arguments);
        if argv.is_empty() {
            self.budget.skip(Cause::Computed);
            return Value::unknown();
        }
        let stdin = self.option(arguments, &["input", "stdin", "stdin_data"]).map(|input| self.text(&input));
        let mut content = self.run(&argv, stdin.as_deref().unwrap_or_default());
        let redirected = self.option(arguments, &["stdout", "capture_output", "out"]);
        let inherits =
            self.option(arguments, &["stdio"]).is_some_and(|it| self.text(&it).contains("inherit"));
        match &redirected {
            Some(file) => self.emit(file, &content),
            None if inherits || output == Output::Shown => {
                self.machine.print(&content);
                content = Hole::Unknown.text();
            }
            None => {}
        }
        let process = self.open_stream(Stream::new(Sink::Process(argv), content.into()));
        self.answer(process, arguments)
    }

    fn command_line(&self, shell: Shell, arguments: &Arguments) -> Vec<String> {
        let mut words =
            self.words(arguments.positional.iter().chain(&self.option(arguments, &["args", "cmd"])));
        let uses_shell = match shell {
            Shell::Always => {
                words.truncate(1);
                true
            }
            Shell::OnRequest => self.option(arguments, &["shell"]).is_some(),
            Shell::IfSingle => words.len() == 1,
        };
        if words.is_empty() {
            return words;
        }
        if uses_shell {
            words = vec!["sh".to_owned(), "-c".to_owned(), words.join(" ")];
        }
        let mut settings = Vec::new();
        if let Some(directory) = self.option(arguments, &["cwd", "chdir"]) {
            settings.extend(["-C".to_owned(), self.text(&directory).to_string()]);
        }
        let given = match self.option(arguments, &["env"]) {
            Some(Value::Map(map)) => {
                self.heap.fields(map).map(|(name, value)| (&**name, self.text(value))).collect()
            }
            _ => Vec::new(),
        };
        let variables = self.exported.iter().map(|(name, value)| (name.as_str(), value.clone())).chain(given);
        let variables =
            variables.take_while(|(name, value)| self.budget.spend_on(name) && self.budget.spend_on(value));
        settings.extend(
            variables.filter(|(name, _)| !Hole::any_in(name)).map(|(name, value)| format!("{name}={value}")),
        );
        if settings.is_empty() {
            words
        } else {
            ["env".to_owned()].into_iter().chain(settings).chain(words).collect()
        }
    }

    /// Gives `result` to the call's callback or block, if it has one. Node passes an error first.
    pub(super) fn answer(&mut self, result: Value, arguments: &Arguments) -> Value {
        match (arguments.callback(), self.program.language) {
            (Some(callback), Language::JavaScript) => {
                self.perhaps(|it| it.call(callback, &[Value::unknown(), result.clone()].into()));
                result
            }
            (Some(_), Language::Ruby) if matches!(result, Value::List(_)) => {
                self.method(&result, "each", &arguments.rest())
            }
            (Some(block), Language::Ruby) => self.call(block, &[result].into()),
            _ => result,
        }
    }
}
