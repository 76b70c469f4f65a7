//! `king-ai run`: jobs on worktrees of their own, which go on unattended.

mod bases;
mod checks;
mod night;
mod retries;

use kingsentry_testkit::real::{Team, eventually};
use serde_json::{Value, json};

use crate::rig::{Window, items, king_ai};

/// The ids that `king-ai run` prints.
#[track_caller]
fn queue(team: &Team, arguments: &[&str]) -> Vec<String> {
    let finished = king_ai(team, &[&["run"], arguments].concat());
    finished.assert_success();
    finished.stdout.lines().map(str::to_owned).collect()
}

fn job(team: &Team, id: &str) -> Value {
    let overview = team.call("overview", &json!({}));
    items(&overview["conversations"]).iter().find(|conversation| conversation["id"] == id).unwrap().clone()
}

#[track_caller]
fn wait_until(team: &Team, id: &str, state: &str) -> Value {
    let mut seen = Value::Null;
    let has_come = eventually(|| {
        seen = job(team, id);
        seen["state"] == state
    });
    assert!(has_come, "{seen:#}\n{:#}", Window { team, id }.call("messages/list", json!({})));
    seen
}
