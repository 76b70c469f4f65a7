//! Lists and maps.

use kingsentry_shell::Hole;

use super::value::{Fields, ListId, MapId};
use super::{Arguments, Evaluator, Value};
use crate::Language;
use crate::syntax::Node;

impl Evaluator<'_> {
    pub(super) fn list_literal(&mut self, items: &[Node]) -> Value {
        let is_exact = !items.iter().any(|item| matches!(item, Node::Spread(_)));
        let items = self.arguments(items).positional;
        // An empty list is there to be filled, perhaps by code that we cannot see.
        let is_exact = is_exact && !items.is_empty();
        self.heap.list(items, is_exact)
    }

    pub(super) fn map_literal(&mut self, entries: &[Node]) -> Value {
        let entries = self.arguments(entries);
        self.map_of(&entries)
    }

    /// The named values, and the others under a key that is not known.
    pub(crate) fn map_of(&mut self, entries: &Arguments) -> Value {
        let mut fields: Fields = entries.named.iter().cloned().collect();
        if !entries.positional.is_empty() {
            fields.insert(Hole::Unknown.text().into(), self.derived(&entries.positional));
        }
        self.heap.map(fields)
    }

    /// What a map may hold under a name that it is not known to have.
    pub(super) fn unnamed_field(&self, map: MapId) -> Value {
        self.heap.field(map, &Hole::Unknown.text()).cloned().unwrap_or_else(Value::unknown)
    }

    /// What a loop over `source` sees, and whether that is exact.
    pub(crate) fn elements(&mut self, source: &Value) -> (Vec<Value>, bool) {
        let iterates_keys = self.program.language == Language::Python;
        let listed = match source {
            Value::List(_) => source.clone(),
            Value::Map(_) | Value::Environment | Value::Dotenv(_) => {
                self.entries(source, if iterates_keys { "keys" } else { "items" })
            }
            Value::Stream(_) => self.method(source, "readlines", &[].into()),
            // A service's listing stands for each thing in it, so that deleting one is still that service's call.
            Value::Foreign(listing) if listing.is_from_service() => source.clone(),
            _ => self.derived([source]),
        };
        match listed {
            Value::List(list) if self.budget.spend(self.heap.items(list).len() / 8) => {
                (self.heap.items(list).to_vec(), self.heap.is_exact(list))
            }
            other => (vec![other], false),
        }
    }

    /// The values with the lists among them spliced in.
    pub(crate) fn flattened<'v>(&self, values: impl IntoIterator<Item = &'v Value>) -> Vec<Value> {
        let mut flat = Vec::new();
        for value in values {
            match value {
                Value::List(list) if self.budget.spend(self.heap.items(*list).len()) => {
                    flat.extend_from_slice(self.heap.items(*list));
                }
                other => flat.push(other.clone()),
            }
        }
        flat
    }

    /// The `keys`, `values` or `items` of a map or of variables.
    pub(crate) fn entries(&mut self, owner: &Value, part: &str) -> Value {
        let entries: Vec<_> = match owner {
            Value::Map(map) => {
                let fields = self.heap.fields(*map).take_while(|_| self.budget.spend(1));
                fields.map(|(key, value)| (Value::Text(key.clone()), value.clone())).collect()
            }
            other => vec![(Value::unknown(), self.derived([other]))],
        };
        let items = entries.into_iter().map(|(key, value)| match part {
            "keys" => key,
            "values" => value,
            _ => self.heap.list(vec![key, value], true),
        });
        let items = items.collect();
        self.heap.list(items, false)
    }

    pub(super) fn map_method(&mut self, map: MapId, name: &str, arguments: &Arguments) -> Option<Value> {
        let owner = Value::Map(map);
        Some(match name {
            "keys" | "values" | "items" | "entries" => self.entries(&owner, name),
            "get" | "fetch" | "pop" => self.index(&owner, &arguments.at(0)),
            "copy" | "dup" | "freeze" => owner,
            "set" | "setdefault" | "add_header" => {
                self.heap.set_field(map, self.text_at(arguments, 0), arguments.at(1));
                owner
            }
            "update" | "merge" | "merge!" | "add" | "append" | "set_form_data" => {
                let added = self.derived(arguments.values().chain([&self.unnamed_field(map)]));
                self.heap.set_field(map, Hole::Unknown.text().into(), added);
                owner
            }
            _ if arguments.callback().is_some() || name.starts_with("to") => return None,
            // An inherited method tells nothing of the instance's other fields.
            _ => self.call_unknown(&Value::unknown(), arguments),
        })
    }

    pub(super) fn list_method(&mut self, list: ListId, name: &str, arguments: &Arguments) -> Option<Value> {
        let owner = Value::List(list);
        Some(match name {
            "append" | "push" | "add" | "extend" | "unshift" | "insert" | "update" => {
                let added = match name {
                    "extend" | "update" => self.flattened(&arguments.positional),
                    "insert" => arguments.rest().positional,
                    _ => arguments.positional.clone(),
                };
                self.heap.edit(list, |items| items.extend(added));
                owner
            }
            "remove" | "discard" | "delete" => {
                let unwanted = arguments.at(0);
                let mut kept = self.elements(&owner).0;
                kept.retain(|item| self.equal(item, &unwanted) != Some(true));
                self.heap.edit(list, |items| *items = kept);
                owner
            }
            "shift" | "pop" => {
                let from_front = name == "shift" || matches!(arguments.at(0), Value::Number(0));
                let missing = if self.heap.is_exact(list) { Value::Nothing } else { Value::unknown() };
                self.budget.spend(self.heap.items(list).len() / 64);
                let take = |items: &mut Vec<_>| {
                    if from_front && !items.is_empty() { Some(items.remove(0)) } else { items.pop() }
                };
                self.heap.edit(list, take).flatten().unwrap_or(missing)
            }
            "concat" => {
                let items = self.flattened(arguments.after(&owner).values());
                self.heap.list(items, false)
            }
            "flat" | "flatten" => {
                let items = self.flattened(self.heap.items(list));
                self.heap.list(items, false)
            }
            "join" => {
                let default = if self.program.language == Language::JavaScript { "," } else { "" };
                let separator =
                    arguments.positional.first().map_or_else(|| default.into(), |it| self.text(it));
                Value::text(&self.joined(self.heap.items(list), &separator))
            }
            "includes" | "include?" | "has" => self.contains(&owner, &arguments.at(0)).into(),
            "slice" => self.slice_by(&owner, arguments),
            "first" => self.index(&owner, &Value::Number(0)),
            "last" => self.index(&owner, &Value::Number(-1)),
            "at" => self.index(&owner, &arguments.at(0)),
            "length" | "size" => self.length(&owner),
            "sort" | "sort_by" | "reverse" | "copy" | "uniq" | "compact" | "to_a" | "freeze" | "values" => {
                owner
            }
            _ => {
                self.heap.edit(list, |items| {
                    if name == "splice" {
                        items.extend(arguments.positional.iter().skip(2).cloned());
                    }
                });
                return None;
            }
        })
    }

    pub(super) fn slice_by(&mut self, owner: &Value, arguments: &Arguments) -> Value {
        self.slice(owner, &arguments.at(0), arguments.positional.get(1).unwrap_or(&Value::Nothing))
    }

    /// `forEach`, `map`, `filter` and their kin, on anything that can be looped over.
    pub(crate) fn iteration_method(
        &mut self,
        owner: &Value,
        name: &str,
        arguments: &Arguments,
    ) -> Option<Value> {
        let dropped_when = match name {
            "filter" | "select" | "find_all" | "find" => Some(false),
            "reject" => Some(true),
            "forEach" | "each" | "each_line" | "each_pair" | "each_with_index" | "map" | "flatMap"
            | "flat_map" | "collect" => None,
            _ => return None,
        };
        let callback =
            arguments.positional.first().filter(|it| it.is_function() || matches!(it, Value::Foreign(_)))?;
        let unpacks = self.program.language == Language::Ruby
            && matches!(callback, Value::Function(function, _) if function.parameters.len() > 1);
        let mut results = Vec::new();
        self.iterate(owner, &mut |it, item| {
            let positional = if unpacks { it.flattened([&item]) } else { vec![item.clone()] };
            let result = it.call(callback, &Arguments { positional, named: Vec::new() });
            match dropped_when {
                Some(_) if it.truth(&result) == dropped_when => {}
                Some(_) => results.push(item),
                None if name.starts_with("flat") => results.extend(it.flattened([&result])),
                None => results.push(result),
            }
        });
        Some(match name {
            "find" => results.into_iter().next().unwrap_or(Value::Nothing),
            _ => self.heap.list(results, false),
        })
    }
}
