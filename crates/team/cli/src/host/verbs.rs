//! Each verb is another way to write `run NAME --input JSON`.

use clap::{Args, Subcommand};
use kingsentry_protocol::Engine;
use serde_json::json;

#[derive(Debug, Subcommand)]
pub(super) enum Verb {
    /// Show the server, the daemon and the queue
    Status,
    /// List the commands, and whether the role may run each
    Commands,
    /// Show the last host commands
    Timeline {
        /// [default: 20]
        #[arg(long)]
        limit: Option<usize>,
    },
    /// Say whether the role may run a command, or show the permission table
    Policy {
        command: Option<String>,
        /// The command's input, on which its permissions may depend
        #[arg(long, value_name = "JSON", requires = "command")]
        input: Option<String>,
    },
    /// Run a command by its name
    Run {
        command: String,
        #[command(flatten)]
        input: Input,
    },
    /// Use a task board, and put questions to a person
    #[command(subcommand)]
    Workflow(Workflow),
    /// Queue a goal for an agent
    SubmitRun {
        #[arg(required = true)]
        goal: Vec<String>,
        /// A folder that the computer offers [default: the one that you are in]
        #[arg(long, value_name = "FOLDER")]
        project: Option<String>,
        /// Who works on it; the first is given the goal [default: dev]
        #[arg(long = "agent", value_name = "AGENT", value_delimiter = ',')]
        agents: Vec<String>,
        /// Give it to an agent that runs on this engine
        #[arg(long)]
        engine: Option<Engine>,
        /// Submitting the same goal under the same id again adds nothing
        #[arg(long, value_name = "ID")]
        request_id: Option<String>,
    },
    /// List the last run requests
    RunRequests {
        /// [default: 20]
        #[arg(long)]
        limit: Option<usize>,
        #[arg(long, value_parser = ["pending", "running", "completed", "failed", "cancelled"], ignore_case = true)]
        status: Option<String>,
    },
    /// Show one run request
    RunRequest { id: String },
    /// Cancel a run request, and stop its turn
    CancelRun {
        id: String,
        /// Why
        #[arg(long)]
        detail: Option<String>,
    },
    /// Start a run request's turn, and print its reply
    ExecuteRun {
        /// [default: the oldest that is pending]
        id: Option<String>,
    },
}

#[derive(Debug, Subcommand)]
pub(super) enum Workflow {
    /// Add a task
    Create(Input),
    /// List the board and the decisions
    List(Input),
    /// Change a task, or advise on a decision
    Update(Input),
    /// Give the planner a goal to break down
    Initiative(Input),
    /// Hand work to an agent
    Handoff(Input),
    /// Ask for a review
    Review(Input),
    /// Put a question to a person
    Decision(Input),
    /// Record a result on the board
    Artifact(Input),
}

#[derive(Debug, Args)]
pub(super) struct Input {
    /// An object; `king-ai host commands` has an example for each command
    #[arg(long, value_name = "JSON", default_value = "{}")]
    input: String,
}

impl Verb {
    /// A command's name and its input.
    pub(super) fn into_command(self) -> (String, String) {
        let (name, input) = match self {
            Self::Run { command, input } => return (command, input.input),
            Self::Workflow(workflow) => return workflow.into_command(),
            Self::Status => ("status", json!({})),
            Self::Commands => ("commands", json!({})),
            Self::Timeline { limit } => ("timeline", json!({ "limit": limit })),
            Self::Policy { command, input } => ("policy", json!({ "command": command, "input": input })),
            Self::SubmitRun { goal, project, agents, engine, request_id } => (
                "submit-run",
                json!({
                    "goal": goal.join(" "),
                    "projectDir": project,
                    "agents": agents,
                    "engine": engine,
                    "requestId": request_id,
                }),
            ),
            Self::RunRequests { limit, status } => (
                "run-requests",
                json!({ "limit": limit, "status": status.map(|status| status.to_lowercase()) }),
            ),
            Self::RunRequest { id } => ("run-request", json!({ "id": id })),
            Self::CancelRun { id, detail } => ("cancel-run", json!({ "id": id, "detail": detail })),
            Self::ExecuteRun { id } => ("execute-run", json!({ "id": id })),
        };
        (name.to_owned(), input.to_string())
    }
}

impl Workflow {
    fn into_command(self) -> (String, String) {
        let (name, Input { input }) = match self {
            Self::Create(input) => ("workflow-create", input),
            Self::List(input) => ("workflow-list", input),
            Self::Update(input) => ("workflow-update", input),
            Self::Initiative(input) => ("initiative-create", input),
            Self::Handoff(input) => ("handoff-create", input),
            Self::Review(input) => ("review-create", input),
            Self::Decision(input) => ("decision-create", input),
            Self::Artifact(input) => ("artifact-create", input),
        };
        (name.to_owned(), input)
    }
}
