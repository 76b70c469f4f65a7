//! Codex skips a hook without a word until `config.toml` holds its hash under its position.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use kingsentry_messages::hooks as say;
use serde_json::{Value, json};

use super::SETTINGS_FILE;
use super::state::{Fate, States};
use crate::config::jsonc::Document;
use crate::config::text::{CREATED_NOTE, unless_created};
use crate::config::{read, read_json};
use crate::dialect::settings::{Entry, entries};
use crate::notes::digest;
use crate::readiness::Problem;
use crate::{Change, ConfigError, Fault, Host};

/// What stands for the file in the key of a hook that comes from `-c`.
const FLAGS: &str = "/<session-flags>/config.toml";
const DEFAULT_TIMEOUT_SECONDS: u64 = 600;

/// The change to `config.toml` that trusts our hooks as they are after `hooks`, and no others of
/// ours. A hook of the person's that moves up takes its trust along.
pub(super) fn following(hooks: &Change) -> Result<Change, ConfigError> {
    let path = hooks.path.with_file_name(SETTINGS_FILE);
    let edit = read(&path).and_then(|before| Ok((edited(before.as_deref(), hooks)?, before)));
    match edit {
        Ok((after, before)) => Ok(Change { path, before, after }),
        Err(fault) => Err(ConfigError { path, fault }),
    }
}

fn edited(text: Option<&str>, hooks: &Change) -> Result<Option<String>, Fault> {
    let parse =
        |text: &Option<String>| Document::parse(text.as_deref().unwrap_or_default()).map(|it| it.value());
    let (old, new) = (parse(&hooks.before)?, parse(&hooks.after)?);
    let (mut wanted, mut moves, mut vacated) = (Vec::new(), BTreeMap::new(), BTreeSet::new());
    for file in spellings(&hooks.path) {
        wanted.extend(ours(&new).map(|entry| (key(&file, entry), hash(entry))));
        moves.extend(theirs(&old).zip(theirs(&new)).map(|(old, new)| (key(&file, old), key(&file, new))));
        vacated.extend(entries(&old).chain(entries(&new)).map(|entry| key(&file, entry)));
    }
    let our_hashes: BTreeSet<_> = ours(&old).map(hash).collect();

    let states = States::parse(text.unwrap_or(CREATED_NOTE))?;
    if hooks.is_empty() && wanted.iter().all(|(key, hash)| states.trusts(key, hash)) {
        return Ok(text.map(str::to_owned));
    }
    let fate = |key: &str, hash: Option<&str>| match moves.get(key) {
        _ if hash.is_some_and(|hash| our_hashes.contains(hash)) => Fate::Removed,
        Some(new_key) if new_key != key => Fate::Renamed(new_key.clone()),
        None if vacated.contains(key) => Fate::Removed,
        Some(_) | None => Fate::Kept,
    };
    let edited = states.edited(fate, &wanted)?;
    Ok(if wanted.is_empty() { unless_created(edited) } else { Some(edited) })
}

pub(super) fn problem(hooks_file: &Path) -> Option<Problem> {
    let path = hooks_file.with_file_name(SETTINGS_FILE);
    let (hooks, files) = (read_json(hooks_file), spellings(hooks_file));
    let distrusted = read(&path).and_then(|text| {
        let states = States::parse(text.as_deref().unwrap_or_default())?;
        let is_trusted =
            |entry: &Entry<'_>| files.iter().any(|file| states.trusts(&key(file, *entry), &hash(*entry)));
        Ok(ours(&hooks).filter(|entry| !is_trusted(entry)).map(|entry| entry.event).collect::<Vec<_>>())
    });
    match distrusted {
        Ok(events) if events.is_empty() => None,
        Ok(events) => Some(Problem::needs_set_up(Host::Codex, say::codex_distrusts(events.join(", ")))),
        Err(fault) => Some(Problem::in_file(
            &path,
            say::unreadable(ConfigError { path: path.clone(), fault }.to_string()),
        )),
    }
}

/// The value of `hooks.state` that trusts `attached`, and rests the hooks that set-up put among
/// `installed`: they would judge each call a second time.
pub(super) fn for_one_run(attached: &Value, installed_file: &Path, installed: &Value) -> Value {
    let trusted = entries(attached)
        .map(|entry| (key(Path::new(FLAGS), entry), json!({ "trusted_hash": hash(entry), "enabled": true })));
    let files = spellings(installed_file);
    let resting = files.iter().flat_map(|file| ours(installed).map(|entry| key(file, entry)));
    trusted.chain(resting.map(|key| (key, json!({ "enabled": false })))).collect()
}

fn ours(hooks: &Value) -> impl Iterator<Item = Entry<'_>> {
    entries(hooks).filter(|entry| entry.is_ours(Host::Codex))
}

fn theirs(hooks: &Value) -> impl Iterator<Item = Entry<'_>> {
    entries(hooks).filter(|entry| !entry.is_ours(Host::Codex))
}

/// Codex resolves links in `CODEX_HOME`, and not in the default folder.
fn spellings(file: &Path) -> BTreeSet<PathBuf> {
    let resolved = file
        .ancestors()
        .skip(1)
        .find_map(|folder| Some(folder.canonicalize().ok()?.join(file.strip_prefix(folder).ok()?)));
    resolved.into_iter().chain([file.components().collect()]).collect()
}

fn key(file: &Path, entry: Entry<'_>) -> String {
    format!("{}:{}:{}:{}", file.display(), snake_case(entry.event), entry.group_index, entry.index)
}

fn hash(entry: Entry<'_>) -> String {
    let field = |key| entry.handler.get(key).cloned();
    let handler = [
        ("async", field("async").or(Some(false.into()))),
        ("command", field("command")),
        ("onFailure", field("onFailure")),
        ("statusMessage", field("statusMessage")),
        ("timeout", field("timeout").or(Some(DEFAULT_TIMEOUT_SECONDS.into()))),
        ("type", field("type")),
    ];
    let identity = [
        ("event_name", Some(snake_case(entry.event).into())),
        ("hooks", Some(json!([given(handler)]))),
        ("matcher", entry.group.get("matcher").cloned()),
    ];
    format!("sha256:{}", digest(&given(identity).to_string()))
}

/// An object of the `members` that have a value. The hash needs them in alphabetical order.
fn given<const N: usize>(members: [(&str, Option<Value>); N]) -> Value {
    members.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
}

fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for character in name.chars() {
        if character.is_ascii_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.push(character.to_ascii_lowercase());
    }
    snake
}
