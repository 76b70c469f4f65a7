//! The settings and variables with which several hosts switch hooks off.

use std::env;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::Problem;
use crate::config::{read_env_file, read_json};

pub(crate) const DISABLE_ALL: &str = "disableAllHooks";

/// JSON settings files, from the weakest to the strongest.
pub(crate) struct Layers(Vec<(PathBuf, Value)>);

impl Layers {
    pub(crate) fn read(files: impl IntoIterator<Item = PathBuf>) -> Self {
        Self(files.into_iter().map(|file| (file.clone(), read_json(&file))).collect())
    }

    /// A problem if `key` is on.
    pub(crate) fn switch(&self, key: &str) -> Option<Problem> {
        self.switched_on(&format!("/{key}")).map(|file| Problem::switched_off(key, file))
    }

    /// A problem for each of `names` that is on, under `env` or in this process's environment.
    pub(crate) fn variables(&self, names: &[&str]) -> Vec<Problem> {
        let in_file =
            |name: &&str| Some(Problem::switched_off(name, self.switched_on(&format!("/env/{name}"))?));
        names.iter().filter_map(in_file).chain(in_environment(names)).collect()
    }

    fn switched_on(&self, pointer: &str) -> Option<&Path> {
        let (file, value) =
            self.0.iter().rev().find_map(|(file, all)| Some((file, all.pointer(pointer)?)))?;
        is_on(&spelling(value)).then_some(file)
    }
}

pub(crate) fn in_environment(names: &[&str]) -> Vec<Problem> {
    let set = names.iter().filter(|name| env::var(name).is_ok_and(|value| is_on(&value)));
    set.map(|name| Problem::variable(name)).collect()
}

/// A problem for each of `names` that a `.env` file turns on.
pub(crate) fn in_env_file(file: &Path, names: &[&str]) -> Vec<Problem> {
    let set = read_env_file(file)
        .into_iter()
        .filter(|(name, value)| names.contains(&name.as_str()) && is_on(value));
    set.map(|(name, _)| Problem::switched_off(&name, file)).collect()
}

/// The variables under `env` in a JSON settings file.
pub(crate) fn variables_in(file: &Path) -> Vec<(String, String)> {
    let settings = read_json(file);
    let variables = settings.get("env").and_then(Value::as_object).into_iter().flatten();
    variables.map(|(name, value)| (name.clone(), spelling(value))).collect()
}

/// A setting's value as a variable would have it.
fn spelling(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn is_on(value: &str) -> bool {
    ["1", "true", "yes", "on"].iter().any(|spelling| value.trim().eq_ignore_ascii_case(spelling))
}
