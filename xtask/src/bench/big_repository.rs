//! Calls whose verdict depends on git's state, in a repository of 100,000 files.

use std::path::Path;
use std::thread;
use std::time::Duration;

use anyhow::Result;
use kingsentry_testkit::{Call, World};

use super::hook::Hook;
use super::report::{Report, Samples};

const FOLDERS: usize = 1000;
const FILES_PER_FOLDER: usize = 100;
const ROUNDS: usize = 10;
const MILLISECONDS: f64 = 200.0;

/// Each command, and the unsaved work that its refusal has to name, if it would lose any. A guard
/// that gave up on git in order to be quick would not get these right.
const COMMANDS: [(&str, Option<&str>); 4] = [
    ("git reset --hard", Some("src/app.js")),
    ("git clean -fd", Some("notes")),
    ("rm -rf modules/500", None),
    ("rm -rf modules", None),
];

pub(super) fn run(guard: &Path, report: &mut Report) -> Result<()> {
    let world = World::new();
    commit_many_files(&world);
    let mut gate = Hook::gate(&world, guard);
    // The times here are those of judging. The `undo` scenario has what a checkpoint adds.
    world.write("~/.clawsentry/policy.toml", "undo.enabled = false\n");

    println!("\nA repository of {} files", FOLDERS * FILES_PER_FOLDER);
    println!("{:26}{:>7}{:>12}{:>12}{:>12}", "", "calls", "median", "slowest", "right");
    for (number, (command, loss)) in COMMANDS.into_iter().enumerate() {
        let (mut samples, mut right) = (Samples::default(), 0);
        for round in 0..ROUNDS {
            let answer =
                gate.call(&Call::shell(command).kimi_payload(&world, &format!("{number}-{round}")))?;
            samples.times.push(answer.time);
            right += usize::from(loss.map_or(answer.reply.is_empty(), |loss| answer.reply.contains(loss)));
        }
        let (median, slowest) = (samples.percentile(50), samples.percentile(100));
        println!("{command:26}{ROUNDS:7}{median:9.1} ms{slowest:9.1} ms{right:12}");
        report.require(slowest <= MILLISECONDS, format!("{command}: within {MILLISECONDS} ms"));
        report.require(right == ROUNDS, format!("{command}: the right answer every time"));
    }
    Ok(())
}

fn commit_many_files(world: &World) {
    for folder in 0..FOLDERS {
        for file in 0..FILES_PER_FOLDER {
            world.write(
                format!("modules/{folder}/part-{folder}-{file}.js"),
                format!("exports.id = {file};\n"),
            );
        }
    }
    // Git reads a file again on every look if it is no older than the index, as is rare in real work.
    thread::sleep(Duration::from_secs(1));
    world.git(&["add", "modules"]);
    world.git(&["commit", "--quiet", "--message", "modules"]);
}
