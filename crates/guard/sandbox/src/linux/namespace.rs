//! Gives this process mounts of its own, where the system allows that.

use std::fs::{self, File};
use std::io::Write as _;

use nix::mount::{MsFlags, mount};
use nix::sched::{CloneFlags, unshare};
use nix::unistd::{Gid, Uid};

use crate::LaunchError;

/// How the names of the profiles in our Debian package start.
const APPARMOR_PROFILE: &str = "kingsentry";

/// Whether this process can now mount. If not, it is as good as it was before.
pub(crate) fn enter(user: Uid) -> Result<bool, LaunchError> {
    // In a user namespace, root would lose its access to other users' files.
    let has_entered = if user.is_root() { unshare(CloneFlags::CLONE_NEWNS).is_ok() } else { enter_as(user)? };
    let keep_mounts_inside = MsFlags::MS_REC | MsFlags::MS_SLAVE;
    Ok(has_entered && mount(None::<&str>, "/", None::<&str>, keep_mounts_inside, None::<&str>).is_ok())
}

/// There is no way back out of a user namespace, so whatever would leave it unusable is checked first.
fn enter_as(user: Uid) -> Result<bool, LaunchError> {
    let group = Gid::effective();
    let open = |name| File::options().write(true).open(format!("/proc/self/{name}"));
    if apparmor_forbids()
        || open("uid_map").is_err()
        || unshare(CloneFlags::CLONE_NEWUSER | CloneFlags::CLONE_NEWNS).is_err()
    {
        return Ok(false);
    }
    let settings = [
        ("setgroups", "deny".to_owned()),
        ("uid_map", format!("{user} {user} 1")),
        ("gid_map", format!("{group} {group} 1")),
    ];
    for (name, value) in settings {
        let step = "set up a user namespace (`namespace = false` under [sandbox] in the policy does without)";
        open(name)
            .and_then(|mut file| file.write_all(value.as_bytes()))
            .map_err(LaunchError::during(step))?;
    }
    Ok(true)
}

/// Ubuntu lets any program make a user namespace, but only one with a profile use it.
fn apparmor_forbids() -> bool {
    let starts_with = |file, start| fs::read_to_string(file).is_ok_and(|text| text.starts_with(start));
    starts_with("/proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1")
        && !starts_with("/proc/self/attr/current", APPARMOR_PROFILE)
}
