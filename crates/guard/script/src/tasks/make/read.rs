//! Reads a makefile into variables and rules.

use std::rc::Rc;

use kingsentry_shell::Hole;

use super::Make;
use super::text::{logical_lines, split_outside_references, stem, without_comment};
use super::variables::Assignment;
use crate::Cause;

/// One open `ifeq` or its kin. `None` is an answer that is not known, and such a branch is read.
struct Conditional {
    is_taken: Option<bool>,
    was_decided: bool,
}

impl Make<'_> {
    pub(super) fn read(&mut self, source: &str) {
        let Some(source) = self.plan.budget.admit(source) else { return };
        let mut next = 1;
        self.read_lines(logical_lines(&source).map(|line| {
            let number = next;
            next += 1 + line.matches('\n').count();
            (number, line)
        }));
    }

    /// Reads the text of an `$(eval)`, all of which counts as being on the current line.
    pub(super) fn read_on_line(&mut self, text: &str) {
        let number = self.plan.budget.place().line;
        self.read_lines(logical_lines(text).map(|line| (number, line)));
    }

    fn read_lines<'s>(&mut self, mut lines: impl Iterator<Item = (usize, &'s str)>) {
        let mut conditionals = Vec::new();
        let mut recipe = None;
        while let Some((number, line)) = lines.next()
            && self.plan.budget.spend(1 + conditionals.len())
        {
            let is_read = conditionals.iter().all(|open: &Conditional| open.is_taken != Some(false));
            self.plan.budget.move_to_line(number);
            let prefix =
                self.variables.get(".RECIPEPREFIX").and_then(|it| it.value.chars().next()).unwrap_or('\t');
            if let (Some(command), Some(recipe)) = (line.strip_prefix(prefix), recipe) {
                if is_read && let Some(commands) = self.recipes.get_mut(recipe) {
                    Vec::push(
                        commands,
                        (self.plan.budget.place(), command.replace(&format!("\\\n{prefix}"), "\\\n")),
                    );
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
                _ if keyword == "define"
                    || matches!(keyword, "export" | "override") && rest.starts_with("define ") =>
                {
                    let head = line.replacen("define", "", 1);
                    let line = format!("{}={}", head.trim_end_matches('='), definition(&mut lines));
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
        match line.split_once([' ', '\t']).unwrap_or((line, "")) {
            (directive @ ("include" | "-include" | "sinclude"), files) => {
                self.include(files, directive != "include");
            }
            ("export", "") => self.exports_all = true,
            ("export", names) => {
                let names = self.expand(names);
                self.exported.extend(names.split_whitespace().map(String::from));
            }
            ("undefine", name) => _ = self.variables.remove(name.trim()),
            ("unexport" | "vpath", _) => {}
            ("load" | "-load", object) if !object.contains(':') => {
                self.plan.budget.skip(Cause::import(object));
            }
            _ if let Some((targets, rest)) = split_outside_references(line, b':') => {
                return self.rule(targets, rest);
            }
            // Such a line is there for what expanding it does, or expands to a rule.
            _ => match self.expand(line).trim() {
                "" => {}
                rule if let Some((targets, rest)) = rule.split_once(':') => return self.rule(targets, rest),
                unknown if Hole::any_in(unknown) => self.plan.budget.skip(Cause::Computed),
                _ => self.plan.budget.skip(Cause::Syntax),
            },
        }
        None
    }

    fn include(&mut self, files: &str, is_optional: bool) {
        for word in self.expand(files).split_whitespace() {
            let is_pattern = word.contains('*') && self.plan.budget.spend_on_effect();
            for file in if is_pattern { self.plan.machine.glob(word) } else { vec![word.to_owned()] } {
                if let Some((source, start)) = self.plan.include(&file, is_optional)
                    && self.plan.budget.enter()
                {
                    let list = format!("{} {file}", self.value("MAKEFILE_LIST"));
                    self.set("MAKEFILE_LIST", &list);
                    let outer = self.plan.budget.move_to(start);
                    self.read(&source);
                    self.plan.budget.move_to(outer);
                    self.plan.budget.leave();
                }
            }
        }
    }

    fn rule(&mut self, targets: &str, rest: &str) -> Option<usize> {
        let targets = self.expand(targets.trim_end_matches('&'));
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
        let place = self.plan.budget.place();
        self.recipes.push(command.into_iter().map(|command| (place.clone(), command.to_owned())).collect());
        let (targets, prerequisites) =
            as_pattern_rule(&targets, &prerequisites).unwrap_or((targets, prerequisites));
        for target in targets.split_whitespace() {
            if !self.plan.budget.spend(1 + prerequisites.len() / 16) {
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
            rule.place.get_or_insert_with(|| place.clone());
        }
        Some(recipe)
    }
}

/// The lines up to the `endef` that closes a `define`, which may hold others.
fn definition<'s>(lines: &mut impl Iterator<Item = (usize, &'s str)>) -> String {
    let mut depth = 1;
    let body = lines.map(|(_, line)| line).take_while(|line| {
        match line.split_whitespace().next() {
            Some("define") => depth += 1,
            Some("endef") => depth -= 1,
            _ => {}
        }
        depth > 0
    });
    body.collect::<Vec<_>>().join("\n")
}

/// The old suffix rule `.c.o:` means `%.o: %.c`.
fn as_pattern_rule(targets: &str, prerequisites: &str) -> Option<(String, String)> {
    let (from, to) = targets.trim().strip_prefix('.')?.split_once('.')?;
    let is_suffix = |text: &str| !text.is_empty() && text.chars().all(char::is_alphanumeric);
    (is_suffix(from) && is_suffix(to) && prerequisites.trim().is_empty())
        .then(|| (format!("%.{to}"), format!("%.{from}")))
}
