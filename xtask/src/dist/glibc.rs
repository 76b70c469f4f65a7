//! Building for an old C library, and checking what the programs then need.
//!
//! A program needs the glibc that it was linked with, or a later one.

use std::env::consts::ARCH;
use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::tree::PROGRAMS;
use crate::install::from_conda_forge;
use crate::run::Run;

/// glibc 2.28 is that of RHEL 8 and Debian 10.
const OLDEST: u32 = 28;

/// How the names start of the libraries that every system has.
const SYSTEM_LIBRARIES: [&str; 8] =
    ["ld-linux", "libc.so", "libdl.so", "libgcc_s.so", "libm.so", "libpthread.so", "librt.so", "libutil.so"];

/// The variables that make cargo compile C and link against the oldest glibc, for the triple `host`.
pub(super) fn toolchain(host: &str) -> Result<Vec<(String, OsString)>> {
    let platform = if ARCH == "x86_64" { "64" } else { ARCH };
    let packages = [format!("sysroot_linux-{platform}=2.{OLDEST}"), format!("gcc_impl_linux-{platform}")];
    let prefix = from_conda_forge(&packages.each_ref().map(String::as_str))
        .with_context(|| format!("building for glibc 2.{OLDEST} takes micromamba, to fetch a compiler"))?;
    let tool = |name| prefix.join(format!("bin/{ARCH}-conda-linux-gnu-{name}")).into_os_string();

    // This file makes each program look for its libraries in the compiler's own folder first.
    let specs = Command::new(tool("gcc")).arg("-print-file-name=specs").read()?;
    if Path::new(specs.trim_end()).is_absolute() {
        fs::remove_file(specs.trim_end())?;
    }
    let triple = host.replace('-', "_");
    Ok(vec![
        (format!("CARGO_TARGET_{}_LINKER", triple.to_uppercase()), tool("gcc")),
        (format!("CC_{triple}"), tool("gcc")),
        (format!("AR_{triple}"), tool("ar")),
    ])
}

/// The N of the oldest glibc 2.N on which all the programs in `folder` are meant to run.
pub(super) fn needed_by(folder: &Path) -> Result<u32> {
    PROGRAMS
        .iter()
        .try_fold(OLDEST, |newest, program| Ok(newest.max(glibc_in(&describe(&folder.join(program))?))))
}

pub(super) fn ensure_portable(folder: &Path) -> Result<()> {
    for program in PROGRAMS {
        let faults = faults_in(&describe(&folder.join(program))?);
        ensure!(
            faults.is_empty(),
            "{program} would not run on glibc 2.{OLDEST}: it {}",
            faults.join(", and ")
        );
    }
    Ok(())
}

fn describe(program: &Path) -> Result<String> {
    Command::new("readelf")
        .env("LC_ALL", "C")
        .args(["--wide", "--dynamic", "--version-info"])
        .arg(program)
        .read()
}

/// 0 for a static program.
fn glibc_in(description: &str) -> u32 {
    let versions =
        description.split("Name: GLIBC_").skip(1).filter_map(|rest| rest.split_whitespace().next());
    // A version without a number marks a feature, and the first of those came with 2.36.
    versions
        .map(|version| version.split('.').nth(1).and_then(|minor| minor.parse().ok()).unwrap_or(36))
        .max()
        .unwrap_or(0)
}

fn faults_in(description: &str) -> Vec<String> {
    let entries = |tag: &'static str| {
        let lines = description.lines().filter(move |line| line.contains(tag));
        lines.filter_map(|line| line.rsplit_once('[')?.1.strip_suffix(']'))
    };
    let glibc = Some(glibc_in(description))
        .filter(|minor| *minor > OLDEST)
        .map(|minor| format!("needs glibc 2.{minor}"));
    let others = entries("(NEEDED)")
        .filter(|library| !SYSTEM_LIBRARIES.iter().any(|start| library.starts_with(start)));
    let folders = entries("PATH)").map(|folder| format!("looks for libraries in {folder}"));
    glibc.into_iter().chain(others.map(|library| format!("needs {library}"))).chain(folders).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const PORTABLE: &str = " 0x01 (NEEDED)  Shared library: [libc.so.6]
  0x0030:   Name: GLIBC_2.3.4  Flags: none  Version: 8
  0x00d0:   Name: GLIBC_2.28  Flags: none  Version: 15
";

    #[test]
    fn a_newer_glibc_another_library_and_a_search_path_are_faults() {
        assert!(faults_in(PORTABLE).is_empty() && faults_in("There is no dynamic section.").is_empty());
        for (line, fault) in [
            ("  0x00e0:   Name: GLIBC_2.34  Flags: none", "needs glibc 2.34"),
            ("  0x00e0:   Name: GLIBC_ABI_DT_RELR  Flags: none", "needs glibc 2.36"),
            (" 0x01 (NEEDED)  Shared library: [libssl.so.3]", "needs libssl.so.3"),
            (" 0x0f (RPATH)  Library rpath: [/build/lib]", "looks for libraries in /build/lib"),
        ] {
            assert_eq!(faults_in(&format!("{PORTABLE}{line}")), [fault]);
        }
    }
}
