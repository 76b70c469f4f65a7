//! The shapes that a task takes. The runners' keys hardly clash, so one reader knows them all.

use std::rc::Rc;

use kingsentry_shell::Hole;
use serde_json::{Map, Value};

use super::{Manifest, Runner};
use crate::Cause;
use crate::tasks::document::{entries, items, scalar, texts};
use crate::tasks::{Step, is_shell, piped_to, quoted_words};

/// What a string in a task stands for.
#[derive(Clone, Copy)]
enum Kind {
    Shell,
    /// The name of another task, and its arguments.
    Task,
    /// A function of the project's.
    Function,
}

/// The keys that run something, in the order that they do.
const KEYS: [(&str, Kind); 22] = [
    ("dependencies", Kind::Task),
    ("deps", Kind::Task),
    ("depends", Kind::Task),
    ("depends-on", Kind::Task),
    ("uses", Kind::Task),
    ("control", Kind::Shell),
    ("switch", Kind::Shell),
    ("cmd", Kind::Shell),
    ("command", Kind::Shell),
    ("shell", Kind::Shell),
    ("run", Kind::Shell),
    ("file", Kind::Shell),
    ("call", Kind::Function),
    ("script", Kind::Function),
    ("ref", Kind::Task),
    ("task", Kind::Task),
    ("tasks", Kind::Task),
    ("sequence", Kind::Task),
    ("parallel", Kind::Task),
    ("composite", Kind::Task),
    ("chain", Kind::Task),
    ("depends_post", Kind::Task),
];

struct Reader<'a> {
    manifest: &'a Manifest,
    arguments: String,
    steps: Vec<Step>,
    causes: Vec<Cause>,
}

/// The steps of `task`, and the causes of what they leave out.
pub(super) fn of(manifest: &Manifest, task: &Value, arguments: &[String]) -> (Vec<Step>, Vec<Cause>) {
    let passed: Vec<_> = arguments.iter().filter(|word| *word != "--").collect();
    let mut reader =
        Reader { manifest, arguments: quoted_words(&passed), steps: Vec::new(), causes: Vec::new() };
    let is_sequence = manifest.runner == Runner::Poe && task.is_array();
    reader.read(
        task,
        if is_sequence { Kind::Task } else { Kind::Shell },
        &Step { environment: package_variables(manifest), ..Step::default() },
    );
    (reader.steps, reader.causes)
}

impl Reader<'_> {
    /// `setting` has the directory and environment of the tables around `task`.
    fn read(&mut self, task: &Value, kind: Kind, setting: &Step) {
        match (task, kind) {
            (Value::String(text), Kind::Shell) => self.shell(text, setting),
            (Value::String(name), Kind::Task) => {
                self.steps.push(Step {
                    text: format!("{} {name}", self.manifest.runner.command()),
                    ..Step::default()
                });
            }
            (Value::String(function), Kind::Function) => self.causes.push(Cause::import(function)),
            (Value::Array(steps), _) => steps.iter().for_each(|step| self.read(step, kind, setting)),
            (Value::Object(table), _) => self.table(table, setting),
            _ => {}
        }
    }

    fn table(&mut self, table: &Map<String, Value>, outer: &Step) {
        let text = |keys: &[&str]| keys.iter().find_map(|key| table.get(*key)?.as_str());
        let is_mise = self.manifest.runner == Runner::Mise;
        let directory = text(&["cwd", "dir", "working_dir"]).map(|it| self.filled(it));
        let setting = Step {
            directory: directory.or_else(|| outer.directory.clone()),
            environment: environment(table, outer),
            ..Step::default()
        };
        let interpreter =
            text(if is_mise { &["shell"] } else { &["interpreter"] }).filter(|it| !is_shell(it));
        let before = (self.steps.len(), self.causes.len());
        for (key, kind) in KEYS {
            let Some(value) = table.get(key).filter(|_| !(is_mise && key == "shell")) else { continue };
            match (key, value, interpreter) {
                ("cmd", Value::Array(_), _) => {
                    self.shell(&quoted_words(&texts(Some(value)).collect::<Vec<_>>()), &setting);
                }
                ("uses", ..) => entries(Some(value)).for_each(|(_, task)| self.read(task, kind, &setting)),
                ("shell" | "run", Value::String(script), Some(interpreter)) => {
                    let program = interpreter.trim_end_matches(" -c").trim_end_matches(" -e");
                    self.steps.push(Step { text: piped_to(program, script), ..setting.clone() });
                }
                ("sequence" | "parallel", ..)
                    if matches!(text(&["default_item_type"]), Some("cmd" | "shell")) =>
                {
                    self.read(value, Kind::Shell, &setting);
                }
                _ => self.read(value, kind, &setting),
            }
        }
        // A task does something, so if no key that is known says what, another does.
        let is_understood = before != (self.steps.len(), self.causes.len());
        let is_remark =
            |key: &&String| matches!(key.as_str(), "description" | "help" | "case" | "env" | "args");
        if let Some(key) = table.keys().find(|key| !is_remark(key)).filter(|_| !is_understood) {
            self.causes.push(Cause::construct(key));
        }
    }

    fn shell(&mut self, line: &str, setting: &Step) {
        let first_word = line.split_whitespace().next().unwrap_or_default();
        let runner = self.manifest.runner;
        let text = match (runner, line.strip_prefix('@')) {
            (Runner::Composer, Some(command)) if matches!(first_word, "@php" | "@composer") => {
                command.to_owned()
            }
            (Runner::Composer, Some(_)) if first_word == "@putenv" => return,
            (Runner::Composer, Some(script)) => format!("{} {script}", runner.command()),
            (Runner::Composer, None) if first_word.contains("::") => {
                return self.causes.push(Cause::import(line));
            }
            (Runner::Hatch, _) if self.manifest.has_task(first_word) => {
                format!("{} {line}", runner.command())
            }
            (Runner::Hatch, _) => line.trim_start_matches("- ").to_owned(),
            (Runner::Mise, _)
                if let Some(interpreter) = line.lines().next().and_then(|it| it.strip_prefix("#!")) =>
            {
                return self
                    .steps
                    .push(Step { text: piped_to(interpreter, &self.filled(line)), ..setting.clone() });
            }
            _ => line.to_owned(),
        };
        let takes_arguments = !text.contains("{args") && !matches!(runner, Runner::Hatch | Runner::Tox);
        let mut text = self.filled(text.trim_end());
        if takes_arguments && !self.arguments.is_empty() {
            text.extend([" ", &self.arguments]);
        }
        self.steps.push(Step { text, ..setting.clone() });
    }

    /// `text` with the runner's placeholders filled in. Only the commonest are worked out.
    fn filled(&self, text: &str) -> String {
        let (open, close) = match self.manifest.runner {
            Runner::Mise | Runner::Pixi => ("{{", "}}"),
            Runner::Pdm | Runner::Hatch => ("{args", "}"),
            _ => return text.to_owned(),
        };
        let mut parts = text.split(open);
        let mut filled = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let (inside, after) = part.split_once(close).unwrap_or(("", part));
            filled.push_str(&match (open, inside.trim()) {
                ("{args", default) if self.arguments.is_empty() => default.trim_start_matches(':').to_owned(),
                ("{args", _) if filled.len() < crate::budget::MAX_TEXT => self.arguments.clone(),
                (_, "config_root") => ".".to_owned(),
                _ => Hole::Unknown.text(),
            });
            filled.push_str(after);
        }
        filled
    }
}

/// The variables that npm gives a script.
fn package_variables(manifest: &Manifest) -> Rc<[(String, String)]> {
    let own = entries(Some(&manifest.document)).filter(|(key, _)| matches!(key.as_str(), "name" | "version"));
    let own = own.map(|(key, value)| (format!("npm_package_{key}"), value));
    let settings = entries(manifest.document.get("config"))
        .map(|(key, value)| (format!("npm_package_config_{key}"), value));
    let variables = own.chain(settings).filter(|_| manifest.runner == Runner::Npm);
    variables.filter_map(|(name, value)| Some((name, scalar(value)?))).collect()
}

/// The variables of a table: its `env`, and the `args` that poe fills from the command line.
fn environment(table: &Map<String, Value>, outer: &Step) -> Rc<[(String, String)]> {
    let plain = |value| {
        scalar(value).filter(|text| !text.contains(['$', '{'])).unwrap_or_else(|| Hole::Unknown.text())
    };
    let own = entries(table.get("env")).map(|(name, value)| (name.clone(), plain(value)));
    let listed = items(table.get("args")).iter().filter_map(|it| it.get("name").unwrap_or(it).as_str());
    let named = entries(table.get("args")).map(|(name, _)| name.as_str()).chain(listed);
    let arguments = named.map(|name| (name.replace('-', "_"), Hole::Unknown.text()));
    if table.contains_key("env") || table.contains_key("args") {
        outer.environment.iter().cloned().chain(own).chain(arguments).collect()
    } else {
        outer.environment.clone()
    }
}
