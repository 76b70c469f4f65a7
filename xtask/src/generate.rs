//! Files in git that are made from the code.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use kingsentry_testkit::World;

use crate::run::{Run, checkout};
use crate::web;

const RULES_PAGE: &str = "docs/rules.md";

pub(crate) fn write(programs: &Path) -> Result<()> {
    for (path, text) in files(programs)? {
        // Touching a page's source would make cargo build the pages again.
        if !is_current(path, &text) {
            fs::write(checkout().join(path), text).with_context(|| format!("cannot write {path}"))?;
        }
    }
    Ok(())
}

pub(crate) fn check(programs: &Path) -> Result<()> {
    for (path, text) in files(programs)? {
        ensure!(is_current(path, &text), "{path} is out of date; run `cargo xtask generate`");
    }
    Ok(())
}

fn is_current(path: &str, text: &str) -> bool {
    fs::read_to_string(checkout().join(path)).is_ok_and(|written| written == text)
}

fn files(programs: &Path) -> Result<Vec<(&'static str, String)>> {
    let (guard, team) = (programs.join("clawsentry"), programs.join("king-ai"));
    // In a throw-away home, so that the developer's own policy stays out of the files.
    let world = World::new();
    Ok(vec![
        (RULES_PAGE, world.command(&guard).args(["rules", "list", "--format", "markdown"]).read()?),
        (web::API_TYPES, web::api_types(&guard, "gateway", &world)?),
        (web::TEAM_API_TYPES, web::api_types(&team, "server", &world)?),
    ])
}
