//! The hosts' tools as actions.

use std::path::PathBuf;
use std::slice;

use kingsentry_judge::{Action, Replacement};
use serde_json::{Value, json};

use crate::arguments::{ArgumentError, Arguments};

pub(crate) type Actions = Result<Vec<Action>, ArgumentError>;

/// What a built-in tool does, with the names of the arguments that differ between hosts.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Tool {
    Shell {
        directory: Option<&'static str>,
    },
    Write,
    Edit,
    /// Changes one file in a way of its own.
    Change {
        path: &'static str,
        actions: fn(Arguments<'_>) -> Actions,
    },
    Read {
        path: &'static str,
    },
    Search {
        path: &'static str,
        glob: &'static str,
    },
    Fetch,
    WebSearch,
    /// Touches nothing and shows no file's contents.
    Inert,
    /// Is judged as a tool from an MCP server is, by its name and arguments.
    ByName,
    Special(fn(Arguments<'_>) -> Actions),
}

impl Tool {
    pub(crate) fn actions(self, arguments: Arguments<'_>) -> Actions {
        let given = |name| Ok(arguments.optional(name)?.filter(|text| !text.is_empty()));
        Ok(vec![match self {
            Self::Shell { directory } => Action::Shell {
                command: arguments.required("command")?,
                directory: directory.map_or(Ok(None), given)?.map(PathBuf::from),
            },
            Self::Write => return write(arguments, "file_path", "content"),
            Self::Edit => return edit(arguments, "file_path", USUAL_TEXTS),
            Self::Read { path } => Action::Read { path: arguments.required(path)? },
            Self::Search { path, glob } => Action::Search {
                path: given(path)?.unwrap_or(".").to_owned(),
                pattern: arguments.required("pattern")?,
                glob: given(glob)?.map(str::to_owned),
            },
            Self::Fetch => Action::Fetch { url: arguments.required("url")? },
            Self::WebSearch => Action::WebSearch { query: arguments.required("query")? },
            Self::Inert | Self::ByName => return Ok(Vec::new()),
            Self::Change { actions, .. } | Self::Special(actions) => return actions(arguments),
        }])
    }

    /// Gives the arguments the names that they have in every record: `path`, `glob` and `cwd`.
    pub(super) fn rename(self, input: &mut Value) {
        let Some(input) = input.as_object_mut() else { return };
        let mut rename = |theirs: &str, ours: &str| {
            // The host ignores an argument that it does not know, so it must not pass for the real one.
            let value = input.shift_remove(theirs);
            input.shift_remove(ours);
            input.extend(value.map(|value| (ours.to_owned(), value)));
        };
        match self {
            Self::Shell { directory } => rename(directory.unwrap_or_default(), "cwd"),
            Self::Write | Self::Edit => rename("file_path", "path"),
            Self::Change { path, .. } | Self::Read { path } => rename(path, "path"),
            Self::Search { path, glob } => {
                rename(path, "path");
                rename(glob, "glob");
            }
            Self::Fetch | Self::WebSearch | Self::Inert | Self::ByName | Self::Special(_) => {}
        }
    }
}

/// It changes one cell and leaves the others.
pub(crate) const NOTEBOOK_EDIT: Tool = Tool::Change {
    path: "notebook_path",
    actions: |arguments| {
        let content = arguments.optional("new_source")?.unwrap_or_default().to_owned();
        Ok(vec![Action::Write { path: arguments.required("notebook_path")?, content, append: true }])
    },
};

/// The names of the arguments that hold the text to look for and the text to put there.
type Texts = [&'static str; 2];
pub(crate) const USUAL_TEXTS: Texts = ["old_string", "new_string"];

pub(crate) fn write(arguments: Arguments<'_>, path: &'static str, content: &'static str) -> Actions {
    Ok(vec![Action::Write {
        path: arguments.required(path)?,
        content: arguments.required(content)?,
        append: false,
    }])
}

pub(crate) fn edit(arguments: Arguments<'_>, path: &'static str, texts: Texts) -> Actions {
    let Replacement { old, new } = replacement(arguments, texts)?;
    Ok(vec![replacing(arguments.required(path)?, old, new)])
}

/// Several replacements in one file, listed under `edits`.
pub(crate) fn edits(arguments: Arguments<'_>, path: &'static str, texts: Texts) -> Actions {
    let edits = arguments.get("edits")?.and_then(Value::as_array).ok_or(ArgumentError::Missing("edits"))?;
    let replacements =
        edits.iter().map(|edit| replacement(Arguments(edit), texts)).collect::<Result<_, _>>()?;
    Ok(vec![Action::Edit { path: arguments.required(path)?, replacements }])
}

/// With nothing to look for, the new text becomes the file.
pub(crate) fn replacing(path: String, old: String, new: String) -> Action {
    if old.is_empty() {
        Action::Write { path, content: new, append: false }
    } else {
        Action::Edit { path, replacements: vec![Replacement { old, new }] }
    }
}

/// For a search that shows lines only if its `output_mode` asks for them.
pub(crate) fn shows_only_names(arguments: Arguments<'_>) -> Result<bool, ArgumentError> {
    Ok(matches!(arguments.optional("output_mode")?, None | Some("files_with_matches" | "count")))
}

pub(crate) fn replacement(edit: Arguments<'_>, [old, new]: Texts) -> Result<Replacement, ArgumentError> {
    Ok(Replacement { old: edit.required(old)?, new: edit.required(new)? })
}

/// A schedule ends with the session, unless it is `durable`.
pub(crate) fn schedule(arguments: Arguments<'_>) -> Actions {
    let is_durable = arguments.get("durable")?.is_some_and(|flag| flag != false && flag != "false");
    Ok(Vec::from_iter(is_durable.then_some(Action::Schedule)))
}

/// `tool` sends the files that the arguments under `keys` name to the host's vendor.
pub(crate) fn upload(tool: &str, arguments: Arguments<'_>, keys: &[&str]) -> Option<Action> {
    let values = keys.iter().filter_map(|key| arguments.0.get(key));
    let values = values.flat_map(|value| value.as_array().map_or(slice::from_ref(value), Vec::as_slice));
    let paths: Vec<_> = values.filter_map(Value::as_str).collect();
    (!paths.is_empty())
        .then(|| Action::Tool { name: format!("{tool}__upload"), arguments: json!({ "paths": paths }) })
}
