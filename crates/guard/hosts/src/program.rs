//! Where the guard's programs are. They are installed in one folder.

use std::path::PathBuf;
use std::{env, io};

/// The small program that hooks start, and that people type.
pub const GUARD: &str = "clawsentry";
/// The program to which [`GUARD`] hands every command that need not start fast.
pub const TOOLS: &str = "clawsentry-tools";

/// The path of `name` beside the running program, whether or not it exists.
pub fn sibling(name: &str) -> io::Result<PathBuf> {
    Ok(running()?.with_file_name(name))
}

/// The program to name in a hook or a service: [`GUARD`], or else the running one, which can stand in for it.
pub fn guard() -> io::Result<PathBuf> {
    let running = running()?;
    // A `clawsentry` with no tools beside it is an old one, or another project's.
    let guard = running.with_file_name(GUARD).canonicalize().ok();
    Ok(guard.filter(|_| running.with_file_name(TOOLS).exists()).unwrap_or(running))
}

fn running() -> io::Result<PathBuf> {
    // On macOS it can be a link.
    env::current_exe()?.canonicalize()
}
