//! Methods of text, and formatting.

use std::rc::Rc;

use kingsentry_shell::Hole;

use super::operators::any;
use super::{Arguments, Evaluator, Value};
use crate::Language;
use crate::budget::MAX_TEXT;

/// Text with more pieces than this is data, not a list of things to act on.
const MAX_PIECES: usize = 2000;

impl Evaluator<'_> {
    pub(crate) fn text_method(&mut self, text: &Rc<str>, name: &str, arguments: &Arguments) -> Option<Value> {
        self.budget.spend_on(text);
        let owner = Value::Text(text.clone());
        let first = arguments.positional.first();
        Some(match name {
            "toString" if first.and_then(Value::known_text).is_some_and(|it| !it.starts_with("utf")) => {
                Value::derived(text)
            }
            "toString" | "to_s" | "decode" | "encode" | "freeze" | "dup" | "read" | "getvalue" => owner,
            "strip" | "trim" | "chomp" if first.is_none() => Value::text(text.trim()),
            "rstrip" | "trimEnd" => Value::text(match first {
                Some(unwanted) => {
                    let unwanted = self.text(unwanted);
                    text.trim_end_matches(|end| unwanted.chars().take(16).any(|it| it == end))
                }
                None => text.trim_end(),
            }),
            "lower" | "toLowerCase" | "downcase" => Value::text(&text.to_lowercase()),
            "upper" | "toUpperCase" | "upcase" => Value::text(&text.to_uppercase()),
            "startswith" | "startsWith" | "start_with?" => {
                self.affixed(text, arguments, |it, end| it.starts_with(end))
            }
            "endswith" | "endsWith" | "end_with?" => {
                self.affixed(text, arguments, |it, end| it.ends_with(end))
            }
            "includes" | "include?" => self.contains(&owner, first?).into(),
            "match?" => self.matches(&owner, first?).into(),
            "match" if self.matches(&owner, first?) == Some(false) => Value::Nothing,
            "join" => {
                let items = self.elements(first?).0;
                Value::text(&self.joined(&items, text))
            }
            "format" => self.format(text, arguments),
            "replace" | "replaceAll" | "gsub" | "sub" => self.replace(text, name, arguments)?,
            "slice" | "substring" | "substr" => self.slice_by(&owner, arguments),
            "splitlines" | "lines" => self.pieces(text, text.lines()),
            "readlines" => self.pieces(text, text.split_inclusive('\n')),
            "split" | "partition" => self.split(text, name, arguments),
            "pipe" => {
                self.emit(first?, text);
                first?.clone()
            }
            "items" | "entries" => self.entries(&owner, name),
            _ => return None,
        })
    }

    fn affixed(&self, text: &str, arguments: &Arguments, has: fn(&str, &str) -> bool) -> Value {
        let answers = self.flattened(&arguments.positional).into_iter().map(|affix| {
            let affix = self.text(&affix);
            (self.budget.spend_on(text) && !Hole::any_in(text) && !Hole::any_in(&affix))
                .then(|| has(text, &affix))
        });
        any(answers).into()
    }

    fn replace(&self, text: &str, name: &str, arguments: &Arguments) -> Option<Value> {
        let [Value::Text(old), Value::Text(new)] = arguments.positional.as_slice() else { return None };
        if old.is_empty() || Hole::any_in(old) || text.matches(&**old).count() * new.len() > MAX_TEXT {
            return None;
        }
        let once = name == "sub" || name == "replace" && self.program.language == Language::JavaScript;
        let replaced = text.replacen(&**old, new, if once { 1 } else { usize::MAX });
        self.budget.spend_on(&replaced);
        Some(Value::text(&replaced))
    }

    fn split(&mut self, text: &str, name: &str, arguments: &Arguments) -> Value {
        let separator = match arguments.positional.first() {
            None => return self.pieces(text, text.split_whitespace()),
            Some(Value::Pattern(pattern)) if pattern.ends_with("\\n") => "\n",
            Some(Value::Pattern(pattern)) if &**pattern == "=" => "=",
            Some(separator) => separator.known_text().unwrap_or_default(),
        };
        match arguments.positional.get(1) {
            // In `NAME=value` the name is no secret.
            _ if separator == "=" && Hole::any_in(text) => {
                self.heap.list(vec![Value::unknown(), Value::derived(text)], false)
            }
            _ if separator.is_empty() || name == "partition" => Value::derived(text),
            Some(Value::Number(1)) if self.program.language == Language::Python => {
                self.pieces(text, text.splitn(2, separator))
            }
            _ => self.pieces(text, text.split(separator)),
        }
    }

    fn pieces<'t>(&mut self, text: &str, pieces: impl Iterator<Item = &'t str>) -> Value {
        let pieces: Vec<_> = pieces.take(MAX_PIECES + 1).map(Value::text).collect();
        self.budget.spend(pieces.len() / 4);
        match pieces.len() {
            ..=MAX_PIECES if !Hole::any_in(text) => self.heap.list(pieces, true),
            2..=MAX_PIECES => self.heap.list(pieces, false),
            _ => Value::derived(text),
        }
    }

    /// Python's `"{} {name}".format(...)`.
    fn format(&self, template: &str, arguments: &Arguments) -> Value {
        let mut parts = template.split('{');
        let mut text = parts.next().unwrap_or_default().to_owned();
        let mut unnamed = arguments.positional.iter();
        for part in parts.take_while(|_| self.budget.spend(1 + arguments.named.len())) {
            let (field, after) = part.split_once('}').unwrap_or(("?", part));
            let value = match field.split([':', '!']).next().unwrap_or_default() {
                "" => unnamed.next(),
                name => name
                    .parse()
                    .map_or_else(|_| arguments.named(name), |at: usize| arguments.positional.get(at)),
            };
            text.push_str(&self.text(&value.cloned().unwrap_or_else(|| self.derived(arguments.values()))));
            text.push_str(after);
        }
        Value::text(&text)
    }

    /// `"%s %d" % values`.
    pub(crate) fn printf(&self, template: &str, values: &[Value]) -> Value {
        self.budget.spend_on(template);
        let mut values = values.iter();
        let mut text = String::new();
        let mut rest = template;
        while let Some((before, after)) = rest.split_once('%') {
            text.push_str(before);
            let mut conversion =
                after.trim_start_matches(|flag: char| flag.is_ascii_digit() || "-+.".contains(flag)).chars();
            match conversion.next() {
                Some('%') => text.push('%'),
                _ => text.push_str(&self.text(&values.next().cloned().unwrap_or_else(Value::unknown))),
            }
            rest = conversion.as_str();
        }
        Value::text(&(text + rest + &self.joined(values, " ")))
    }
}
