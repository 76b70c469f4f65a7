//! The hosts' tools as actions.

use std::path::PathBuf;

use kingsentry_judge::{Action, Replacement};
use serde_json::Value;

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
    Special(fn(Arguments<'_>) -> Actions),
}

impl Tool {
    pub(crate) fn actions(self, arguments: Arguments<'_>) -> Actions {
        let file = || arguments.required("file_path");
        let given = |name| Ok(arguments.optional(name)?.filter(|text| !text.is_empty()));
        Ok(vec![match self {
            Self::Shell { directory } => Action::Shell {
                command: arguments.required("command")?,
                directory: directory.map_or(Ok(None), given)?.map(PathBuf::from),
            },
            Self::Write => {
                Action::Write { path: file()?, content: arguments.required("content")?, append: false }
            }
            // With nothing to look for, the new text becomes the file.
            Self::Edit => match replacement(arguments)? {
                Replacement { old, new } if old.is_empty() => {
                    Action::Write { path: file()?, content: new, append: false }
                }
                replacement => Action::Edit { path: file()?, replacements: vec![replacement] },
            },
            Self::Read { path } => Action::Read { path: arguments.required(path)? },
            Self::Search { path, glob } => Action::Search {
                path: given(path)?.unwrap_or(".").to_owned(),
                pattern: arguments.required("pattern")?,
                glob: given(glob)?.map(str::to_owned),
            },
            Self::Fetch => Action::Fetch { url: arguments.required("url")? },
            Self::WebSearch => Action::WebSearch { query: arguments.required("query")? },
            Self::Inert => return Ok(Vec::new()),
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
            Self::Fetch | Self::WebSearch | Self::Inert | Self::Special(_) => {}
        }
    }
}

pub(crate) fn replacement(edit: Arguments<'_>) -> Result<Replacement, ArgumentError> {
    Ok(Replacement { old: edit.required("old_string")?, new: edit.required("new_string")? })
}
