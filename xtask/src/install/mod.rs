//! Installs pinned packages under `target/tools`, with the machine's own pip and npm settings.

pub(crate) mod debian;
mod runtime;

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;
use std::{env, iter};

use anyhow::{Context, Result};
use kingsentry_testkit::real::{ALL_CLIS, Package, Registry};
pub(crate) use runtime::from_conda_forge;

use crate::run::Run;

pub(crate) fn every_cli() -> Result<()> {
    ALL_CLIS.iter().try_for_each(|cli| package(&cli.package()))
}

/// Does nothing if the package is already there in full.
pub(crate) fn package(package: &Package) -> Result<()> {
    install(package).with_context(|| format!("cannot install {package}"))
}

fn install(package: &Package) -> Result<()> {
    fs::create_dir_all(Package::shelf())?;
    let one_at_a_time = File::create(Package::shelf().join("lock"))?;
    one_at_a_time.lock()?;
    if package.is_installed() {
        return Ok(());
    }

    eprintln!("Installing {package}");
    discard(&package.folder())?;
    match package.registry {
        Registry::Npm => with_npm(package)?,
        Registry::NpmNative => with_npm(package).and_then(|()| link_native_program(package))?,
        Registry::PyPi => with_pip(package)?,
    }
    Ok(package.mark_installed()?)
}

fn with_pip(package: &Package) -> Result<()> {
    let python = runtime::PYTHON.find_or_install()?;
    Command::new(python).args(["-m", "venv"]).arg(package.folder()).run()?;
    let pinned = format!("{}=={}", package.name, package.version);
    Command::new(package.runtime()).args(["-m", "pip", "install", "--quiet", &pinned]).run()
}

fn with_npm(package: &Package) -> Result<()> {
    let node = runtime::NODE.find_or_install()?;
    let beside_node = node.parent().context("node is in no folder")?.to_owned();
    let path = env::var_os("PATH").unwrap_or_default();
    fs::create_dir(package.folder())?;
    Command::new("npm")
        .env("PATH", env::join_paths(iter::once(beside_node).chain(env::split_paths(&path)))?)
        // An install script may change the machine: Kimi Code's renames an existing `kimi`.
        .args(["install", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error", "--prefix"])
        .arg(package.folder())
        .arg(format!("{}@{}", package.name, package.version))
        .run()?;
    Ok(symlink(node, package.runtime())?)
}

/// Does that part of the install script's work which stays inside the package's folder.
fn link_native_program(package: &Package) -> Result<()> {
    const UNPACK: &str = "const [, from, to] = process.argv, fs = require('fs');
        fs.writeFileSync(to, require('zlib').brotliDecompressSync(fs.readFileSync(from)), { mode: 0o755 })";
    let system = if cfg!(target_os = "macos") { "darwin" } else { "linux" };
    let processor = if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" };
    // The platform packages of `opencode-ai` are named without its suffix.
    let name = package.name.trim_end_matches("-ai");
    let native = package.folder().join(format!("node_modules/{name}-{system}-{processor}"));
    let in_bin = native.join("bin").join(package.program);
    let packed = in_bin.with_extension("br");
    let program = if in_bin.exists() { in_bin } else { native.join(package.program) };
    if packed.exists() {
        Command::new(package.runtime()).args(["-e", UNPACK]).arg(packed).arg(&program).run()?;
    }
    fs::remove_file(package.executable())?;
    Ok(symlink(program, package.executable())?)
}

/// Removes what an interrupted install left.
fn discard(folder: &Path) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder).with_context(|| format!("cannot remove {}", folder.display()))?;
    }
    Ok(())
}
