//! A Taskfile and the files that it includes, and how a name finds its task among them.

use std::rc::Rc;

use kingsentry_shell::Hole;
use serde_json::Value;

use super::{TASKFILE_NAMES, Task, Variables};
use crate::budget::Place;
use crate::eval::matches_wildcard;
use crate::tasks::document::{self, Format, entries, texts};
use crate::{Cause, paths};

pub(super) struct File {
    pub(super) document: Value,
    source: String,
    /// `None` for the root file.
    path: Option<Rc<str>>,
    folder: String,
    /// Where its tasks run.
    pub(super) directory: String,
    pub(super) variables: Variables,
    pub(super) environment: Variables,
}

impl File {
    pub(super) fn place_of(&self, key: &str) -> Place {
        Place { file: self.path.clone(), line: document::line_of(&self.source, key) }
    }
}

impl Task<'_> {
    /// Parses the file at the current place, and evaluates its variables over those that it inherits.
    pub(super) fn load(
        &mut self,
        path: &str,
        source: &str,
        directory: String,
        (mut variables, mut environment): (Variables, Variables),
    ) -> Option<Rc<File>> {
        let source = self.plan.budget.admit(source)?;
        let document = document::parse(Format::Yaml, &source)
            .map_err(|gap| {
                self.plan.budget.move_to_line(gap.line);
                self.plan.budget.skip(gap.cause);
            })
            .ok()?;
        if document.get("dotenv").is_some() {
            self.unset = Hole::Unknown.text();
        }
        let folder = paths::parent(path);
        variables.extend([("TASKFILE".into(), path.to_owned()), ("TASKFILE_DIR".into(), folder.clone())]);
        self.export(document.get("env"), &mut variables, &mut environment);
        self.define(document.get("vars"), &mut variables);
        let path = self.plan.budget.place().file;
        Some(Rc::new(File { document, source, path, folder, directory, variables, environment }))
    }

    /// The file that defines the task `name`, and the task's key there.
    pub(super) fn find(&mut self, file: &Rc<File>, name: &str) -> Option<(Rc<File>, String)> {
        let tasks = || entries(file.document.get("tasks"));
        self.plan.budget.spend(tasks().count() + file.source.len() / 256);
        let own = tasks()
            .find(|(key, task)| *key == name || texts(task.get("aliases")).any(|alias| alias == name))
            .or_else(|| tasks().find(|(key, _)| matches_wildcard(key, name) == Some(true)));
        if let Some((key, _)) = own {
            return Some((file.clone(), key.clone()));
        }
        if !self.plan.budget.enter() {
            return None;
        }
        let (namespace, inner) = name.split_once(':').unwrap_or((name, "default"));
        let found = entries(file.document.get("includes")).find_map(|(key, include)| {
            let is_named = key == namespace || texts(include.get("aliases")).any(|alias| alias == namespace);
            let is_flat = include.get("flatten") == Some(&Value::Bool(true));
            let included = (is_named || is_flat).then(|| self.included(file, key, include))??;
            self.find(&included, if is_flat { name } else { inner })
        });
        self.plan.budget.leave();
        found
    }

    fn included(&mut self, file: &File, key: &str, include: &Value) -> Option<Rc<File>> {
        self.plan.budget.move_to(file.place_of(key));
        let given = self.text(include.get("taskfile").unwrap_or(include), &file.variables);
        if given.contains("://") || given.starts_with("git@") {
            self.plan.budget.skip(Cause::import(&given));
            self.plan.machine.evaluate(&Hole::Download.text());
            return None;
        }
        let given = self.resolve(&file.folder, &given);
        let in_folder = TASKFILE_NAMES.iter().map(|name| paths::join(&given, name));
        let is_file = matches!(Format::of(&given), Format::Yaml);
        let path = if is_file { None } else { self.plan.find(in_folder) }.unwrap_or(given);
        let (source, start) =
            self.plan.include(&path, include.get("optional") == Some(&Value::Bool(true)))?;
        let directory = match include.get("dir") {
            Some(directory) => self.resolve(&file.folder, &self.text(directory, &file.variables)),
            None => file.directory.clone(),
        };
        let mut variables = file.variables.clone();
        self.define(include.get("vars"), &mut variables);
        self.plan.budget.move_to(start);
        self.load(&path, &source, directory, (variables, file.environment.clone()))
    }

    pub(super) fn resolve(&self, base: &str, path: &str) -> String {
        match path.strip_prefix('~').zip(self.plan.machine.variable("HOME")) {
            Some((rest, home)) => home + rest,
            None => paths::resolve(base, path.trim_start_matches("./")),
        }
    }
}
