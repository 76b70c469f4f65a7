//! Edits the `[hooks.state."KEY"]` tables of Codex's `config.toml`.
//!
//! Edits splice the text, so every other byte stays. The result is parsed again and refused unless
//! it means what was intended.

use std::ops::Range;

use serde_json::{Value, json};
use toml::de::DeTable;

use crate::Fault;
use crate::config::text::{block_around, is_unterminated, line_at, newline_of, spliced, strip_line_end};
use crate::payload::Object;

pub(super) enum Fate {
    Kept,
    Renamed(String),
    Removed,
}

pub(super) struct States<'a> {
    original: &'a str,
    /// The original, with its last line ended.
    text: String,
    /// Everything else in the file.
    settings: Object,
    by_key: Object,
    /// In the file's order.
    places: Vec<Place>,
}

struct Place {
    key: String,
    key_span: Range<usize>,
    span: Range<usize>,
}

impl<'a> States<'a> {
    pub(super) fn parse(original: &'a str) -> Result<Self, Fault> {
        let text = [original, if is_unterminated(original) { newline_of(original) } else { "" }].concat();
        // The parser's own message quotes the line, which may hold an API key.
        let invalid = |error: toml::de::Error| Fault::Syntax {
            line: line_at(original, error.span().unwrap_or_default().start),
            cause: error.message().to_owned(),
        };
        let root = DeTable::parse(&text).map_err(invalid)?;
        let mut settings: Object = toml::from_str(&text).map_err(invalid)?;

        let hooks = settings.get_mut("hooks").and_then(Value::as_object_mut);
        let states = match hooks.and_then(|hooks| hooks.remove("state")) {
            Some(Value::Object(states)) => states,
            _ => Object::new(),
        };
        settings.retain(|key, value| key != "hooks" || *value != json!({}));

        let tables = root.get_ref().get("hooks").and_then(|hooks| hooks.get_ref().get("state"));
        let tables = tables.and_then(|tables| tables.get_ref().as_table()).into_iter().flatten();
        let mut places: Vec<_> = tables
            .map(|(key, table)| {
                // The parser's span of a table covers only its header.
                let values = table.get_ref().as_table().into_iter().flat_map(|table| table.values());
                let end = values.map(|value| value.span().end).fold(table.span().end, usize::max);
                let span = key.span().start.min(table.span().start)..end;
                Place { key: key.get_ref().to_string(), key_span: key.span(), span }
            })
            .collect();
        places.sort_by_key(|place| place.span.start);
        Ok(Self { original, text, settings, by_key: states, places })
    }

    pub(super) fn trusts(&self, key: &str, hash: &str) -> bool {
        self.hash(key) == Some(hash) && self.field(key, "enabled").is_none_or(|enabled| enabled == true)
    }

    /// The text after each table has met its `fate`, given its key and hash, and with a table for
    /// each key and hash in `new`.
    pub(super) fn edited(
        &self,
        fate: impl Fn(&str, Option<&str>) -> Fate,
        new: &[(String, String)],
    ) -> Result<String, Fault> {
        let (mut edits, mut expected) = (Vec::new(), Object::new());
        for Place { key, key_span, span } in &self.places {
            let state = self.by_key.get(key).cloned().unwrap_or_default();
            match fate(key, self.hash(key)) {
                Fate::Removed => edits.push((block_around(&self.text, span), String::new())),
                Fate::Kept => expected.extend([(key.clone(), state)]),
                Fate::Renamed(key) => {
                    edits.push((key_span.clone(), json!(key).to_string()));
                    expected.insert(key, state);
                }
            }
        }
        let mut text = spliced(&self.text, &edits);
        for (key, hash) in new {
            // A JSON string is a TOML string too.
            let table = format!("\n[hooks.state.{}]\ntrusted_hash = \"{hash}\"\n", json!(key));
            text.push_str(&table.replace('\n', newline_of(self.original)));
            expected.insert(key.clone(), json!({ "trusted_hash": hash }));
        }
        if is_unterminated(self.original) {
            text.truncate(strip_line_end(&text).unwrap_or(&text).len());
        }
        if States::parse(&text)
            .is_ok_and(|edited| edited.settings == self.settings && edited.by_key == expected)
        {
            return Ok(text);
        }
        Err(Fault::Unsupported("its hook settings are inline; write them as `[hooks.state.\"KEY\"]` tables"))
    }

    fn hash(&self, key: &str) -> Option<&str> {
        self.field(key, "trusted_hash")?.as_str()
    }

    fn field(&self, key: &str, name: &str) -> Option<&Value> {
        self.by_key.get(key)?.get(name)
    }
}
