//! A layout as a profile for macOS's `sandbox-exec`.
//!
//! This is untested on macOS, so it is used only once the self-test has passed there.

use std::fmt::Write as _;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{Access, Layout};

/// Remembers whether the self-test passed, on a system where that decides.
pub fn note_self_test(state: &Path, has_passed: bool) {
    if cfg!(target_os = "macos") {
        let _ = if has_passed { fs::write(proof(state), "") } else { fs::remove_file(proof(state)) };
    }
}

fn proof(state: &Path) -> PathBuf {
    state.join("sandbox/sandbox-exec-works")
}

pub(crate) fn is_proved(state: &Path) -> bool {
    cfg!(target_os = "macos") && proof(state).exists()
}

#[cfg_attr(
    all(target_os = "linux", not(test)),
    expect(dead_code, reason = "Linux only compiles and tests it")
)]
pub(crate) fn wrap(command: &Command, layout: &Layout) -> Command {
    let mut wrapped = Command::new("/usr/bin/sandbox-exec");
    // Paths are parameters, so that no name can change the profile.
    let mut profile = "(version 1)\n(allow default)\n(deny file-write*)\n\
                       (allow file-write* (subpath \"/dev\"))\n(deny file-read* file-write* (regex #\"^/dev/r?disk\"))\n"
        .to_owned();
    // The last rule that matches decides, and a folder comes before what is in it.
    for (number, (path, access)) in layout.rules().enumerate() {
        let mut parameter = std::ffi::OsString::from(format!("P{number}="));
        parameter.push(path);
        wrapped.arg("-D").arg(parameter);
        let filter = format!("(subpath (param \"P{number}\"))");
        let _ = match access {
            Access::Write => writeln!(profile, "(allow file-write* {filter})"),
            Access::Read => writeln!(profile, "(deny file-write* {filter})"),
            Access::Hidden => writeln!(
                profile,
                "(deny file-read-data file-write* {filter})\n(deny network-outbound (remote unix-socket {filter}))"
            ),
        };
    }
    wrapped.args(["-p", &profile]).arg(command.get_program()).args(command.get_args());
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => wrapped.env(name, value),
            None => wrapped.env_remove(name),
        };
    }
    wrapped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_parameters_and_inner_rules_come_last() {
        let mut layout = Layout::default();
        layout.set("/p/\")/.git/hooks".as_ref(), Access::Read);
        layout.set("/p/\")".as_ref(), Access::Write);
        let mut shell = Command::new("bash");
        shell.args(["-c", "true"]).env_remove("KEY");

        let wrapped = wrap(&shell, &layout);

        let arguments: Vec<_> = wrapped.get_args().map(|word| word.to_str().unwrap()).collect();
        assert_eq!(arguments[..5], ["-D", "P0=/p/\")", "-D", "P1=/p/\")/.git/hooks", "-p"]);
        let rules =
            "(allow file-write* (subpath (param \"P0\")))\n(deny file-write* (subpath (param \"P1\")))\n";
        assert!(arguments[5].ends_with(rules), "{}", arguments[5]);
        assert_eq!(arguments[6..], ["bash", "-c", "true"]);
        assert_eq!(wrapped.get_envs().collect::<Vec<_>>(), [("KEY".as_ref(), None)]);
    }
}
