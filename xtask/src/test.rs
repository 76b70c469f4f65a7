//! Everything that has to pass, with the set-up that it needs.

use std::process::Command;
use std::time::Instant;
use std::{panic, thread};

use anyhow::{Context, Result};
use kingsentry_testkit::real::{ALL_CLIS, skips_are_failures};

use crate::install::debian;
use crate::run::{Run, cargo};
use crate::suite::Suite;
use crate::{dist, generate, install, postgres, train, web};

pub(crate) fn everything() -> Result<()> {
    add_component("rustfmt", "fmt")?;
    add_component("clippy", "clippy")?;

    step("Format", || cargo(&["fmt", "--all", "--check"]).run())?;
    // Installing mostly waits for the network, so the compiler works meanwhile.
    let (suite, skips) = side_by_side(
        || {
            let lints = ["clippy", "--workspace", "--all-targets", "--locked", "--", "--deny", "warnings"];
            step("Lints", || cargo(&lints).run())?;
            step("Build", Suite::build)
        },
        || {
            step("Web code", web::check)?;
            step("Trained weights", train::check)?;
            step("Real coding CLIs and the browser", install_programs)
        },
    );
    let (suite, mut skips) = (suite?, skips?);

    let prefix = tempfile::tempdir()?;
    let (installed, database) = side_by_side(
        || step("Release archive", || dist::install_for_tests(&suite.programs, prefix.path())),
        || {
            step("Generated files", || generate::check(&suite.programs))?;
            step("PostgreSQL", || unless_skipped("PostgreSQL", postgres::start(), &mut skips))
        },
    );
    let database = database?;
    let mut variables = vec![("KINGSENTRY_INSTALLED", installed?.into())];
    variables.extend(database.iter().flat_map(postgres::variables));
    let outcome = step("Tests", || suite.run(&variables));

    for skip in skips {
        eprintln!("SKIPPED every test on {skip}");
    }
    outcome
}

fn step<T>(name: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
    eprintln!("== {name}");
    let start = Instant::now();
    let outcome = work();
    eprintln!(
        "== {name}: {} after {} s",
        if outcome.is_ok() { "done" } else { "FAILED" },
        start.elapsed().as_secs()
    );
    outcome
}

fn side_by_side<A, B: Send>(first: impl FnOnce() -> A, second: impl FnOnce() -> B + Send) -> (A, B) {
    thread::scope(|scope| {
        let second = scope.spawn(second);
        (first(), second.join().unwrap_or_else(|panic| panic::resume_unwind(panic)))
    })
}

/// Outside CI, a program that cannot be had only skips its tests.
fn unless_skipped<T>(name: &str, outcome: Result<T>, skips: &mut Vec<String>) -> Result<Option<T>> {
    match outcome {
        Err(error) if !skips_are_failures() => {
            skips.push(format!("{name}: {error:#}"));
            Ok(None)
        }
        outcome => outcome.map(Some),
    }
}

fn add_component(component: &str, subcommand: &str) -> Result<()> {
    if cargo(&[subcommand, "--version"]).works() {
        return Ok(());
    }
    let added = Command::new("rustup").args(["component", "add", component]).run();
    added.with_context(|| format!("{component} is missing"))
}

/// Names each program that cannot be installed, with the cause.
fn install_programs() -> Result<Vec<String>> {
    let clis = ALL_CLIS.iter().map(|cli| (cli.framework(), install::package(&cli.package())));
    let mut skips = Vec::new();
    for (name, outcome) in clis.chain([
        ("Chromium", debian::chromium()),
        ("espeak-ng", debian::espeak()),
        ("sshd", debian::sshd()),
        ("zsh", debian::zsh()),
    ]) {
        unless_skipped(name, outcome, &mut skips)?;
    }
    Ok(skips)
}
