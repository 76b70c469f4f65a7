//! Adds and removes `[[always_allow]]` entries, and leaves the rest of the person's file as it is.

use std::fmt::Write as _;
use std::io::{self, ErrorKind};
use std::ops::Range;
use std::path::{Path, PathBuf};

use kingsentry_files::lock;
use kingsentry_hosts::Change;
use kingsentry_journal::seal_text;
use kingsentry_judge::{AlwaysAllow, Layer, Policy};
use kingsentry_messages::{Argument, Message, approval as say};
use serde_json::json;
use toml_edit::{Array, Document, DocumentMut, InlineTable, Item, Table, TableLike, TomlError, Value};

use crate::Home;
use crate::policy::{self, MAX_POLICY_BYTES};

const KEY: &str = "always_allow";
const BYTE_ORDER_MARK: &str = "\u{feff}";

#[derive(Debug, thiserror::Error)]
#[error("{}", self.message())]
pub struct PolicyEditError {
    file: PathBuf,
    cause: String,
}

impl PolicyEditError {
    pub fn message(&self) -> Message {
        say::policy_unchanged(self.file.display(), &self.cause)
    }
}

impl Home {
    /// The `[[always_allow]]` entries in force.
    pub fn allow_entries(&self) -> Vec<AlwaysAllow> {
        self.policy(self.user()).policy.always_allowed().to_vec()
    }

    pub(crate) fn add_allow_entries(&self, entries: &[AlwaysAllow]) -> Result<(), PolicyEditError> {
        let add = |text: &str, known: &[AlwaysAllow]| {
            let mut new = entries.iter().filter(|entry| !known.contains(entry));
            new.try_fold(text.to_owned(), |text, entry| with(&text, entry))
        };
        self.edit_policy(add).map(drop)
    }

    pub(crate) fn remove_allow_entry(&self, entry: &AlwaysAllow) -> Result<bool, PolicyEditError> {
        self.edit_policy(|text, _| without(text, entry))
    }

    /// Returns whether anything changed. A file that is broken, or would be, is left alone.
    fn edit_policy(
        &self,
        edit: impl FnOnce(&str, &[AlwaysAllow]) -> Result<String, TomlError>,
    ) -> Result<bool, PolicyEditError> {
        let path = self.policy_file();
        let edited = || {
            self.create()?;
            let _lock = lock::acquire(&self.state().join("policy.lock"))?;
            let before = match policy::read(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound => None,
                text => Some(text?),
            };
            let text = before.as_deref().unwrap_or_default();
            let (mark, body) =
                text.strip_prefix(BYTE_ORDER_MARK).map_or(("", text), |body| (BYTE_ORDER_MARK, body));
            let mut after =
                mark.to_owned() + &edit(body, &entries_in(text, self.user())?).map_err(io::Error::other)?;
            if after == text {
                return Ok(false);
            }
            if text.contains("\r\n") {
                after = after.replace("\r\n", "\n").replace('\n', "\r\n");
            }
            entries_in(&after, self.user())?;
            Change { path: path.clone(), before, after: Some(after) }
                .apply()
                .map_err(|error| io::Error::other(error.fault))?;
            Ok(true)
        };
        edited().map_err(|error: io::Error| PolicyEditError {
            file: path.clone(),
            cause: seal_text(error.to_string()),
        })
    }
}

fn entries_in(text: &str, home: &Path) -> io::Result<Vec<AlwaysAllow>> {
    if text.len() as u64 > MAX_POLICY_BYTES {
        return Err(io::Error::other(format!("it would be larger than {} KiB", MAX_POLICY_BYTES / 1024)));
    }
    let mut policy = Policy::default();
    policy.add(Layer::Personal, text, home, home).map_err(io::Error::other)?;
    Ok(policy.always_allowed().to_vec())
}

fn with(text: &str, entry: &AlwaysAllow) -> Result<String, TomlError> {
    let mut document: DocumentMut = text.parse()?;
    if let Some(inline) = inline_list(&mut document) {
        inline.push(InlineTable::from_iter(values(entry)?));
        return Ok(document.to_string());
    }
    let mut text = if text.trim().is_empty() { "version = 1\n".to_owned() } else { text.to_owned() };
    let gap = if text.ends_with('\n') { "\n" } else { "\n\n" };
    let _ = write!(text, "{gap}[[{KEY}]]\n{}", Table::from_iter(values(entry)?));
    Ok(text)
}

fn without(text: &str, entry: &AlwaysAllow) -> Result<String, TomlError> {
    let parsed = Document::parse(text)?;
    let mut rest = text.to_owned();
    if let Some(tables) = parsed.get(KEY).and_then(Item::as_array_of_tables) {
        let doomed: Vec<_> = tables.iter().filter(|table| is_entry(*table, entry)).collect();
        for lines in doomed.iter().rev().filter_map(|table| lines_of(table, text)) {
            rest.replace_range(lines, "");
        }
    } else {
        let mut document = parsed.into_mut();
        if let Some(inline) = inline_list(&mut document) {
            let count = inline.len();
            inline.retain(|value| value.as_inline_table().is_none_or(|table| !is_entry(table, entry)));
            if inline.len() < count {
                rest = document.to_string();
            }
        }
    }
    Ok(rest)
}

/// The table's own lines and the blank one above them. Comments around it are not its own.
fn lines_of(table: &Table, text: &str) -> Option<Range<usize>> {
    let last = table.iter().filter_map(|(_, value)| value.span()).map(|span| span.end).max()?;
    let end = text.get(last..)?.find('\n').map_or(text.len(), |newline| last + newline + 1);
    let above = text.get(..table.span()?.start)?.trim_end_matches([' ', '\t']);
    let blank =
        ["\r\n", "\n"].iter().find_map(|end| above.strip_suffix(end).filter(|rest| rest.ends_with('\n')));
    Some(blank.unwrap_or(above).len()..end)
}

/// The list, if the person wrote it as `always_allow = [...]`.
fn inline_list(document: &mut DocumentMut) -> Option<&mut Array> {
    document.as_table_mut().get_mut(KEY)?.as_array_mut()
}

/// An `entry` without an effect or a command also stands for the narrower ones that it covers.
fn is_entry(table: &dyn TableLike, entry: &AlwaysAllow) -> bool {
    let effect = table.get("effect").and_then(|item| json_of(&item.clone().into_value().ok()?));
    texts(entry).all(|(name, text)| table.get(name).and_then(Item::as_str) == Some(text))
        && entry.effect.as_ref().is_none_or(|wanted| effect == Some(json!(wanted)))
}

/// Quoted as in JSON, which keeps each on one line whatever the file's line endings.
fn values(entry: &AlwaysAllow) -> Result<Vec<(&'static str, Value)>, TomlError> {
    let texts = texts(entry).map(|(name, text)| (name, json!(text).to_string()));
    let effect = entry.effect.as_ref().map(|effect| ("effect", inline_table(effect)));
    texts.chain(effect).map(|(name, value)| Ok((name, value.parse()?))).collect()
}

fn texts(entry: &AlwaysAllow) -> impl Iterator<Item = (&'static str, &str)> {
    let project = entry.project.to_str().unwrap_or_default();
    let command = entry.command.as_deref().map(|command| ("command", command));
    [("rule", &*entry.rule), ("target", &*entry.target), ("project", project)].into_iter().chain(command)
}

fn inline_table(message: &Message) -> String {
    let arguments = message.arguments().iter().map(|argument| match argument {
        Argument::Text(text) => json!(text).to_string(),
        Argument::Message(message) => inline_table(message),
    });
    match arguments.collect::<Vec<_>>().join(", ") {
        none if none.is_empty() => format!("{{ id = {} }}", json!(message.id())),
        arguments => format!("{{ id = {}, arguments = [{arguments}] }}", json!(message.id())),
    }
}

/// The inverse of [`inline_table`], as far as JSON.
fn json_of(value: &Value) -> Option<serde_json::Value> {
    match value {
        Value::Array(items) => items.iter().map(json_of).collect(),
        Value::InlineTable(table) => {
            table.iter().map(|(name, value)| Some((name, json_of(value)?))).collect()
        }
        _ => value.as_str().map(Into::into),
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn entry(target: &str) -> AlwaysAllow {
        AlwaysAllow {
            rule: "git.discard".to_owned(),
            target: target.to_owned(),
            project: "/work/shop".into(),
            effect: Some(say::covers_effect(say::covers_command_alone(target))),
            command: Some(target.to_owned()),
        }
    }

    #[test]
    fn adding_and_removing_leaves_the_file_as_it_was() {
        let files = [
            "# only a comment\n",
            "\u{feff}preset = \"high\" # careful\r\n\r\n[paths]\r\nprotect = [\"data\"]\r\n# the end\r\n",
            "# mine\n[[always_allow]] # why\nrule = 'a.b'\ntarget = 't'\nproject = '/p'\n",
            "always_allow = [] # none yet\n",
        ];
        for file in files {
            let root = tempfile::tempdir().unwrap();
            let home = Home::new(root.path().to_owned(), root.path().to_owned());
            fs::write(home.policy_file(), file).unwrap();
            let entries = [entry("a \"b\"\\ ]]\n[paths]"), entry("源码")];

            home.add_allow_entries(&entries).unwrap();
            home.add_allow_entries(&entries).unwrap();
            assert!(home.allow_entries().ends_with(&entries) && home.allow_entries().len() <= 3, "{file}");
            assert!(entries.iter().rev().all(|entry| home.remove_allow_entry(entry).unwrap()));
            assert!(!home.remove_allow_entry(&entries[0]).unwrap());
            assert_eq!(fs::read_to_string(home.policy_file()).unwrap(), file);
        }
    }

    #[test]
    fn a_broken_file_is_left_alone() {
        let root = tempfile::tempdir().unwrap();
        let home = Home::new(root.path().to_owned(), root.path().to_owned());
        fs::write(home.policy_file(), "\npreset = \"loose\"").unwrap();
        assert!(home.add_allow_entries(&[entry("a")]).unwrap_err().to_string().contains("line 2"));
        assert_eq!(fs::read_to_string(home.policy_file()).unwrap(), "\npreset = \"loose\"");
    }
}
