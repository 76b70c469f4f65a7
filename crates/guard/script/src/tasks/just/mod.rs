//! Reads a justfile and walks its recipes.

mod expressions;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use self::expressions::Words;
use super::{JustRequest, exporting, normalised};
use crate::budget::Budget;
use crate::{LimitReached, Machine, paths};

#[derive(Default)]
struct Recipe {
    /// What follows the name: parameters, a colon and dependencies.
    signature: String,
    body: Vec<String>,
    directory: Option<String>,
}

struct Just<'a> {
    machine: &'a mut dyn Machine,
    budget: Budget,
    /// Variables whose expressions have not been evaluated yet.
    definitions: BTreeMap<String, String>,
    values: BTreeMap<String, String>,
    exported: BTreeSet<String>,
    settings: BTreeSet<String>,
    recipes: BTreeMap<String, Rc<Recipe>>,
    aliases: BTreeMap<String, String>,
    default: Option<String>,
    done: BTreeSet<Vec<String>>,
    lines: Vec<String>,
}

/// The shell lines that `just` would run, in order, each in a shell of its own.
///
/// A recipe with a `#!` line is one entry that gives its script to the interpreter.
pub fn just_recipes(
    request: &JustRequest<'_>,
    machine: &mut dyn Machine,
) -> Result<Vec<String>, LimitReached> {
    let overrides = request.overrides.iter().filter_map(|word| word.split_once('='));
    let mut just = Just {
        machine,
        budget: Budget::default(),
        definitions: BTreeMap::new(),
        values: overrides.map(|(name, value)| (name.to_owned(), value.to_owned())).collect(),
        exported: BTreeSet::new(),
        settings: BTreeSet::new(),
        recipes: BTreeMap::new(),
        aliases: BTreeMap::new(),
        default: None,
        done: BTreeSet::new(),
        lines: Vec::new(),
    };
    just.read(request.source);
    // Every variable is evaluated before any recipe runs, backticks included.
    for name in just.definitions.keys().cloned().collect::<Vec<_>>() {
        just.variable(&name);
    }
    let default = Vec::from_iter(just.default.take());
    let mut words = if request.arguments.is_empty() { &default } else { request.arguments };
    while let Some((name, arguments)) = words.split_first() {
        words = arguments.get(just.run(name, arguments)..).unwrap_or_default();
    }
    just.budget.settle(just.machine).map(|()| just.lines)
}

impl Just<'_> {
    fn read(&mut self, source: &str) {
        let source = normalised(source, &self.budget);
        let mut lines = source.lines().peekable();
        let mut attributes = String::new();
        while let Some(line) = lines.next()
            && self.budget.spend(1)
        {
            let mut indented = Vec::new();
            while let Some(next) =
                lines.next_if(|next| next.is_empty() || next.starts_with([' ', '\t', '}', ')']))
            {
                indented.push(next);
            }
            if line.starts_with('[') {
                attributes.push_str(line);
            } else if !line.starts_with('#') {
                self.item(line, &indented, &std::mem::take(&mut attributes));
            }
        }
    }

    fn item(&mut self, line: &str, indented: &[&str], attributes: &str) {
        let mut words = Words::new(line);
        words.eat("@");
        let (first, signature) = (words.take(), words.rest());
        let second = words.take();
        let definition =
            || format!("{} {}", line.split_once(":=").unwrap_or_default().1, indented.join("\n"));
        match (first, second, words.take()) {
            (name, ":=", _) => _ = self.definitions.insert(name.to_owned(), definition()),
            ("export", name, ":=") => {
                self.exported.insert(name.to_owned());
                self.definitions.insert(name.to_owned(), definition());
            }
            ("alias", name, ":=") => _ = self.aliases.insert(name.to_owned(), words.take().to_owned()),
            ("set", setting, ":=" | "") if setting != ":" => {
                self.settings.extend((words.take() != "false").then(|| setting.to_owned()));
            }
            ("import", ..) if !line.contains(':') => {
                let path = self.expression(&mut Words::new(signature.trim_start_matches('?')));
                if self.budget.spend_on_effect() && self.budget.enter() {
                    let source = self.machine.read(&path);
                    self.read(&source);
                    self.budget.leave();
                }
            }
            (name, ..) if line.contains(':') && attributes.trim() != "[windows]" => {
                let directory = attributes
                    .split_once("working-directory")
                    .and_then(|(_, it)| it.split(['"', '\'']).nth(1));
                let recipe = Recipe {
                    signature: signature.to_owned(),
                    body: dedented(indented),
                    directory: directory.map(String::from),
                };
                if self.default.is_none() || attributes.contains("[default]") {
                    self.default = Some(name.to_owned());
                }
                self.recipes.insert(name.to_owned(), Rc::new(recipe));
            }
            _ => {}
        }
    }

    /// Runs a recipe, and says how many of `arguments` it took.
    fn run(&mut self, name: &str, arguments: &[String]) -> usize {
        let name = self.aliases.get(name).map_or(name, String::as_str).to_owned();
        let Some(recipe) = self.recipes.get(&name).cloned() else { return 0 };
        if !self.budget.spend(self.values.len()) || !self.budget.enter() {
            return arguments.len();
        }
        let outer = self.values.clone();
        self.budget.spend(outer.values().map(String::len).sum::<usize>() / 64 + recipe.signature.len() / 8);
        let mut words = Words::new(&recipe.signature);
        let given = self.bind_parameters(&mut words, arguments);
        if self.done.insert(std::iter::once(name).chain(given.iter().cloned()).collect()) {
            self.run_dependencies(&mut words);
            self.run_body(&recipe, given);
            self.run_dependencies(&mut words);
        }
        self.values = outer;
        self.budget.leave();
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
                    let name = words.take();
                    let arguments = self.arguments(words);
                    self.run(name, &arguments)
                }
                name => self.run(name, &[]),
            };
        }
    }

    fn run_body(&mut self, recipe: &Recipe, arguments: &[String]) {
        let body: Vec<_> = recipe.body.iter().map(|line| self.interpolate(line)).collect();
        let commands = commands(&body.join("\n"));
        let mut setup = recipe
            .directory
            .as_ref()
            .map_or_else(String::new, |it| format!("cd {}; ", paths::shell_quoted(it)));
        if self.settings.contains("positional-arguments") {
            let quoted: Vec<_> = arguments.iter().map(|word| paths::shell_quoted(word)).collect();
            setup.extend(["set -- ", &quoted.join(" "), "; "]);
        }
        for command in commands.iter().take_while(|_| self.budget.spend_on(&setup)) {
            let is_exported =
                |name: &String| self.settings.contains("export") || self.exported.contains(name);
            let used = self.values.iter().filter(|(name, value)| {
                self.budget.spend_on(command)
                    && is_exported(name)
                    && command.contains(*name)
                    && self.budget.spend_on(value)
            });
            let used: Vec<_> = used.map(|(name, value)| (name.as_str(), value.clone())).collect();
            self.lines.push(exporting(&used, &format!("{setup}{command}")));
        }
    }
}

fn dedented(lines: &[&str]) -> Vec<String> {
    let mut lines = lines.iter().filter(|line| !line.trim().is_empty()).peekable();
    let indent = lines.peek().and_then(|first| first.strip_suffix(first.trim_start())).unwrap_or_default();
    lines.map(|line| line.strip_prefix(indent).unwrap_or(line).to_owned()).collect()
}

fn commands(body: &str) -> Vec<String> {
    if let Some(interpreter) = body.lines().next().and_then(|line| line.strip_prefix("#!")) {
        return vec![format!("{interpreter} <<'JUST_RECIPE'\n{body}\nJUST_RECIPE")];
    }
    let body = body.replace("\\\n", "");
    let lines = body.lines().map(|line| line.trim_start_matches(['@', '-']));
    lines.filter(|line| !line.trim().is_empty()).map(String::from).collect()
}
