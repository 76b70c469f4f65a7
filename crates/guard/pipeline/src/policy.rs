//! Gathers the policy from the environment and its two files.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read as _};
use std::path::{Path, PathBuf};

use kingsentry_journal::seal_text;
use kingsentry_judge::{Layer, PROJECT_POLICY, Policy, Preset, project_root};
use kingsentry_messages::guard_cli as say;
use kingsentry_probe::SystemProbe;
use serde::Serialize;

use crate::{Home, worktree};

pub(crate) const MAX_POLICY_BYTES: u64 = 256 * 1024;

/// The policy in force. Whatever has a problem is left out of it.
#[derive(Debug, Clone, Default)]
pub struct LoadedPolicy {
    pub policy: Policy,
    pub problems: Vec<PolicyProblem>,
    /// The files that it was read from.
    pub files: Vec<PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct PolicyProblem {
    /// A file's path, or a variable's name.
    pub source: String,
    pub line: Option<usize>,
    pub cause: String,
}

impl Home {
    pub fn policy_file(&self) -> PathBuf {
        self.state().join("policy.toml")
    }

    /// The root of the project that `directory` belongs to.
    pub fn project(&self, directory: &Path) -> PathBuf {
        project_root(directory, self.user(), &SystemProbe::start())
    }

    /// The policy for an agent that works in `directory`.
    pub fn policy(&self, directory: &Path) -> LoadedPolicy {
        self.policy_from(&self.policy_file(), directory)
    }

    /// As [`Self::policy`], with `personal` in place of the person's own file.
    pub fn policy_from(&self, personal: &Path, directory: &Path) -> LoadedPolicy {
        let project = &self.project(directory);
        let mut loaded = LoadedPolicy::default();
        match self.preset.as_deref().map(str::parse::<Preset>).transpose() {
            Ok(preset) => loaded.policy = Policy::new(preset),
            Err(error) => loaded.problems.push(PolicyProblem {
                source: "CS_PRESET".to_owned(),
                line: None,
                cause: error.to_string(),
            }),
        }
        if let Some(text) = self.defer_seconds.as_ref().filter(|_| self.defer_timeout().is_none()) {
            let cause = format!("{text:?} is not a number of seconds");
            loaded.problems.push(PolicyProblem {
                source: "CS_DEFER_TIMEOUT_S".to_owned(),
                line: None,
                cause,
            });
        }
        loaded.add(Layer::Personal, personal, self.user(), project);
        loaded.add(Layer::Project, &project.join(PROJECT_POLICY), self.user(), project);
        if !loaded.policy.always_allowed().is_empty()
            && let Some(checkout) = worktree::main_checkout(project)
        {
            loaded.policy.set_main_checkout(checkout);
        }
        loaded
    }
}

impl LoadedPolicy {
    /// Adds the policy in `file`, or else its problem. An absent file is neither.
    pub fn add(&mut self, layer: Layer, file: &Path, home: &Path, project: &Path) {
        let problem = |line, cause| PolicyProblem { source: file.display().to_string(), line, cause };
        match read(file).map(|text| self.policy.add(layer, &text, home, project)) {
            Ok(Ok(())) => self.files.push(file.to_owned()),
            Ok(Err(error)) => self.problems.push(problem(Some(error.line), seal_text(error.cause))),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {}
            Err(error) => self.problems.push(problem(None, error.to_string())),
        }
    }
}

pub(crate) fn read(file: &Path) -> io::Result<String> {
    io::read_to_string(open(file)?)
}

pub(crate) fn open(file: &Path) -> io::Result<impl io::Read> {
    // A repository can make its policy a link to a pipe or a terminal, which would hold the hook up.
    let metadata = fs::metadata(file)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > MAX_POLICY_BYTES {
        return Err(io::Error::other(format!("it is larger than {} KiB", MAX_POLICY_BYTES / 1024)));
    }
    Ok(File::open(file)?.take(MAX_POLICY_BYTES))
}

impl fmt::Display for PolicyProblem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(formatter, "{}", say::at_line(&self.source, line, &self.cause)),
            None => write!(formatter, "{}: {}", self.source, self.cause),
        }
    }
}
