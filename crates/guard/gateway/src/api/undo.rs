//! What calls have changed, and taking them back.

use std::collections::BTreeSet;

use jiff::Timestamp;
use kingsentry_journal::seal_text;
use kingsentry_messages::Language;
use kingsentry_undo::{self as undo, History, Kind, shown};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::names;

/// The most files or actions that one answer lists.
const MAX_LISTED: usize = 500;

/// A call that changed something, or a restore.
#[derive(Debug, Clone, Serialize, ToSchema)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
pub struct Step {
    /// The `event_id` of its record. `clawsentry undo` takes any ending of it.
    pub id: String,
    pub timestamp: Timestamp,
    pub source_framework: String,
    pub session_id: String,
    pub project: String,
    pub command: String,
    pub is_restore: bool,
    pub is_undone: bool,
    /// No result has come, so the changes are those until now.
    pub is_open: bool,
    /// It lost something that git could not give back.
    pub lost_work: bool,
    pub changes_git: bool,
    pub change_count: usize,
    /// The losses come first. At most 500.
    pub changes: Vec<FileChange>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct FileChange {
    /// Names this change in a request for its diff or its restore.
    pub number: usize,
    /// From the project on, if it is inside. That of a folder ends in a slash.
    pub path: String,
    #[schema(value_type = names::Kind)]
    pub kind: Kind,
    pub lost_work: bool,
    /// Whether what was there before is in the checkpoint.
    pub is_saved: bool,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Steps {
    /// The oldest first.
    pub steps: Vec<Step>,
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum FileDiff {
    /// Unified hunks, redacted.
    Text {
        text: String,
    },
    Binary,
    /// Over 1 MiB, or not saved.
    Omitted,
    /// The file is one that holds secrets.
    Withheld,
}

#[derive(Debug, Deserialize, ToSchema)]
pub struct Restore {
    pub step_id: String,
    /// Take back all calls of the step's turn.
    #[serde(default)]
    pub turn: bool,
    /// Only the step's change with this number.
    pub change: Option<usize>,
    /// Also restore what has changed again since.
    #[serde(default)]
    pub force: bool,
    /// Only say what would be done.
    #[serde(default)]
    pub dry_run: bool,
    /// A tag such as `zh`, for the sentences in the answer.
    pub language: Option<String>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct RestorePlan {
    /// The step of the restore itself, if it was carried out.
    pub step_id: Option<String>,
    pub action_count: usize,
    /// Those with an obstacle come first. At most 500.
    pub actions: Vec<RestoreAction>,
    /// Whether anything is without an obstacle.
    pub has_work: bool,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct RestoreAction {
    /// A path, a branch, the stash.
    pub subject: String,
    /// It takes away something that the call made.
    pub removes: bool,
    /// Why it is left alone.
    pub obstacle: Option<String>,
    pub yields_to_force: bool,
}

impl Step {
    pub fn of(step: &undo::Step, history: &History) -> Self {
        let all = history.changes(step).unwrap_or_default();
        let parents: BTreeSet<_> = all.iter().filter_map(|change| change.path.parent()).collect();
        let listed = all.iter().enumerate().filter(|(_, change)| !parents.contains(change.path.as_path()));
        let mut listed: Vec<_> = listed.collect();
        listed.sort_by_key(|(_, change)| change.harm.is_none());
        let describe = |(number, change): &(usize, &undo::Change)| FileChange {
            number: *number,
            path: seal_text(shown(&change.path, step.project()))
                + if change.before.is_folder() || change.after.is_folder() { "/" } else { "" },
            kind: change.kind(),
            lost_work: change.harm.is_some() && !step.is_restore(),
            is_saved: change.before.skip().is_none(),
        };
        let call = step.call();
        Self {
            id: call.id.clone(),
            timestamp: call.time,
            source_framework: call.host.clone(),
            session_id: seal_text(call.session.clone()),
            project: step.project().to_string_lossy().into_owned(),
            command: call.subject.clone(),
            is_restore: step.is_restore(),
            is_undone: step.is_undone,
            is_open: step.is_open,
            lost_work: step.loses_work(),
            changes_git: step.changes_git(),
            change_count: listed.len(),
            changes: listed.iter().take(MAX_LISTED).map(describe).collect(),
        }
    }
}

impl RestorePlan {
    pub(crate) fn of(plan: &undo::Plan, step_id: Option<String>, language: Language) -> Self {
        let mut actions: Vec<_> = plan.actions().collect();
        actions.sort_by_key(|action| action.obstacle.is_none());
        let describe = |action: &&undo::Action| RestoreAction {
            subject: seal_text(action.subject(&plan.project).render(language)),
            removes: action.removes(),
            obstacle: action.obstacle.as_ref().map(|obstacle| obstacle.message().render(language)),
            yields_to_force: action.obstacle.as_ref().is_some_and(undo::Obstacle::yields_to_force),
        };
        Self {
            step_id,
            action_count: actions.len(),
            actions: actions.iter().take(MAX_LISTED).map(describe).collect(),
            has_work: plan.has_work(),
        }
    }
}
