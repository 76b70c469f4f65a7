//! Takes a turn back, from the checkpoints that the guard took before its calls.

use jiff::Timestamp;
use kingsentry_messages::{Language, Message, turn as say};
use kingsentry_pipeline::Home as GuardHome;
use kingsentry_protocol::{RunId, Undo, UndoAction, UndoPlan, list_files};
use kingsentry_scan::seal_text;
use kingsentry_undo::{Action, Harm, Obstacle, Plan, Selection, Step, shown};
use tracing::warn;

use crate::workspace::Workspace;

const MAX_LISTED: usize = 500;

/// `None` if the turn has no checkpoints.
pub(crate) fn take_back(
    guard: &GuardHome,
    workspace: &mut Workspace,
    undo: &Undo,
) -> kingsentry_undo::Result<Option<UndoPlan>> {
    let (store, _) = guard.checkpoints();
    let mut history = store.history()?;
    history.narrow(|step| is_of(step, &undo.run))?;
    let steps: Vec<_> = history.steps().iter().collect();
    if steps.is_empty() {
        return Ok(None);
    }
    // A worktree's branch may have been merged or pushed, so it gets a new commit and loses none.
    let keeps_commits = workspace.branch().is_some();
    let plan =
        store.plan(&steps, &Selection { force: undo.options.force, keeps_commits, paths: Vec::new() })?;
    let language = Language::of_tag(&undo.options.language);
    if undo.options.dry_run || !plan.has_work() {
        return Ok(Some(describe(&plan, language)));
    }
    let restored = guard.restore(plan, Some(&undo.by))?;
    // The next turn or merge commits it otherwise.
    if let Err(error) = workspace.commit(guard, None) {
        warn!("an undone turn is restored in its worktree, but not committed: {error}");
    }
    Ok(Some(UndoPlan { is_done: true, ..describe(&restored.plan, language) }))
}

/// What the person has to know of unsaved work that the programs of a turn destroyed.
pub(crate) fn loss_warning(guard: &GuardHome, run: &RunId, since: Timestamp) -> Option<Message> {
    let history = guard.checkpoints().0.history_since(since).ok()?;
    let mut paths = Vec::new();
    for step in history.steps().iter().filter(|step| is_of(step, run) && step.loses_work()) {
        let lost = history.changes(step).ok()?.into_iter().filter(|it| it.harm == Some(Harm::Destroyed));
        paths.extend(lost.map(|change| seal_text(shown(&change.path, step.project()))));
    }
    (!paths.is_empty()).then(|| say::work_lost(list_files(&paths)))
}

fn is_of(step: &Step, run: &RunId) -> bool {
    step.call().turn.as_deref() == Some(run.as_str())
}

fn describe(plan: &Plan, language: Language) -> UndoPlan {
    let mut actions: Vec<_> = plan.actions().collect();
    actions.sort_by_key(|action| action.obstacle.is_none());
    let describe = |action: &&Action| UndoAction {
        subject: seal_text(action.subject(&plan.project).render(language)),
        removes: action.removes(),
        obstacle: action.obstacle.as_ref().map(|obstacle| obstacle.message().render(language)),
        yields_to_force: action.obstacle.as_ref().is_some_and(Obstacle::yields_to_force),
    };
    UndoPlan {
        is_done: false,
        has_work: plan.has_work(),
        action_count: actions.len(),
        actions: actions.iter().take(MAX_LISTED).map(describe).collect(),
    }
}
