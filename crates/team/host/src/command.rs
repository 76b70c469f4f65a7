//! The commands, and their input.

use kingsentry_protocol::host::{HostAction, ItemChange, ItemFilter, NewItem, Permission};
use kingsentry_protocol::{Engine, RequestId};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::fault::{Fault, Result};
use crate::needs_of;
use crate::queue::Status;

const MAX_INPUT_BYTES: usize = 128 << 10;
/// With these, the original tool lets a caller vouch for itself. Here they count for nothing.
const SELF_ASSERTED: [&str; 5] =
    ["humanApproved", "humanDecision", "approvedBy", "permissionAction", "confirmed"];

/// A name, an example of its input, and what it does.
#[rustfmt::skip]
pub(crate) const CATALOGUE: [(&str, &str, &str); 18] = [
    ("status", "{}", "Show the server, the daemon and the queue"),
    ("commands", "{}", "List these commands"),
    ("policy", r#"{"command":"execute-run"}"#, "Say whether the role may run a command"),
    ("timeline", r#"{"limit":20}"#, "Show the last host commands"),
    ("usage", "{}", "Show each agent's tokens today"),
    ("submit-run", r#"{"goal":"TEXT"}"#, "Queue a goal for an agent"),
    ("run-requests", r#"{"status":"pending"}"#, "List run requests"),
    ("run-request", r#"{"id":"ID"}"#, "Show one run request"),
    ("execute-run", r#"{"id":"ID"}"#, "Start a run request's turn"),
    ("cancel-run", r#"{"id":"ID"}"#, "Cancel a run request, and stop its turn"),
    ("workflow-list", "{}", "List the board and the decisions"),
    ("workflow-create", r#"{"title":"TEXT","assignee":"dev"}"#, "Add a task"),
    ("workflow-update", r#"{"id":1,"status":"in_progress"}"#, "Change a task, or advise on a decision"),
    ("initiative-create", r#"{"title":"TEXT"}"#, "Give the planner a goal to break down"),
    ("handoff-create", r#"{"title":"TEXT","assignee":"dev"}"#, "Hand work to an agent"),
    ("review-create", r#"{"title":"TEXT"}"#, "Ask for a review"),
    ("artifact-create", r#"{"title":"TEXT","artifactPath":"PATH"}"#, "Record a result on the board"),
    ("decision-create", r#"{"title":"TEXT"}"#, "Put a question to a person"),
];

pub(crate) fn is_destructive(name: &str) -> bool {
    matches!(name, "execute-run" | "cancel-run")
}

#[derive(Debug, Deserialize)]
#[serde(tag = "command", content = "input", rename_all = "kebab-case", deny_unknown_fields)]
pub(crate) enum Command {
    Status {},
    Commands {},
    Policy { command: Option<String>, input: Option<Value> },
    Timeline { limit: Option<usize> },
    Usage {},
    SubmitRun(Submission),
    RunRequests { limit: Option<usize>, status: Option<Status> },
    RunRequest { id: RequestId },
    ExecuteRun { id: Option<RequestId> },
    CancelRun { id: RequestId, detail: Option<String> },
    WorkflowList(ItemFilter),
    WorkflowCreate(NewItem),
    WorkflowUpdate(ItemChange),
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Submission {
    pub(crate) goal: String,
    #[serde(alias = "project")]
    pub(crate) project_dir: Option<String>,
    #[serde(default)]
    pub(crate) agents: Vec<String>,
    pub(crate) engine: Option<Engine>,
    pub(crate) request_id: Option<RequestId>,
}

/// A command's input as it is typed, which is a JSON object or nothing.
pub(crate) fn object_in(text: &str) -> Result<Map<String, Value>> {
    if text.len() > MAX_INPUT_BYTES {
        return Err(Fault::Usage(format!("the input is longer than {} KiB", MAX_INPUT_BYTES >> 10)));
    }
    let text = text.trim_start_matches('\u{feff}').trim();
    let parsed = serde_json::from_str(if text.is_empty() { "{}" } else { text });
    let mut input: Map<_, _> =
        parsed.map_err(|error| Fault::Usage(format!("the input is not a JSON object: {error}")))?;
    input.retain(|name, value| !value.is_null() && !SELF_ASSERTED.contains(&name.as_str()));
    Ok(input)
}

/// The catalogue's name for a command.
pub(crate) fn name_of(typed: &str) -> String {
    let name = typed.trim().to_lowercase();
    let known = match name.as_str() {
        "events" => "timeline",
        "expenses" => "usage",
        "task-create" => "workflow-create",
        "task-list" => "workflow-list",
        "task-update" => "workflow-update",
        _ => return name,
    };
    known.to_owned()
}

pub(crate) fn example_of(name: &str) -> Result<&'static str> {
    let entry = CATALOGUE.iter().find(|(known, ..)| *known == name);
    let unknown =
        || Fault::Usage(format!("`{name}` is not a host command; `king-ai host commands` lists them"));
    entry.map(|(_, example, _)| *example).ok_or_else(unknown)
}

impl Command {
    pub(crate) fn parse(name: &str, mut input: Map<String, Value>) -> Result<Self> {
        let example = example_of(name)?;
        let command = match name.strip_suffix("-create").filter(|kind| *kind != "workflow") {
            Some(kind) => {
                input.insert("kind".to_owned(), kind.into());
                "workflow-create"
            }
            None => name,
        };
        if name == "workflow-update" {
            // The id says what kind of item it is.
            input.remove("kind");
        }
        serde_json::from_value(json!({ "command": command, "input": input })).map_err(|error| {
            Fault::Usage(format!("the input of {name} is not valid: {error}. An example: {example}"))
        })
    }

    pub(crate) fn needs(&self) -> Vec<Permission> {
        match self {
            Self::Status {}
            | Self::Commands {}
            | Self::Policy { .. }
            | Self::RunRequests { .. }
            | Self::RunRequest { .. }
            | Self::WorkflowList(_) => Vec::new(),
            Self::Timeline { .. } => vec![Permission::ViewAudit],
            Self::Usage {} => needs_of(&HostAction::Usage),
            Self::SubmitRun(_) | Self::CancelRun { .. } => vec![Permission::ManageQueue],
            Self::ExecuteRun { .. } => vec![Permission::DeployRelease],
            Self::WorkflowCreate(item) => needs_of(&HostAction::Create(item.clone())),
            Self::WorkflowUpdate(change) => needs_of(&HostAction::Update(change.clone())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(name: &str, input: &str) -> Result<Command> {
        Command::parse(&name_of(name), object_in(input)?)
    }

    #[test]
    fn every_example_is_valid() {
        for (name, example, _) in CATALOGUE {
            parse(name, example).unwrap();
        }
    }

    #[test]
    fn a_caller_cannot_choose_the_permission() {
        let closing = r#"{"id":1,"status":"done","kind":"decision","permissionAction":"claim-task"}"#;
        assert_eq!(parse("task-update", closing).unwrap().needs(), [Permission::CloseTask]);
        assert_eq!(
            parse("handoff-create", r#"{"kind":"artifact"}"#).unwrap().needs(),
            [Permission::AssignTask]
        );
    }

    #[test]
    fn a_misspelt_field_is_named() {
        for (name, input) in [("timeline", r#"{"limt":1}"#), ("workflow-create", r#"{"limt":1}"#)] {
            assert!(parse(name, input).unwrap_err().to_string().contains("unknown field `limt`"), "{name}");
        }
    }
}
