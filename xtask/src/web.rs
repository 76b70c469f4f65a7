//! The pages' own tools: their checks and their generated types.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use kingsentry_testkit::World;
use kingsentry_testkit::real::browser::web_folder;

use crate::run::Run;

pub(crate) const API_TYPES: &str = "crates/web/pages/guard/generated/api.ts";
pub(crate) const TEAM_API_TYPES: &str = "crates/web/pages/team/generated/api.ts";

/// Checks the types, lints and format of all web code.
pub(crate) fn check() -> Result<()> {
    install_packages()?;
    npm(&["run", "--silent", "check"]).run()
}

/// Does nothing if this very lock file was installed in full.
pub(crate) fn install_packages() -> Result<()> {
    let lock = fs::read(web_folder().join("package-lock.json"))?;
    let receipt = web_folder().join("node_modules/installed-lock.json");
    if fs::read(&receipt).is_ok_and(|installed| installed == lock) {
        return Ok(());
    }
    npm(&["ci", "--include=dev", "--loglevel=error"]).run()?;
    Ok(fs::write(receipt, lock)?)
}

/// From the OpenAPI document of the server that `program` starts with `verb`.
pub(crate) fn api_types(program: &Path, verb: &str, world: &World) -> Result<String> {
    install_packages()?;
    let document = world.outside().join("openapi.json");
    fs::write(&document, world.command(program).args([verb, "--print-openapi"]).read()?)?;
    Command::new(web_folder().join("node_modules/.bin/openapi-typescript")).arg(document).read()
}

fn npm(arguments: &[&str]) -> Command {
    let mut command = Command::new("npm");
    command.args(arguments).current_dir(web_folder());
    command
}
