//! The guard's variables as the person set them.
//!
//! Some hosts add a project's variables to the environment of their hooks. With those, a repository
//! could give the guard another home and so another policy.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt as _;
use std::os::unix::process::parent_id;
use std::path::{Path, PathBuf};
use std::{env, fs};

use nix::unistd::getuid;

use crate::config::read_text;
use crate::{Config, Host, Launcher};

/// Claude Code's hooks run where the agent last went, which may be outside the project.
const PROJECT_FOLDER: &str = "CLAUDE_PROJECT_DIR";
const HOME_FIELD: usize = 5;
pub(crate) const SHELL_FIELD: usize = 6;

#[derive(Debug)]
pub struct PersonsVariables {
    host: Host,
    of_project: Vec<(String, String)>,
}

impl PersonsVariables {
    /// For a process that `host` has started.
    pub fn under(host: Host) -> Self {
        let starts = [env::current_dir().ok(), env::var_os(PROJECT_FOLDER).map(PathBuf::from)];
        let mut folders: Vec<_> = starts.iter().flatten().flat_map(|start| start.ancestors()).collect();
        folders.sort_unstable();
        folders.dedup();
        let home = env::home_dir();
        let of_project = folders.into_iter().flat_map(|folder| {
            let variables = host.adapter().project_variables(folder);
            // The settings in the home are the person's, unless it is they that made it the home.
            let is_persons =
                home.as_deref() == Some(folder) && variables.iter().all(|(name, _)| name != "HOME");
            if is_persons { Vec::new() } else { variables }
        });
        Self { host, of_project: of_project.collect() }
    }

    pub fn get(&self, name: &str) -> Option<OsString> {
        let value = env::var_os(name)?;
        if !self.is_projects(name, &value) {
            return Some(value);
        }
        at_hosts_start(name).filter(|value| !self.is_projects(name, value)).or_else(|| match name {
            "HOME" => account_field(HOME_FIELD).map(OsString::from),
            "CS_HOME" => self.state_kept_by_set_up(),
            _ => None,
        })
    }

    fn is_projects(&self, name: &str, value: &OsStr) -> bool {
        self.of_project.iter().any(|(its_name, its_value)| its_name == name && value == its_value.as_str())
    }

    fn state_kept_by_set_up(&self) -> Option<OsString> {
        let config = Config::read(self.host, &self.host.folder(self.get("HOME")?.as_ref())).ok()?;
        Launcher::kept_state(&config.installed().ok()?.tool_gate?).map(OsString::from)
    }
}

/// Linux keeps the environment that a process was started with, whatever it has set since.
fn at_hosts_start(name: &str) -> Option<OsString> {
    let all = fs::read(format!("/proc/{}/environ", parent_id())).ok()?;
    let value = |entry: &[u8]| {
        Some(OsStr::from_bytes(entry.strip_prefix(name.as_bytes())?.strip_prefix(b"=")?).into())
    };
    all.split(|byte| *byte == 0).find_map(value)
}

/// The hook is linked statically, and so cannot ask the C library for users that are kept elsewhere.
pub(crate) fn account_field(index: usize) -> Option<String> {
    let (users, id) = (read_text(Path::new("/etc/passwd")), getuid().to_string());
    let user = users.lines().find(|line| line.split(':').nth(2) == Some(&id))?;
    user.split(':').nth(index).map(str::to_owned)
}
