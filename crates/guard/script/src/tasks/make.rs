//! Reads a makefile and walks its rules.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use kingsentry_shell::Hole;

use super::{MakeRequest, exporting, normalised};
use crate::budget::Budget;
use crate::{LimitReached, Machine, paths};

#[derive(Clone)]
pub(super) struct Variable {
    pub(super) value: Rc<str>,
    /// It is expanded each time that it is used.
    pub(super) is_deferred: bool,
}

#[derive(Default, Clone)]
struct Rule {
    prerequisites: Vec<String>,
    /// Recipes by their position in `Make::recipes`. Each rule that names the target adds one.
    recipes: Vec<usize>,
    /// Target-specific assignments.
    assignments: Vec<Rc<str>>,
}

/// One open `ifeq` or its kin. `None` is an answer that is not known, and such a branch is read.
struct Conditional {
    is_taken: Option<bool>,
    was_decided: bool,
}

pub(super) struct Make<'a> {
    pub(super) machine: &'a mut dyn Machine,
    pub(super) budget: Budget,
    pub(super) variables: BTreeMap<String, Variable>,
    overridden: BTreeSet<String>,
    exported: BTreeSet<String>,
    rules: BTreeMap<String, Rule>,
    patterns: BTreeSet<String>,
    recipes: Vec<Vec<String>>,
    made: BTreeSet<String>,
    lines: Vec<String>,
}

/// The shell lines that `make` would run, in order, each in a shell of its own.
///
/// File times are not known, so every target counts as out of date.
pub fn make_recipes(
    request: &MakeRequest<'_>,
    machine: &mut dyn Machine,
) -> Result<Vec<String>, LimitReached> {
    let mut make = Make {
        machine,
        budget: Budget::default(),
        variables: BTreeMap::new(),
        overridden: BTreeSet::new(),
        exported: BTreeSet::new(),
        rules: BTreeMap::new(),
        patterns: BTreeSet::new(),
        recipes: Vec::new(),
        made: BTreeSet::new(),
        lines: Vec::new(),
    };
    make.set("MAKECMDGOALS", &request.targets.join(" "));
    for assignment in request.overrides.iter().filter_map(|word| Assignment::parse(word)) {
        make.assign(&assignment);
        make.overridden.insert(assignment.name.to_owned());
        make.exported.insert(assignment.name.to_owned());
    }
    make.read(request.source);
    let default = [make.value(".DEFAULT_GOAL")];
    for target in if request.targets.is_empty() { &default } else { request.targets } {
        make.make(target.trim());
    }
    make.budget.settle(make.machine).map(|()| make.lines)
}

struct Assignment<'a> {
    name: &'a str,
    /// What comes before the `=`: nothing, `:`, `+`, `?` or `!`.
    flavour: &'a str,
    value: &'a str,
    is_exported: bool,
    overrides: bool,
}

impl<'a> Assignment<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let (head, value) = split_outside_references(line, b'=')?;
        let name = head.trim_end_matches([':', '+', '?', '!']);
        let flavour = head.get(name.len()..)?;
        if split_outside_references(name, b':').is_some() {
            return None;
        }
        let has = |keyword| name.split_whitespace().any(|word| word == keyword);
        let (is_exported, overrides) = (has("export"), has("override"));
        Some(Self {
            name: name.split_whitespace().next_back()?,
            flavour,
            value: value.trim_start(),
            is_exported,
            overrides,
        })
    }
}

impl Make<'_> {
    pub(super) fn read(&mut self, source: &str) {
        let source = normalised(source, &self.budget);
        let mut lines = logical_lines(&source);
        let mut conditionals = Vec::new();
        let mut recipe = None;
        while let Some(line) = lines.next()
            && self.budget.spend(1 + conditionals.len())
        {
            let is_read = conditionals.iter().all(|open: &Conditional| open.is_taken != Some(false));
            if let (Some(command), Some(recipe)) = (line.strip_prefix('\t'), recipe) {
                if is_read && let Some(commands) = self.recipes.get_mut(recipe) {
                    Vec::push(commands, command.replace("\\\n\t", "\\\n"));
                }
                continue;
            }
            let line = without_comment(line).split("\\\n").map(str::trim).collect::<Vec<_>>().join(" ");
            let (keyword, rest) = line.split_once([' ', '\t']).unwrap_or((&line, ""));
            match keyword {
                "ifeq" | "ifneq" | "ifdef" | "ifndef" => {
                    let is_taken = if is_read { self.holds(&line) } else { Some(false) };
                    conditionals
                        .push(Conditional { is_taken, was_decided: !is_read || is_taken == Some(true) });
                }
                "else" => {
                    if let Some(open) = conditionals.last_mut() {
                        open.is_taken = if open.was_decided { Some(false) } else { self.holds(rest.trim()) };
                        open.was_decided |= open.is_taken == Some(true);
                    }
                }
                "endif" => _ = conditionals.pop(),
                "define" => {
                    let body: Vec<_> = lines.by_ref().take_while(|line| line.trim() != "endef").collect();
                    let line = format!("{}={}", rest.trim_end_matches('='), body.join("\n"));
                    if is_read && let Some(assignment) = Assignment::parse(&line) {
                        self.assign(&assignment);
                    }
                }
                _ if is_read && !line.is_empty() => recipe = self.statement(&line),
                _ => {}
            }
        }
    }

    /// Whether a conditional's line holds. A plain `else` does.
    fn holds(&mut self, line: &str) -> Option<bool> {
        let Some((keyword, test)) = line.split_once([' ', '\t']) else { return Some(true) };
        let test = test.trim();
        let (left, right) = if keyword.ends_with("def") {
            let name = self.expand(test);
            (self.value(name.trim()), String::new())
        } else {
            let (left, right) = match test.strip_prefix('(') {
                Some(pair) => split_outside_references(pair.strip_suffix(')')?, b',')?,
                None => test.split_once(' ')?,
            };
            let mut side = |side: &str| self.expand(side.trim().trim_matches(['"', '\'']));
            (side(left), side(right))
        };
        (!Hole::any_in(&left) && !Hole::any_in(&right))
            .then(|| (left == right) == matches!(keyword, "ifeq" | "ifndef"))
    }

    /// Reads a line that is no recipe and no conditional. Gives the recipe that it opens.
    fn statement(&mut self, line: &str) -> Option<usize> {
        if let Some(assignment) = Assignment::parse(line) {
            self.assign(&assignment);
            return None;
        }
        match line.split_once(' ') {
            Some(("include" | "-include" | "sinclude", files)) => self.include(files),
            Some(("export", names)) => self.exported.extend(names.split_whitespace().map(String::from)),
            _ => match split_outside_references(line, b':') {
                Some((targets, rest)) => return self.rule(targets, rest),
                // Such a line is there for what expanding it does.
                None => _ = self.expand(line),
            },
        }
        None
    }

    fn include(&mut self, files: &str) {
        for file in self.expand(files).split_whitespace() {
            if self.budget.spend_on_effect() && self.budget.enter() {
                let source = self.machine.read(file);
                self.read(&source);
                self.budget.leave();
            }
        }
    }

    pub(super) fn set(&mut self, name: &str, value: &str) -> Option<Variable> {
        self.variables.insert(name.to_owned(), Variable { value: value.into(), is_deferred: false })
    }

    fn assign(&mut self, assignment: &Assignment<'_>) {
        let (name, text) = (self.expand(assignment.name), assignment.value);
        if assignment.is_exported {
            self.exported.insert(name.clone());
        }
        if self.overridden.contains(&name) && !assignment.overrides {
            return;
        }
        let (value, is_deferred) = match (assignment.flavour, self.variables.get(&name).cloned()) {
            ("?", old) if old.is_some() || self.machine.variable(&name).is_some() => return,
            ("+", Some(old)) if old.is_deferred => (format!("{} {text}", old.value), true),
            ("+", Some(old)) => (format!("{} {}", old.value, self.expand(text)), false),
            ("" | "?" | "+", _) => (text.to_owned(), true),
            ("!", _) => (self.function("shell", text), false),
            _ => (self.expand(text), false),
        };
        self.budget.spend_on(&value);
        self.variables.insert(name, Variable { value: value.into(), is_deferred });
    }

    fn rule(&mut self, targets: &str, rest: &str) -> Option<usize> {
        let targets = self.expand(targets);
        let rest = rest.trim_start_matches(':');
        let (rest, command) =
            split_outside_references(rest, b';').map_or((rest, None), |(rest, it)| (rest, Some(it)));
        if Assignment::parse(rest).is_some() {
            let assignment: Rc<str> = rest.into();
            for target in targets.split_whitespace() {
                self.rules.entry(target.to_owned()).or_default().assignments.push(assignment.clone());
            }
            return None;
        }
        let prerequisites = self.expand(rest);
        let recipe = self.recipes.len();
        self.recipes.push(command.into_iter().map(String::from).collect());
        for target in targets.split_whitespace() {
            if !self.budget.spend(1 + prerequisites.len() / 16) {
                break;
            }
            if target.contains('%') {
                self.patterns.insert(target.to_owned());
            } else if !target.starts_with('.') && !self.variables.contains_key(".DEFAULT_GOAL") {
                self.set(".DEFAULT_GOAL", target);
            }
            // A static pattern rule: `targets: %.o: %.c`.
            let needed = match prerequisites.split_once(':') {
                Some((pattern, needed)) => {
                    needed.replace('%', stem(pattern.trim(), target).unwrap_or_default())
                }
                None => prerequisites.clone(),
            };
            let rule = self.rules.entry(target.to_owned()).or_default();
            rule.prerequisites
                .extend(needed.split_whitespace().filter(|word| *word != "|").map(String::from));
            rule.recipes.push(recipe);
        }
        Some(recipe)
    }

    /// The rule for `target`, completed by a pattern rule if it has no recipe, and the pattern's stem.
    fn rule_for(&mut self, target: &str) -> (Rule, String) {
        let mut rule = self.rules.get(target).cloned().unwrap_or_default();
        let has_recipe =
            rule.recipes.iter().any(|recipe| self.recipes.get(*recipe).is_some_and(|it| !it.is_empty()));
        self.budget.spend(self.patterns.len() + rule.prerequisites.len());
        let matches = self
            .patterns
            .iter()
            .filter_map(|pattern| Some((self.rules.get(pattern)?, stem(pattern, target)?)));
        // A rule for any name at all is not used for what another rule needs, as that would never end.
        let matches =
            matches.filter(|(rule, stem)| stem.len() < target.len() || rule.prerequisites.is_empty());
        match matches.min_by_key(|(_, stem)| stem.len()).filter(|_| !has_recipe) {
            Some((general, stem)) => {
                let needed = general.prerequisites.iter().take_while(|_| self.budget.spend_on(stem));
                rule.prerequisites.splice(..0, needed.map(|needed| needed.replacen('%', stem, 1)));
                rule.recipes.clone_from(&general.recipes);
                (rule, stem.to_owned())
            }
            None => (rule, String::new()),
        }
    }

    fn make(&mut self, target: &str) {
        if !self.made.insert(target.to_owned()) || !self.budget.enter() {
            return;
        }
        let (rule, stem) = self.rule_for(target);
        let outer = (!rule.assignments.is_empty() && self.budget.spend(self.variables.len()))
            .then(|| self.variables.clone());
        for assignment in rule.assignments.iter().filter_map(|line| Assignment::parse(line)) {
            self.assign(&assignment);
        }
        for prerequisite in &rule.prerequisites {
            self.make(prerequisite);
        }
        let (first, all) =
            (rule.prerequisites.first().map_or("", String::as_str), rule.prerequisites.join(" "));
        for (name, value) in
            [("@", target), ("<", first), ("^", &all), ("+", &all), ("?", &all), ("*", &stem)]
        {
            self.set(name, value);
        }
        self.set("@D", &paths::parent(target));
        self.set("@F", paths::file_name(target));
        for recipe in rule.recipes {
            self.run_recipe(recipe);
        }
        if let Some(outer) = outer {
            self.variables = outer;
        }
        self.budget.leave();
    }

    fn run_recipe(&mut self, recipe: usize) {
        let mut lines = Vec::new();
        for line in self.recipes.get(recipe).filter(|_| self.budget.holds()).cloned().unwrap_or_default() {
            let expanded = self.expand(&line);
            let commands =
                logical_lines(&expanded).map(|it| it.trim_start_matches(['@', '-', '+', ' ', '\t']));
            lines.extend(commands.filter(|command| !command.is_empty()).map(String::from));
        }
        if self.rules.contains_key(".ONESHELL") && !lines.is_empty() {
            lines = vec![lines.join("\n")];
        }
        for line in lines {
            let names =
                self.exported.iter().filter(|name| self.budget.spend_on(&line) && line.contains(*name));
            let names: Vec<_> = names.cloned().collect();
            let values: Vec<_> = names.iter().map(|name| (name.as_str(), self.value(name))).collect();
            self.lines.push(exporting(&values, &line));
        }
    }
}

/// What `%` stands for when `pattern` matches `word`.
pub(super) fn stem<'a>(pattern: &str, word: &'a str) -> Option<&'a str> {
    match pattern.split_once('%') {
        Some((before, after)) => word.strip_prefix(before)?.strip_suffix(after),
        None => (pattern == word).then_some(""),
    }
}

/// Lines, where a backslash keeps the next line with it.
fn logical_lines(text: &str) -> impl Iterator<Item = &str> {
    let mut previous = ' ';
    text.split(move |character| std::mem::replace(&mut previous, character) != '\\' && character == '\n')
}

fn without_comment(line: &str) -> &str {
    split_outside_references(line, b'#')
        .map_or(line, |(code, _)| if code.ends_with('\\') { line } else { code })
}

/// Splits at the first `separator` that is not inside brackets.
pub(super) fn split_outside_references(text: &str, separator: u8) -> Option<(&str, &str)> {
    let mut depth = 0_usize;
    let at = text.bytes().position(|byte| {
        let is_found = byte == separator && depth == 0;
        depth = (depth + usize::from(matches!(byte, b'(' | b'{')))
            .saturating_sub(usize::from(matches!(byte, b')' | b'}')));
        is_found
    })?;
    text.get(..at).zip(text.get(at + 1..))
}
