//! Whether one CLI would call the guard if it started now.

use std::collections::BTreeSet;
use std::process::{Command, Stdio};

use kingsentry_hosts::{Config, Host, Installed, Launcher};
use kingsentry_pipeline::Home;
use serde::Serialize;

const THIS_VERSION: &str = concat!("clawsentry ", env!("CARGO_PKG_VERSION"));
const COMMAND_NOT_FOUND: i32 = 127;

#[derive(Debug, Serialize)]
pub(super) struct Readiness {
    #[serde(skip)]
    pub(super) host: Host,
    pub(super) status: Status,
    pub(super) summary: String,
    pub(super) checks: Checks,
    pub(super) warnings: Vec<String>,
    pub(super) next_step: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Status {
    Ready,
    NeedsAttention,
}

#[derive(Debug, Serialize)]
#[expect(clippy::struct_excessive_bools, reason = "these are the keys of a published JSON object")]
pub(super) struct Checks {
    pub(super) config_path: String,
    pub(super) config_present: bool,
    pub(super) managed_entries_present: bool,
    hook_program_runs: bool,
    pub(super) cli_on_path: bool,
    native_modify_supported: bool,
    native_defer_supported: bool,
}

impl Readiness {
    pub(super) fn check(host: Host, home: &Home, cli_on_path: bool) -> Self {
        let folder = host.folder(home.user());
        let path = host.config_path(&folder);
        let Installed { commands, gaps, obstacles } = Config::read(host, &folder)
            .and_then(|config| config.installed())
            .unwrap_or_else(|error| Installed { obstacles: vec![error.to_string()], ..Installed::default() });

        let is_set_up = !commands.is_empty();
        let queries: BTreeSet<_> =
            commands.iter().filter_map(|command| Launcher::version_query(command)).collect();
        let versions: Vec<_> = queries.iter().map(|query| ask_version(query)).collect();
        let hook_program_runs = is_set_up && versions.iter().all(Result::is_ok);

        let set_up = format!("`clawsentry init {host} --setup`");
        let next_step = match (obstacles.is_empty(), is_set_up) {
            (true, _) => format!("Run {set_up}."),
            (false, true) => format!("Correct {}.", path.display()),
            (false, false) => format!("Correct {}, then run {set_up}.", path.display()),
        };
        let mut warnings = obstacles;
        warnings.extend(versions.into_iter().filter_map(|version| match version {
            Ok(version) if version == THIS_VERSION => None,
            Ok(version) => Some(format!("The hook runs {version:?}, but this is {THIS_VERSION}.")),
            Err(failure) => Some(failure),
        }));
        if is_set_up && !gaps.is_empty() {
            warnings.push(format!("Hooks are missing or out of date for {}.", gaps.join(", ")));
        }

        let is_ready = is_set_up && warnings.is_empty();
        let summary = match (is_ready, is_set_up, cli_on_path) {
            (true, ..) => "is guarded",
            (false, true, _) => "has the guard's hooks, but they need attention",
            (false, false, true) => "is not guarded",
            (false, false, false) => "is not guarded, and was not found on PATH",
        };
        Self {
            host,
            status: if is_ready { Status::Ready } else { Status::NeedsAttention },
            summary: format!("{} {summary}.", host.profile().title),
            checks: Checks {
                config_path: path.display().to_string(),
                config_present: path.exists(),
                managed_entries_present: is_set_up,
                hook_program_runs,
                cli_on_path,
                native_modify_supported: host.capabilities().rewrites,
                native_defer_supported: host.capabilities().asks,
            },
            warnings,
            next_step: if is_ready { "No action required.".to_owned() } else { next_step },
        }
    }
}

/// Starts the hook's program through `sh`, as the CLI would.
fn ask_version(query: &str) -> Result<String, String> {
    let answer = Command::new("/bin/sh").args(["-c", query]).stdin(Stdio::null()).output();
    let answer = answer.map_err(|error| format!("Cannot start /bin/sh: {error}."))?;
    match answer.status.code() {
        Some(0) => Ok(String::from_utf8_lossy(&answer.stdout).trim().to_owned()),
        Some(COMMAND_NOT_FOUND) => Err("The hook's program is missing, so calls run unguarded.".to_owned()),
        _ => Err(format!("The hook's program is broken, or is the Python clawsentry ({}).", answer.status)),
    }
}
