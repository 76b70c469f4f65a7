//! The settings and environment under which git runs no program that a repository names.

use std::collections::BTreeMap;
use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt as _;
use std::path::Path;
use std::process::Command;

use crate::folders;

const FIXED: [(&str, &str); 11] = [
    ("core.hooksPath", "/dev/null"),
    ("core.fsmonitor", "false"),
    ("core.splitIndex", "false"),
    ("core.safecrlf", "false"),
    ("core.quotePath", "false"),
    ("commit.gpgSign", "false"),
    ("log.showSignature", "false"),
    ("merge.verifySignatures", "false"),
    ("submodule.recurse", "false"),
    ("maintenance.auto", "false"),
    ("gc.auto", "0"),
];

/// Lists the settings that name a program under a key of the repository's choice.
pub(crate) const LIST_PROGRAMS: [&str; 5] = [
    "config",
    "-z",
    "--show-scope",
    "--get-regexp",
    r"^(filter|merge|hook|lfs\.extension|lfs\.customtransfer)\..*\.(clean|smudge|process|required|driver|command|path)$",
];
pub(crate) const PERSONS_SCOPES: [&[u8]; 3] = [b"system", b"global", b"command"];
/// What `git lfs install --local` writes. It names no program of the repository's choice.
const LFS_FILTER: [&[u8]; 4] = [
    b"filter.lfs.clean\ngit-lfs clean -- %f",
    b"filter.lfs.smudge\ngit-lfs smudge -- %f",
    b"filter.lfs.process\ngit-lfs filter-process",
    b"filter.lfs.required\ntrue",
];
/// A config file has one of these words if it has such a setting, or brings in another file.
const SIGNS_OF_PROGRAMS: [&str; 6] = ["filter", "driver", "[hook", "extension", "customtransfer", "include"];

/// These hold the person's own settings, or say where they are. Any other `GIT_` variable could point
/// git at another repository.
const KEPT_VARIABLES: [&str; 6] = [
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_SYSTEM",
    "GIT_CONFIG_NOSYSTEM",
    "GIT_CONFIG_KEY_",
    "GIT_CONFIG_VALUE_",
    "GIT_EXEC_PATH",
];

/// Settings that override those of every config file.
#[derive(Debug, Clone)]
pub(crate) struct Settings {
    values: BTreeMap<OsString, OsString>,
    disabled_filters: Vec<OsString>,
}

impl Settings {
    pub(crate) fn new() -> Self {
        let values = FIXED.iter().map(|&(key, value)| (key.into(), value.into())).collect();
        Self { values, disabled_filters: Vec::new() }
    }

    pub(crate) fn set(&mut self, key: impl Into<OsString>, value: impl Into<OsString>) {
        self.values.insert(key.into(), value.into());
    }

    pub(crate) fn disabled_filters(&self) -> &[OsString] {
        &self.disabled_filters
    }

    /// Takes the output of [`LIST_PROGRAMS`]. Each of the repository's settings gives way to the person's
    /// own value, or else to one that runs nothing.
    pub(crate) fn disable_repository_programs(&mut self, listing: &[u8]) {
        let mut repository_keys = Vec::new();
        let mut fields = crate::records(listing);
        while let (Some(scope), Some(entry)) = (fields.next(), fields.next()) {
            let (key, value) = crate::split_once(entry, b'\n').unwrap_or((entry, b"true"));
            if PERSONS_SCOPES.contains(&scope) || LFS_FILTER.contains(&entry) {
                self.set(OsStr::from_bytes(key), OsStr::from_bytes(value));
            } else {
                repository_keys.push(key);
            }
        }
        for key in repository_keys {
            if !self.values.contains_key(OsStr::from_bytes(key)) {
                self.disable(key);
            }
        }
    }

    fn disable(&mut self, key: &[u8]) {
        let mut parts = key.rsplitn(2, |&byte| byte == b'.');
        let (name, section) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        let filter = section.strip_prefix(b"filter.");
        let stand_in = match name {
            b"required" => "false",
            b"command" => "true",
            _ if filter.is_some() => "",
            // A merge driver that fails leaves a conflict, where an empty one would drop a side.
            _ => "false",
        };
        self.set(OsStr::from_bytes(key), stand_in);
        self.disabled_filters
            .extend(filter.filter(|_| name != b"required").map(|name| OsStr::from_bytes(name).into()));
    }

    pub(crate) fn apply(&self, command: &mut Command) {
        for (name, _) in env::vars_os() {
            let starts_with = |prefix: &str| name.as_bytes().starts_with(prefix.as_bytes());
            if starts_with("GIT_") && !KEPT_VARIABLES.into_iter().any(starts_with) {
                command.env_remove(name);
            }
        }
        // With no protocol allowed, a partial clone cannot start a remote's helper either.
        command.envs([("GIT_ALLOW_PROTOCOL", "none"), ("GIT_NO_LAZY_FETCH", "1")]);
        command.envs([("GIT_OPTIONAL_LOCKS", "0"), ("LC_ALL", "C")]);

        // Ours come after those in the person's environment, and so win over them.
        let inherited: u16 =
            env::var("GIT_CONFIG_COUNT").ok().and_then(|count| count.parse().ok()).unwrap_or(0);
        let first = usize::from(inherited);
        command.env("GIT_CONFIG_COUNT", (first + self.values.len()).to_string());
        for (index, (key, value)) in (first..).zip(&self.values) {
            command
                .env(format!("GIT_CONFIG_KEY_{index}"), key)
                .env(format!("GIT_CONFIG_VALUE_{index}"), value);
        }
    }
}

/// A look at the repository's config file, which saves most callers a run of `git config`.
pub(crate) fn surely_names_no_program(root: &Path) -> bool {
    let common = folders::own(root).and_then(|own| folders::common(&own));
    let config = common.and_then(|common| folders::read_text(&common.join("config")));
    config.is_some_and(|config| {
        let config = config.to_ascii_lowercase();
        !SIGNS_OF_PROGRAMS.iter().any(|sign| config.contains(sign))
    })
}
