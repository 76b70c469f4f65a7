//! Messages a second and delivery times, on both databases. The driver is a release build too.

use std::process::Command;

use anyhow::Result;
use kingsentry_testkit::Postgres;

use super::report::Report;
use super::{king_ai, release_build};
use crate::postgres;

/// Names a build of the driver.
const DRIVER_VARIABLE: &str = "XTASK_BENCH_LOAD";

pub(super) fn run(report: &mut Report) -> Result<()> {
    let mut driver = Command::new(release_build("kingsentry-load", DRIVER_VARIABLE)?);
    driver.arg(king_ai()?).env(Postgres::PROGRAMS_VARIABLE, postgres::programs()?);
    report.require(driver.status()?.success(), "the load's, above".into());
    Ok(())
}
