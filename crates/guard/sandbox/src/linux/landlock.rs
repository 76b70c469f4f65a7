//! A layout as Landlock rules.
//!
//! Landlock only allows, and a rule covers all that is under its path. So a folder with something
//! hidden in it is allowed entry by entry. Listing a folder is never restricted.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::path::Path;

use landlock::{
    ABI, AccessFs, BitFlags, CompatLevel, Compatible as _, PathBeneath, PathFd, Ruleset, RulesetAttr as _,
    RulesetCreated, RulesetCreatedAttr as _, RulesetError, Scope, make_bitflags,
};

use crate::machine::entries;
use crate::{Access, Layout, Machine};

/// Connecting to a socket counts as reading it.
const READ: BitFlags<AccessFs> = make_bitflags!(AccessFs::{ReadFile | ResolveUnix});
const WRITE_FILE: BitFlags<AccessFs> = make_bitflags!(AccessFs::{ReadFile | WriteFile | Truncate});

/// How the names in `/dev` start that programs use: terminals, sound, graphics, serial ports. Disks are not among them.
const DEVICES: [&str; 18] = [
    "null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts", "mqueue", "log", "kvm", "dri", "dxg",
    "kfd", "nvidia", "snd", "video", "bus",
];

/// Before its second version (Linux 5.19), Landlock refused every move between folders, which builds need.
pub(crate) fn is_supported() -> bool {
    Ruleset::default().set_compatibility(CompatLevel::HardRequirement).handle_access(AccessFs::Refer).is_ok()
}

pub(super) fn ruleset(
    layout: &Layout,
    machine: &Machine,
    has_mounts: bool,
) -> Result<RulesetCreated, RulesetError> {
    let handled = READ | AccessFs::from_write(ABI::V3);
    let mut ruleset = Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::Refer)?
        .set_compatibility(CompatLevel::BestEffort)
        .handle_access(handled)?
        .scope(Scope::AbstractUnixSocket)?
        .create()?;

    let writable = layout.rules().filter(|(_, access)| *access == Access::Write);
    for (path, _) in writable {
        allow(&mut ruleset, path, handled & !(AccessFs::MakeBlock | AccessFs::MakeChar))?;
    }
    // A mount is cheaper than a rule for each entry of `/etc`, but it vanishes when its file is replaced.
    let hidden = layout.rules().filter(|(path, access)| {
        *access == Access::Hidden && (!has_mounts || path.starts_with(&machine.home))
    });
    let mut split: Vec<_> = hidden.filter_map(|(path, _)| path.parent()).collect();
    split.dedup_by_key(|folder| folder.as_os_str());
    let split = split.into_iter().flat_map(Path::ancestors).map(Path::as_os_str).collect();
    allow_reading(&mut ruleset, Path::new("/"), &split, layout)?;

    for (device, _) in entries(Path::new("/dev")).filter(|(path, _)| is_usual_device(path)) {
        allow(&mut ruleset, &device, READ | WRITE_FILE)?;
    }
    // A browser's own sandbox writes to `/proc/self`. Root could set the kernel's parameters there.
    if !machine.user.is_root() {
        allow(&mut ruleset, Path::new("/proc"), WRITE_FILE)?;
    }
    // Writing to `/dev/stdout` opens the CLI's output file anew.
    for output in [io::stdout().as_fd(), io::stderr().as_fd()] {
        if output
            .try_clone_to_owned()
            .map(File::from)
            .and_then(|file| file.metadata())
            .is_ok_and(|file| file.is_file())
        {
            // An anonymous file takes no rule, and needs none.
            let _ = (&mut ruleset).add_rule(PathBeneath::new(output, WRITE_FILE));
        }
    }
    Ok(ruleset)
}

/// Allows each entry of `folder`, and looks into those that are in `split`.
fn allow_reading(
    ruleset: &mut RulesetCreated,
    folder: &Path,
    split: &BTreeSet<&OsStr>,
    layout: &Layout,
) -> Result<(), RulesetError> {
    // A link's target has a rule of its own.
    for (entry, _) in
        entries(folder).filter(|(entry, kind)| !kind.is_symlink() && entry.as_os_str() != "/dev")
    {
        match layout.rule(&entry) {
            Some(Access::Hidden | Access::Write) => {}
            _ if split.contains(entry.as_os_str()) => allow_reading(ruleset, &entry, split, layout)?,
            _ => allow(ruleset, &entry, READ)?,
        }
    }
    Ok(())
}

fn is_usual_device(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    // The numbered ones are the machine's own consoles.
    let is_console =
        name.strip_prefix("tty").is_some_and(|rest| rest.starts_with(|first: char| first.is_ascii_digit()));
    !is_console && DEVICES.iter().any(|start| name.starts_with(start))
}

/// What has gone since it was listed needs no rule.
fn allow(ruleset: &mut RulesetCreated, path: &Path, access: BitFlags<AccessFs>) -> Result<(), RulesetError> {
    let Ok(handle) = PathFd::new(path) else { return Ok(()) };
    ruleset.add_rule(PathBeneath::new(handle, access)).map(drop)
}
