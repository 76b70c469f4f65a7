//! The commands of an environment in a `tox.ini`.

use std::cell::Cell;

use kingsentry_shell::{Hole, quote};
use serde_json::{Value, json};

use crate::Cause;

/// How many groups such as `{a,b}` a heading may have.
const MAX_GROUPS: usize = 3;

/// Settings may refer to each other without end.
const MAX_SUBSTITUTIONS: usize = 128;

/// A line of a setting's value.
struct Line<'t> {
    section: &'t str,
    key: &'t str,
    text: &'t str,
}

struct Environment<'t> {
    name: &'t str,
    lines: Vec<Line<'t>>,
    /// Those after `--`, as shell text.
    arguments: &'t str,
    substitutions: Cell<usize>,
}

/// The environment `name` as a task, with its substitutions made. `root` is the file's folder.
pub(super) fn task(source: &str, root: &str, name: &str, arguments: &str) -> Result<Value, Cause> {
    let source = source.trim_start_matches('\u{FEFF}').replace("\\\r\n", " ").replace("\\\n", " ");
    let environment = Environment { name, lines: lines(&source), arguments, substitutions: Cell::new(0) };
    let settings = ["commands_pre", "commands", "commands_post"].map(|key| environment.setting(&[key]));
    let commands = environment.filled(&settings.join("\n"), &quote(root));
    // A leading dash or bang only says that the command may fail.
    let commands = commands.lines().map(|line| line.trim_start_matches(['-', '!', ' ']));
    let directory = environment.filled(&environment.setting(&["changedir", "change_dir"]), root);
    if environment.substitutions.get() > MAX_SUBSTITUTIONS {
        return Err(Cause::Steps);
    }
    let commands: Vec<_> = commands.filter(|line| !line.is_empty()).collect();
    Ok(if commands.is_empty() {
        Value::Null
    } else {
        json!({ "cwd": directory.lines().next(), "run": commands })
    })
}

fn lines(source: &str) -> Vec<Line<'_>> {
    let (mut lines, mut section, mut key) = (Vec::new(), "", "");
    for line in source.lines().filter(|line| !line.trim().is_empty() && !line.trim().starts_with(['#', ';']))
    {
        // An indented line goes on with the setting above it.
        let mut text = line;
        if let Some(heading) = line.strip_prefix('[') {
            (section, key) = (heading.split(']').next().unwrap_or_default(), "");
        } else if !line.starts_with([' ', '\t']) {
            (key, text) = line.split_once('=').unwrap_or_default();
        }
        lines.push(Line { section, key: key.trim(), text: text.trim() });
    }
    lines
}

impl Environment<'_> {
    /// The environment's own value, or else that of `[testenv]`.
    fn setting(&self, keys: &[&str]) -> String {
        let is_own = |section: &str| section.strip_prefix("testenv:").is_some_and(|it| spells(it, self.name));
        self.value(is_own, keys)
            .or_else(|| self.value(|section| section == "testenv", keys))
            .unwrap_or_default()
    }

    fn value(&self, is_section: impl Fn(&str) -> bool, keys: &[&str]) -> Option<String> {
        let mut lines =
            self.lines.iter().filter(|line| keys.contains(&line.key) && is_section(line.section)).peekable();
        lines.peek()?;
        let texts = lines.filter_map(|line| self.unconditional(line.text)).filter(|text| !text.is_empty());
        Some(texts.collect::<Vec<_>>().join("\n"))
    }

    /// A line such as `docs,py-!slow: TEXT` is only for environments with those parts in their names.
    fn unconditional<'l>(&self, line: &'l str) -> Option<&'l str> {
        let is_condition = |text: &str| text.chars().all(|it| it.is_alphanumeric() || "_.-,!{}".contains(it));
        let Some((condition, text)) = line.split_once(": ").filter(|(start, _)| is_condition(start)) else {
            return Some(line);
        };
        let has = |factor: &str| {
            self.name.split('-').any(|part| part == factor.trim_start_matches('!')) != factor.starts_with('!')
        };
        (condition.contains('{') || condition.split(',').any(|all| all.split('-').all(has))).then_some(text)
    }

    fn filled(&self, mut text: &str, root: &str) -> String {
        let mut filled = String::new();
        while let Some((before, inside, after)) = first_braces(text) {
            filled += before;
            self.substitutions.update(|count| count + 1);
            if self.substitutions.get() > MAX_SUBSTITUTIONS {
                return filled;
            }
            filled += &self.substitution(inside, root);
            text = after;
        }
        filled + text
    }

    fn substitution(&self, inside: &str, root: &str) -> String {
        if let Some((section, key)) = inside.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            return self.filled(&self.value(|it| it == section, &[key]).unwrap_or_default(), root);
        }
        let (name, default) = inside.split_once(':').unwrap_or((inside, ""));
        match name.replace('_', "").as_str() {
            "posargs" if self.arguments.is_empty() => self.filled(default, root),
            "posargs" => self.arguments.to_owned(),
            "toxinidir" | "toxroot" => root.to_owned(),
            "envname" => self.name.to_owned(),
            "envpython" => "python".to_owned(),
            "/" => "/".to_owned(),
            folder @ ("envdir" | "envtmpdir" | "envlogdir" | "toxworkdir" | "workdir" | "tempdir") => {
                format!("{root}/.tox/{folder}")
            }
            _ => Hole::Unknown.text(),
        }
    }
}

/// What is before, in and after the first pair of braces, which may hold others.
fn first_braces(text: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_once('{')?;
    let mut depth = 1;
    let end = rest.find(|character| {
        depth += i32::from(character == '{') - i32::from(character == '}');
        depth == 0
    })?;
    Some((before, rest.get(..end)?, rest.get(end + 1..)?))
}

/// Whether a heading such as `py{38,39}-lint` stands for `name`.
fn spells(heading: &str, name: &str) -> bool {
    let Some((before, choices, after)) = first_braces(heading) else { return heading == name };
    let Some(name) = name.strip_prefix(before).filter(|_| heading.matches('{').count() <= MAX_GROUPS) else {
        return false;
    };
    choices
        .split(',')
        .take(16)
        .filter_map(|choice| name.strip_prefix(choice.trim()))
        .any(|rest| spells(after, rest))
}
