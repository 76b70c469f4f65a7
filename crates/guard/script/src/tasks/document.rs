//! JSON, TOML and YAML, read into one kind of value.

use kingsentry_shell::MAX_SOURCE_BYTES;
use serde_json::Value;

use crate::gap::line_at;
use crate::{Cause, Gap, paths};

#[derive(Clone, Copy)]
pub(super) enum Format {
    /// Comments and trailing commas are allowed.
    Json,
    Toml,
    Yaml,
}

impl Format {
    /// A file with no extension, such as a `Pipfile`, is TOML.
    pub(super) fn of(path: &str) -> Self {
        match paths::split_extension(path).1 {
            ".json" | ".jsonc" => Self::Json,
            ".yaml" | ".yml" => Self::Yaml,
            _ => Self::Toml,
        }
    }
}

pub(super) fn parse(format: Format, text: &str) -> Result<Value, Gap> {
    if text.len() > MAX_SOURCE_BYTES {
        return Err(Cause::Size.at(1));
    }
    let text = text.trim_start_matches('\u{FEFF}');
    let parsed = match format {
        Format::Json => jsonc_parser::parse_to_serde_value(text, &jsonc_parser::ParseOptions::default())
            .map_err(|error| error.line_display()),
        Format::Toml => {
            toml::from_str(text).map_err(|error| line_at(text, error.span().map_or(0, |span| span.start)))
        }
        Format::Yaml => yaml(text),
    };
    parsed.map_err(|line| Cause::Syntax.at(line))
}

/// The library's own limits bound nesting and the expansion of aliases.
fn yaml(text: &str) -> Result<Value, usize> {
    // Otherwise `y`, `no` and `on` would not be text.
    let options = serde_saphyr::options! { strict_booleans: true, with_snippet: false };
    serde_saphyr::from_str_with_options(text, options)
        .map_err(|error| error.location().and_then(|place| usize::try_from(place.line()).ok()).unwrap_or(1))
}

/// The items of a list, or the one value that stands for a list of itself.
pub(super) fn items(value: Option<&Value>) -> &[Value] {
    match value {
        Some(Value::Array(items)) => items,
        None | Some(Value::Null) => &[],
        Some(only) => std::slice::from_ref(only),
    }
}

pub(super) fn texts(value: Option<&Value>) -> impl Iterator<Item = &str> {
    items(value).iter().filter_map(Value::as_str)
}

pub(super) fn entries(value: Option<&Value>) -> impl Iterator<Item = (&String, &Value)> {
    value.and_then(Value::as_object).into_iter().flatten()
}

/// A string, number or truth value as it was written.
pub(super) fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        Value::Null => Some(String::new()),
        Value::Array(_) | Value::Object(_) => None,
    }
}

/// The first line that defines `key`. Parsed values keep no positions.
pub(super) fn line_of(text: &str, key: &str) -> usize {
    let defines = |(at, _): &(usize, &str)| {
        let after = text.get(at + key.len()..).unwrap_or_default();
        after.trim_start_matches(['"', '\'', ' ']).starts_with([':', '=', ']'])
    };
    text.match_indices(key).find(defines).map_or(1, |(at, _)| line_at(text, at))
}
