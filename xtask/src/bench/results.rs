//! The hook for a tool's result, which the host waits for because it may mask secrets.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use kingsentry_testkit::World;
use serde_json::{Value, json};

use super::hook::Hook;
use super::report::{Report, Samples, print_row, print_table};
use crate::run::checkout;

const RESULT_BYTES: usize = 30_000;
const ROUNDS: usize = 300;
const MOST_TIMES_CAT: f64 = 3.0;

pub(super) fn run(guard: &Path, report: &mut Report) -> Result<()> {
    let world = World::new();
    let settings: Vec<_> =
        (0..20).map(|number| format!("SERVICE_{number}_PASSWORD=marlin-{number}-spike\n")).collect();
    world.write("services/api/.env", settings.concat());
    let source = source()?;
    let clean = result(&world, &source);
    let leaking = result(&world, &format!("marlin-7-spike\n{source}"));

    let mut command = world.command(guard);
    command.args(["harness", "--framework", "claude-code", "--async"]);
    let (mut cat, mut hook) = (Hook::cat(&world)?, Hook::new(&world, command));
    let [mut of_cat, mut of_clean, mut of_leaking] = std::array::from_fn(|_| Samples::default());
    of_cat.note_memory(cat.peak_memory(&clean)?);
    of_clean.note_memory(hook.peak_memory(&clean)?);
    of_leaking.note_memory(hook.peak_memory(&leaking)?);
    for _ in 0..ROUNDS {
        of_cat.times.push(cat.call(&clean)?.time);
        let (passed, masked) = (hook.call(&clean)?, hook.call(&leaking)?);
        ensure!(
            passed.reply.is_empty() && masked.reply.contains("SERVICE_7_PASSWORD"),
            "a result was misjudged"
        );
        of_clean.times.push(passed.time);
        of_leaking.times.push(masked.time);
    }

    print_table("A result of 30 KB, in a project with 20 secrets", &of_cat);
    print_row("with no secret", &of_clean, &of_cat);
    print_row("with one to mask", &of_leaking, &of_cat);
    let ratio = of_clean.percentile(50) / of_cat.percentile(50);
    report.require(
        ratio <= MOST_TIMES_CAT,
        format!("a result of 30 KB takes at most 3 times `cat`, and took {ratio:.1}"),
    );
    Ok(())
}

/// Real code, as most long results are.
fn source() -> Result<String> {
    let mut files: Vec<_> =
        fs::read_dir(checkout().join("xtask/src/bench"))?.flatten().map(|it| it.path()).collect();
    files.retain(|file| file.is_file() && !file.ends_with("results.rs"));
    files.sort();
    let mut text = files.iter().map(fs::read_to_string).collect::<Result<String, _>>()?;
    text.truncate(text.floor_char_boundary(RESULT_BYTES));
    Ok(text)
}

pub(super) fn result(world: &World, output: &str) -> Value {
    json!({
        "hook_event_name": "PostToolUse", "session_id": "results", "cwd": world.project(), "tool_use_id": "call",
        "tool_name": "Bash", "tool_input": { "command": "cat src/app.js" },
        "tool_response": { "stdout": output, "stderr": "" },
    })
}
