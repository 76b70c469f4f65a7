//! A throw-away PostgreSQL for the tests: the machine's own programs, or else conda-forge's.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result};
use kingsentry_testkit::Postgres;

use crate::install::from_conda_forge;
use crate::run::{Run, as_typed};

/// Without fsync, and with connections for many servers at once.
const SHARED_BY_TESTS: &str = "-F -N 400";

pub(crate) fn programs() -> Result<PathBuf> {
    if let Some(programs) = Postgres::installed() {
        return Ok(programs);
    }
    let prefix =
        from_conda_forge(&["postgresql=17"]).context("it needs initdb on PATH, or micromamba to get it")?;
    Ok(prefix.join("bin"))
}

pub(crate) fn start() -> Result<Postgres> {
    Ok(Postgres::start(&programs()?, SHARED_BY_TESTS)?)
}

/// What tells the tests of it.
pub(crate) fn variables(postgres: &Postgres) -> [(&'static str, OsString); 2] {
    [
        (Postgres::URL_VARIABLE, postgres.url().into()),
        (Postgres::PROGRAMS_VARIABLE, postgres.programs().into()),
    ]
}

/// Runs a command, such as one crate's tests, beside a PostgreSQL of its own.
pub(crate) fn beside(command: &[String]) -> Result<()> {
    let (program, arguments) = command.split_first().context("no command was given")?;
    let postgres = start()?;
    as_typed(program).args(arguments).envs(variables(&postgres)).run()
}
