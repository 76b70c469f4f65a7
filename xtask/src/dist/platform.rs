//! The systems that a build runs on, as each package manager names them.

use std::env::consts::ARCH;
use std::path::Path;

use anyhow::Result;

use super::glibc;

pub(super) const OLDEST_MACOS: u32 = 11;

#[derive(Clone, Copy)]
pub(super) enum Platform {
    /// With glibc 2.N or later.
    Linux(u32),
    MacOs,
}

impl Platform {
    /// Of `programs` that were built on this machine.
    pub(super) fn of(programs: &Path) -> Result<Self> {
        Ok(if cfg!(target_os = "macos") { Self::MacOs } else { Self::Linux(glibc::needed_by(programs)?) })
    }

    /// Node's `process.platform` and `process.arch`.
    pub(super) fn npm(self) -> (&'static str, &'static str) {
        let system = match self {
            Self::Linux(_) => "linux",
            Self::MacOs => "darwin",
        };
        (system, if ARCH == "x86_64" { "x64" } else { processor() })
    }

    pub(super) fn wheel_tag(self) -> String {
        match self {
            Self::Linux(glibc) => format!("manylinux_2_{glibc}_{ARCH}"),
            Self::MacOs => format!("macosx_{OLDEST_MACOS}_0_{}", processor()),
        }
    }
}

/// As Apple and Node spell it.
fn processor() -> &'static str {
    if ARCH == "aarch64" { "arm64" } else { ARCH }
}
