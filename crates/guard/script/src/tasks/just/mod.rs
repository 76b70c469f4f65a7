//! What `just` would run.

mod expressions;
mod read;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use kingsentry_shell::Hole;

use self::expressions::Words;
use super::{Plan, Planner, Request, Step, is_shell, piped_to, quoted_words};
use crate::budget::Place;
use crate::{Cause, Machine, paths};

struct Recipe {
    /// What follows the name: parameters, a colon and dependencies.
    signature: String,
    body: Vec<String>,
    directory: Option<String>,
    /// The words of its `[script]` attribute, if it has one.
    interpreter: Option<Vec<String>>,
    place: Place,
}

struct Just<'a> {
    plan: Planner<'a>,
    /// Variables whose expressions have not been evaluated yet.
    definitions: BTreeMap<String, String>,
    values: BTreeMap<String, String>,
    exported: BTreeSet<String>,
    /// The settings that are on, each with the strings of its value.
    settings: BTreeMap<String, Vec<String>>,
    recipes: BTreeMap<String, Vec<Rc<Recipe>>>,
    /// The path that each module is looked for at.
    modules: BTreeMap<String, String>,
    aliases: BTreeMap<String, String>,
    default: Option<String>,
    done: BTreeSet<(String, usize, Vec<String>)>,
}

/// Each recipe's name in the request is followed by its arguments.
pub fn just_plan(request: &Request<'_>, machine: &mut dyn Machine) -> Plan {
    let overrides = request.overrides.iter().filter_map(|word| word.split_once('='));
    let mut just = Just {
        plan: Planner::new(request, machine),
        definitions: BTreeMap::new(),
        values: overrides.map(|(name, value)| (name.to_owned(), value.to_owned())).collect(),
        exported: BTreeSet::new(),
        settings: BTreeMap::new(),
        modules: BTreeMap::new(),
        recipes: BTreeMap::new(),
        aliases: BTreeMap::new(),
        default: None,
        done: BTreeSet::new(),
    };
    just.read(request.source, &paths::parent(request.path));
    // Every variable is evaluated before any recipe runs, backticks included.
    for name in just.definitions.keys().cloned().collect::<Vec<_>>() {
        just.variable(&name);
    }
    let default = Vec::from_iter(just.default.take());
    let mut words = if request.words.is_empty() { &default } else { request.words };
    while let Some((name, arguments)) = words.split_first() {
        words = arguments.get(just.run(name, arguments)..).unwrap_or_default();
    }
    just.plan.finish()
}

impl Just<'_> {
    /// Runs a recipe, and says how many of `arguments` it took.
    fn run(&mut self, name: &str, arguments: &[String]) -> usize {
        let name = self.aliases.get(name).map_or(name, String::as_str).to_owned();
        let (module, inner) =
            name.split_once("::").map_or((name.as_str(), None), |(it, inner)| (it, Some(inner)));
        if let Some(path) = self.modules.get(module).cloned() {
            self.run_module(&path, inner, arguments);
            return arguments.len();
        }
        if Hole::any_in(&name) {
            self.plan.budget.skip(Cause::Computed);
        }
        let recipes = self.recipes.get(&name).cloned().unwrap_or_default();
        recipes
            .iter()
            .enumerate()
            .map(|(variant, it)| self.run_recipe((&name, variant), it, arguments))
            .max()
            .unwrap_or(0)
    }

    /// A module shares nothing with its parent, so it is run as a justfile of its own.
    fn run_module(&mut self, path: &str, recipe: Option<&str>, arguments: &[String]) {
        let endings = [".just", "/mod.just", "/justfile", "/Justfile", "/.justfile", ""];
        let Some(file) = self.plan.find(endings.map(|ending| format!("{path}{ending}"))) else {
            return self.plan.budget.skip(Cause::Computed);
        };
        let words = ["just", "--justfile", &file]
            .into_iter()
            .chain(recipe)
            .chain(arguments.iter().map(String::as_str));
        self.plan.push(Step { text: quoted_words(&words.collect::<Vec<_>>()), ..Step::default() });
    }

    fn run_recipe(&mut self, (name, variant): (&str, usize), recipe: &Recipe, arguments: &[String]) -> usize {
        if !self.plan.budget.spend(self.values.len()) || !self.plan.budget.enter() {
            return arguments.len();
        }
        let (outer, caller) = (self.values.clone(), self.plan.budget.move_to(recipe.place.clone()));
        self.plan
            .budget
            .spend(outer.values().map(String::len).sum::<usize>() / 64 + recipe.signature.len() / 8);
        let mut words = Words::new(&recipe.signature);
        let given = self.bind_parameters(&mut words, arguments);
        if self.done.insert((name.to_owned(), variant, given.to_vec())) {
            self.run_dependencies(&mut words);
            self.run_body(recipe, given);
            self.run_dependencies(&mut words);
        }
        self.values = outer;
        self.plan.budget.move_to(caller);
        self.plan.budget.leave();
        given.len()
    }

    /// Gives the arguments that were used.
    fn bind_parameters<'w>(&mut self, words: &mut Words<'_>, arguments: &'w [String]) -> &'w [String] {
        let mut rest = arguments;
        while !words.eat(":") && !words.peek().is_empty() {
            let is_variadic = words.eat("+") || words.eat("*");
            let is_exported = words.eat("$");
            let name = words.take().to_owned();
            let default = if words.eat("=") { self.operand(words) } else { String::new() };
            let (given, others) = rest.split_at(if is_variadic { rest.len() } else { rest.len().min(1) });
            rest = others;
            if is_exported {
                self.exported.insert(name.clone());
            }
            self.values.insert(name, if given.is_empty() { default } else { given.join(" ") });
        }
        arguments.get(..arguments.len() - rest.len()).unwrap_or_default()
    }

    /// Runs the dependencies up to `&&` or the end.
    fn run_dependencies(&mut self, words: &mut Words<'_>) {
        loop {
            match words.take() {
                "" | "&&" => return,
                "(" => {
                    let name = recipe_path(words.take(), words);
                    let arguments = self.arguments(words);
                    self.run(&name, &arguments)
                }
                name => self.run(&recipe_path(name, words), &[]),
            };
        }
    }

    fn run_body(&mut self, recipe: &Recipe, arguments: &[String]) {
        let body: Vec<_> = recipe.body.iter().map(|line| self.interpolate(line)).collect();
        let setting = self.settings.get("working-directory").map(|it| it.concat());
        let directory = [setting, recipe.directory.clone()].into_iter().flatten();
        let directory = directory.reduce(|base, inner| paths::resolve(&base, &inner));
        let is_exported =
            |name: &String| self.settings.contains_key("export") || self.exported.contains(name);
        let exported = self.values.iter().filter(|(name, _)| is_exported(name));
        let environment = exported.map(|(name, value)| (name.clone(), value.clone())).collect();
        let setting = Step { directory, environment, ..Step::default() };
        let has_positionals = self.settings.contains_key("positional-arguments");
        let setup =
            if has_positionals { format!("set -- {}; ", quoted_words(arguments)) } else { String::new() };
        for command in self.commands(recipe, &body.join("\n")) {
            self.plan.push(Step { text: format!("{setup}{command}"), ..setting.clone() });
        }
    }

    /// A script is one command that gives it to its interpreter. Otherwise each line is one.
    fn commands(&self, recipe: &Recipe, body: &str) -> Vec<String> {
        let setting = |name| self.settings.get(name).map(|words| quoted_words(words));
        let named = recipe.interpreter.as_ref().map(|words| match words.as_slice() {
            [] => setting("script-interpreter").unwrap_or_else(|| "sh".to_owned()),
            words => quoted_words(words),
        });
        let first_line = body.lines().next().and_then(|line| line.strip_prefix("#!"));
        if let Some(interpreter) = named.as_deref().or(first_line) {
            return vec![piped_to(interpreter, body)];
        }
        let other_shell = setting("shell").filter(|shell| !is_shell(shell));
        let body = body.replace("\\\n", "");
        let lines = body.lines().map(|line| line.trim_start_matches(['@', '-']));
        let command = |line: &str| match &other_shell {
            Some(shell) => format!("{shell} {}", paths::shell_quoted(line)),
            None => line.to_owned(),
        };
        lines.filter(|line| !line.trim().is_empty()).map(command).collect()
    }
}

/// `first`, and the `::name` parts that follow it.
fn recipe_path(first: &str, words: &mut Words<'_>) -> String {
    let mut path = first.to_owned();
    while words.eat("::") {
        path.extend(["::", words.take()]);
    }
    path
}
