//! Codex's own sandbox, which stays on if the person or the project has chosen one.

use std::path::Path;

use kingsentry_hosts::Host;
use serde_json::Value;

use crate::json::Lenient;
use crate::{Launch, Mode, settings_file};

const SYSTEM_SETTINGS: &str = "/etc/codex/config.toml";
const READ_ONLY: &str = "read-only";
const OFF: &str = "danger-full-access";
/// The strictest first.
const MODES: [&str; 3] = [READ_ONLY, "workspace-write", OFF];

/// They are always spelled out, because a resumed session would otherwise keep the sandbox that it had.
pub(super) fn settings(launch: &Launch) -> Vec<(&'static str, Value)> {
    let mode = |mode: &str| ("sandbox_mode", mode.into());
    if launch.mode == Mode::WithoutTools {
        return vec![mode(READ_ONLY)];
    }
    // Codex itself reports a file of the person's that it cannot read.
    let read = |path: &Path| settings_file::read(path).unwrap_or_default();
    let own = [
        read(&Host::Codex.folder(&launch.environment.home()).join("config.toml")),
        read(SYSTEM_SETTINGS.as_ref()),
    ];
    let chosen =
        |key: &str| own.iter().map(|settings| in_force(settings, key)).find(|value| !value.is_null());
    if let Some(profile) = chosen("/default_permissions") {
        // A permission profile takes the place of the settings below.
        return vec![("default_permissions", profile.clone())];
    }
    let of_project = read(&launch.directory().join(".codex/config.toml"));
    let wanted = [chosen("/sandbox_mode").and_then(Value::as_str), Some(of_project.text("/sandbox_mode"))];
    let strictest = MODES.into_iter().find(|mode| wanted.contains(&Some(mode))).unwrap_or(OFF);

    let mut roots: Vec<_> = chosen("/sandbox_workspace_write/writable_roots")
        .and_then(Value::as_array)
        .cloned()
        .unwrap_or_default();
    let git_folders = launch.workspace.iter().flat_map(|workspace| &workspace.git_folders);
    roots.extend(git_folders.chain([&launch.home]).map(|path| path.to_string_lossy().into()));
    vec![mode(strictest), ("sandbox_workspace_write.writable_roots", roots.into())]
}

/// The value of `key` in the file's chosen profile, or else at its top.
fn in_force<'a>(settings: &'a Value, key: &str) -> &'a Value {
    let of_profile = settings.pointer(&format!("/profiles/{}{key}", settings.text("/profile")));
    of_profile.unwrap_or(settings.at(key))
}
