//! The Debian package.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use super::platform::Platform;
use super::tree::{DOCUMENTATION, MAN_PAGES, ZSH_COMPLETIONS, copy, open_to_all, write};
use super::{Packing, VERSION};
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

/// Uses the tree up. There is none without Debian's tools.
pub(super) fn package(packing: &Packing<'_>) -> Result<Option<PathBuf>> {
    let &Packing { tree, platform: Platform::Linux(glibc), workshop, gzip, out } = packing else {
        return Ok(None);
    };
    if !Command::new("dpkg-deb").arg("--version").works() {
        eprintln!("No Debian package was made: that takes dpkg.");
        return Ok(None);
    }
    let root = workshop.join("debian/kingsentry");
    let usr = root.join("usr");
    fs::create_dir_all(root.join("DEBIAN"))?;
    fs::rename(tree, &usr)?;
    fs::rename(usr.join(ZSH_COMPLETIONS), usr.join("share/zsh/vendor-completions"))?;
    copy(&usr.join(DOCUMENTATION).join("LICENSE"), &usr.join(DOCUMENTATION).join("copyright"))?;
    Command::new("gzip").args(["-9", "--no-name", "--recursive"]).arg(usr.join(MAN_PAGES)).run()?;

    let architecture = Command::new("dpkg").arg("--print-architecture").read()?;
    let architecture = architecture.trim();
    let control = format!(
        "Package: kingsentry
Version: {VERSION}
Architecture: {architecture}
Maintainer: The KingSentry project
Section: devel
Priority: optional
Depends: libc6 (>= 2.{glibc}), libgcc-s1 | libgcc1, git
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
    open_to_all(&root)?;

    let package = out.join(format!("kingsentry_{VERSION}_{architecture}.deb"));
    Command::new("dpkg-deb")
        .args(["--root-owner-group", "-Zgzip", &format!("-z{}", gzip as u8), "--build"])
        .arg(root)
        .arg(&package)
        .read()?;
    Ok(Some(package))
}
