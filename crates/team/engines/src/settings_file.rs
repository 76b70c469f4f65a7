//! Reads a settings file of an engine's.

use std::fs;
use std::path::Path;

use serde_json::Value;

/// Claude Code's file in the home grows with every project.
const MAX_BYTES: u64 = 32 << 20;

/// JSON, with or without comments, or TOML by its extension. A missing or blank file has no settings.
/// The error never quotes the file, which may hold a key.
pub(crate) fn read(path: &Path) -> Result<Value, String> {
    let Ok(file) = fs::metadata(path) else { return Ok(Value::Null) };
    // Reading a pipe could wait for ever.
    if !file.is_file() || file.len() > MAX_BYTES {
        return Err("it is not a file of at most 32 MiB".into());
    }
    let text = fs::read_to_string(path).map_err(|error| error.to_string())?;
    match text.trim_start_matches('\u{feff}').trim() {
        "" => Ok(Value::Null),
        text if path.extension().is_some_and(|extension| extension == "toml") => {
            toml::from_str(text).map_err(|_| "it is not valid TOML".into())
        }
        text => kingsentry_hosts::parse_settings(text).map_err(|_| "it is not valid JSON".into()),
    }
}
