//! What is installed, laid out as under `/usr` or `~/.local`.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use super::notices;
use crate::run::{Run, checkout};

pub(super) const PROGRAMS: [&str; 4] = ["clawsentry", "clawsentry-tools", "clawsentry-harness", "king-ai"];
pub(super) const MAN_PAGES: &str = "share/man/man1";
pub(super) const ZSH_COMPLETIONS: &str = "share/zsh/site-functions";
pub(super) const DOCUMENTATION: &str = "share/doc/kingsentry";

pub(super) fn lay_out(built: &Path, tree: &Path) -> Result<()> {
    for program in PROGRAMS {
        copy(&built.join(program), &tree.join("bin").join(program))?;
    }
    for program in ["clawsentry", "king-ai"] {
        let run = || Command::new(built.join(program));
        run().arg("manual").arg(tree.join(MAN_PAGES)).run()?;
        for (shell, file) in [
            ("bash", format!("share/bash-completion/completions/{program}")),
            ("fish", format!("share/fish/vendor_completions.d/{program}.fish")),
            ("zsh", format!("{ZSH_COMPLETIONS}/_{program}")),
        ] {
            write(&tree.join(file), run().args(["completions", shell]).read()?)?;
        }
    }

    let manual = ["ls-files", "--", ":(glob)*.md", "LICENSE", "docs"];
    for file in Command::new("git").args(manual).current_dir(checkout()).read()?.lines() {
        copy(&checkout().join(file), &tree.join(DOCUMENTATION).join(file))?;
    }
    write(&tree.join(DOCUMENTATION).join("THIRD-PARTY.txt"), notices::of_everything_built_in()?)
}

/// Lets everyone read what is in `folder`, whatever the builder's umask.
pub(super) fn open_to_all(folder: &Path) -> Result<()> {
    Command::new("chmod").args(["-R", "u=rwX,go=rX"]).arg(folder).run()
}

pub(super) fn link(from: &Path, to: &Path) -> Result<()> {
    make_room(to)?;
    fs::hard_link(from, to).with_context(|| format!("cannot link to {}", from.display()))
}

pub(super) fn copy(from: &Path, to: &Path) -> Result<()> {
    make_room(to)?;
    fs::copy(from, to).map(drop).with_context(|| format!("cannot copy {}", from.display()))
}

pub(super) fn write(path: &Path, text: impl AsRef<[u8]>) -> Result<()> {
    make_room(path)?;
    Ok(fs::write(path, text)?)
}

fn make_room(file: &Path) -> Result<()> {
    Ok(fs::create_dir_all(file.parent().unwrap_or(file))?)
}
