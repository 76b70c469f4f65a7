//! Where the guard's programs are. They are installed in one folder.
//!
//! npm and Python's installers remove a package without running any of its code, and npx keeps it in
//! a cache. What must outlive that, such as a CLI's shell, names a copy in the guard's state folder.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{MetadataExt as _, PermissionsExt as _};
use std::path::{Path, PathBuf};
use std::{env, io};

use kingsentry_files::replace;

/// The small program that hooks start, and that people type.
pub const GUARD: &str = "clawsentry";
/// The program to which [`GUARD`] hands every command that need not start fast.
pub const TOOLS: &str = "clawsentry-tools";

/// The path of `name` beside the running program, whether or not it exists.
pub fn sibling(name: &str) -> io::Result<PathBuf> {
    Ok(running()?.with_file_name(name))
}

/// The program to start now: [`GUARD`], or else the running one, which can stand in for it.
pub fn guard() -> io::Result<PathBuf> {
    let running = running()?;
    // A `clawsentry` with no tools beside it is an old one, or another project's.
    let guard = running.with_file_name(GUARD).canonicalize().ok();
    Ok(guard.filter(|_| running.with_file_name(TOOLS).exists()).unwrap_or(running))
}

/// The program to name in an alias or a service: [`guard`], or an up-to-date copy if that is in a package.
pub fn lasting(state: &Path) -> io::Result<PathBuf> {
    let (original, copy) = (guard()?, copy_in(state));
    if !is_packaged(&original) {
        return Ok(original);
    }
    // No installer sets the time of the last change to the file's metadata, as some do the other times.
    let changed = |file: &Path| fs::metadata(file).map(|it| (it.ctime(), it.ctime_nsec())).ok();
    if changed(&copy) <= changed(&original) {
        make_copy(&original, &copy)?;
    }
    Ok(copy)
}

/// Brings the copy, if there is one, up to date after an upgrade of the package.
pub fn renew_copy(state: &Path) -> io::Result<()> {
    if copy_in(state).exists() { lasting(state).map(drop) } else { Ok(()) }
}

pub(crate) fn copy_in(state: &Path) -> PathBuf {
    state.join("bin").join(GUARD)
}

/// A package's tools go along, so that the person can still approve a call or take the hooks out.
pub(crate) fn make_copy(original: &Path, copy: &Path) -> io::Result<()> {
    let copy_file = |from: &Path, to: &Path| {
        replace::keeping_access(to, |new| {
            io::copy(&mut File::open(from)?, new)?;
            new.set_permissions(Permissions::from_mode(0o700))
        })
    };
    if is_packaged(original) {
        copy_file(&original.with_file_name(TOOLS), &copy.with_file_name(TOOLS))?;
    }
    copy_file(original, copy)
}

/// Whether `program` is in an npm package or in a Python environment, as uv and pipx make them.
pub fn is_packaged(program: &Path) -> bool {
    program.iter().any(|name| name == "node_modules")
        || program.ancestors().nth(2).is_some_and(|environment| environment.join("pyvenv.cfg").exists())
}

fn running() -> io::Result<PathBuf> {
    // On macOS it can be a link.
    env::current_exe()?.canonicalize()
}
