//! Everything that has to pass, with the set-up that it needs.

use std::process::Command;

use anyhow::{Context, Result};
use kingsentry_testkit::real::{ALL_CLIS, skips_are_failures};

use crate::install::debian;
use crate::run::{Run, cargo};
use crate::{dist, generate, install, postgres, web};

pub(crate) fn everything() -> Result<()> {
    add_component("rustfmt", "fmt")?;
    add_component("clippy", "clippy")?;

    eprintln!("== Format");
    cargo(&["fmt", "--all", "--check"]).run()?;
    eprintln!("== Lints");
    cargo(&["clippy", "--workspace", "--all-targets", "--locked", "--", "--deny", "warnings"]).run()?;
    eprintln!("== Generated files");
    generate::check()?;
    eprintln!("== Web code");
    web::check()?;
    eprintln!("== Real coding CLIs and the browser");
    let mut skips = install_programs()?;
    eprintln!("== PostgreSQL");
    let database = match postgres::start() {
        Ok(database) => Some(database),
        Err(error) if skips_are_failures() => return Err(error),
        Err(error) => {
            skips.push(format!("PostgreSQL: {error:#}"));
            None
        }
    };
    eprintln!("== Release archive");
    let prefix = tempfile::tempdir()?;
    let installed = dist::install_for_tests(prefix.path())?;
    eprintln!("== Tests");
    let outcome = cargo(&["test", "--workspace", "--locked", "--no-fail-fast"])
        .env("KINGSENTRY_INSTALLED", installed)
        .envs(database.iter().flat_map(postgres::variables))
        .run();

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

/// Names each program that cannot be installed, with the cause.
fn install_programs() -> Result<Vec<String>> {
    let clis = ALL_CLIS.iter().map(|cli| (cli.framework(), install::package(&cli.package())));
    let mut skips = Vec::new();
    for (name, outcome) in clis.chain([
        ("Chromium", debian::chromium()),
        ("espeak-ng", debian::espeak()),
        ("zsh", debian::zsh()),
    ]) {
        match outcome {
            Ok(()) => {}
            Err(error) if skips_are_failures() => return Err(error),
            Err(error) => skips.push(format!("{name}: {error:#}")),
        }
    }
    Ok(skips)
}
