//! `king-ai diff`.

use anyhow::Result;
use clap::Args;
use kingsentry_messages::review as say;
use kingsentry_protocol::{DiffSize, FileChange, FileDiff, Obstacle, list_files};
use kingsentry_server::api::{GetDiff, ReviewOutcome, WorkState, result_of_check, size_of_diff};

use super::land::doubt_about;
use super::{Format, Team, how_to_resolve};
use crate::output::{self, in_language};

#[derive(Debug, Args)]
pub(crate) struct Diff {
    /// A job's id, or the start of it
    id: String,
    /// Only the files, with their counts of added and removed lines
    #[arg(long)]
    stat: bool,
    #[command(flatten)]
    format: Format,
}

impl Diff {
    /// Remarks go to standard error, so that a pager or a viewer of diffs gets only the diff.
    pub(super) async fn run(self) -> Result<()> {
        let team = Team::connect().await?;
        let job = team.find(&self.id)?;
        let diff = team.client.call(&GetDiff { conversation: job.id.clone() }).await?;
        if self.format.json {
            return Ok(output::json(&diff)?);
        }
        for file in &diff.files {
            let FileDiff { path, additions, deletions, .. } = file;
            output::print(&if self.stat {
                format!("+{additions}\t-{deletions}\t{path}\n")
            } else {
                unified(file)
            })?;
        }
        let left_out: Vec<_> = diff.left_out.iter().map(|file| file.path.clone()).collect();
        let summary = match job.review.outcome {
            Some(ReviewOutcome::Merged) if diff.files.is_empty() => say::is_merged(),
            Some(ReviewOutcome::Discarded) => say::is_discarded(),
            _ => size_of_diff(DiffSize::of(&diff.files)),
        };
        let left_out = (!left_out.is_empty()).then(|| say::left_out(list_files(&left_out)));
        let outdated = job.progress.check.as_ref().filter(|_| !diff.is_checked && !diff.files.is_empty());
        let outdated = outdated.map(|check| say::check_was(result_of_check(check.status, true)));
        let obstacle = diff.obstacle.as_ref().map(Obstacle::message);
        let way_out = diff.obstacle.as_ref().and_then(|it| how_to_resolve(&job.id, it));
        let doubt = doubt_about(job);
        let failed =
            job.progress.check.as_ref().filter(|_| doubt.is_some() && job.state == WorkState::CheckFailed);
        for remark in [Some(summary), outdated, left_out, obstacle, way_out, doubt].into_iter().flatten() {
            output::aside(in_language(remark));
        }
        for line in failed.iter().flat_map(|check| check.output.trim_end().lines()) {
            output::aside(format_args!("  {line}"));
        }
        Ok(())
    }
}

fn unified(FileDiff { path, old_path, change, patch, is_secret, .. }: &FileDiff) -> String {
    let old_path = old_path.as_ref().unwrap_or(path);
    let side =
        |name: String, absent: FileChange| if *change == absent { "/dev/null".to_owned() } else { name };
    let (old, new) =
        (side(format!("a/{old_path}"), FileChange::Added), side(format!("b/{path}"), FileChange::Deleted));
    let renamed =
        if old_path == path { String::new() } else { format!("rename from {old_path}\nrename to {path}\n") };
    let body = match patch {
        Some(patch) => format!("--- {old}\n+++ {new}\n{patch}"),
        None if *is_secret => in_language(say::secret_file()) + "\n",
        None if renamed.is_empty() => in_language(say::no_patch()) + "\n",
        None => String::new(),
    };
    format!("diff --git a/{old_path} b/{path}\n{renamed}{body}")
}
