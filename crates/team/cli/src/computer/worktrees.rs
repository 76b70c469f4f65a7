//! `king-ai agent computer --prepare-worktrees` and `--cleanup-worktrees`.

use anyhow::{Result, ensure};
use kingsentry_computer::worktrees::{Outcome, Step, Worktrees};
use kingsentry_computer::{Home, Settings};
use kingsentry_messages::team_cli as say;
use kingsentry_protocol::AgentId;

use crate::output::line;

/// Whom a new server gives a conversation that names nobody.
const FIRST_AGENT: &str = "dev";

pub(super) fn prepare(home: Home, mut agents: Vec<AgentId>, is_dry_run: bool) -> Result<()> {
    let home = if is_dry_run { home } else { home.create()? };
    if agents.is_empty() {
        agents = home.agents();
    }
    if agents.is_empty() {
        agents.push(FIRST_AGENT.parse()?);
    }
    let steps = Worktrees::of(&home, &Settings::from_environment(None)?, is_dry_run)?.prepare(&agents)?;
    tell(&steps, is_dry_run)?;
    Ok(line(say::taken_over())?)
}

pub(super) fn clean_up(home: Home, is_dry_run: bool) -> Result<()> {
    let home = if is_dry_run { home } else { home.create()? };
    let steps = Worktrees::of(&home, &Settings::from_environment(None)?, is_dry_run)?.clean_up()?;
    if steps.is_empty() {
        return Ok(line(say::no_worktrees())?);
    }
    tell(&steps, is_dry_run)
}

fn tell(steps: &[Step], is_dry_run: bool) -> Result<()> {
    let tense = |would, did| if is_dry_run { would } else { did };
    for Step { checkout, outcome } in steps {
        let (path, branch) = (checkout.path.display(), &checkout.branch);
        line(match outcome {
            Outcome::Created { is_new_branch } => {
                let kind = if *is_new_branch { say::new_branch() } else { say::existing_branch() };
                say::creation(tense(say::would_create(), say::created()), &path, &kind, branch)
            }
            Outcome::AlreadyThere => say::worktree_ready(&path, branch),
            Outcome::InUse => say::worktree_in_use(&path),
            Outcome::Removed => say::removal(tense(say::would_remove(), say::removed()), &path, branch),
            Outcome::Kept(cause) => say::keeping(tense(say::would_keep(), say::kept()), &path, branch, cause),
            Outcome::Failed(cause) => say::cannot_create(&path, cause),
        })?;
    }
    if is_dry_run {
        line(say::dry_run())?;
    }
    let failed = steps.iter().filter(|step| matches!(step.outcome, Outcome::Failed(_))).count();
    ensure!(failed == 0, say::worktrees_failed(failed, steps.len()));
    Ok(())
}
