//! Everything that has to pass, with the set-up that it needs.

use std::process::Command;

use anyhow::{Context, Result};
use kingsentry_testkit::real::{ALL_CLIS, skips_are_failures};

use crate::run::{Run, cargo};
use crate::{generate, install};

pub(crate) fn everything() -> Result<()> {
    add_component("rustfmt", "fmt")?;
    add_component("clippy", "clippy")?;

    eprintln!("== Format");
    cargo(&["fmt", "--all", "--check"]).run()?;
    eprintln!("== Lints");
    cargo(&["clippy", "--workspace", "--all-targets", "--locked", "--", "--deny", "warnings"]).run()?;
    eprintln!("== Generated files");
    generate::check()?;
    eprintln!("== Real coding CLIs");
    let skips = install_clis()?;
    eprintln!("== Tests");
    let outcome = cargo(&["test", "--workspace", "--locked", "--no-fail-fast"]).run();

    for skip in skips {
        eprintln!("SKIPPED every test on {skip}");
    }
    outcome
}

fn add_component(component: &str, subcommand: &str) -> Result<()> {
    if cargo(&[subcommand, "--version"]).works() {
        return Ok(());
    }
    let added = Command::new("rustup").args(["component", "add", component]).run();
    added.with_context(|| format!("{component} is missing"))
}

/// Names each CLI that cannot be installed, with the cause.
fn install_clis() -> Result<Vec<String>> {
    let mut skips = Vec::new();
    for cli in ALL_CLIS {
        match install::package(&cli.package()) {
            Ok(()) => {}
            Err(error) if skips_are_failures() => return Err(error),
            Err(error) => skips.push(format!("{}: {error:#}", cli.framework())),
        }
    }
    Ok(skips)
}
