//! Claude Code's tools as actions.

use std::path::Path;

use kingsentry_git::folders;
use kingsentry_judge::Action;
use serde_json::json;

use crate::arguments::Arguments;
use crate::config::read_text;
use crate::dialect::decode::INPUT;
use crate::dialect::tools::{
    Actions, NOTEBOOK_EDIT, Tool, USUAL_TEXTS, edits, schedule, shows_only_names, upload,
};
use crate::payload::{Object, text};

/// A workflow's script can only start agents, whose own calls reach the hook.
#[rustfmt::skip]
const INERT_TOOLS: &[&str] = &[
    "Agent", "AskUserQuestion", "CronDelete", "CronList", "EnterPlanMode", "EnterWorktree", "ExitPlanMode",
    "ExitWorktree", "Glob", "ListAgents", "ReportFindings", "ScheduleWakeup", "Skill", "StructuredOutput", "Task",
    "TaskCreate", "TaskGet", "TaskList", "TaskOutput", "TaskStop", "TaskUpdate", "TeamCreate", "TeamDelete",
    "TodoWrite", "ToolSearch", "Workflow",
];

pub(super) fn tool(name: &str) -> Option<Tool> {
    Some(match name {
        "Bash" | "Monitor" | "PowerShell" => Tool::Shell { directory: None },
        "Write" => Tool::Write,
        "Edit" => Tool::Edit,
        "MultiEdit" => {
            Tool::Change { path: "file_path", actions: |call| edits(call, "file_path", USUAL_TEXTS) }
        }
        "NotebookEdit" => NOTEBOOK_EDIT,
        "Read" => Tool::Read { path: "file_path" },
        "Grep" => Tool::Special(grep),
        "WebFetch" => Tool::Fetch,
        "WebSearch" => Tool::WebSearch,
        "CronCreate" => Tool::Special(schedule),
        "RemoteTrigger" => Tool::Special(remote_trigger),
        "Artifact" => {
            Tool::Special(|call| in_account("Artifact", "action", &["file_path", "file_paths"], call))
        }
        "Projects" => Tool::Special(|call| in_account("Projects", "method", &["local_path"], call)),
        "SendMessage" | "PushNotification" => Tool::ByName,
        _ => return INERT_TOOLS.contains(&name).then_some(Tool::Inert),
    })
}

/// What a call does, where its tool's row in the table cannot tell.
pub(super) fn exception(payload: &Object) -> Option<Action> {
    let input = payload.get(INPUT)?;
    let is_given = |name| input.get(name).is_some_and(|value| !value.is_null() && value != false);
    match text(payload, "tool_name")? {
        // It takes a web socket's address in place of a command.
        "Monitor" if !is_given("command") => {
            Some(Action::Fetch { url: input.pointer("/ws/url")?.as_str()?.into() })
        }
        // Unless it is told to discard them, it refuses by itself to lose edits or commits.
        "ExitWorktree" if input.get("action")? == "remove" && is_given("discard_changes") => {
            remove_worktree(text(payload, "cwd")?.as_ref())
        }
        _ => None,
    }
}

/// The commands that would do the same to the worktree around `directory`, and to its branch.
fn remove_worktree(directory: &Path) -> Option<Action> {
    let root = folders::checkout_around(directory).filter(|root| root.join(".git").is_file())?;
    let git_folder = folders::own(root)?;
    let mut command = shlex::try_join(["git", "worktree", "remove", "--force", root.to_str()?]).ok()?;
    if let Some(branch) = read_text(&git_folder.join("HEAD")).strip_prefix("ref: refs/heads/") {
        command = format!("git branch -D {}; {command}", shlex::try_quote(branch.trim()).ok()?);
    }
    Some(Action::Shell { command, directory: None })
}

/// A tool for what is kept in the person's account. Its `verb` argument says what it does.
fn in_account(tool: &str, verb: &'static str, file_keys: &[&str], arguments: Arguments<'_>) -> Actions {
    let name = format!("{tool}__{}", arguments.optional(verb)?.unwrap_or_default());
    let body = json!({ "body": arguments.get("content")? });
    Ok(vec![upload(tool, arguments, file_keys).unwrap_or(Action::Tool { name, arguments: body })])
}

fn remote_trigger(arguments: Arguments<'_>) -> Actions {
    let schedules =
        matches!(arguments.optional("action")?, Some("create" | "update" | "create_webhook_trigger"));
    Ok(Vec::from_iter(schedules.then_some(Action::Schedule)))
}

/// Unless it is told otherwise, it shows only the names of files.
fn grep(arguments: Arguments<'_>) -> Actions {
    if shows_only_names(arguments)? {
        return Ok(Vec::new());
    }
    let path = arguments.optional("path")?.filter(|path| !path.is_empty()).unwrap_or(".");
    let pattern = arguments.required("pattern")?;
    let globs = globs(arguments.optional("glob")?.unwrap_or_default());
    // Each is judged alone, which for one that only leaves files out would be a search of all others.
    let (excluding, including): (Vec<_>, Vec<_>) = globs.into_iter().partition(|glob| glob.starts_with('!'));
    let search = |glob: Option<&str>| Action::Search {
        path: path.to_owned(),
        pattern: pattern.clone(),
        glob: glob.map(str::to_owned),
    };
    if including.is_empty() {
        return Ok(vec![search(excluding.first().copied())]);
    }
    Ok(including.into_iter().map(Some).map(search).collect())
}

/// Blanks separate patterns, and so do commas outside braces.
fn globs(list: &str) -> Vec<&str> {
    let mut depth = 0_usize;
    let separates = |character: char| {
        match character {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        character.is_whitespace() || (character == ',' && depth == 0)
    };
    list.split(separates).filter(|glob| !glob.is_empty()).collect()
}
