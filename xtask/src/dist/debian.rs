//! The Debian package.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::tree::{DOCUMENTATION, MAN_PAGES, PROGRAMS, ZSH_COMPLETIONS, copy, write};
use super::{Gzip, VERSION};
use crate::run::Run;

/// Before version 4.0, `apparmor` needs no profile, and would fail on this one at each boot.
const LOAD_PROFILE: &str = r#"#!/bin/sh
set -e
if [ "$1" = configure ] && [ -e /etc/apparmor.d/abi/4.0 ]; then
    cp /usr/share/kingsentry/apparmor.profile /etc/apparmor.d/kingsentry
    apparmor_parser --replace /etc/apparmor.d/kingsentry 2>/dev/null || true
fi
"#;

const UNLOAD_PROFILE: &str = r#"#!/bin/sh
set -e
if [ "$1" = remove ] && [ -e /etc/apparmor.d/kingsentry ]; then
    apparmor_parser --remove /etc/apparmor.d/kingsentry 2>/dev/null || true
    rm /etc/apparmor.d/kingsentry
fi
"#;

pub(super) fn has_tools() -> bool {
    Command::new("dpkg-shlibdeps").arg("--version").works()
}

/// Uses `tree` up.
pub(super) fn package(tree: &Path, workshop: &Path, gzip: Gzip, out: &Path) -> Result<PathBuf> {
    let root = workshop.join("debian/kingsentry");
    let usr = root.join("usr");
    fs::create_dir_all(root.join("DEBIAN"))?;
    fs::rename(tree, &usr)?;
    fs::rename(usr.join(ZSH_COMPLETIONS), usr.join("share/zsh/vendor-completions"))?;
    copy(&usr.join(DOCUMENTATION).join("LICENSE"), &usr.join(DOCUMENTATION).join("copyright"))?;
    Command::new("gzip").args(["-9", "--no-name", "--recursive"]).arg(usr.join(MAN_PAGES)).run()?;

    let architecture = Command::new("dpkg").arg("--print-architecture").read()?;
    let (architecture, libraries) = (architecture.trim(), libraries(&usr, workshop)?);
    let control = format!(
        "Package: kingsentry
Version: {VERSION}
Architecture: {architecture}
Maintainer: The KingSentry project
Section: devel
Priority: optional
Depends: {libraries}, git
Recommends: ca-certificates
Suggests: espeak-ng
Description: guard and team runner for coding agents
 clawsentry stops coding agents from losing your work or leaking your secrets.
 king-ai runs them as a team behind a chat page, each under that guard.
"
    );
    write(&root.join("DEBIAN/control"), control)?;
    write(&usr.join("share/kingsentry/apparmor.profile"), include_str!("apparmor.profile"))?;
    for (name, script) in [("postinst", LOAD_PROFILE), ("prerm", UNLOAD_PROFILE)] {
        let file = root.join("DEBIAN").join(name);
        write(&file, script)?;
        Command::new("chmod").arg("+x").arg(file).run()?;
    }
    Command::new("chmod").args(["-R", "u=rwX,go=rX"]).arg(&root).run()?;

    let package = out.join(format!("kingsentry_{VERSION}_{architecture}.deb"));
    Command::new("dpkg-deb")
        .args(["--root-owner-group", "-Zgzip", &format!("-z{}", gzip as u8), "--build"])
        .arg(root)
        .arg(&package)
        .read()?;
    Ok(package)
}

/// The packages that the programs load, with the oldest versions that will do.
fn libraries(usr: &Path, workshop: &Path) -> Result<String> {
    // The tool runs only in what looks like a source package.
    write(
        &workshop.join("debian/control"),
        "Source: kingsentry\n\nPackage: kingsentry\nArchitecture: any\n",
    )?;
    let programs = PROGRAMS.map(|program| usr.join("bin").join(program));
    let found = Command::new("dpkg-shlibdeps").arg("-O").args(programs).current_dir(workshop).read()?;
    let found = found.lines().find_map(|line| line.strip_prefix("shlibs:Depends="));
    found.map(str::to_owned).context("dpkg-shlibdeps named no library")
}
