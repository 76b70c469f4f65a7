//! Programs that the tests find on `PATH`, and that root can get from Debian.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use kingsentry_testkit::real::browser;

use crate::run::Run;

pub(crate) fn chromium() -> Result<()> {
    if browser::chromium().is_some() { Ok(()) } else { install("chromium") }
}

pub(crate) fn espeak() -> Result<()> {
    if Command::new("espeak-ng").arg("--version").works() { Ok(()) } else { install("espeak-ng") }
}

pub(crate) fn zsh() -> Result<()> {
    if Command::new("zsh").arg("--version").works() { Ok(()) } else { install("zsh") }
}

pub(crate) fn sshd() -> Result<()> {
    if Path::new("/usr/sbin/sshd").exists() { Ok(()) } else { install("openssh-server") }
}

/// bubblewrap, and what sandbox-runtime needs beside it.
pub(crate) fn sandbox_peers() -> Result<()> {
    let programs = [("bwrap", "bubblewrap"), ("socat", "socat"), ("rg", "ripgrep")];
    let mut missing =
        programs.into_iter().filter(|(program, _)| !Path::new("/usr/bin").join(program).exists());
    missing.try_for_each(|(_, package)| install(package))
}

fn install(package: &str) -> Result<()> {
    ensure!(Command::new("id").arg("-u").read()?.trim() == "0", "no {package} is on PATH; install it");
    eprintln!("Installing {package}");
    let apt = |arguments: &[&str]| {
        Command::new("apt-get").env("DEBIAN_FRONTEND", "noninteractive").arg("-qq").args(arguments).run()
    };
    apt(&["update"])
        .and_then(|()| apt(&["install", "--no-install-recommends", package]))
        .with_context(|| format!("cannot install {package}"))
}
