//! Stores a value without the secrets in the file names that it holds, for `#[serde(with)]`.
//!
//! Such a name is stored as its digest. Loading finds the name again in its folder, so the guard
//! remembers the file for as long as it is there.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt as _;
use std::path::{Path, PathBuf};

use kingsentry_scan::redact;
use serde::de::{DeserializeOwned, Error as _};
use serde::ser::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use super::digest;

const HIDDEN: &str = "[hidden name ";

pub(super) fn serialize<S: Serializer>(value: &impl Serialize, serializer: S) -> Result<S::Ok, S::Error> {
    let mut value = serde_json::to_value(value).map_err(S::Error::custom)?;
    change_texts(&mut value, hide);
    value.serialize(serializer)
}

pub(super) fn deserialize<'de, T: DeserializeOwned, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
    let mut value = Value::deserialize(from)?;
    change_texts(&mut value, restore);
    serde_json::from_value(value).map_err(D::Error::custom)
}

fn change_texts(value: &mut Value, change: fn(&mut String)) {
    match value {
        Value::String(text) => change(text),
        Value::Array(items) => items.iter_mut().for_each(|item| change_texts(item, change)),
        Value::Object(members) => members.values_mut().for_each(|member| change_texts(member, change)),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

/// A secret may have slashes of its own, so every name from its start on is hidden.
fn hide(text: &mut String) {
    let redacted = redact(text);
    if redacted == *text {
        return;
    }
    if !text.starts_with('/') {
        *text = redacted.into_owned();
        return;
    }
    let plain = text.split('/').zip(redacted.split('/')).take_while(|(name, shown)| name == shown).count();
    let names = text.split('/').enumerate().map(|(position, name)| {
        if position < plain || name.starts_with(HIDDEN) { name.to_owned() } else { stand_in(name.as_ref()) }
    });
    *text = names.collect::<Vec<_>>().join("/");
}

fn restore(text: &mut String) {
    if !text.starts_with('/') || !text.contains(HIDDEN) {
        return;
    }
    let mut path = PathBuf::from("/");
    for name in text.split('/') {
        let real = name.starts_with(HIDDEN).then(|| real_name(&path, name)).flatten();
        path.push(real.unwrap_or_else(|| name.into()));
    }
    *text = path.to_string_lossy().into_owned();
}

fn stand_in(name: &OsStr) -> String {
    format!("{HIDDEN}{}]", digest(&[name.as_bytes()]))
}

fn real_name(folder: &Path, hidden: &str) -> Option<OsString> {
    fs::read_dir(folder).ok()?.flatten().map(|entry| entry.file_name()).find(|name| stand_in(name) == hidden)
}
