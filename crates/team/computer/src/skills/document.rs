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
            let front_matter = lines.by_ref().take_while(|line| !is_fence(line)).map(String::from).collect();
            return Self { front_matter: mended(front_matter), body: lines.collect() };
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
        // Some other field may be past repair.
        let own = || fields(&self.front_matter).find_map(|field| yaml(&field)?.get(key).cloned());
        let text = match yaml(&self.front_matter.concat()).map_or_else(own, |all| all.get(key).cloned())? {
            Value::Null => return None,
            Value::String(text) => text,
            other => other.to_string(),
        };
        Some(on_one_line(&text)).filter(|text| !text.is_empty())
    }
}

/// `None` if `text` is not valid YAML.
fn yaml(text: &str) -> Option<Value> {
    serde_saphyr::from_str_with_options(text, serde_saphyr::options! { strict_booleans: true }).ok()
}

/// Each line that is not indented, with those below it that are.
fn fields(lines: &[String]) -> impl Iterator<Item = String> {
    lines.chunk_by(|_, next| next.starts_with(char::is_whitespace)).map(<[String]>::concat)
}

fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Quotes each value that only looks like YAML, as in `description: Use when: asked`. Engines differ in
/// which of those they forgive, and skip the skill in silence for the rest.
fn mended(lines: Vec<String>) -> Vec<String> {
    if yaml(&lines.concat()).is_some() {
        return lines;
    }
    let is_key = |key: &str| key.chars().all(|letter| letter.is_alphanumeric() || "-_".contains(letter));
    let mend = |field: String| match field.split_once(": ") {
        Some((key, value)) if is_key(key) && yaml(&field).is_none() => {
            format!("{key}: {}\n", Value::from(on_one_line(value)))
        }
        _ => field,
    };
    fields(&lines).map(mend).collect()
}

fn after_key<'a>(line: &'a str, key: &str) -> Option<&'a str> {
    let (before, after) = line.split_once(':')?;
    (before.trim_end().trim_matches(['"', '\'']) == key).then_some(after)
}
