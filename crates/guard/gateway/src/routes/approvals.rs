//! What waits for the person, and their answers.

use axum::Json;
use axum::extract::{Path, State};
use jiff::Timestamp;
use kingsentry_journal::Request;
use kingsentry_judge as judge;
use kingsentry_messages::{Language, approval as say};
use kingsentry_pipeline::{AnswerError, Choice, Home};

use super::Answer;
use crate::api::{
    AlwaysAllow, AlwaysAllowed, Approval, Approvals, Effect, Failure, RefuseAll, RefusedAll, Resolution,
    Resolve, Resolved,
};
use crate::error::ApiError;
use crate::request::{Body, Speaks};
use crate::server::Shared;
use crate::store::blocking;

/// The calls that are held, those that were refused with a code, and the approvals that no call has used.
#[utoipa::path(
    get, path = "/approvals",
    responses((status = 200, body = Approvals), (status = "default", body = Failure))
)]
pub(crate) async fn approvals(State(gateway): State<Shared>, Speaks(language): Speaks) -> Answer<Approvals> {
    with_home(&gateway, language, move |home| {
        let (approvals, now) = (home.approvals(), Timestamp::now());
        let told =
            |requests: Vec<Request>| requests.into_iter().map(|it| Approval::of(it, language)).collect();
        Ok(Approvals { approvals: told(approvals.waiting(now)?), unused: told(approvals.unused(now)?) })
    })
    .await
}

/// One request or unused approval, with nothing left out of its preview.
#[utoipa::path(
    get, path = "/approvals/{id}", params(("id" = String, Path)),
    responses((status = 200, body = Approval), (status = "default", body = Failure))
)]
pub(crate) async fn in_full(
    State(gateway): State<Shared>,
    Speaks(language): Speaks,
    Path(code): Path<String>,
) -> Answer<Approval> {
    with_home(&gateway, language, move |home| {
        let request = home.approvals().in_full(&code, Timestamp::now())?;
        Ok(Approval::of(request.ok_or(AnswerError::Unknown(code))?, language))
    })
    .await
}

/// Approves or refuses one request. One that is unknown, answered or expired gives 404.
#[utoipa::path(
    post, path = "/ahp/resolve", request_body = Resolve,
    responses((status = 200, body = Resolved), (status = "default", body = Failure))
)]
pub(crate) async fn resolve(
    State(gateway): State<Shared>,
    Speaks(language): Speaks,
    Body(resolve): Body<Resolve>,
) -> Answer<Resolved> {
    let choice = match resolve.decision {
        Resolution::AllowOnce => Choice::Once,
        Resolution::AllowAlways => Choice::Always,
        Resolution::Deny => Choice::Refuse { reason: resolve.reason },
    };
    with_home(&gateway, language, move |home| {
        let request = home.answer(&resolve.approval_id, choice)?;
        let held = request.held_until.is_some();
        let expires_at = (resolve.decision == Resolution::AllowOnce && !held).then_some(request.expires);
        Ok(Resolved { status: "ok".to_owned(), approval_id: request.code, held, expires_at })
    })
    .await
}

/// Refuses many requests at once.
#[utoipa::path(
    post, path = "/approvals/all/refuse", request_body = RefuseAll,
    responses((status = 200, body = RefusedAll), (status = "default", body = Failure))
)]
pub(crate) async fn refuse_all(
    State(gateway): State<Shared>,
    Speaks(language): Speaks,
    Body(asked): Body<RefuseAll>,
) -> Answer<RefusedAll> {
    with_home(&gateway, language, move |home| {
        Ok(RefusedAll { count: home.refuse_all(asked.approval_ids.as_deref(), None)? })
    })
    .await
}

/// Takes back an approval. One that has been used, or has expired, gives 404.
#[utoipa::path(
    post, path = "/approvals/{id}/withdraw", params(("id" = String, Path)),
    responses((status = 200, body = Approval), (status = "default", body = Failure))
)]
pub(crate) async fn withdraw(
    State(gateway): State<Shared>,
    Speaks(language): Speaks,
    Path(code): Path<String>,
) -> Answer<Approval> {
    with_home(&gateway, language, move |home| Ok(Approval::of(home.withdraw(&code)?, language))).await
}

/// The standing approvals in the person's policy.
#[utoipa::path(
    get, path = "/approvals/always",
    responses((status = 200, body = AlwaysAllowed), (status = "default", body = Failure))
)]
pub(crate) async fn always_allowed(
    State(gateway): State<Shared>,
    Speaks(language): Speaks,
) -> Answer<AlwaysAllowed> {
    with_home(&gateway, language, move |home| Ok(allow_entries(home, language))).await
}

/// Takes a standing approval back, and lists the rest.
#[utoipa::path(
    post, path = "/approvals/always/revoke", request_body = AlwaysAllow,
    responses((status = 200, body = AlwaysAllowed), (status = "default", body = Failure))
)]
pub(crate) async fn revoke(
    State(gateway): State<Shared>,
    Speaks(language): Speaks,
    Body(entry): Body<AlwaysAllow>,
) -> Answer<AlwaysAllowed> {
    let AlwaysAllow { rule, target, project, effect, command, .. } = entry;
    let entry = judge::AlwaysAllow { rule, target, project: project.into(), effect, command };
    let Json(rest) = with_home(&gateway, language, move |home| {
        Ok(home.revoke(&entry).map_err(AnswerError::Policy)?.then(|| allow_entries(home, language)))
    })
    .await?;
    rest.map(Json).ok_or_else(|| ApiError::not_found(say::not_in_policy().render(language)))
}

async fn with_home<T: Send + 'static>(
    gateway: &Shared,
    language: Language,
    work: impl FnOnce(&Home) -> Result<T, AnswerError> + Send + 'static,
) -> Answer<T> {
    let failure = move |error| ApiError::of_answer(&error, language);
    blocking(gateway, move |gateway| work(gateway.guard.home()).map(Json).map_err(failure)).await
}

fn allow_entries(home: &Home, language: Language) -> AlwaysAllowed {
    AlwaysAllowed {
        entries: home.allow_entries().into_iter().map(|it| AlwaysAllow::of(it, language)).collect(),
    }
}

impl AlwaysAllow {
    fn of(entry: judge::AlwaysAllow, language: Language) -> Self {
        let covers = entry.covers().render(language);
        let judge::AlwaysAllow { rule, target, project, effect, command } = entry;
        Self { rule, target, project: project.to_string_lossy().into_owned(), effect, command, covers }
    }
}

impl Approval {
    pub fn of(request: Request, language: Language) -> Self {
        let record = request.record;
        Self {
            reason: record.reason_in(language),
            approval_id: request.code,
            held_until: request.held_until,
            requested_at: record.time,
            expires_at: request.expires,
            supervised: request.recipient.is_some(),
            source_framework: record.host,
            session_id: record.session,
            directory: record.directory,
            event_type: record.event_type,
            tool_name: record.tool,
            command: record.command,
            tool_input: record.payload.get("tool_input").cloned(),
            risk_level: record.risk_level,
            rules: record.rules,
            effects: Effect::list(&record.effects, language),
            preview: request.preview,
            reversible: record.reversible,
            always_allow: request.always_allow.into_iter().map(|it| AlwaysAllow::of(it, language)).collect(),
        }
    }
}
