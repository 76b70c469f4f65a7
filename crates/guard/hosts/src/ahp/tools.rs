//! The tools of a3s-code as actions.

use std::path::PathBuf;

use kingsentry_judge::{Action, Replacement};
use kingsentry_shell::quote;
use serde_json::Value;

use crate::arguments::{ArgumentError, Arguments};

pub(super) const BATCH: &str = "batch";
pub(super) const SCRIPT: &str = "program";
const SHELL: &str = "bash";
#[rustfmt::skip]
const SHELL_ALIASES: [&str; 9] = [
    "shell", "bash", "sh", "zsh", "powershell", "terminal", "run_shell_command", "shell_command", "exec",
];
/// They touch nothing and show no file's contents.
const HARMLESS: [&str; 4] = ["ls", "glob", "search_skills", "generate_object"];

pub(super) fn normalise(tool: &str) -> &str {
    if SHELL_ALIASES.iter().any(|alias| alias.eq_ignore_ascii_case(tool)) { SHELL } else { tool }
}

pub(super) fn actions(tool: &str, input: &Value) -> Vec<Action> {
    modelled(tool, Arguments(input))
        .unwrap_or_else(|error| vec![Action::Unreadable { cause: format!("{tool} was called, but {error}") }])
}

fn modelled(tool: &str, arguments: Arguments<'_>) -> Result<Vec<Action>, ArgumentError> {
    let path = || match arguments.optional("file_path")? {
        Some(path) => Ok(path.to_owned()),
        None => arguments.required("path").map_err(|_| ArgumentError::Missing("file_path")),
    };
    let action = match normalise(tool).to_ascii_lowercase().as_str() {
        SHELL => return shell(arguments),
        "write" | "write_file" => {
            Action::Write { path: path()?, content: arguments.required("content")?, append: false }
        }
        "edit" | "edit_file" => {
            let (old, new) = (arguments.required("old_string")?, arguments.required("new_string")?);
            Action::Edit { path: path()?, replacements: vec![Replacement { old, new }] }
        }
        "patch" => Action::Edit { path: path()?, replacements: hunks(&arguments.required("diff")?) },
        "read" | "read_file" => Action::Read { path: path()? },
        "grep" => Action::Search {
            path: arguments.optional("path")?.unwrap_or(".").to_owned(),
            pattern: arguments.required("pattern")?,
            glob: arguments.optional("glob")?.filter(|glob| !glob.is_empty()).map(str::to_owned),
        },
        "web_fetch" => Action::Fetch { url: arguments.required("url")? },
        "web_search" => Action::WebSearch { query: arguments.required("query")? },
        "git" => Action::Shell { command: git_command(arguments)?, directory: None },
        BATCH => return batch(arguments),
        SCRIPT if is_harmless_script(arguments)? => return Ok(Vec::new()),
        SCRIPT | "task" | "parallel_task" | "skill" => Action::Unreadable {
            cause: format!(
                "a3s-code does not show the guard the calls that `{tool}` makes; make them directly"
            ),
        },
        name if HARMLESS.contains(&name) => return Ok(Vec::new()),
        _ => Action::Tool { name: tool.to_owned(), arguments: arguments.0.clone() },
    };
    Ok(vec![action])
}

/// a3s-code drops a `cwd` that the model makes up, and other clients obey it, so both are judged.
fn shell(arguments: Arguments<'_>) -> Result<Vec<Action>, ArgumentError> {
    let command = arguments.required("command")?;
    let named = arguments.optional("cwd")?.filter(|cwd| !cwd.is_empty()).map(PathBuf::from);
    let directories = [None].into_iter().chain(named.map(Some));
    Ok(directories.map(|directory| Action::Shell { command: command.clone(), directory }).collect())
}

/// The calls in a batch reach the guard in no other way.
fn batch(arguments: Arguments<'_>) -> Result<Vec<Action>, ArgumentError> {
    let calls = arguments.get("invocations")?.and_then(Value::as_array);
    let mut all = Vec::new();
    for call in calls.ok_or(ArgumentError::Missing("invocations"))? {
        let (call, nothing) = (Arguments(call), Value::Object(serde_json::Map::new()));
        all.extend(actions(&call.required("tool")?, call.get("args")?.unwrap_or(&nothing)));
    }
    Ok(all)
}

fn is_harmless_script(arguments: Arguments<'_>) -> Result<bool, ArgumentError> {
    let is_harmless = |tool: &Value| tool.as_str().is_some_and(|tool| HARMLESS.contains(&tool));
    let allowed = arguments.get("allowed_tools")?.and_then(Value::as_array);
    Ok(allowed.is_some_and(|tools| tools.iter().all(is_harmless)))
}

/// What the `git` tool runs.
fn git_command(arguments: Arguments<'_>) -> Result<String, ArgumentError> {
    let text = |name| arguments.optional(name);
    let force = (arguments.get("force")? == Some(&Value::Bool(true))).then_some("--force");
    let words = match (arguments.required("command")?.as_str(), text("subcommand")?) {
        ("checkout", _) => vec![Some("checkout"), force, text("ref")?],
        ("branch", _) if text("name")?.is_some() => {
            vec![Some("checkout"), Some("-b"), text("name")?, text("base")?]
        }
        ("diff", _) => vec![Some("diff"), text("target")?],
        ("stash", _) if arguments.get("include_untracked")? == Some(&Value::Bool(true)) => {
            vec![Some("stash"), Some("push"), Some("-u")]
        }
        ("stash", _) => vec![Some("stash"), Some(if text("message")?.is_some() { "push" } else { "list" })],
        ("worktree", Some("remove")) => vec![Some("worktree"), Some("remove"), force, text("path")?],
        ("worktree", Some("create")) => vec![Some("worktree"), Some("add"), text("path")?],
        ("worktree", _) => vec![Some("worktree"), Some("list")],
        (other, _) => return Ok(format!("git {other}")),
    };
    Ok(["git"].into_iter().chain(words.into_iter().flatten()).map(quote).collect::<Vec<_>>().join(" "))
}

/// Each hunk of a unified diff, as the text before and after it.
fn hunks(diff: &str) -> Vec<Replacement> {
    let mut hunks = Vec::new();
    for line in diff.lines() {
        if line.starts_with("@@") {
            hunks.push(Replacement { old: String::new(), new: String::new() });
        } else if let Some(Replacement { old, new }) = hunks.last_mut() {
            let (sides, text) = match line.split_at_checked(1) {
                Some(("-", text)) => (vec![old], text),
                Some(("+", text)) => (vec![new], text),
                Some(("\\", _)) => continue,
                Some((" ", text)) => (vec![old, new], text),
                _ => (vec![old, new], line),
            };
            for side in sides {
                side.extend([text, "\n"]);
            }
        }
    }
    hunks
}
