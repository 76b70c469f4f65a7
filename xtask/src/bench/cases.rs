//! Every case, each in a new session, in turn with `cat`.

use std::path::Path;

use anyhow::{Context, Result};
use kingsentry_testkit::{Case, World};

use super::hook::{Hook, ensure_recorded};
use super::report::{Report, Samples, print_row, print_table};
use crate::run::Run;

/// A short file of cases is repeated, so that the 99th percentile rests on enough calls.
const FEWEST_CALLS: usize = 3000;

/// `released` is an earlier release of the guard, to compare with.
pub(super) fn run(guard: &Path, released: Option<&Path>, cases: &[Case], report: &mut Report) -> Result<()> {
    let world = World::new();
    let rounds = FEWEST_CALLS.div_ceil(cases.len());
    let (cat, gate) = (Hook::cat(&world)?, Hook::gate(&world, guard));
    let (cat, gate, earlier) = if let Some(released) = released {
        let version = world.command(released).arg("--version").read()?;
        let earlier = Hook::gate(&world, released).with_own_state();
        let [cat, gate, earlier] = measure(&world, &mut [cat, gate, earlier], cases, rounds)?;
        (cat, gate, Some((version, earlier)))
    } else {
        let [cat, gate] = measure(&world, &mut [cat, gate], cases, rounds)?;
        (cat, gate, None)
    };
    ensure_recorded(&world, guard, cases.len() * (rounds + 1))?;

    print_table(&format!("{} cases, each in a new session", cases.len()), &cat);
    report.check_row("this build", &gate, &cat);
    if let Some((version, earlier)) = earlier {
        print_row(version.trim(), &earlier, &cat);
    }
    Ok(())
}

/// One pass for memory, which also warms the caches, and then `rounds` for time. The hooks take
/// turns on each case, so that a change in the machine's load falls on all alike.
pub(super) fn measure<const N: usize>(
    world: &World,
    hooks: &mut [Hook<'_>; N],
    cases: &[Case],
    rounds: usize,
) -> Result<[Samples; N]> {
    let mut all_samples = std::array::from_fn(|_| Samples::default());
    for round in 0..=rounds {
        for (number, case) in cases.iter().enumerate() {
            let _files = world.holding(&case.files);
            let payload = case.call.kimi_payload(world, &format!("session-{round}-{number}"));
            for (hook, samples) in hooks.iter_mut().zip(&mut all_samples) {
                if round == 0 {
                    samples.note_memory(hook.peak_memory(&payload)?);
                } else {
                    samples
                        .times
                        .push(hook.call(&payload).with_context(|| format!("case {}", case.id))?.time);
                }
            }
        }
    }
    Ok(all_samples)
}
