//! The team's row in the table that the judge is given.
//!
//! It is here, and not in the team's crates, because an agent that the team did not start must be kept
//! from the team's tokens too.

use kingsentry_judge::{CommandLine, Footprint, Invocation};

/// Set for an agent's turn. By it and the folder's variable, `king-ai` knows which agent is calling.
pub const SEAT_VARIABLE: &str = "KING_AI_SEAT";

pub const FOOTPRINT: Footprint = Footprint {
    programs: &["king-ai"],
    folder: ".king-ai",
    folder_variable: "KING_AI_CONFIG_DIR",
    guarded: Footprint::WHOLE_FOLDER,
    logins: "computer.json trade_config.json",
    valued_options: "--file --role --input --agent --limit --status --workspace --computer --base --after --check",
    command: CommandLine::GivesOrders { is_the_persons, file_option: "--file" },
    ..Footprint::NONE
};

/// The program refuses a verb that it does not have, and a test of the team's holds this list to it.
const PERSONS_VERBS: &[&str] = &[
    "up", "chat", "server", "agent", "doctor", "schedule", "trade", "people", "export", "import", "manual",
    "harness", "notify", "project", "status", "list", "diff", "comment", "merge", "pr", "discard", "stop",
    "open", "run",
];
/// The host commands that only show something. Outside a turn, the rest runs as the person.
const HOST_QUERIES: &[&str] = &[
    "status",
    "commands",
    "policy",
    "timeline",
    "run-requests",
    "run-request",
    "usage",
    "workflow-list",
    "help",
];

/// An agent has the team's commands for a turn. The others are the person's.
fn is_the_persons(call: &Invocation<'_>) -> bool {
    let is_in_turn = call.inherits(SEAT_VARIABLE);
    let leaves_turn = is_in_turn && (call.changes(SEAT_VARIABLE) || call.changes(FOOTPRINT.folder_variable));
    match call.operands() {
        [] => false,
        _ if asks_for_help(call.arguments()) => false,
        _ if !is_in_turn && only_looks(call) => false,
        ["host" | "skill", _, ..] if !is_in_turn => true,
        ["skill", ..] if call.has("--agent") => true,
        [verb, ..] => leaves_turn || !is_plain(verb) || PERSONS_VERBS.contains(verb),
    }
}

fn only_looks(call: &Invocation<'_>) -> bool {
    match call.operands() {
        ["host", "workflow", "list"]
        | ["schedule", "list"]
        | ["trade", "status"]
        | ["skill", "list" | "show" | "env" | "help", ..] => true,
        ["host", "run", name, ..] | ["host", name, ..] => HOST_QUERIES.contains(name),
        ["agent", "computer"] => call.has("--status"),
        _ => false,
    }
}

/// After `--`, or a word that could turn out to be that, `--help` is only text.
fn asks_for_help(arguments: &[String]) -> bool {
    matches!(arguments, [verbs @ .., last] if matches!(last.as_str(), "-h" | "--help") && verbs.iter().all(|verb| is_plain(verb)))
}

/// Whether this is known in full, and could be a verb.
fn is_plain(word: &str) -> bool {
    !word.starts_with('-') && word.chars().all(|letter| letter.is_ascii_lowercase() || letter == '-')
}
