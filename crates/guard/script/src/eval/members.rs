//! Members, elements and methods, by the kind of value that they belong to.

use kingsentry_shell::Hole;

use super::{Arguments, Evaluator, Value};
use crate::Language;

/// A preview of a secret this short gives nothing away.
const HARMLESS_PREVIEW: i64 = 10;

/// Members and methods whose answer is about a value and holds none of it.
fn reveals_nothing(name: &str) -> bool {
    name.ends_with('?')
        || name.starts_with("is")
        || matches!(name, "length" | "size" | "count" | "byteLength" | "bytesize" | "class" | "__class__")
        || matches!(name, "digest" | "hexdigest" | "keys" | "each_key" | "has" | "hasOwnProperty")
        || matches!(name, "index" | "indexOf" | "returncode" | "status" | "status_code" | "statusCode" | "ok")
}

impl Evaluator<'_> {
    pub(crate) fn member(&mut self, owner: &Value, name: &str) -> Value {
        match owner {
            Value::Foreign(foreign) if !reveals_nothing(name) => self.foreign_member(foreign, name),
            Value::Map(map) if let Some(field) = self.heap.field(*map, name) => field.clone(),
            Value::Environment | Value::Dotenv(_) => self.setting(owner, name),
            Value::List(_) if name == "length" => self.length(owner),
            _ if reveals_nothing(name) => Value::unknown(),
            Value::Map(map) => self.unnamed_field(*map),
            Value::Stream(stream) => self.stream_member(*stream, name),
            Value::Path(path) => self.path_member(path, name).unwrap_or_else(Value::unknown),
            // An entry of a folder is known by its name.
            Value::Text(_) if name == "name" && owner.known_text().is_some() => owner.clone(),
            _ => self.derived([owner]),
        }
    }

    pub(crate) fn index(&mut self, owner: &Value, index: &Value) -> Value {
        match (owner, index) {
            (Value::List(list), Value::Number(position)) => {
                let items = self.heap.items(*list);
                match items.get(offset(*position, items.len())) {
                    Some(item) => item.clone(),
                    None if self.heap.is_exact(*list) => Value::Nothing,
                    None => items.last().map_or_else(Value::unknown, |last| self.derived([last])),
                }
            }
            (Value::Foreign(foreign), _)
                if self.program.language == Language::Ruby && foreign.name == "Dir" =>
            {
                self.method(owner, "glob", &[index.clone()].into())
            }
            (Value::Environment, _) if index.known_text().is_none() => Value::hole(Hole::Environment),
            (Value::Map(_) | Value::Environment | Value::Dotenv(_) | Value::Foreign(_), _)
                if !Hole::any_in(&self.text(index)) =>
            {
                self.member(owner, &self.text(index))
            }
            _ => self.derived([owner]),
        }
    }

    pub(crate) fn slice(&mut self, owner: &Value, start: &Value, end: &Value) -> Value {
        let bound = |value: &Value, length, missing| match value {
            Value::Nothing => Some(missing),
            Value::Number(position) => Some(offset(*position, length).min(length)),
            _ => None,
        };
        let range = |length| Some(bound(start, length, 0)?..bound(end, length, length)?);
        if let Value::List(list) = owner {
            let items = self.heap.items(*list);
            let part = range(items.len()).map(|range| items.get(range).unwrap_or_default());
            let (is_exact, part) =
                (part.is_some() && self.heap.is_exact(*list), part.unwrap_or(items).to_vec());
            self.budget.spend(part.len() / 8);
            return self.heap.list(part, is_exact);
        }
        let text = self.text(owner);
        match (start, end) {
            _ if text.is_ascii() && matches!(owner, Value::Text(_)) => {
                range(text.len()).and_then(|range| text.get(range)).map_or_else(Value::unknown, Value::text)
            }
            (Value::Nothing | Value::Number(0), Value::Number(0..=HARMLESS_PREVIEW)) => Value::unknown(),
            (Value::Number(start), Value::Nothing) if (-HARMLESS_PREVIEW..0).contains(start) => {
                Value::unknown()
            }
            _ => Value::derived(&text),
        }
    }

    pub(crate) fn length(&self, value: &Value) -> Value {
        match value {
            Value::List(list) if self.heap.is_exact(*list) => {
                i64::try_from(self.heap.items(*list).len()).map_or_else(|_| Value::unknown(), Value::Number)
            }
            _ => Value::unknown(),
        }
    }

    pub(crate) fn method(&mut self, owner: &Value, name: &str, arguments: &Arguments) -> Value {
        let specific = match owner {
            Value::Map(map) if let Some(field) = self.heap.field(*map, name).cloned() => match field {
                Value::Function(..) | Value::Foreign(_) | Value::Map(_) => {
                    Some(self.call_on(Some(owner), &field, arguments))
                }
                attribute => Some(attribute),
            },
            _ if matches!(name, "then" | "tap")
                && let Some(callback) = arguments.positional.first() =>
            {
                Some(self.call(callback, &[owner.clone()].into()))
            }
            _ if matches!(name, "catch" | "finally") => {
                self.call_unknown(&Value::unknown(), arguments);
                Some(owner.clone())
            }
            Value::Text(_) | Value::Foreign(_) if self.is_path_method(owner, name) => {
                self.path_method(&Value::Path(self.text(owner)), name, arguments)
            }
            Value::Foreign(foreign) => Some(self.call_foreign(foreign, Some(name), arguments)),
            Value::Function(..) if name == "call" && self.program.language == Language::Ruby => {
                Some(self.call(owner, arguments))
            }
            Value::Function(..) if matches!(name, "call" | "apply") => {
                let positional = if name == "call" {
                    arguments.rest().positional
                } else {
                    self.flattened([&arguments.at(1)])
                };
                Some(self.call_on(
                    arguments.positional.first(),
                    owner,
                    &Arguments { positional, named: Vec::new() },
                ))
            }
            Value::Function(..) if name == "bind" && arguments.positional.len() <= 1 => Some(owner.clone()),
            Value::Map(_) if name == "new" => Some(self.instantiate(owner, arguments)),
            Value::Map(map) => self.map_method(*map, name, arguments),
            Value::List(list) => self.list_method(*list, name, arguments),
            Value::Environment | Value::Dotenv(_) => self.settings_method(owner, name, arguments),
            Value::Pattern(_) if matches!(name, "test" | "search" | "match?") => {
                Some(self.matches(&arguments.at(0), owner).into())
            }
            Value::Path(_) => self.path_method(owner, name, arguments),
            Value::Stream(stream) => self.stream_method(*stream, name, arguments),
            Value::Text(text) => self.text_method(text, name, arguments),
            _ => None,
        };
        specific.or_else(|| self.iteration_method(owner, name, arguments)).unwrap_or_else(|| {
            if reveals_nothing(name) { Value::unknown() } else { self.call_unknown(owner, arguments) }
        })
    }
}

/// A position from the start, or from the end if it is negative.
fn offset(position: i64, length: usize) -> usize {
    let distance = usize::try_from(position.unsigned_abs()).unwrap_or(usize::MAX);
    if position < 0 { length.saturating_sub(distance) } else { distance }
}
