//! `SKILL.md`: Markdown under a YAML front matter that gives the skill's name and description.

use std::fmt::Write as _;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{entries, name_of};

pub(super) const DOCUMENT: &str = "SKILL.md";
const FENCE: &str = "---";
/// Engines refuse a longer one.
pub(super) const MAX_DESCRIPTION_CHARACTERS: usize = 1024;
/// Codex skips a skill with a longer one in silence.
pub(super) const MAX_NAME_CHARACTERS: usize = 64;

/// The document of the skill in `folder`, in whatever letter case. `None` if it is no skill.
pub(super) fn find(folder: &Path) -> Option<PathBuf> {
    // Capitals sort first.
    entries(folder).ok()?.into_iter().find(|path| name_of(path).eq_ignore_ascii_case(DOCUMENT))
}

#[derive(Debug)]
pub(super) struct Document {
    front_matter: Vec<String>,
    pub(super) body: String,
}

impl Document {
    pub(super) fn parse(text: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let mut lines = text.trim_start().split_inclusive('\n');
        let is_fence = |line: &str| line.trim_end() == FENCE;
        if lines.next().is_some_and(is_fence) && lines.clone().any(is_fence) {
            let front_matter: Vec<_> = lines.by_ref().take_while(|line| !is_fence(line)).collect();
            return Self { front_matter: mended(&front_matter), body: lines.collect() };
        }
        Self { front_matter: Vec::new(), body: text }
    }

    pub(super) fn name(&self) -> Option<String> {
        self.value("name")
    }

    /// From the front matter, or else the body's first line.
    pub(super) fn description(&self) -> String {
        let first_line = || {
            let mut lines = self.body.lines().map(|line| line.trim_start_matches('#').trim());
            lines.find(|line| !line.is_empty()).unwrap_or_default().to_owned()
        };
        let description = self.value("description").unwrap_or_else(first_line);
        description.chars().take(MAX_DESCRIPTION_CHARACTERS).collect()
    }

    /// The text, with the two fields without which some engines skip a skill in silence.
    pub(super) fn completed(mut self, name: &str) -> String {
        let mut added = String::new();
        for (key, value) in [("name", name.to_owned()), ("description", self.description())] {
            if self.value(key).is_none() {
                self.front_matter.retain(|line| after_key(line, key).is_none());
                // A JSON string is a YAML string too.
                let _ = writeln!(added, "{key}: {}", Value::from(value));
            }
        }
        format!("{FENCE}\n{added}{}{FENCE}\n{}", self.front_matter.concat(), self.body)
    }

    /// With no front matter but `description`.
    pub(super) fn described(body: String, description: &str) -> Self {
        Self { front_matter: vec![format!("description: {}\n", Value::from(description))], body }
    }

    /// A field's text on one line. It is for showing: engines read the YAML itself.
    fn value(&self, key: &str) -> Option<String> {
        let mut lines = self.front_matter.iter();
        let first = lines.find_map(|line| after_key(line, key))?.trim();
        let first = if first.starts_with(['>', '|']) { "" } else { first };
        let rest = lines.take_while(|line| line.starts_with(char::is_whitespace)).map(String::as_str);
        let text =
            [first].into_iter().chain(rest).flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ");
        let single_quoted = || Some(text.strip_prefix('\'')?.strip_suffix('\'')?.replace("''", "'"));
        let text = serde_json::from_str(&text).ok().or_else(single_quoted).unwrap_or(text);
        (!text.is_empty()).then_some(text)
    }
}

/// Quotes each value that only looks like YAML, as in `description: Use when: asked`. Engines differ in
/// which of those they forgive, and skip the skill in silence for the rest.
fn mended(lines: &[&str]) -> Vec<String> {
    let mut mended = Vec::new();
    for field in lines.chunk_by(|_, next| next.starts_with(char::is_whitespace)) {
        let whole = field.concat();
        match whole.split_once(": ").filter(|(key, value)| is_broken(key, value)) {
            Some((key, value)) => {
                let value = value.split_whitespace().collect::<Vec<_>>().join(" ");
                mended.push(format!("{key}: {}\n", Value::from(value)));
            }
            None => mended.extend(field.iter().map(|&line| line.to_owned())),
        }
    }
    mended
}

fn is_broken(key: &str, value: &str) -> bool {
    let is_key = key.chars().all(|letter| letter.is_alphanumeric() || "-_".contains(letter));
    let is_block = value.trim_start_matches(' ').starts_with(['\n', '#', '>', '|', '&']);
    let uncommented = value.split(" #").next().unwrap_or(value);
    is_key && !is_block && !is_one_value(value.trim()) && !is_one_value(uncommented.trim())
}

fn is_one_value(text: &str) -> bool {
    let is_quoted = |quote: char, escaped: &str| {
        let inside = text.strip_prefix(quote).and_then(|rest| rest.strip_suffix(quote));
        inside.is_some_and(|inside| !inside.replace(escaped, "").contains(quote))
    };
    let mut depths = text.chars().scan(0, |depth, letter| {
        *depth += i32::from("[{".contains(letter)) - i32::from("]}".contains(letter));
        Some(*depth)
    });
    match text.chars().next() {
        Some('"') => is_quoted('"', "\\\""),
        Some('\'') => is_quoted('\'', "''"),
        Some('[' | '{') => depths.any(|depth| depth == 0) && depths.next().is_none(),
        Some('`' | '@' | '%' | '*') => false,
        _ => !text.split_whitespace().any(|word| word.ends_with(':')),
    }
}

fn after_key<'a>(line: &'a str, key: &str) -> Option<&'a str> {
    let (before, after) = line.split_once(':')?;
    (before.trim_end().trim_matches(['"', '\'']) == key).then_some(after)
}
