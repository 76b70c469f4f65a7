//! What the checkpoint before a call adds to its judgement.

use std::path::Path;

use kingsentry_messages::{Message, undo};
use serde::{Deserialize, Serialize};

use crate::finding::Assessor;
use crate::rules::{files, git};
use crate::{Fact, Finding, Judgement, Observation, Policy, Target};

/// How much of what the policy objects to could be taken back, once it has happened.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reversible {
    Fully,
    Partly,
    No,
}

impl Judgement {
    /// Whether the call leaves commits or stashed work in a repository here without a ref.
    pub fn loses_history(&self) -> bool {
        self.facts().any(is_loss_of_history)
    }

    /// Notes that the call would lose `path`, which could not be saved first.
    pub fn add_unsaved(&mut self, path: &Path, cause: Message, policy: &Policy) {
        let loses_it =
            |seen: &&Observation| seen.fact.losses().iter().any(|loss| path.starts_with(&loss.path));
        let loses_history = |seen: &&Observation| is_loss_of_history(&seen.fact);
        let observations = || self.observations.iter();
        let Some(losing) = observations().find(loses_it).or_else(|| observations().find(loses_history))
        else {
            return;
        };
        let fact = Fact::Resource {
            harm: Some(&files::NO_CHECKPOINT),
            target: Target::Path(path.to_owned()),
            effect: undo::loses_for_good(self.roots.show(path), cause),
        };
        let seen = Observation { fact, ..losing.clone() };
        let assessor = Assessor {
            policy,
            roots: &self.roots,
            observations: &[],
            directory: &self.roots.project,
            caution: None,
            can_stash: &|| false,
        };
        self.findings.extend(assessor.finding(self.observations.len(), &seen));
        self.observations.push(seen);
    }

    /// For a call with a checkpoint. `None` if the policy objects to nothing.
    pub fn reversible(&self) -> Option<Reversible> {
        let unsaved = self.findings.iter().filter(|finding| finding.rule == files::NO_CHECKPOINT.id).count();
        let of_finding = |finding: &&Finding| match self.observation_of(finding).map(|seen| &seen.fact) {
            Some(Fact::Change(change)) if unsaved >= change.stake.losses().len().max(1) => Reversible::No,
            _ => self.reversible_if_saved(finding),
        };
        let objections = self.findings();
        objections.iter().map(of_finding).reduce(|all, one| if all == one { all } else { Reversible::Partly })
    }

    /// How much of one finding a checkpoint could take back, if it saved all that it was to.
    pub fn reversible_if_saved(&self, finding: &Finding) -> Reversible {
        match self.observation_of(finding).map(|seen| &seen.fact) {
            Some(Fact::Change(_)) => Reversible::Fully,
            // It may reach outside the project, where nothing is saved.
            Some(Fact::UncertainChange { .. } | Fact::Unread(_)) => Reversible::Partly,
            Some(fact) if is_loss_of_history(fact) => Reversible::Fully,
            _ => Reversible::No,
        }
    }
}

fn is_loss_of_history(fact: &Fact) -> bool {
    let rules = [&git::STASH, &git::BRANCH, &git::HISTORY];
    matches!(fact, Fact::Resource { harm: Some(rule), .. } if rules.contains(rule))
}
