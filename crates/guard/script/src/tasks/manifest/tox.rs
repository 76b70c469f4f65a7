//! The commands of the named environments in a `tox.ini`.

use kingsentry_shell::Hole;
use serde_json::{Map, Value};

/// Each environment's name, with its commands.
pub(super) fn environments(text: &str) -> Value {
    let mut environments = Map::new();
    let (mut name, mut key) = (None, "");
    let text = text.trim_start_matches('\u{FEFF}').replace("\\\r\n", " ").replace("\\\n", " ");
    for line in text.lines().filter(|line| !line.trim().is_empty() && !line.trim().starts_with(['#', ';'])) {
        // An indented line goes on with the setting above it.
        let value = if line.starts_with([' ', '\t']) {
            line
        } else if let Some(section) = line.strip_prefix('[') {
            name = section.trim_end().strip_suffix(']').and_then(|it| it.strip_prefix("testenv:"));
            key = "";
            ""
        } else {
            let value;
            (key, value) = line.split_once('=').unwrap_or_default();
            value
        };
        // A leading dash only says that the command may fail.
        let command = value.trim().trim_start_matches(['-', ' ']);
        if let Some(name) = name.filter(|_| key.starts_with("commands") && !command.is_empty())
            && let Value::Array(commands) = environments.entry(name).or_insert(Value::Array(Vec::new()))
        {
            commands.push(command.into());
        }
    }
    environments.into()
}

/// What stands for `{name}` in a command. `arguments` are those after `--`.
pub(super) fn substitution(name: &str, arguments: &str) -> String {
    match name.replace('_', "").split(':').next().unwrap_or_default() {
        "posargs" if arguments.is_empty() => name.split_once(':').unwrap_or_default().1.to_owned(),
        "posargs" => arguments.to_owned(),
        "toxinidir" | "toxroot" => ".".to_owned(),
        "envpython" => "python".to_owned(),
        folder @ ("envdir" | "envtmpdir" | "envlogdir" | "toxworkdir" | "workdir" | "tempdir") => {
            format!(".tox/{folder}")
        }
        _ => Hole::Unknown.text(),
    }
}
