//! Enforces a layout on Linux.

mod landlock;
mod mounts;
mod namespace;

use std::io;

use caps::{CapSet, Capability, CapsHashSet};

pub(crate) use self::landlock::is_supported as has_landlock;
pub(crate) use self::namespace::enter as enter_namespace;
use crate::{LaunchError, Layout, Machine};

/// What root needs for ordinary work, such as unpacking an archive in another user's project. None
/// of these gets past Landlock or a mount.
const KEPT_BY_ROOT: [Capability; 8] = [
    Capability::CAP_CHOWN,
    Capability::CAP_DAC_OVERRIDE,
    Capability::CAP_FOWNER,
    Capability::CAP_FSETID,
    Capability::CAP_KILL,
    Capability::CAP_NET_BIND_SERVICE,
    Capability::CAP_SETGID,
    Capability::CAP_SETUID,
];

pub(crate) fn restrict(layout: &Layout, machine: &Machine, has_namespace: bool) -> Result<(), LaunchError> {
    // Before the mounts, which would put their own files in the place of those that the rules are for.
    let ruleset = landlock::ruleset(layout, machine, has_namespace)
        .map_err(io::Error::other)
        .map_err(LaunchError::during("make the Landlock rules"))?;
    if has_namespace {
        mounts::apply(layout, machine)?;
    }
    // This also sets `no_new_privs`, so no program regains a capability. Other users lose theirs on `exec`.
    ruleset.restrict_self().map_err(io::Error::other).map_err(LaunchError::during("enter Landlock"))?;
    if machine.user.is_root() {
        drop_capabilities().map_err(io::Error::other).map_err(LaunchError::during("drop capabilities"))?;
    }
    Ok(())
}

fn drop_capabilities() -> Result<(), caps::errors::CapsError> {
    let held = caps::read(None, CapSet::Effective)?;
    let kept: CapsHashSet = KEPT_BY_ROOT.into_iter().filter(|capability| held.contains(capability)).collect();
    caps::clear(None, CapSet::Inheritable)?;
    caps::set(None, CapSet::Effective, &kept)?;
    caps::set(None, CapSet::Permitted, &kept)
}
