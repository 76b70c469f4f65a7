//! A Python or Node that is new enough: the machine's own, or else one from conda-forge.

use std::ffi::OsStr;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use kingsentry_testkit::real::Package;

use super::discard;
use crate::run::Run;

pub(super) struct Runtime {
    needed: &'static str,
    /// Its names on `PATH`, best first.
    programs: &'static [&'static str],
    /// Arguments that make it print its own path if it will do, and fail if not.
    check: [&'static str; 2],
    conda_package: &'static str,
    conda_program: &'static str,
}

pub(super) const PYTHON: Runtime = Runtime {
    needed: "Python 3.12 or later, with venv",
    programs: &["python3.13", "python3.12", "python3"],
    check: ["-c", "import sys, ensurepip; print(sys.executable); sys.exit(sys.version_info < (3, 12))"],
    conda_package: "python=3.13",
    conda_program: "python3",
};

pub(super) const NODE: Runtime = Runtime {
    needed: "Node 22.19 or later",
    programs: &["node"],
    check: [
        "-e",
        "const [major, minor] = process.versions.node.split('.').map(Number);
         console.log(process.execPath);
         process.exitCode = major > 22 || (major === 22 && minor >= 19) ? 0 : 1",
    ],
    conda_package: "nodejs=22",
    conda_program: "node",
};

impl Runtime {
    pub(super) fn find_or_install(&self) -> Result<PathBuf> {
        if let Some(found) = self.programs.iter().find_map(|program| self.suitable(program)) {
            return Ok(found);
        }
        self.install().with_context(|| format!("it needs {} on PATH, or micromamba to get it", self.needed))
    }

    fn suitable(&self, program: impl AsRef<OsStr>) -> Option<PathBuf> {
        let output = Command::new(program).args(self.check).output().ok()?;
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim_end().into())
    }

    fn install(&self) -> Result<PathBuf> {
        let program = from_conda_forge(&[self.conda_package])?.join("bin").join(self.conda_program);
        self.suitable(&program).with_context(|| format!("{} will not do", program.display()))
    }
}

/// Installs packages together unless they are already there in full, and says where they are.
pub(crate) fn from_conda_forge(packages: &[&str]) -> Result<PathBuf> {
    let prefix = Package::shelf().join(packages.join("-").replace('=', "-"));
    let receipt = prefix.join("installed");
    if !receipt.exists() {
        eprintln!("Installing {} from conda-forge", packages.join(" and "));
        discard(&prefix)?;
        Command::new("micromamba")
            .args(["create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge"])
            .arg("--prefix")
            .arg(&prefix)
            .args(packages)
            .run()?;
        fs::write(receipt, "")?;
    }
    Ok(prefix)
}
