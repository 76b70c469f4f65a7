//! Reads a justfile into variables, settings and recipes.

use std::rc::Rc;

use super::expressions::{TRIPLE_QUOTES, Words};
use super::{Just, Recipe};
use crate::{Cause, paths};

impl Just<'_> {
    /// `folder` holds the file, and what it imports is found from there.
    pub(super) fn read(&mut self, source: &str, folder: &str) {
        let Some(source) = self.plan.budget.admit(source) else { return };
        let mut lines = (1..).zip(source.lines()).peekable();
        let mut attributes = String::new();
        while let Some((number, line)) = lines.next()
            && self.plan.budget.spend(1)
        {
            let value =
                line.split_once(":=").filter(|_| !line.starts_with('#')).unwrap_or_default().1.trim_start();
            let quote = TRIPLE_QUOTES.into_iter().chain(["'", "\""]).find(|quote| value.starts_with(quote));
            let mut open_quote = quote.filter(|quote| value.matches(quote).count() == 1);
            let mut further = Vec::new();
            while let Some((_, next)) = lines.next_if(|(_, next)| {
                open_quote.is_some() || next.is_empty() || next.starts_with([' ', '\t', '}', ')', ']'])
            }) {
                open_quote.take_if(|quote| next.contains(*quote));
                further.push(next);
            }
            self.plan.budget.move_to_line(number);
            if line.starts_with('[') {
                attributes.push_str(line);
            } else if !line.starts_with('#') && !line.trim().is_empty() {
                self.item(line, &further, &std::mem::take(&mut attributes), folder);
            }
        }
    }

    fn item(&mut self, line: &str, further: &[&str], attributes: &str, folder: &str) {
        let mut words = Words::new(line);
        words.eat("@");
        let (first, signature) = (words.take(), words.rest());
        let second = words.take();
        let definition =
            || format!("{}\n{}", line.split_once(":=").unwrap_or_default().1, further.join("\n"));
        match (first, second, words.take()) {
            (name, ":=", _) => _ = self.definitions.insert(name.to_owned(), definition()),
            (keyword @ ("export" | "eager"), name, ":=") => {
                self.exported.extend((keyword == "export").then(|| name.to_owned()));
                self.definitions.insert(name.to_owned(), definition());
            }
            ("alias", name, ":=") => _ = self.aliases.insert(name.to_owned(), words.rest().trim().to_owned()),
            ("set", setting, ":=" | "") if setting != ":" => {
                if words.peek() != "false" {
                    self.settings.insert(setting.to_owned(), strings(&definition()));
                }
            }
            ("unexport", _, "") => {}
            ("import", ..) if !line.contains(':') => self.import(signature, folder),
            ("mod", ..) if !line.contains(':') => self.module(signature, folder),
            (name, ..) if line.contains(':') => self.recipe(name, signature, further, attributes),
            _ => self.plan.budget.skip(Cause::Syntax),
        }
    }

    fn import(&mut self, line: &str, folder: &str) {
        let mut words = Words::new(line);
        let is_optional = words.eat("?");
        let path = paths::resolve(folder, &self.expression(&mut words));
        if let Some((source, start)) = self.plan.include(&path, is_optional)
            && self.plan.budget.enter()
        {
            let outer = self.plan.budget.move_to(start);
            self.read(&source, &paths::parent(&path));
            self.plan.budget.move_to(outer);
            self.plan.budget.leave();
        }
    }

    fn module(&mut self, line: &str, folder: &str) {
        let mut words = Words::new(line);
        words.eat("?");
        let name = words.take();
        let path = if words.peek().is_empty() { name.to_owned() } else { self.expression(&mut words) };
        self.modules.insert(name.to_owned(), paths::resolve(folder, &path));
    }

    fn recipe(&mut self, name: &str, signature: &str, body: &[&str], attributes: &str) {
        let has = |word| attributes.split(|it: char| !it.is_alphabetic()).any(|attribute| attribute == word);
        if has("windows") && !["linux", "macos", "unix"].into_iter().any(has) {
            return;
        }
        let argument = |name| Some(strings(attributes.split_once(name)?.1.split([')', ']']).next()?));
        let recipe = Recipe {
            signature: signature.to_owned(),
            body: dedented(body),
            directory: argument("working-directory").map(|it| it.concat()),
            interpreter: argument("script").filter(|_| has("script")),
            place: self.plan.budget.place(),
        };
        if self.default.is_none() || has("default") {
            self.default = Some(name.to_owned());
        }
        // A name may have a recipe for each system.
        self.recipes.entry(name.to_owned()).or_default().push(Rc::new(recipe));
    }
}

/// The string literals in a setting or an attribute.
fn strings(text: &str) -> Vec<String> {
    text.split(['"', '\'']).skip(1).step_by(2).map(String::from).collect()
}

fn dedented(lines: &[&str]) -> Vec<String> {
    let mut lines = lines.iter().filter(|line| !line.trim().is_empty()).peekable();
    let indent = lines.peek().and_then(|first| first.strip_suffix(first.trim_start())).unwrap_or_default();
    lines.map(|line| line.strip_prefix(indent).unwrap_or(line).to_owned()).collect()
}
