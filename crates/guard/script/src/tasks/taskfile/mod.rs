//! What `task` would run, from a `Taskfile.yml`.

mod files;
mod template;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use kingsentry_shell::Hole;
use serde_json::Value;

use self::files::File;
use super::document::{entries, items, scalar, texts};
use super::{Plan, Planner, Request, Step, quoted_words};
use crate::{Cause, Machine};

/// In the order that Task looks for them.
pub const TASKFILE_NAMES: [&str; 8] = [
    "Taskfile.yml",
    "taskfile.yml",
    "Taskfile.yaml",
    "taskfile.yaml",
    "Taskfile.dist.yml",
    "taskfile.dist.yml",
    "Taskfile.dist.yaml",
    "taskfile.dist.yaml",
];

type Variables = BTreeMap<String, String>;

struct Task<'a> {
    plan: Planner<'a>,
    root: Option<Rc<File>>,
    /// The command line's variables, which the files' own do not replace.
    overrides: Variables,
    /// What a variable that is not set stands for: nothing, unless a `dotenv` file may set it.
    unset: String,
    /// Each task with the variables that it was run with. The same run again would show nothing new.
    done: BTreeSet<(String, Variables)>,
}

/// A task that is being run.
struct Run {
    file: Rc<File>,
    variables: Variables,
    /// Its commands' directory and environment.
    step: Step,
}

/// The words after `--` are the tasks' `CLI_ARGS`. No task counts as up to date.
pub fn taskfile_plan(request: &Request<'_>, machine: &mut dyn Machine) -> Plan {
    let mut parts = request.words.splitn(2, |word| word == "--");
    let (names, passed) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    let overrides = request.overrides.iter().filter_map(|word| word.split_once('='));
    let overrides: Variables = overrides.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
    let directory = machine.directory();
    let special = [
        ("ROOT_DIR", directory.clone()),
        ("ROOT_TASKFILE", request.path.to_owned()),
        ("USER_WORKING_DIR", machine.variable("PWD").unwrap_or_else(|| directory.clone())),
        ("CLI_ARGS", quoted_words(passed)),
        ("TASK_EXE", "task".to_owned()),
    ];
    let variables =
        special.into_iter().map(|(name, value)| (name.to_owned(), value)).chain(overrides.clone());
    let inherited = (variables.collect(), Variables::new());
    let mut task = Task {
        plan: Planner::new(request, machine),
        root: None,
        overrides,
        unset: String::new(),
        done: BTreeSet::new(),
    };
    if let Some(root) = task.load(request.path, request.source, directory, inherited) {
        task.root = Some(root.clone());
        let default = ["default".to_owned()];
        for name in if names.is_empty() { &default } else { names } {
            task.run(&root, name, Variables::new());
        }
    }
    task.plan.finish()
}

impl Task<'_> {
    fn renderings(&self, value: &Value, variables: &Variables) -> Vec<String> {
        let lookup = |name: &str| {
            variables
                .get(name)
                .cloned()
                .or_else(|| self.plan.machine.variable(name))
                .unwrap_or_else(|| self.unset.clone())
        };
        match scalar(value) {
            Some(text) => template::renderings(&text, &lookup, &self.plan.budget),
            None => vec![Hole::Unknown.text()],
        }
    }

    fn text(&self, value: &Value, variables: &Variables) -> String {
        match self.renderings(value, variables).as_slice() {
            [only] => only.clone(),
            several => Hole::any_of(several.iter().map(String::as_str)),
        }
    }

    fn value(&mut self, definition: &Value, variables: &Variables) -> String {
        match (definition, definition.get("sh")) {
            (_, Some(command)) => self.plan.shell_output(&self.text(command, variables)),
            (Value::Array(items), _) => {
                items.iter().map(|item| self.text(item, variables)).collect::<Vec<_>>().join(" ")
            }
            _ => self.text(definition, variables),
        }
    }

    fn define(&mut self, definitions: Option<&Value>, variables: &mut Variables) {
        let is_root = self.root.is_none();
        for (name, definition) in entries(definitions) {
            if !(is_root && self.overrides.contains_key(name)) {
                variables.insert(name.clone(), self.value(definition, variables));
            }
        }
    }

    /// Templates see the environment too, under the variables.
    fn export(
        &mut self,
        definitions: Option<&Value>,
        variables: &mut Variables,
        environment: &mut Variables,
    ) {
        for (name, definition) in entries(definitions) {
            let value = self.value(definition, variables);
            variables.entry(name.clone()).or_insert_with(|| value.clone());
            environment.insert(name.clone(), value);
        }
    }

    fn run(&mut self, from: &Rc<File>, name: &str, given: Variables) {
        let caller = self.plan.budget.place();
        let (from, name) = name
            .strip_prefix(':')
            .zip(self.root.clone())
            .map_or((from.clone(), name), |(name, root)| (root, name));
        if Hole::any_in(name) {
            self.plan.budget.skip(Cause::Computed);
        } else if let Some((file, key)) = self.find(&from, name)
            && let Some(task) = file.document.get("tasks").and_then(|tasks| tasks.get(&key))
        {
            self.plan.budget.move_to(file.place_of(&key));
            let mut variables = file.variables.clone();
            variables.extend(given);
            variables
                .extend([("TASK".to_owned(), name.to_owned()), ("MATCH".to_owned(), Hole::Unknown.text())]);
            if self.pay_for(&variables)
                && self.done.insert((key, variables.clone()))
                && self.plan.budget.enter()
            {
                self.run_task(file.clone(), task, variables);
                self.plan.budget.leave();
            }
        }
        self.plan.budget.move_to(caller);
    }

    /// Pays for copying `variables`.
    fn pay_for(&self, variables: &Variables) -> bool {
        variables.values().all(|value| self.plan.budget.spend_on(value))
    }

    fn run_task(&mut self, file: Rc<File>, task: &Value, mut variables: Variables) {
        self.define(task.get("vars"), &mut variables);
        let directory = task.get("dir").map(|directory| self.text(directory, &variables)).unwrap_or_default();
        let directory = self.resolve(&file.directory, &directory);
        variables.insert("TASK_DIR".to_owned(), directory.clone());
        let mut environment = Variables::new();
        for definitions in [file.document.get("env"), task.get("env")] {
            self.export(definitions, &mut variables, &mut environment);
        }
        let environment = file.environment.clone().into_iter().chain(environment).collect();
        let run = Run {
            file,
            variables,
            step: Step { directory: Some(directory), environment, ..Step::default() },
        };
        for dependency in items(task.get("deps")) {
            self.repeat(&run, dependency, |it, run| it.call(run, dependency));
        }
        let checks = ["if", "preconditions", "status"].into_iter().flat_map(|key| items(task.get(key)));
        let commands = if task.is_object() { task.get("cmds").or(task.get("cmd")) } else { Some(task) };
        let (deferred, commands): (Vec<_>, Vec<_>) =
            items(commands).iter().partition(|it| it.get("defer").is_some());
        let deferred = deferred.into_iter().rev().filter_map(|command| command.get("defer"));
        for command in checks.chain(commands).chain(deferred) {
            self.repeat(&run, command, |it, run| it.command(run, command));
        }
    }

    /// Does `work` once, or for each item of the entry's `for`.
    fn repeat(&mut self, run: &Run, entry: &Value, work: impl Fn(&mut Self, &Run)) {
        let Some(source) = entry.get("for") else { return work(self, run) };
        let list = source.get("var").and_then(Value::as_str).and_then(|name| run.variables.get(name));
        let items: Vec<_> = match (source, list, source.get("split").and_then(Value::as_str)) {
            (Value::Array(items), ..) => items.iter().map(|item| self.text(item, &run.variables)).collect(),
            (_, Some(list), Some(separator)) => list.split(separator).map(String::from).collect(),
            (_, Some(list), None) => list.split_whitespace().map(String::from).collect(),
            _ => vec![Hole::Unknown.text()],
        };
        let name = source.get("as").and_then(Value::as_str).unwrap_or("ITEM");
        for item in items {
            if !self.pay_for(&run.variables) {
                return;
            }
            let mut variables = run.variables.clone();
            variables.extend([(name.to_owned(), item), ("KEY".to_owned(), Hole::Unknown.text())]);
            work(self, &Run { file: run.file.clone(), variables, step: run.step.clone() });
        }
    }

    fn call(&mut self, run: &Run, call: &Value) {
        let given =
            entries(call.get("vars")).map(|(name, it)| (name.clone(), self.value(it, &run.variables)));
        let given = given.collect();
        self.run(&run.file, &self.text(call.get("task").unwrap_or(call), &run.variables), given);
    }

    fn command(&mut self, run: &Run, command: &Value) {
        let mut platforms = texts(command.get("platforms")).peekable();
        if platforms.peek().is_some() && platforms.all(|platform| platform.starts_with("windows")) {
            return;
        }
        if let Some(condition) = command.get("if") {
            self.command(run, condition);
        }
        match command.get("cmd").or(command.get("sh")).unwrap_or(command) {
            _ if command.get("task").is_some() => self.call(run, command),
            Value::Object(entry) => {
                self.plan.budget.skip(Cause::construct(entry.keys().next().map_or("{}", String::as_str)));
            }
            Value::Array(_) => self.plan.budget.skip(Cause::Syntax),
            template => {
                for text in self.renderings(template, &run.variables) {
                    self.plan.push(Step { text, ..run.step.clone() });
                }
            }
        }
    }
}
