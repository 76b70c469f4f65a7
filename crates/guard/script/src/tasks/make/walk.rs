//! Walks from a target through its prerequisites to their recipes.

use super::text::{logical_lines, stem};
use super::variables::Assignment;
use super::{Make, Rule};
use crate::paths;
use crate::tasks::exporting;

impl Make<'_> {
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

    pub(super) fn make(&mut self, target: &str) {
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
