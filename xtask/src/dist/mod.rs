//! The release archive and the packages for npm, Python and Debian. None needs Rust.

mod debian;
mod glibc;
mod notices;
mod npm;
mod platform;
mod tree;
mod wheel;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use self::platform::Platform;
use crate::run::{Run, build_programs_with, cargo, checkout};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const LICENCE: &str = env!("CARGO_PKG_LICENSE");
const SUMMARY: &str =
    "Lets coding agents work unattended on your own machine without losing your work or leaking your secrets";

/// The level of compression.
#[derive(Clone, Copy)]
enum Gzip {
    Fastest = 1,
    Smallest = 9,
}

/// What each package is made from, and where it goes.
struct Packing<'a> {
    /// See [`tree`].
    tree: &'a Path,
    platform: Platform,
    /// For files that are needed only meanwhile.
    workshop: &'a Path,
    gzip: Gzip,
    out: &'a Path,
}

/// Packs the programs in `built`, or else a new build for every supported system, into `target/dist`.
pub(crate) fn release(built: Option<&Path>) -> Result<()> {
    let programs = built.map_or_else(build, |folder| Ok(folder.canonicalize()?))?;
    let out = checkout().join("target/dist");
    fs::create_dir_all(&out)?;
    pack(&programs, Gzip::Smallest, &out)?.iter().for_each(|file| println!("{}", file.display()));
    Ok(())
}

/// Packs the test build into `prefix` and unpacks the archive there, as a user would.
/// Returns the programs' folder.
pub(crate) fn install_for_tests(programs: &Path, prefix: &Path) -> Result<PathBuf> {
    let packed = pack(programs, Gzip::Fastest, prefix)?;
    let archive = packed.first().context("no archive was made")?;
    Command::new("tar").arg("-xzf").arg(archive).args(["--strip-components=1", "-C"]).arg(prefix).run()?;
    Ok(prefix.join("bin"))
}

fn build() -> Result<PathBuf> {
    if cfg!(target_os = "macos") {
        let oldest = format!("{}.0", platform::OLDEST_MACOS);
        return build_programs_with("tuned", &[("MACOSX_DEPLOYMENT_TARGET".to_owned(), oldest.into())]);
    }
    let programs = build_programs_with("tuned", &glibc::toolchain(&host()?)?)?;
    glibc::ensure_portable(&programs)?;
    Ok(programs)
}

fn pack(programs: &Path, gzip: Gzip, out: &Path) -> Result<Vec<PathBuf>> {
    let name = format!("kingsentry-{VERSION}-{}", host()?);
    let workshop = tempfile::tempdir()?;
    let tree = &workshop.path().join(&name);
    tree::lay_out(programs, tree)?;
    let packing = Packing { tree, platform: Platform::of(programs)?, workshop: workshop.path(), gzip, out };

    let mut packed = vec![packing.archive(tree, &format!("{name}.tar.gz"))?];
    packed.extend(npm::packages(&packing)?);
    packed.push(wheel::package(&packing)?);
    packed.extend(debian::package(&packing)?);
    Ok(packed)
}

impl Packing<'_> {
    /// Makes the compressed tar `file` of `folder`.
    fn archive(&self, folder: &Path, file: &str) -> Result<PathBuf> {
        let (parent, name) = folder.parent().zip(folder.file_name()).context("the root cannot be packed")?;
        let archive = self.out.join(file);
        tree::open_to_all(folder)?;
        // The tar of macOS has other options, and adds a file for each one's extended attributes.
        let mut tar = Command::new(if cfg!(target_os = "macos") { "gtar" } else { "tar" });
        tar.args(["--owner=0", "--group=0", "--numeric-owner", "--hard-dereference", "-cf"]).arg(&archive);
        tar.arg(format!("--use-compress-program=gzip -{}", self.gzip as u8));
        tar.arg(name).current_dir(parent).run()?;
        Ok(archive)
    }

    /// Puts the programs in `programs`, and the licences that have to go with them in `licences`.
    fn add_programs(&self, programs: &Path, licences: &Path) -> Result<()> {
        for program in tree::PROGRAMS {
            tree::link(&self.tree.join("bin").join(program), &programs.join(program))?;
        }
        for file in ["LICENSE", "THIRD-PARTY.txt"] {
            tree::link(&self.document(file), &licences.join(file))?;
        }
        Ok(())
    }

    fn document(&self, name: &str) -> PathBuf {
        self.tree.join(tree::DOCUMENTATION).join(name)
    }
}

/// Such as `x86_64-unknown-linux-gnu`.
fn host() -> Result<String> {
    let about = cargo(&["--version", "--verbose"]).read()?;
    let host = about.lines().find_map(|line| line.strip_prefix("host: "));
    host.map(str::to_owned).context("cargo names no host")
}
