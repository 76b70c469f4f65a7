//! `king-ai host`, through the built program.

mod alone;
mod decisions;
mod runs;
mod turns;

use std::process::Command;

use kingsentry_testkit::World;
use kingsentry_testkit::real::{Finished, Running, Team};
use serde_json::{Value, json};

use crate::rig::KING_AI;

const EVENTS: &str = "~/.king-ai/host-events.ndjson";
const RUNS: &str = "~/.king-ai/host-runs.ndjson";

/// `words` are split at spaces, so JSON among them has none.
fn host(world: &World, words: &str) -> Command {
    let mut command = world.command(KING_AI);
    command.arg("host").args(words.split(' '));
    command
}

#[track_caller]
fn ends_with(code: i32, command: &mut Command) -> Finished {
    let finished = Running::start(command).finish();
    assert_eq!(finished.status.and_then(|status| status.code()), Some(code), "{command:?}: {finished}");
    finished
}

/// The `json` of the outcome.
#[track_caller]
fn run(world: &World, code: i32, words: &str) -> Value {
    let finished = ends_with(code, host(world, words).arg("--json"));
    let outcome: Value = serde_json::from_str(&finished.stdout).unwrap();
    assert_eq!((&outcome["exitCode"], &outcome["ok"]), (&json!(code), &json!(code == 0)));
    outcome["json"].clone()
}

fn lines(world: &World, log: &str) -> Vec<Value> {
    world.read(log).lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
}

/// What the log of runs has on one request, in order.
fn statuses(world: &World, id: &str) -> Vec<Value> {
    lines(world, RUNS)
        .into_iter()
        .filter(|line| line["id"] == id)
        .map(|line| line["status"].clone())
        .collect()
}

fn answer(team: &Team, card: &Value, approved: bool) {
    team.call("decisions/answer", &json!({ "card": card, "approved": approved }));
}
