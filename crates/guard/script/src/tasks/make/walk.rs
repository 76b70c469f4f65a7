//! Walks from a target through its prerequisites to their recipes.

use kingsentry_shell::Hole;

use super::text::{logical_lines, stem};
use super::variables::Assignment;
use super::{Make, Rule};
use crate::tasks::{Step, is_shell};
use crate::{Cause, paths};

impl Make<'_> {
    /// The rule for `target`, completed by a pattern rule if it has no recipe, and the pattern's stem.
    fn rule_for(&mut self, target: &str) -> (Rule, String) {
        let mut rule = self.rules.get(target).cloned().unwrap_or_default();
        let has_recipe =
            rule.recipes.iter().any(|recipe| self.recipes.get(*recipe).is_some_and(|it| !it.is_empty()));
        self.plan.budget.spend(self.patterns.len() + rule.prerequisites.len());
        let matches = self
            .patterns
            .iter()
            .filter_map(|pattern| Some((self.rules.get(pattern)?, stem(pattern, target)?)));
        // A rule for any name at all is not used for what another rule needs, as that would never end.
        let matches =
            matches.filter(|(rule, stem)| stem.len() < target.len() || rule.prerequisites.is_empty());
        match matches.min_by_key(|(_, stem)| stem.len()).filter(|_| !has_recipe) {
            Some((general, stem)) => {
                let needed = general.prerequisites.iter().take_while(|_| self.plan.budget.spend_on(stem));
                rule.prerequisites.splice(..0, needed.map(|needed| needed.replacen('%', stem, 1)));
                rule.recipes.clone_from(&general.recipes);
                (rule, stem.to_owned())
            }
            None if rule.place.is_none()
                && let Some(fallback) = self.rules.get(".DEFAULT") =>
            {
                (fallback.clone(), String::new())
            }
            None => (rule, String::new()),
        }
    }

    pub(super) fn make(&mut self, target: &str) {
        if !self.made.insert(target.to_owned()) || !self.plan.budget.enter() {
            return;
        }
        if Hole::any_in(target) {
            self.plan.budget.skip(Cause::Computed);
        }
        let (rule, stem) = self.rule_for(target);
        let outer = (!rule.assignments.is_empty() && self.plan.budget.spend(self.variables.len()))
            .then(|| self.variables.clone());
        for assignment in rule.assignments.iter().filter_map(|line| Assignment::parse(line)) {
            self.assign(&assignment);
        }
        for prerequisite in &rule.prerequisites {
            if let Some(place) = &rule.place {
                self.plan.budget.move_to(place.clone());
            }
            if prerequisite.contains('$') && self.rules.contains_key(".SECONDEXPANSION") {
                self.plan.budget.skip(Cause::construct(".SECONDEXPANSION"));
            }
            self.make(prerequisite);
        }
        let (first, all) =
            (rule.prerequisites.first().map_or("", String::as_str), rule.prerequisites.join(" "));
        for (name, value) in
            [("@", target), ("<", first), ("^", &all), ("+", &all), ("?", &all), ("*", &stem)]
        {
            self.set(name, value);
        }
        self.set("<D", &paths::parent(first));
        self.set("<F", paths::file_name(first));
        self.set("@D", &paths::parent(target));
        self.set("@F", paths::file_name(target));
        for recipe in rule.recipes {
            self.run_recipe(recipe);
        }
        if let Some(outer) = outer {
            self.variables = outer;
        }
        self.plan.budget.leave();
    }

    fn run_recipe(&mut self, recipe: usize) {
        let mut lines = Vec::new();
        for (place, line) in
            self.recipes.get(recipe).filter(|_| self.plan.budget.holds()).cloned().unwrap_or_default()
        {
            self.plan.budget.move_to(place);
            let expanded = self.expand(&line);
            let commands =
                logical_lines(&expanded).map(|it| it.trim_start_matches(['@', '-', '+', ' ', '\t']));
            lines.extend(commands.filter(|command| !command.is_empty()).map(String::from));
        }
        if lines.is_empty() {
            return;
        }
        if self.rules.contains_key(".ONESHELL") {
            lines = vec![lines.join("\n")];
        }
        // The user's own `$SHELL` does not count, and one that is computed is nearly always bash.
        let shell = if self.variables.contains_key("SHELL") { self.value("SHELL") } else { "sh".to_owned() };
        let is_other = !is_shell(&shell) && !Hole::any_in(&shell);
        let flags =
            Some(self.value(".SHELLFLAGS")).filter(|it| !it.is_empty()).unwrap_or_else(|| "-c".to_owned());
        for line in lines {
            let environment = self.environment_for(&line).into();
            let text =
                if is_other { format!("{shell} {flags} {}", paths::shell_quoted(&line)) } else { line };
            self.plan.push(Step { text, environment, ..Step::default() });
        }
    }

    /// The exported variables that `line`, or a makefile or script that it starts, may use.
    fn environment_for(&mut self, line: &str) -> Vec<(String, String)> {
        let exports_all = self.exports_all || self.rules.contains_key(".EXPORT_ALL_VARIABLES");
        let starts_script = line.contains("make") || line.contains(".sh");
        let all = self.variables.keys().filter(|_| exports_all);
        let names = self.exported.iter().chain(all).take_while(|_| self.plan.budget.spend_on(line));
        let names = names
            .filter(|name| name.starts_with(char::is_alphabetic) && (starts_script || line.contains(*name)));
        let names: Vec<_> = names.cloned().collect();
        names.into_iter().map(|name| (name.clone(), self.value(&name))).collect()
    }
}
