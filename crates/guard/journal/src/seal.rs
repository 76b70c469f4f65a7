//! Makes a record fit to keep: no secret in it, and of bounded size.

use std::cmp::Reverse;
use std::mem;
use std::ops::Deref;

use kingsentry_scan::{is_secret_name, seal_in_place, seal_text};
use serde_json::{Map, Value};

use crate::Record;

/// The most that is kept of a payload's names and values together.
const MAX_PAYLOAD_BYTES: usize = 32 * 1024;
/// No one member may crowd its siblings out of the payload.
const MAX_MEMBER_BYTES: usize = MAX_PAYLOAD_BYTES / 2;
const MAX_PAYLOAD_DEPTH: usize = 16;
/// The most effects, rules or problems that a record lists, and the most losses of one effect.
pub const MAX_LISTED: usize = 32;
/// What a value costs beside its text, so that a million empty ones are not free.
const VALUE_OVERHEAD: usize = 8;
const CUT: &str = "[cut]";

/// A record that has been redacted and cut to size. The journal takes no other kind.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sealed(Record);

impl Deref for Sealed {
    type Target = Record;

    fn deref(&self) -> &Record {
        &self.0
    }
}

impl Record {
    pub fn seal(mut self) -> Sealed {
        if self.effects.len() > MAX_LISTED {
            self.effects.sort_by_key(|effect| Reverse(effect.ruling.as_ref().map(|ruling| ruling.verdict)));
        }
        self.effects.truncate(MAX_LISTED);
        self.rules.truncate(MAX_LISTED);
        self.problems.truncate(MAX_LISTED);
        [&mut self.host, &mut self.session, &mut self.directory, &mut self.event]
            .into_iter()
            .chain([&mut self.tool, &mut self.command, &mut self.reason].into_iter().flatten())
            .chain(&mut self.rules)
            .chain(&mut self.problems)
            .for_each(seal_in_place);
        self.remark.iter_mut().for_each(|remark| remark.edit_texts(&mut seal_in_place));
        for effect in &mut self.effects {
            effect.losses.truncate(MAX_LISTED);
            effect.edit_texts(seal_in_place);
        }
        seal_value(&mut self.payload, MAX_PAYLOAD_BYTES, MAX_PAYLOAD_DEPTH);
        Sealed(self)
    }
}

/// Returns how much of `room` the value now takes.
fn seal_value(value: &mut Value, room: usize, depth: usize) -> usize {
    let size = match value {
        Value::Array(_) | Value::Object(_) if depth == 0 => {
            *value = CUT.into();
            CUT.len()
        }
        Value::Array(items) => seal_items(items, room, depth - 1),
        Value::Object(members) => seal_members(members, room, depth - 1),
        Value::String(text) => {
            seal_in_place(text);
            text.len()
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => 0,
    };
    size + VALUE_OVERHEAD
}

fn seal_items(items: &mut Vec<Value>, room: usize, depth: usize) -> usize {
    let mut used = 0;
    let mut follows_secret_flag = false;
    for mut item in mem::take(items) {
        if used >= room {
            items.push(CUT.into());
            break;
        }
        // In `["--password", "…"]`, neither word gives the secret away by itself.
        let is_secret_flag =
            item.as_str().and_then(|word| word.strip_prefix("--")).is_some_and(is_secret_name);
        if mem::replace(&mut follows_secret_flag, is_secret_flag) {
            blank(&mut item);
        }
        used += seal_value(&mut item, room - used, depth);
        items.push(item);
    }
    used
}

fn seal_members(members: &mut Map<String, Value>, room: usize, depth: usize) -> usize {
    let mut used = 0;
    for (name, mut value) in mem::take(members) {
        if used >= room {
            members.insert(CUT.to_owned(), Value::Null);
            break;
        }
        if is_secret_name(&name) {
            blank(&mut value);
        }
        let name = seal_text(name);
        used += name.len() + seal_value(&mut value, (room - used).min(MAX_MEMBER_BYTES), depth);
        members.insert(name, value);
    }
    used
}

/// For a value whose name says that it is a secret.
fn blank(value: &mut Value) {
    if !matches!(value, Value::Null | Value::Bool(_)) {
        *value = "[redacted]".into();
    }
}
