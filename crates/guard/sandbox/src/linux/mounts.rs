//! The mounts that do what Landlock cannot: protect a path inside a writable folder, hide a socket
//! on an older kernel, and stop `chmod`.
//!
//! Writable folders stay on the mounts that they were on, since pnpm and uv make hard links from
//! their caches into the project, and no link crosses a mount.

use std::os::unix::fs::MetadataExt as _;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use nix::errno::Errno;
use nix::mount::{MsFlags, mount};
use nix::sys::statvfs::{FsFlags, statvfs};

use crate::machine::entries;
use crate::{Access, LaunchError, Layout, Machine};

/// Each mount costs time on every command, so only this many are spent on stopping `chmod`.
const MAX_GUARDED_ENTRIES: usize = 48;
const SSH_INCLUDES: &str = "/etc/ssh/ssh_config.d";
const NONE: Option<&str> = None;

pub(super) fn apply(layout: &Layout, machine: &Machine) -> Result<(), LaunchError> {
    let directory = env::current_dir();
    for (path, access) in plan(layout, machine).rules() {
        let mounted = match access {
            Access::Hidden => hide(path),
            Access::Read => bind(path, path, MsFlags::MS_RDONLY),
            Access::Write => bind(path, path, MsFlags::empty()),
        };
        match mounted {
            // What is absent needs no mount, and what the system keeps us from needs none either.
            Ok(()) | Err(Errno::ENOENT | Errno::EACCES | Errno::ENOTDIR) => {}
            // A file system that is read-only itself stays so.
            Err(Errno::EPERM) if access == Access::Write => {}
            Err(error) => return Err(LaunchError::during(format!("mount {}", path.display()))(error)),
        }
    }
    if !machine.user.is_root() {
        // If this fails, ssh says what is wrong.
        let _ = own_ssh_includes();
    }
    // The old working directory may lie under one of the mounts.
    let _ = directory.and_then(env::set_current_dir);
    Ok(())
}

fn plan(layout: &Layout, machine: &Machine) -> Layout {
    let mut mounts = Layout::default();
    let add = |mounts: &mut Layout, path: &Path, access| {
        if mounts.rule(path).is_none() {
            mounts.set(path, access);
        }
    };
    let is_writable = |path: &Path| layout.access(path) == Access::Write;
    for (path, access) in layout.rules() {
        let above = || path.ancestors().skip(1);
        let is_under_read_only = || above().find_map(|folder| mounts.rule(folder)) == Some(Access::Read);
        // Landlock alone holds a plain file in the home, unless it is inside something writable.
        let is_exposed = || above().any(|folder| layout.rule(folder) == Some(Access::Write));
        let is_needed = match access {
            Access::Hidden => is_exposed() || !path.starts_with(&machine.home) || !path.is_file(),
            Access::Read => is_exposed() && !is_under_read_only() && !path.is_symlink(),
            Access::Write => is_under_read_only(),
        };
        if !is_needed {
            continue;
        }
        if access != Access::Write {
            // A mount would move along with a renamed folder above it, and a mount point cannot be renamed.
            for folder in above().take_while(|folder| folder.parent().is_some_and(is_writable)) {
                add(&mut mounts, folder, Access::Write);
            }
        }
        mounts.set(path, access);
    }
    if mounts.rule(&machine.home).is_none() {
        for path in read_only_entries(layout, machine) {
            add(&mut mounts, &path, Access::Read);
        }
    }
    mounts
}

/// What is wholly read-only in the home: its own entries first, then those beside the projects.
fn read_only_entries(layout: &Layout, machine: &Machine) -> Vec<PathBuf> {
    let (mut found, mut folders) = (Vec::new(), vec![machine.home.clone()]);
    while let Some(folder) = folders.pop().filter(|_| found.len() < MAX_GUARDED_ENTRIES) {
        let mut entries: Vec<_> = entries(&folder).filter(|(_, kind)| !kind.is_symlink()).collect();
        entries.sort_by_key(|(_, kind)| !kind.is_dir());
        for (entry, _) in entries {
            if layout.rule(&entry).is_some_and(|access| access != Access::Read) {
                continue;
            }
            if !layout.inside(&entry).any(|(_, access)| access == Access::Write) {
                found.push(entry);
            } else if !entry.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".")) {
                folders.push(entry);
            }
        }
    }
    found.truncate(MAX_GUARDED_ENTRIES);
    found
}

fn hide(path: &Path) -> nix::Result<()> {
    if path.is_dir() {
        mount(Some("tmpfs"), path, Some("tmpfs"), MsFlags::MS_RDONLY, Some("mode=0"))
    } else {
        // On a mount without devices, opening one is refused.
        bind(Path::new("/dev/null"), path, MsFlags::MS_RDONLY | MsFlags::MS_NODEV)
    }
}

fn bind(source: &Path, target: &Path, flags: MsFlags) -> nix::Result<()> {
    mount(Some(source), target, NONE, MsFlags::MS_BIND | MsFlags::MS_REC, NONE)?;
    // In a user namespace, the restrictions that a mount came with cannot be dropped.
    let inherited = statvfs(target)?.flags();
    if flags.is_empty() && !inherited.contains(FsFlags::ST_RDONLY) {
        return Ok(());
    }
    let kept = [
        (FsFlags::ST_NOSUID, MsFlags::MS_NOSUID),
        (FsFlags::ST_NODEV, MsFlags::MS_NODEV),
        (FsFlags::ST_NOEXEC, MsFlags::MS_NOEXEC),
    ];
    let kept = kept.into_iter().filter(|(old, _)| inherited.contains(*old)).map(|(_, new)| new);
    mount(NONE, target, NONE, kept.fold(flags | MsFlags::MS_REMOUNT | MsFlags::MS_BIND, MsFlags::union), NONE)
}

/// In a user namespace root's files seem to be nobody's, and ssh refuses to include such a file.
fn own_ssh_includes() -> io::Result<()> {
    let included =
        entries(Path::new(SSH_INCLUDES)).filter_map(|(file, _)| Some((fs::read(&file).ok()?, file)));
    let included: Vec<_> = included.collect();
    if included.is_empty() || fs::metadata(SSH_INCLUDES)?.uid() == 0 {
        return Ok(());
    }
    mount(Some("tmpfs"), SSH_INCLUDES, Some("tmpfs"), MsFlags::empty(), Some("mode=755"))?;
    included.into_iter().try_for_each(|(text, file)| {
        io::Write::write_all(&mut kingsentry_files::private::create_new(&file)?, &text)
    })
}
