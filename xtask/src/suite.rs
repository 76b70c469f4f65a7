//! Builds all programs and tests in one run of cargo, and runs the test programs side by side.
//!
//! `cargo test` runs one test program after another, and leaves processors idle while tests wait.

use std::cmp::Reverse;
use std::ffi::OsString;
use std::io::{self, Seek as _, Write as _};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result, ensure};

use crate::run::{Artifact, artifacts, as_typed, cargo, checkout};

/// They take the longest, so they start first and the rest runs beside them.
const LONGEST: [&str; 2] = ["team", "real_clis"];
/// How many test programs run at once.
const AT_ONCE: usize = 2;
const THREADS: &str = "RUST_TEST_THREADS";

pub(crate) struct Suite {
    /// The folder with the product's programs.
    pub(crate) programs: PathBuf,
    tests: Vec<Artifact>,
}

struct Outcome {
    name: String,
    has_passed: bool,
    time: Duration,
}

impl Suite {
    /// Any other choice of packages would turn on other features, and have cargo build most crates again.
    pub(crate) fn build() -> Result<Self> {
        let built = artifacts(&mut cargo(&["test", "--workspace", "--locked", "--no-run"]))?;
        let (mut tests, programs): (Vec<_>, Vec<_>) = built.into_iter().partition(|built| built.is_test);
        let programs = programs
            .iter()
            .find(|program| program.name == "clawsentry")
            .and_then(|guard| guard.executable.parent());
        tests.sort_by_key(|test| !LONGEST.contains(&test.name.as_str()));
        Ok(Self { programs: programs.context("cargo built no program")?.to_owned(), tests })
    }

    /// Runs every test, whether or not others fail.
    pub(crate) fn run(&self, variables: &[(&str, OsString)]) -> Result<()> {
        let examples = ("examples in the documentation".to_owned(), cargo(&["test", "--workspace", "--doc"]));
        let queue = Mutex::new(self.tests.iter().map(command_for).chain([examples]));
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        let outcomes = Mutex::new(Vec::new());
        thread::scope(|scope| {
            for _ in 0..AT_ONCE {
                scope.spawn(|| {
                    while let Some((name, mut command)) = next() {
                        let outcome = run_one(name, command.envs(variables.iter().cloned()));
                        outcomes.lock().unwrap_or_else(PoisonError::into_inner).push(outcome);
                    }
                });
            }
        });
        conclude(outcomes.into_inner().unwrap_or_else(PoisonError::into_inner))
    }
}

/// As cargo would start it.
fn command_for(test: &Artifact) -> (String, Command) {
    let mut command = as_typed(&test.executable);
    // One more than the harness would take, as many tests wait for a lease or a timeout to pass.
    let threads = thread::available_parallelism().map_or(2, |processors| processors.get() + 1);
    command.env(THREADS, env::var_os(THREADS).unwrap_or_else(|| threads.to_string().into()));
    command.current_dir(&test.package).env("CARGO_MANIFEST_DIR", &test.package);
    let source = test.source.strip_prefix(checkout()).unwrap_or(Path::new(&test.name));
    (source.display().to_string(), command)
}

fn run_one(name: String, command: &mut Command) -> Outcome {
    eprintln!("Running {name}");
    let start = Instant::now();
    let has_passed = passes(&name, command).inspect_err(|error| eprintln!("cannot run {name}: {error}"));
    Outcome { has_passed: has_passed.unwrap_or(false), time: start.elapsed(), name }
}

/// Prints the output in one piece, once the command has ended.
fn passes(name: &str, command: &mut Command) -> io::Result<bool> {
    // A file and not a pipe, which a stray grandchild could keep open.
    let mut output = tempfile::tempfile()?;
    let status =
        command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output.try_clone()?).status()?;
    output.rewind()?;
    let mut stdout = io::stdout().lock();
    writeln!(stdout, "-- {name}")?;
    io::copy(&mut output, &mut stdout)?;
    Ok(status.success())
}

fn conclude(mut outcomes: Vec<Outcome>) -> Result<()> {
    outcomes.sort_by_key(|outcome| Reverse(outcome.time));
    eprintln!("The slowest test programs:");
    for Outcome { name, time, .. } in outcomes.iter().take(8) {
        eprintln!("{:6} s  {name}", time.as_secs());
    }
    let failed: Vec<_> =
        outcomes.iter().filter(|outcome| !outcome.has_passed).map(|outcome| &*outcome.name).collect();
    ensure!(failed.is_empty(), "tests failed in {}", failed.join(", "));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_that_fails_or_cannot_start_fails_the_suite() {
        let outcomes =
            ["true", "false", "/no/such/test"].map(|name| run_one(name.into(), &mut Command::new(name)));
        assert_eq!(outcomes.each_ref().map(|outcome| outcome.has_passed), [true, false, false]);
        let error = conclude(outcomes.into()).unwrap_err().to_string();
        assert!(
            error.contains("false") && error.contains("/no/such/test") && !error.contains("true"),
            "{error}"
        );
    }
}
