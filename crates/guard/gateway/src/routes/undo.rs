//! What a session's calls have changed, and the way back.

use axum::Json;
use axum::extract::{Path, State};
use kingsentry_messages::Language;
use kingsentry_pipeline::ProjectSecrets;
use kingsentry_undo::{self as undo, Change, Diff, History, Selection};

use super::Answer;
use crate::api::{Failure, FileDiff, Restore, RestorePlan, Step, Steps};
use crate::error::ApiError;
use crate::request::Body;
use crate::server::Shared;
use crate::store::blocking;

/// The calls of a session that changed something and still have their checkpoints.
#[utoipa::path(
    get, path = "/report/session/{id}/steps", params(("id" = String, Path)),
    responses((status = 200, body = Steps), (status = "default", body = Failure))
)]
pub(crate) async fn steps(State(gateway): State<Shared>, Path(id): Path<String>) -> Answer<Steps> {
    blocking(&gateway, move |gateway| {
        let history = gateway.guard.home().checkpoints().0.history()?;
        let steps = history.steps().iter().filter(|step| step.call().session == id && step.has_changes());
        Ok(Json(Steps { steps: steps.map(|step| Step::of(step, &history)).collect() }))
    })
    .await
}

/// What a step did to one file.
#[utoipa::path(
    get, path = "/report/steps/{id}/changes/{number}", params(("id" = String, Path), ("number" = usize, Path)),
    responses((status = 200, body = FileDiff), (status = "default", body = Failure))
)]
pub(crate) async fn diff(
    State(gateway): State<Shared>,
    Path((id, number)): Path<(String, usize)>,
) -> Answer<FileDiff> {
    blocking(&gateway, move |gateway| {
        let (store, _) = gateway.guard.home().checkpoints();
        let history = store.history()?;
        let step = find(&history, &id)?;
        let change = change_of(&history, step, number)?;
        let policy = gateway.guard.home().policy(step.project()).policy;
        if gateway.guard.is_secret(&change.path, step.project(), &policy) {
            return Ok(Json(FileDiff::Withheld));
        }
        Ok(Json(match store.diff(step, &change)? {
            Diff::Text(text) => {
                let text = ProjectSecrets::read(gateway.guard.home(), step.project()).masked(text);
                FileDiff::Text { text: kingsentry_scan::redact(&text).into_owned() }
            }
            Diff::Binary => FileDiff::Binary,
            Diff::Omitted => FileDiff::Omitted,
        }))
    })
    .await
}

/// Takes back a step, a turn or one file, or says what that would do.
#[utoipa::path(
    post, path = "/approvals/restore", request_body = Restore,
    responses((status = 200, body = RestorePlan), (status = "default", body = Failure))
)]
pub(crate) async fn restore(
    State(gateway): State<Shared>,
    Body(asked): Body<Restore>,
) -> Answer<RestorePlan> {
    blocking(&gateway, move |gateway| {
        let home = gateway.guard.home();
        let (store, _) = home.checkpoints();
        let mut history = store.history()?;
        let session = find(&history, &asked.step_id)?.call().session.clone();
        history.narrow(|step| step.call().session == session)?;
        let step = find(&history, &asked.step_id)?;
        let change = asked.change.map(|number| change_of(&history, step, number)).transpose()?;
        let selection = Selection {
            paths: change.into_iter().map(|it| it.path).collect(),
            force: asked.force,
            ..Selection::default()
        };
        let plan = store.plan(&if asked.turn { history.turn(step) } else { vec![step] }, &selection)?;
        let language = Language::of_tag(asked.language.as_deref().unwrap_or_default());
        if asked.dry_run || !plan.has_work() {
            return Ok(Json(RestorePlan::of(&plan, None, language)));
        }
        let restored = home.restore(plan, None)?;
        Ok(Json(RestorePlan::of(&restored.plan, Some(restored.call.id), language)))
    })
    .await
}

fn find<'a>(history: &'a History, id: &str) -> Result<&'a undo::Step, ApiError> {
    let step = history.steps().iter().find(|step| step.call().id == id);
    step.ok_or_else(|| ApiError::not_found("there is no such step, or its checkpoint has been pruned"))
}

fn change_of(history: &History, step: &undo::Step, number: usize) -> Result<Change, ApiError> {
    history
        .changes(step)?
        .into_iter()
        .nth(number)
        .ok_or_else(|| ApiError::not_found("the step has no such change"))
}
