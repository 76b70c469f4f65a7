//! Whether a host would call the guard if it started now.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, thread};

use kingsentry_messages::{Message, hooks as say};
use serde::Serialize;
use serde_json::Value;

use crate::{Config, Host, Installed, Launcher, trial};

const THIS_VERSION: &str = concat!("clawsentry ", env!("CARGO_PKG_VERSION"));

#[derive(Debug, Clone, Serialize)]
pub struct Readiness {
    #[serde(skip)]
    pub host: Host,
    pub status: Status,
    #[serde(serialize_with = "Message::serialize_in_english")]
    pub summary: Message,
    pub checks: Checks,
    /// The cause of each problem.
    pub warnings: Vec<String>,
    #[serde(serialize_with = "Message::serialize_in_english")]
    pub next_step: Message,
    #[serde(skip)]
    pub problems: Vec<Problem>,
    /// The command that the host runs before a tool call.
    #[serde(skip)]
    pub tool_gate: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Ready,
    NeedsAttention,
}

#[derive(Debug, Clone, Serialize)]
#[expect(clippy::struct_excessive_bools, reason = "these are the keys of a published JSON object")]
pub struct Checks {
    pub config_path: String,
    pub config_present: bool,
    pub managed_entries_present: bool,
    pub hook_program_runs: bool,
    pub cli_on_path: bool,
    pub native_modify_supported: bool,
    pub native_defer_supported: bool,
}

/// Something that keeps the guard from working.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Problem {
    #[serde(serialize_with = "Message::serialize_in_english")]
    pub cause: Message,
    #[serde(serialize_with = "Message::serialize_in_english")]
    pub fix: Message,
}

/// Where a host would look for settings.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Setting<'a> {
    host: Host,
    home: &'a Path,
    /// Its settings folder.
    pub(crate) folder: &'a Path,
    /// Where it would start, if that is known.
    pub(crate) directory: Option<&'a Path>,
}

impl Readiness {
    /// Checks every one of `hosts` at once, so that all together take no longer than one.
    pub fn of_each(hosts: &[Host], home: &Path, directory: Option<&Path>) -> Vec<Self> {
        thread::scope(|scope| {
            let start = |&host| scope.spawn(move || Self::check(host, home, directory));
            let checks: Vec<_> = hosts.iter().map(start).collect();
            checks.into_iter().filter_map(|check| check.join().ok()).collect()
        })
    }

    /// Reads the host's settings and asks the hook's program for its version, which may take five
    /// seconds. With a `directory`, what would keep hooks from running there counts too.
    pub fn check(host: Host, home: &Path, directory: Option<&Path>) -> Self {
        let folder = host.folder(home);
        let folder = std::path::absolute(&folder).unwrap_or(folder);
        let path = host.config_path(&folder);
        let Installed { commands, tool_gate, gaps, obstacles } =
            Config::read(host, &folder).and_then(|config| config.installed()).unwrap_or_else(|error| {
                Installed { obstacles: vec![say::unreadable(error.to_string())], ..Installed::default() }
            });

        let is_set_up = !commands.is_empty();
        let version = other_version(&commands);
        let hook_program_runs = is_set_up && version.is_ok();
        let mut problems: Vec<_> =
            obstacles.into_iter().map(|cause| Problem::in_file(&path, cause)).collect();
        if is_set_up {
            let version = version.unwrap_or_else(|failure| Some(failure.message()));
            let gaps = (!gaps.is_empty()).then(|| say::outdated(gaps.join(", ")));
            problems.extend(version.into_iter().chain(gaps).map(|cause| Problem::needs_set_up(host, cause)));
            problems.extend(host.hindrances(&folder, home, directory));
        }

        let cli_on_path = host.is_installed(&env::var_os("PATH").unwrap_or_default(), home);
        let is_ready = is_set_up && problems.is_empty();
        let title = host.profile().title;
        let summary = match (is_ready, is_set_up, cli_on_path) {
            (true, ..) => say::guarded(title),
            (false, true, _) => say::needs_attention(title),
            (false, false, true) => say::unguarded(title),
            (false, false, false) => say::not_on_path(title),
        };
        let mut steps: Vec<_> = problems.iter().map(|problem| problem.fix.clone()).collect();
        steps.extend((!is_set_up).then(|| set_up_step(host)));
        steps.dedup();
        Self {
            host,
            status: if is_ready { Status::Ready } else { Status::NeedsAttention },
            summary,
            checks: Checks {
                config_path: path.display().to_string(),
                config_present: path.exists(),
                managed_entries_present: is_set_up,
                hook_program_runs,
                cli_on_path,
                native_modify_supported: host.capabilities().rewrites,
                native_defer_supported: host.capabilities().asks,
            },
            warnings: problems.iter().map(|problem| problem.cause.to_string()).collect(),
            next_step: steps.into_iter().reduce(say::then).unwrap_or_else(say::nothing_to_do),
            problems,
            tool_gate,
        }
    }
}

impl Host {
    /// What keeps it from running hooks that are in order, with its settings in `folder`.
    pub fn hindrances(self, folder: &Path, home: &Path, directory: Option<&Path>) -> Vec<Problem> {
        self.adapter().problems(Setting { host: self, home, folder, directory })
    }
}

/// Says so if one of `commands` starts another version of the guard.
fn other_version(commands: &[String]) -> Result<Option<Message>, trial::HookFailure> {
    let queries: BTreeSet<_> =
        commands.iter().filter_map(|command| Launcher::version_query(command)).collect();
    for query in queries {
        let version = trial::output(&mut trial::shell(&query), "")?;
        if version.trim() != THIS_VERSION {
            return Ok(Some(say::other_version(Value::from(version.trim()).to_string(), THIS_VERSION)));
        }
    }
    Ok(None)
}

fn set_up_step(host: Host) -> Message {
    say::set_up(host.to_string())
}

impl Problem {
    pub fn needs_set_up(host: Host, cause: Message) -> Self {
        Self { cause, fix: set_up_step(host) }
    }

    pub(crate) fn in_file(file: &Path, cause: Message) -> Self {
        Self { cause, fix: say::correct(file.display()) }
    }

    pub(crate) fn switched_off(key: &str, file: &Path) -> Self {
        Self { cause: say::switched_off(key, file.display()), fix: say::remove_key(key, file.display()) }
    }

    pub(crate) fn variable(name: &str) -> Self {
        Self { cause: say::variable(name), fix: say::unset(name) }
    }
}

impl Setting<'_> {
    pub(crate) fn config_path(self) -> PathBuf {
        self.host.config_path(self.folder)
    }

    /// Each of `names` in the repository's root and in each folder from there to the directory.
    pub(crate) fn project_files(self, names: &[&str]) -> Vec<PathBuf> {
        let folders = self.directory.into_iter().flat_map(Path::ancestors);
        let mut folders: Vec<_> = folders.take_while(|folder| *folder != self.home).collect();
        let root = folders.iter().position(|folder| folder.join(".git").exists()).unwrap_or(0);
        folders.truncate(root + 1);
        folders.iter().rev().flat_map(|folder| names.iter().map(|name| folder.join(name))).collect()
    }
}
