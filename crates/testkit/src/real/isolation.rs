//! Linux namespaces in which loopback is the only network and no process outlives the first.
//!
//! A server on loopback has to be in the same namespace as its client, so a program that wants
//! isolation starts itself again with [`this_program`] and does its work when [`is_inside`].

use std::env;
use std::ffi::OsStr;
use std::io::{self, Write};
use std::process::Command;
use std::sync::LazyLock;

const MARKER: &str = "KINGSENTRY_TESTKIT_INSIDE";

static NAMESPACES_WORK: LazyLock<bool> = LazyLock::new(|| {
    let work = in_namespaces("true").output().is_ok_and(|output| output.status.success());
    if !work {
        announce(
            "NOT ISOLATED: `unshare` or `ip` is missing or not permitted; real programs can reach the network",
        );
    }
    work
});

/// Whether this process was started by [`this_program`].
pub fn is_inside() -> bool {
    env::var_os(MARKER).is_some()
}

/// The running program once more, in new namespaces where the machine allows them.
pub fn this_program() -> Command {
    let program = env::current_exe().expect("the running program has a path");
    let mut command = if *NAMESPACES_WORK { in_namespaces(program) } else { Command::new(program) };
    command.env(MARKER, "1");
    command
}

fn in_namespaces(program: impl AsRef<OsStr>) -> Command {
    // `ip` is often in a folder that only root has on `PATH`.
    let start = r#"PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && "$@""#;
    let mut command = Command::new("unshare");
    command.args(["--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"]);
    command.args(["sh", "-c", start, "sh"]).arg(program);
    command
}

/// Prints past the test harness, which hides what a passing test gives to `eprintln!`.
pub(super) fn announce(message: &str) {
    io::stderr().write_all(format!("\n{message}\n").as_bytes()).expect("standard error is open");
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loopback_is_the_only_network_that_is_up() {
        if !*NAMESPACES_WORK {
            return;
        }
        let list = "PATH=$PATH:/usr/sbin:/sbin ip -brief link show up";
        let output = in_namespaces("sh").args(["-c", list]).output().unwrap();
        let listing = String::from_utf8_lossy(&output.stdout);
        let names: Vec<_> = listing.lines().filter_map(|line| line.split(' ').next()).collect();
        assert_eq!(names, ["lo"]);
    }
}
