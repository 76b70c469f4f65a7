//! Files in git that are made from the code.

use std::fs;

use anyhow::{Context, Result, ensure};
use kingsentry_testkit::World;

use crate::run::{Run, build_guard, checkout};

const RULES_PAGE: &str = "docs/rules.md";

pub(crate) fn write() -> Result<()> {
    fs::write(checkout().join(RULES_PAGE), rules_page()?)
        .with_context(|| format!("cannot write {RULES_PAGE}"))
}

pub(crate) fn check() -> Result<()> {
    let current = rules_page()?;
    let is_current = fs::read_to_string(checkout().join(RULES_PAGE)).is_ok_and(|page| page == current);
    ensure!(is_current, "{RULES_PAGE} is out of date; run `cargo xtask generate`");
    Ok(())
}

fn rules_page() -> Result<String> {
    let guard = build_guard("dev")?;
    // In a throw-away home, so that the developer's own policy stays out of the page.
    World::new().command(guard).args(["rules", "list", "--format", "markdown"]).read()
}
