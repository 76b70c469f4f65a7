//! Kimi's tools as actions.

use std::path::PathBuf;
use std::slice;

use kingsentry_judge::{Action, Replacement};
use serde_json::Value;

use super::Kimi;
use crate::arguments::{ArgumentError, Arguments};
use crate::dialect::tools::{USUAL_TEXTS, replacement};
use crate::event::SHELL;

const SHELL_ALIASES: [&str; 8] =
    ["shell", "bash", "sh", "zsh", "powershell", "terminal", "run_shell_command", "shell_command"];

#[rustfmt::skip]
const SHARED_TOOLS: &[&str] = &[
    "Agent", "AskUserQuestion", "EnterPlanMode", "ExitPlanMode", "FetchURL", "Glob", "Grep", "ReadMediaFile",
    "TaskList", "TaskOutput", "TaskStop",
];
const CLI_TOOLS: &[&str] = &["ReadFile", "SearchWeb", "SetTodoList", "Shell", "StrReplaceFile", "WriteFile"];
#[rustfmt::skip]
const CODE_TOOLS: &[&str] = &[
    "AgentSwarm", "Bash", "CreateGoal", "CronCreate", "CronDelete", "CronList", "Edit", "GetGoal", "Read",
    "SetGoalBudget", "Skill", "TodoList", "TowerExec", "UpdateGoal", "WaitFor", "WebSearch", "Write",
];

pub(super) fn normalise(tool: &str) -> &str {
    if SHELL_ALIASES.iter().any(|alias| alias.eq_ignore_ascii_case(tool)) { SHELL } else { tool }
}

/// `None` for a built-in tool that touches nothing and shows no file's contents.
pub(super) fn action(kimi: Kimi, tool: &str, input: &Value) -> Option<Action> {
    match (modelled(kimi, tool, Arguments(input)), is_built_in(kimi, tool)) {
        (Ok(Some(action)), _) => Some(action),
        (Ok(None), true) => None,
        (Err(error), true) => Some(Action::Unreadable { cause: format!("{tool} was called, but {error}") }),
        // Kimi CLI gives MCP tools no prefix, so one may bear a familiar name and take other arguments.
        (_, false) => Some(Action::Tool { name: tool.to_owned(), arguments: input.clone() }),
    }
}

pub(super) fn is_built_in(kimi: Kimi, tool: &str) -> bool {
    let own = match kimi {
        Kimi::Cli => CLI_TOOLS,
        Kimi::Code => CODE_TOOLS,
    };
    own.contains(&tool) || SHARED_TOOLS.contains(&tool)
}

fn modelled(kimi: Kimi, tool: &str, arguments: Arguments<'_>) -> Result<Option<Action>, ArgumentError> {
    let path = || arguments.required("path");
    Ok(Some(match normalise(tool) {
        SHELL => Action::Shell {
            command: arguments.required("command")?,
            // Kimi CLI's own shell drops a `cwd` that the model makes up, and runs where the session is.
            directory: match (kimi, tool) {
                (Kimi::Cli, "Shell") => None,
                _ => arguments.optional("cwd")?.filter(|cwd| !cwd.is_empty()).map(PathBuf::from),
            },
        },
        "WriteFile" | "Write" => Action::Write {
            path: path()?,
            content: arguments.required("content")?,
            append: arguments.optional("mode")? == Some("append"),
        },
        "StrReplaceFile" => Action::Edit { path: path()?, replacements: edits(arguments)? },
        "Edit" => Action::Edit { path: path()?, replacements: vec![replacement(arguments, USUAL_TEXTS)?] },
        "ReadFile" | "Read" | "ReadMediaFile" => Action::Read { path: path()? },
        "Grep" if shows_lines(arguments)? => Action::Search {
            path: arguments.optional("path")?.unwrap_or(".").to_owned(),
            pattern: arguments.required("pattern")?,
            glob: arguments.optional("glob")?.filter(|glob| !glob.is_empty()).map(str::to_owned),
        },
        "FetchURL" => Action::Fetch { url: arguments.required("url")? },
        "SearchWeb" | "WebSearch" => Action::WebSearch { query: arguments.required("query")? },
        "Agent" if kimi == Kimi::Cli && arguments.get("run_in_background")?.is_some_and(may_be_true) => {
            Action::UnguardedSubagent
        }
        // Its script has no files or network, and can only direct other agents and remove their worktrees.
        "TowerExec" if arguments.required("code")?.contains("teardown") => {
            Action::Tool { name: "TowerTeardown".to_owned(), arguments: Value::Null }
        }
        _ => return Ok(None),
    }))
}

/// `edit` is one replacement or a list of them.
fn edits(arguments: Arguments<'_>) -> Result<Vec<Replacement>, ArgumentError> {
    let edit = arguments.get("edit")?.ok_or(ArgumentError::Missing("edit"))?;
    let edits = edit.as_array().map_or(slice::from_ref(edit), Vec::as_slice);
    edits.iter().map(|edit| replacement(Arguments(edit), ["old", "new"])).collect()
}

/// Kimi CLI prints the matching lines for every mode that it does not know.
fn shows_lines(grep: Arguments<'_>) -> Result<bool, ArgumentError> {
    Ok(!matches!(grep.optional("output_mode")?, None | Some("files_with_matches" | "count_matches")))
}

/// The hook sees arguments before Kimi CLI turns the likes of `"yes"` and `1` into booleans.
fn may_be_true(flag: &Value) -> bool {
    let spelling = flag.as_str().map_or_else(|| flag.to_string(), str::to_lowercase);
    !["false", "0", "no", "off", "f", "n"].contains(&spelling.as_str())
}
