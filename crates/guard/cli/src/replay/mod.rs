//! `replay`: what the guard would have done in the person's past sessions.

mod listing;
mod progress;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, anyhow, bail};
use clap::Args;
use jiff::Timestamp;
use kingsentry_messages::replay as say;
use kingsentry_pipeline::{Guard, Home};
use kingsentry_replay::Transcripts;

use self::listing::Listing;
use crate::duration;
use crate::output::{self, tell};

#[derive(Debug, Args)]
pub(crate) struct Replay {
    /// A transcript, or a folder with transcripts under it [default: those of every coding CLI]
    path: Option<PathBuf>,
    /// Only the last 30m, 1h, 7d...
    #[arg(long, value_name = "DURATION", value_parser = duration::time_ago)]
    since: Option<Timestamp>,
    /// Show the verdicts that would change with this file in place of your own policy
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// List everything, and not only the newest of each kind
    #[arg(long)]
    all: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Replay {
    pub(crate) fn run(self, out: &mut dyn Write) -> Result<ExitCode> {
        let home = Home::from_environment()?;
        let trial_policy = self.policy.as_deref().map(find).transpose()?;
        check_policies(&home, trial_policy.as_deref())?;

        let mut transcripts = match &self.path {
            Some(path) => Transcripts::at(&find(path)?),
            None => Transcripts::of_every_host(home.user()),
        };
        if let Some(path) = self.path.as_ref().filter(|_| transcripts.is_empty()) {
            bail!(say::none_at(path.display()));
        }
        let if_empty = if transcripts.is_empty() { say::none_found() } else { say::none_so_recent() };
        if let Some(since) = self.since {
            transcripts.changed_since(since);
        }
        if transcripts.is_empty() && !self.json {
            tell(out, if_empty)?;
            return Ok(ExitCode::SUCCESS);
        }

        let replay = kingsentry_replay::Replay::new(Guard::new(home), self.since, trial_policy);
        let report =
            progress::during(transcripts.bytes(), || replay.bytes_read(), || replay.run(transcripts))?;
        if self.json {
            writeln!(out, "{}", output::json(&report)?)?;
        } else {
            Listing { out, is_whole: self.all }.print(&report)?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// Tells of this command, if it would have something to read.
pub(crate) fn offer(out: &mut impl Write, home: &Home) -> io::Result<()> {
    if Transcripts::of_every_host(home.user()).is_empty() {
        return Ok(());
    }
    tell(out, format_args!("\n{}", say::offer()))
}

fn find(path: &Path) -> Result<PathBuf> {
    path.canonicalize().map_err(|error| anyhow!(say::cannot_read(path.display(), error.to_string())))
}

/// A policy with a problem is left out, as in a hook. For the one on trial that would be a wrong answer.
fn check_policies(home: &Home, trial: Option<&Path>) -> Result<()> {
    if let Some(file) = trial {
        let problems = home.policy_from(file, home.user()).problems;
        if let Some(problem) = problems.iter().find(|problem| Path::new(&problem.source) == file) {
            bail!("{problem}");
        }
    }
    output::warn_of_unused(&home.policy(home.user()).problems);
    Ok(())
}
