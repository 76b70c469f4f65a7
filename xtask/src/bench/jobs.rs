//! Eight jobs of five seconds, four at a time: through the team, and with the same engine driven directly.

use std::path::Path;
use std::thread;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use kingsentry_testkit::real::{ClaudeCode, Cli as _, Reply, Rig, Running, Team};
use serde_json::{Value, json};

use super::report::Report;
use super::team::timed;

const JOBS: usize = 8;
/// An agent's default limit.
const AT_ONCE: usize = 4;
const COMMAND: &str = "sleep 5; echo done > job.txt";
const LOOK_EVERY: Duration = Duration::from_millis(50);

const TIMES_DIRECT: f64 = 1.2;

pub(super) fn run(king_ai: &Path, report: &mut Report) -> Result<()> {
    let rig = Rig::new(&ClaudeCode);
    rig.model.improvise(|request| {
        let has_worked = request.to_string().contains("tool_use_id");
        if has_worked { Reply::Say("Done.".to_owned()) } else { ClaudeCode.shell(COMMAND) }
    });
    let team = Team::start(rig.command(king_ai), &["up"], &rig.world.outside().join("log"));
    let (direct, queued) = (timed(|| directly(&rig))?, timed(|| through(&team))?);
    team.stop();

    let ratio = queued.div_duration_f64(direct);
    println!("{:44}{:9.1} s", format!("{JOBS} jobs of 5 s, engine alone"), direct.as_secs_f64());
    println!(
        "{:44}{:9.1} s, {ratio:.2} times",
        format!("{JOBS} jobs of 5 s, through king-ai"),
        queued.as_secs_f64()
    );
    report.require(
        ratio <= TIMES_DIRECT,
        format!("team: {JOBS} jobs within {TIMES_DIRECT} times the engine's time"),
    );
    Ok(())
}

/// With no worktrees, no commits and no guard.
fn directly(rig: &Rig) -> Result<()> {
    thread::scope(|scope| {
        for _ in 0..AT_ONCE {
            scope.spawn(|| (0..JOBS / AT_ONCE).for_each(|_| rig.prompt("Work").assert_success()));
        }
    });
    ensure!(rig.world.path("job.txt").exists(), "the engine did not run its command");
    Ok(())
}

fn through(team: &Team) -> Result<()> {
    for _ in 0..JOBS {
        Running::start(team.command().args(["run", "Work"])).finish().assert_success();
    }
    wait_until_done(team)
}

pub(super) fn wait_until_done(team: &Team) -> Result<()> {
    loop {
        let overview = team.call("overview", &json!({}));
        let conversations =
            overview.get("conversations").and_then(Value::as_array).context("no conversations")?;
        let states: Vec<_> = conversations.iter().filter_map(|each| each.get("state")?.as_str()).collect();
        ensure!(
            states.iter().all(|state| ["queued", "running", "done"].contains(state)),
            "a job failed: {states:?}"
        );
        if states.iter().all(|state| *state == "done") {
            return Ok(());
        }
        thread::sleep(LOOK_EVERY);
    }
}
