//! Files that give names to shell commands: `package.json`, `composer.json`, `Taskfile.yml` and their kin.

use std::collections::BTreeMap;
use std::path::Path;

use kingsentry_shell::{Hole, Outcome, Pattern, normalize, quote};
use serde_json::Value;

use super::packages::pass_on;
use crate::analysis::Follow;
use crate::programs::{Args, Call};
use crate::words::is_one_of;

/// Each program that has tasks, the files in which it looks for them, and where they are in those.
const FORMATS: [(&str, &str, &str); 7] = [
    ("npm", "package.json", "/scripts"),
    ("composer", "composer.json", "/scripts"),
    ("deno", "deno.json", "/tasks"),
    ("pdm", "pyproject.toml", "/tool/pdm/scripts"),
    ("poe", "pyproject.toml", "/tool/poe/tasks"),
    ("mise", "mise.toml .mise.toml", "/tasks"),
    ("task", "Taskfile.yml Taskfile.yaml taskfile.yml taskfile.yaml", ""),
];

pub(super) struct Manifest {
    runner: &'static str,
    path: String,
    /// The shell commands of each task.
    tasks: BTreeMap<String, Vec<String>>,
    /// The package's name.
    pub(super) name: String,
    /// Patterns for the folders of its workspaces.
    pub(super) workspaces: Vec<String>,
}

impl Manifest {
    /// The file with `runner`'s tasks, in `directory` or above it.
    pub(super) fn nearest(call: &Call<'_, '_>, directory: &str, runner: &str) -> Option<Self> {
        normalize(Path::new(directory)).ancestors().find_map(|folder| Self::at(call, folder, runner))
    }

    pub(super) fn at(call: &Call<'_, '_>, folder: &Path, runner: &str) -> Option<Self> {
        let (runner, files, pointer) = FORMATS.into_iter().find(|(program, ..)| *program == runner)?;
        let mut paths = files.split(' ').map(|file| folder.join(file).to_string_lossy().into_owned());
        let path = paths.find(|path| call.exists(path))?;
        let text = call.files().peek_whole(&call.resolve(&path, Follow::Links)?);
        call.meter().spend(16 + text.len() / 64).ok()?;
        let text = text.trim_start_matches('\u{FEFF}');
        let document: Value = match Path::new(&path).extension()?.to_str()? {
            "json" => serde_json::from_str(text).unwrap_or_default(),
            "toml" => toml::from_str(text).unwrap_or_default(),
            _ => taskfile(text),
        };
        let tasks = document.pointer(pointer).and_then(Value::as_object).into_iter().flatten();
        let workspaces = document.pointer("/workspaces/packages").or(document.get("workspaces"));
        Some(Self {
            runner,
            path,
            tasks: tasks.map(|(name, task)| (name.clone(), commands(task))).collect(),
            name: document.get("name").and_then(Value::as_str).unwrap_or_default().to_owned(),
            workspaces: workspaces.map(commands).unwrap_or_default(),
        })
    }

    pub(super) fn folder(&self) -> &str {
        self.path.rsplit_once('/').map_or("/", |(folder, _)| folder)
    }

    pub(super) fn tasks_like(&self, pattern: &str) -> impl Iterator<Item = &str> {
        let pattern = Pattern::new(pattern);
        self.tasks.keys().map(String::as_str).filter(move |name| pattern.matches(name))
    }

    /// Runs a task, with its `pre` and `post` tasks. `None` if there is no such task.
    pub(super) fn run(&self, call: &mut Call<'_, '_>, name: &str, arguments: &[String]) -> Option<Outcome> {
        let lines =
            |name: &str| self.tasks.get(name).into_iter().flatten().map(|line| self.spelled_out(line));
        let passed: Vec<_> = arguments.iter().filter(|word| *word != "--").map(|word| quote(word)).collect();
        let main = lines(name).map(|line| format!("{} {}", line.trim_end(), passed.join(" ")));
        let start = call.child_in(Some(self.folder()), &["sh"]);
        let mut output = String::new();
        call.open_script(&self.path);
        for line in lines(&format!("pre{name}")).chain(main).chain(lines(&format!("post{name}"))) {
            output += &call.follow_shell(&line, &start).output;
        }
        call.close_script();
        self.tasks.contains_key(name).then(|| Outcome::printing(Hole::derived_from(&output)))
    }

    /// Composer writes `@php artisan` for a program, `@test` for a script and `Class::method` for PHP.
    fn spelled_out(&self, line: &str) -> String {
        match (self.runner, line.strip_prefix('@')) {
            ("composer", Some(rest)) if rest.starts_with("php ") || rest.starts_with("composer ") => {
                rest.to_owned()
            }
            ("composer", Some(script)) => format!("composer run {script}"),
            _ => line.to_owned(),
        }
    }
}

/// A task is a command, a list of them, or a table that holds either.
fn commands(task: &Value) -> Vec<String> {
    match task {
        Value::String(text) => vec![text.clone()],
        Value::Array(steps) => steps.iter().flat_map(commands).collect(),
        Value::Object(table) => table
            .iter()
            .filter(|(key, _)| is_one_of(key, "cmd command shell run sequence"))
            .flat_map(|(_, steps)| commands(steps))
            .collect(),
        _ => Vec::new(),
    }
}

/// The tasks of a Taskfile. Only the usual block style is read, with one command on a line.
fn taskfile(text: &str) -> Value {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let body = text.lines().skip_while(|line| line.trim_end() != "tasks:").skip(1);
    let body = body.filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'));
    let lines: Vec<_> = body.take_while(|line| indent(line) > 0).collect();
    let top = lines.first().map_or(0, |line| indent(line));
    let task = |block: &[&str]| {
        let (heading, settings) = block.split_first()?;
        let mut key = "";
        let steps = settings.iter().filter_map(|line| {
            let step = line.trim().strip_prefix("- ");
            if let (None, Some((name, value))) = (step, line.trim().split_once(':')) {
                key = name;
                return (name == "cmd").then(|| taskfile_command(value.trim()));
            }
            match key {
                "cmds" => step.map(taskfile_command),
                "deps" => Some(format!("task {}", step?.trim_start_matches("task: "))),
                _ => None,
            }
        });
        let steps: Vec<_> = steps.filter(|step| kingsentry_shell::check(step).is_ok()).collect();
        Some((heading.trim().trim_end_matches(':').trim_matches(['"', '\'']).to_owned(), steps))
    };
    lines.chunk_by(|_, next| indent(next) > top).filter_map(task).collect()
}

fn taskfile_command(step: &str) -> String {
    if let Some(other) = step.strip_prefix("task: ") {
        return format!("task {other}");
    }
    let step = step.trim_start_matches("cmd: ");
    let text = ['"', '\'']
        .into_iter()
        .find_map(|quote| step.strip_prefix(quote)?.strip_suffix(quote))
        .unwrap_or(step);
    // What a template such as `{{.DIR}}` stands for is not worked out.
    let pieces = text.split("{{").map(|piece| piece.split_once("}}").map_or(piece, |(_, after)| after));
    pieces.collect::<Vec<_>>().join(&Hole::Unknown.text())
}

/// A program whose first operand names a task.
pub(super) fn task_runner(call: &mut Call<'_, '_>) -> Outcome {
    task_runner_with(call, call.arguments)
}

pub(super) fn task_runner_with(call: &mut Call<'_, '_>, arguments: &[String]) -> Outcome {
    let (args, words) = Args::leading(arguments, "-d --dir --cwd -C");
    if args.has("-n --dry --dry-run -l --list -a --list-all --summary") {
        return Outcome::unknown();
    }
    run_task(call, args.value("-d --dir --cwd -C").unwrap_or("."), words).unwrap_or_else(|| pass_on(call))
}

/// The task that `words` name, for a tool that has other verbs too.
pub(super) fn run_own_task(call: &mut Call<'_, '_>, words: &[String]) -> Option<Outcome> {
    match words {
        [verb, rest @ ..] if is_one_of(verb, "run run-script") => run_task(call, ".", rest),
        _ => run_task(call, ".", words),
    }
}

fn run_task(call: &mut Call<'_, '_>, directory: &str, words: &[String]) -> Option<Outcome> {
    let (name, arguments) = words.split_first()?;
    Manifest::nearest(call, &call.path(directory), call.name.trim_start_matches("go-"))?
        .run(call, name, arguments)
}
