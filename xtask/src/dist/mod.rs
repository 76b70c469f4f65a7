//! The release archive and the Debian package, which need neither Rust nor Node.

mod debian;
mod notices;
mod tree;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::run::{Run, build_programs, cargo, checkout};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The level of compression.
#[derive(Clone, Copy)]
enum Gzip {
    Fastest = 1,
    Smallest = 9,
}

/// Writes both to `target/dist`, and says where.
pub(crate) fn release() -> Result<()> {
    let out = checkout().join("target/dist");
    fs::create_dir_all(&out)?;
    pack(&build_programs("tuned")?, Gzip::Smallest, &out)?
        .iter()
        .for_each(|file| println!("{}", file.display()));
    Ok(())
}

/// Packs the test build and unpacks it under `prefix`, as a user would. Returns the programs' folder.
pub(crate) fn install_for_tests(programs: &Path, prefix: &Path) -> Result<PathBuf> {
    let packed = pack(programs, Gzip::Fastest, prefix)?;
    let archive = packed.first().context("no archive was made")?;
    Command::new("tar").arg("-xzf").arg(archive).args(["--strip-components=1", "-C"]).arg(prefix).run()?;
    Ok(prefix.join("bin"))
}

/// The archive, and the package if this machine has Debian's tools.
fn pack(programs: &Path, gzip: Gzip, out: &Path) -> Result<Vec<PathBuf>> {
    let name = format!("kingsentry-{VERSION}-{}", host()?);
    let workshop = tempfile::tempdir()?;
    let tree = workshop.path().join(&name);
    tree::lay_out(programs, &tree)?;

    let archive = out.join(format!("{name}.tar.gz"));
    let mut tar = Command::new("tar");
    tar.args(["--owner=0", "--group=0", "--numeric-owner", "-cf"]).arg(&archive);
    tar.arg(format!("--use-compress-program=gzip -{}", gzip as u8));
    tar.arg(&name).current_dir(workshop.path()).run()?;
    if !debian::has_tools() {
        eprintln!("No Debian package was made: that takes dpkg-dev.");
        return Ok(vec![archive]);
    }
    Ok(vec![archive, debian::package(&tree, workshop.path(), gzip, out)?])
}

/// Such as `x86_64-unknown-linux-gnu`.
fn host() -> Result<String> {
    let about = cargo(&["--version", "--verbose"]).read()?;
    let host = about.lines().find_map(|line| line.strip_prefix("host: "));
    host.map(str::to_owned).context("cargo names no host")
}
