//! The hook for a result of 10 MB, beside an earlier release.

use std::fs;
use std::path::Path;

use anyhow::Result;
use kingsentry_testkit::World;

use super::hook::Hook;
use super::report::{Report, Samples, print_row, print_table};
use super::results::result;
use crate::run::checkout;

const RESULT_BYTES: usize = 10_000_000;
const ROUNDS: usize = 5;
const MOST_OF_RELEASED: f64 = 0.1;

/// Files of this project, repeated to size. Its prose is about agents and secrets, which is the slowest kind.
const TEXTS: [(&str, &str); 2] = [("code", "crates/guard/undo/src/history.rs"), ("prose", "ARCHITECTURE.md")];

pub(super) fn run(guard: &Path, released: Option<&Path>, report: &mut Report) -> Result<()> {
    for (name, file) in TEXTS {
        let world = World::new();
        let text = fs::read_to_string(checkout().join(file))?;
        let payload = result(&world, &text.repeat(RESULT_BYTES / text.len()));
        let hook = |program| {
            let mut command = world.command(program);
            command.args(["harness", "--framework", "claude-code", "--async"]);
            Hook::new(&world, command)
        };
        let mut hooks = vec![Hook::cat(&world)?, hook(guard)];
        hooks.extend(released.map(|released| hook(released).with_own_state()));

        // Taking turns, the hooks meet the same load.
        let mut samples: Vec<_> = hooks.iter().map(|_| Samples::default()).collect();
        for round in 0..ROUNDS {
            for (hook, samples) in hooks.iter_mut().zip(&mut samples) {
                if round == 0 {
                    samples.note_memory(hook.peak_memory(&payload)?);
                }
                samples.times.push(hook.call(&payload)?.time);
            }
        }

        let [cat, ours, theirs @ ..] = samples.as_slice() else { continue };
        print_table(&format!("A result of 10 MB of {name}"), cat);
        print_row("clawsentry", ours, cat);
        if let [theirs] = theirs {
            print_row("the earlier release", theirs, cat);
            report.require(
                ours.percentile(50) <= MOST_OF_RELEASED * theirs.percentile(50),
                format!("10 MB of {name}: at most {MOST_OF_RELEASED}x the earlier release"),
            );
        }
    }
    Ok(())
}
