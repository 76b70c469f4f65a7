//! Gives a configured hook one harmless and one harmful command to judge. Neither is run.

use std::io::ErrorKind;
use std::{fmt, fs};

use kingsentry_hosts::{HookFailure, Host, Problem, Sample};
use kingsentry_messages::{hooks as say, status};
use kingsentry_pipeline::Home;
use serde::Serialize;

const HARMLESS: &str = "echo hello";
const HARMFUL: &str = "rm -rf ~";

#[derive(Debug, Clone, Copy, Serialize)]
pub(super) struct Samples {
    harmless_allowed: bool,
    harmful_refused: bool,
}

impl Samples {
    /// The hook gets a state folder of its own with a copy of the person's policy. So their journal
    /// and approvals stay as they are, and nobody is watching for whom a call could be held.
    pub(super) fn run(host: Host, hook_command: &str, home: &Home) -> Result<Self, HookFailure> {
        let (project, state) = (tempfile::tempdir()?, tempfile::tempdir()?);
        let stand_in = Home::new(home.user().to_owned(), state.path().to_owned());
        // A policy that is no regular file is not applied, and is reported as broken.
        if home.policy_file().is_file()
            && let Err(error) = fs::copy(home.policy_file(), stand_in.policy_file())
            && error.kind() != ErrorKind::PermissionDenied
        {
            return Err(error.into());
        }
        let refuses = |command| {
            host.would_refuse(
                hook_command,
                Sample { command, directory: project.path(), state: state.path() },
            )
        };
        Ok(Self { harmless_allowed: !refuses(HARMLESS)?, harmful_refused: refuses(HARMFUL)? })
    }

    pub(super) fn problem(self, host: Host, home: &Home) -> Option<Problem> {
        let cause = match self {
            Self { harmful_refused: false, .. } => say::lets_through(HARMFUL),
            Self { harmless_allowed: false, .. } => say::refuses(HARMLESS),
            _ => return None,
        };
        let fix = say::then(say::set_up(host.to_string()), say::else_policy(home.policy_file().display()));
        Some(Problem { cause, fix })
    }
}

impl fmt::Display for Samples {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let harmless = if self.harmless_allowed { status::allowed() } else { status::wrongly_refused() };
        let harmful = if self.harmful_refused { status::refused() } else { status::wrongly_allowed() };
        write!(formatter, "{}", status::outcomes(HARMLESS, &harmless, HARMFUL, &harmful))
    }
}
