//! The start of every command of both programs, and the work of those that a person waits for.

mod guard;
mod jobs;

use std::fmt::Display;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, bail, ensure};
use kingsentry_testkit::World;

use super::report::{Report, Samples, Table};
use super::team::timed;
use crate::run::Run as _;

const START_ROUNDS: usize = 11;
const START_MILLISECONDS: f64 = 10.0;
const ROUNDS: usize = 5;
const REPEATED_MILLISECONDS: f64 = 1000.0;
const ONCE_MILLISECONDS: f64 = 5000.0;

/// One command on one input.
struct Timing {
    name: &'static str,
    milliseconds: f64,
    target: f64,
}

impl Timing {
    /// For what a person may ask again and again.
    fn repeated<T>(name: &'static str, work: impl FnMut() -> Result<T>) -> Result<Self> {
        Ok(Self { name, milliseconds: median(ROUNDS, work)?, target: REPEATED_MILLISECONDS })
    }

    /// For work that is then done.
    fn once<T>(name: &'static str, work: impl FnMut() -> Result<T>) -> Result<Self> {
        Ok(Self { name, milliseconds: median(1, work)?, target: ONCE_MILLISECONDS })
    }
}

pub(super) fn run(guard: &Path, king_ai: &Path, report: &mut Report) -> Result<()> {
    starts(&[guard, king_ai], report)?;
    compare(&guard::SIZES, |size| guard::time(guard, size), report)?;
    compare(&jobs::SIZES, |size| jobs::time(king_ai, size), report)
}

/// With `--help`, a command loads its program and reads its arguments, and does nothing else.
fn starts(programs: &[&Path], report: &mut Report) -> Result<()> {
    let world = World::new();
    let table = Table::start("The start of each command, with `--help`", ["Commands", "Median", "Slowest"]);
    for program in programs {
        let name = program.file_name().unwrap_or_default().display();
        let (mut waiting, mut times) = (vec![String::new()], Vec::new());
        while let Some(command) = waiting.pop() {
            let mut help = world.command(program);
            help.args(command.split_whitespace()).arg("--help");
            waiting.extend(subcommands(&help.read()?).map(|word| format!("{command} {word}")));
            times.push((median(START_ROUNDS, || help.read())?, command));
        }
        times.sort_by(|one, other| one.0.total_cmp(&other.0));
        let (Some((usual, _)), [_, .., (slowest, command)]) = (times.get(times.len() / 2), &*times) else {
            bail!("the help of {name} lists no command");
        };
        let cells = [times.len().to_string(), format!("{usual:.1} ms"), format!("{slowest:.1} ms")];
        table.row(&format!("`{name}`"), &cells);
        let target = format!("{name}{command}: starts within {START_MILLISECONDS} ms");
        report.require(*slowest <= START_MILLISECONDS, target);
    }
    Ok(())
}

fn subcommands(help: &str) -> impl Iterator<Item = &str> {
    let lines = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = lines.map_while(|line| line.strip_prefix("  ")?.split(' ').next());
    names.filter(|name| !["", "help"].contains(name))
}

/// `time` returns the same rows for both sizes.
fn compare<Size: Display>(
    [small, large]: &[Size; 2],
    time: impl Fn(&Size) -> Result<Vec<Timing>>,
    report: &mut Report,
) -> Result<()> {
    let (on_small, on_large) = (time(small)?, time(large)?);
    println!("\nSmall: {small}\nLarge: {large}");
    let table = Table::start("Command", ["Small", "Large"]);
    for (small, Timing { name, milliseconds, target }) in on_small.into_iter().zip(on_large) {
        table.row(name, &[small.milliseconds, milliseconds].map(|time| format!("{time:.0} ms")));
        report.require(small.milliseconds.max(milliseconds) <= target, format!("{name}: within {target} ms"));
    }
    Ok(())
}

/// In milliseconds.
fn median<T>(rounds: usize, mut work: impl FnMut() -> Result<T>) -> Result<f64> {
    let times = (0..rounds).map(|_| timed(|| work().map(drop))).collect::<Result<_>>()?;
    Ok(Samples { times, ..Samples::default() }.percentile(50))
}

/// Runs `command`, which must succeed and print `expected`. One that did nothing would look fast.
fn printing(command: &mut Command, expected: &str) -> Result<String> {
    let output = command.output()?;
    let [printed, errors] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    let arguments: Vec<_> = command.get_args().collect();
    ensure!(
        output.status.success() && printed.contains(expected),
        "{arguments:?} should succeed and print `{expected}`:\n{printed}{errors}"
    );
    Ok(printed.into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_are_read_from_the_help() {
        let help = "Usage: x\n\nCommands:\n  up    Start\n        at once\n  down  End\n  help  Help\n\nOptions:\n  -h";
        assert_eq!(subcommands(help).collect::<Vec<_>>(), ["up", "down"]);
        assert_eq!(subcommands("Usage: x\n\nOptions:\n  -h").count(), 0);
    }
}
