//! Files that give names to shell commands: `package.json`, `deno.json`, `pyproject.toml` and their kin.

mod steps;
mod tox;

use serde_json::Value;

use super::document::{self, Format, entries, texts};
use super::{Plan, quoted_words};
use crate::Gap;

/// A program that runs the tasks of a manifest.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Runner {
    /// Also pnpm, Yarn and Bun.
    Npm,
    Composer,
    Deno,
    Hatch,
    Mise,
    Pdm,
    Pipenv,
    Pixi,
    Poe,
    Rye,
    Tox,
}

impl Runner {
    const ALL: [Self; 11] = [
        Self::Npm,
        Self::Composer,
        Self::Deno,
        Self::Hatch,
        Self::Mise,
        Self::Pdm,
        Self::Pipenv,
        Self::Pixi,
        Self::Poe,
        Self::Rye,
        Self::Tox,
    ];

    pub fn named(program: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|runner| runner.command().split(' ').next() == Some(program))
    }

    /// The files that may hold its tasks, in the order that it looks for them.
    pub fn files(self) -> &'static [&'static str] {
        match self {
            Self::Npm => &["package.json"],
            Self::Composer => &["composer.json"],
            Self::Deno => &["deno.json", "deno.jsonc", "package.json"],
            Self::Hatch => &["hatch.toml", "pyproject.toml"],
            Self::Mise => &[
                "mise.local.toml",
                "mise.toml",
                ".mise.toml",
                ".config/mise.toml",
                ".config/mise/config.toml",
            ],
            Self::Pdm | Self::Rye => &["pyproject.toml"],
            Self::Pipenv => &["Pipfile"],
            Self::Pixi => &["pixi.toml", "pyproject.toml"],
            Self::Poe => &["pyproject.toml", "poe_tasks.toml", "poe_tasks.yaml", "poe_tasks.json"],
            Self::Tox => &["tox.ini"],
        }
    }

    /// Where the tasks are in those files.
    fn tables(self) -> &'static [&'static str] {
        match self {
            Self::Npm | Self::Composer | Self::Pipenv => &["/scripts"],
            Self::Deno => &["/tasks", "/scripts"],
            Self::Hatch => &["/tool/hatch/envs/default/scripts", "/envs/default/scripts"],
            Self::Mise => &["/tasks"],
            Self::Pdm => &["/tool/pdm/scripts"],
            Self::Pixi => &["/tool/pixi/tasks", "/tasks"],
            Self::Poe => &["/tool/poe/tasks", "/tasks"],
            Self::Rye => &["/tool/rye/scripts"],
            Self::Tox => &[],
        }
    }

    /// The words before a task's name that run it.
    fn command(self) -> &'static str {
        match self {
            Self::Npm => "npm run",
            Self::Composer => "composer run",
            Self::Deno => "deno task",
            Self::Hatch => "hatch run",
            Self::Mise => "mise run",
            Self::Pdm => "pdm run",
            Self::Pipenv => "pipenv run",
            Self::Pixi => "pixi run",
            Self::Poe => "poe",
            Self::Rye => "rye run",
            Self::Tox => "tox -e",
        }
    }

    /// The tasks that run by themselves before and after the task `name`.
    fn hooks(self, name: &str) -> Option<[String; 2]> {
        match self {
            Self::Npm => Some([format!("pre{name}"), format!("post{name}")]),
            Self::Pdm => Some([format!("pre_{name}"), format!("post_{name}")]),
            Self::Composer => Some([format!("pre-{name}-cmd"), format!("post-{name}-cmd")]),
            _ => None,
        }
    }
}

pub struct Manifest {
    runner: Runner,
    document: Value,
    source: String,
    folder: String,
}

impl Manifest {
    /// The extension of `path` gives the format.
    pub fn parse(runner: Runner, path: &str, source: String) -> Result<Self, Gap> {
        let document =
            if runner == Runner::Tox { Value::Null } else { document::parse(Format::of(path), &source)? };
        let folder = path.rsplit_once('/').map_or(".", |(folder, _)| folder).to_owned();
        Ok(Self { runner, document, source, folder })
    }

    pub fn package_name(&self) -> &str {
        self.document.get("name").and_then(Value::as_str).unwrap_or_default()
    }

    /// Patterns for the folders of its packages, if it is a monorepo's root or a `pnpm-workspace.yaml`.
    pub fn workspaces(&self) -> impl Iterator<Item = &str> {
        let places = ["/workspaces/packages", "/workspaces", "/workspace/members", "/workspace", "/packages"];
        texts(places.into_iter().find_map(|place| self.document.pointer(place)))
    }

    fn tasks(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.runner.tables().iter().flat_map(|table| entries(self.document.pointer(table)))
    }

    pub fn task_names(&self) -> impl Iterator<Item = &str> {
        self.tasks().map(|(name, _)| name.as_str())
    }

    fn task(&self, name: &str) -> Option<&Value> {
        let has_alias = |task: &Value| texts(task.get("alias")).any(|alias| alias == name);
        self.tasks().find(|(key, task)| *key == name || has_alias(task)).map(|(_, task)| task)
    }

    pub fn has_task(&self, name: &str) -> bool {
        // To tox, any name is an environment with the commands of `[testenv]`.
        self.runner == Runner::Tox || self.task(name).is_some()
    }

    /// The task `name` between its hooks, which count even if there is no such task.
    pub fn plan(&self, name: &str, arguments: &[String]) -> Plan {
        if self.runner == Runner::Tox {
            let (steps, causes) = match tox::task(&self.source, &self.folder, name, &quoted_words(arguments))
            {
                Ok(task) => steps::of(self, &task, &[]),
                Err(cause) => (Vec::new(), vec![cause]),
            };
            let line = document::line_of(&self.source, name);
            return Plan { steps, gaps: causes.into_iter().map(|it| it.at(line)).collect() };
        }
        let [before, after] = self.runner.hooks(name).map_or([None, None], |hooks| hooks.map(Some));
        let mut plan = Plan::default();
        for (name, arguments) in
            [(before.as_deref(), &[][..]), (Some(name), arguments), (after.as_deref(), &[])]
        {
            if let Some((name, task)) = name.and_then(|name| Some((name, self.task(name)?))) {
                let (steps, causes) = steps::of(self, task, arguments);
                plan.steps.extend(steps);
                plan.gaps.extend(causes.into_iter().map(|it| it.at(document::line_of(&self.source, name))));
            }
        }
        plan
    }
}
