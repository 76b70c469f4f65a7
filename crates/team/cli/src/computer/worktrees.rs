//! `king-ai agent computer --prepare-worktrees` and `--cleanup-worktrees`.

use anyhow::{Result, ensure};
use kingsentry_computer::worktrees::{Outcome, Step, Worktrees};
use kingsentry_computer::{Home, Settings};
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
    Ok(line("An agent's next conversation in a worktree takes over the one prepared for it.")?)
}

pub(super) fn clean_up(home: Home, is_dry_run: bool) -> Result<()> {
    let home = if is_dry_run { home } else { home.create()? };
    let steps = Worktrees::of(&home, &Settings::from_environment(None)?, is_dry_run)?.clean_up()?;
    if steps.is_empty() {
        return Ok(line("There are no worktrees to remove.")?);
    }
    tell(&steps, is_dry_run)
}

fn tell(steps: &[Step], is_dry_run: bool) -> Result<()> {
    let tense = |would, did| if is_dry_run { would } else { did };
    for Step { checkout, outcome } in steps {
        let (path, branch) = (checkout.path.display(), &checkout.branch);
        line(match outcome {
            Outcome::Created { is_new_branch } => {
                let kind = if *is_new_branch { "new" } else { "existing" };
                format!("{} {path} on the {kind} branch {branch}", tense("Would create", "Created"))
            }
            Outcome::AlreadyThere => format!("Ready: {path} on {branch}"),
            Outcome::InUse => format!("In use by a conversation: {path}"),
            Outcome::Removed => {
                format!("{} {path}; the branch {branch} stays", tense("Would remove", "Removed"))
            }
            Outcome::Kept(cause) => format!("{} {path} on {branch}: {cause}", tense("Would keep", "Kept")),
            Outcome::Failed(cause) => format!("Cannot create {path}: {cause}"),
        })?;
    }
    if is_dry_run {
        line("Nothing was changed. Add --yes to do this.")?;
    }
    let failed = steps.iter().filter(|step| matches!(step.outcome, Outcome::Failed(_))).count();
    ensure!(failed == 0, "{failed} of {} worktrees cannot be created", steps.len());
    Ok(())
}
