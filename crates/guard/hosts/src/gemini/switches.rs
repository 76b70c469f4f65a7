//! The settings with which Gemini CLI skips hooks.

use std::env;
use std::path::{Path, PathBuf};

use kingsentry_messages::hooks as say;
use serde_json::Value;

use super::HOOK_NAME;
use crate::config::read_json;
use crate::readiness::{Problem, Setting};

const SYSTEM_SETTINGS: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/GeminiCli/settings.json"
} else {
    "/etc/gemini-cli/settings.json"
};

pub(super) fn problems(setting: Setting<'_>) -> Vec<Problem> {
    let layer = |file: PathBuf| (read_json(&file), file);
    let user = layer(setting.config_path());
    let system = layer(path_in("GEMINI_CLI_SYSTEM_SETTINGS_PATH").unwrap_or_else(|| SYSTEM_SETTINGS.into()));
    let project = setting.directory.map(|directory| layer(directory.join(".gemini/settings.json")));

    let mut problems = Vec::new();
    let asks_for_trust = strongest(&[&system, &user], "/security/folderTrust/enabled")
        .is_none_or(|(enabled, _)| enabled != false);
    problems.extend(distrust(setting, asks_for_trust));

    let layers: Vec<_> = [&system].into_iter().chain(&project).chain([&user]).collect();
    if let Some((Value::Bool(false), file)) = strongest(&layers, "/hooksConfig/enabled") {
        problems.push(Problem::switched_off("hooksConfig.enabled", file));
    }
    for (settings, file) in layers {
        let disabled = settings.pointer("/hooksConfig/disabled").and_then(Value::as_array);
        if disabled.is_some_and(|names| names.iter().any(|name| name == HOOK_NAME)) {
            problems.push(Problem {
                cause: say::disabled(file.display()),
                fix: say::remove_from_disabled(HOOK_NAME, file.display()),
            });
        }
    }
    problems.dedup();
    problems
}

fn strongest<'a>(layers: &[&'a (Value, PathBuf)], pointer: &str) -> Option<(&'a Value, &'a Path)> {
    layers.iter().find_map(|(settings, file)| Some((settings.pointer(pointer)?, file.as_path())))
}

fn path_in(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|path| !path.is_empty()).map(PathBuf::from)
}

/// In a folder that it does not trust, it skips even the person's own hooks.
fn distrust(setting: Setting<'_>, asks_for_trust: bool) -> Option<Problem> {
    let is = |variable, value| env::var_os(variable).is_some_and(|actual| actual == value);
    for (variable, value) in [("GEMINI_RESTRICTED_MODE", "true"), ("GEMINI_CLI_TRUST_WORKSPACE", "false")] {
        if is(variable, value) {
            return Some(Problem::variable(variable));
        }
    }
    let directory =
        setting.directory.filter(|_| asks_for_trust && !is("GEMINI_CLI_TRUST_WORKSPACE", "true"))?;
    let list = path_in("GEMINI_CLI_TRUSTED_FOLDERS_PATH");
    let list = list.unwrap_or_else(|| setting.folder.join("trustedFolders.json"));
    (!is_trusted(directory, &read_json(&list))).then(|| Problem {
        cause: say::gemini_distrusts(directory.display()),
        fix: say::trust_in_gemini(Value::from(directory.to_string_lossy()).to_string(), list.display()),
    })
}

/// The longest rule that covers `directory` decides.
fn is_trusted(directory: &Path, rules: &Value) -> bool {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let directory = real(directory);
    let covers = |(path, level): &(&String, &Value)| {
        let folder = Path::new(path).ancestors().nth(usize::from(*level == "TRUST_PARENT"));
        folder.is_some_and(|folder| directory.starts_with(real(folder)))
    };
    let rule = rules.as_object().into_iter().flatten().filter(covers).max_by_key(|(path, _)| path.len());
    rule.is_some_and(|(_, level)| level == "TRUST_FOLDER" || level == "TRUST_PARENT")
}
