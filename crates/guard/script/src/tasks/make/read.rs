//! Reads a makefile into variables and rules.

use std::rc::Rc;

use kingsentry_shell::Hole;

use super::Make;
use super::text::{logical_lines, split_outside_references, stem, without_comment};
use super::variables::Assignment;
use crate::tasks::normalised;

/// One open `ifeq` or its kin. `None` is an answer that is not known, and such a branch is read.
struct Conditional {
    is_taken: Option<bool>,
    was_decided: bool,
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
}
