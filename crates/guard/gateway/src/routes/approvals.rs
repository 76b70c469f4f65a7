//! What waits for the person, and their answers.

use axum::Json;
use axum::extract::State;
use jiff::Timestamp;
use kingsentry_journal::{AllowEntry, Request};
use kingsentry_pipeline::{Choice, Home};

use super::Answer;
use crate::api::{AlwaysAllow, AlwaysAllowed, Approval, Approvals, Failure, Resolution, Resolve, Resolved};
use crate::error::ApiError;
use crate::request::Body;
use crate::server::Shared;
use crate::store::blocking;

/// The calls that are held, and those that were refused with a code.
#[utoipa::path(
    get, path = "/approvals",
    responses((status = 200, body = Approvals), (status = "default", body = Failure))
)]
pub(crate) async fn approvals(State(gateway): State<Shared>) -> Answer<Approvals> {
    let waiting =
        blocking(&gateway, |gateway| Ok(gateway.guard.home().approvals().waiting(Timestamp::now())?)).await?;
    Ok(Json(Approvals { approvals: waiting.into_iter().map(Approval::from).collect() }))
}

/// Approves or refuses one request. One that is unknown, answered or expired gives 404.
#[utoipa::path(
    post, path = "/ahp/resolve", request_body = Resolve,
    responses((status = 200, body = Resolved), (status = "default", body = Failure))
)]
pub(crate) async fn resolve(State(gateway): State<Shared>, Body(resolve): Body<Resolve>) -> Answer<Resolved> {
    let choice = match resolve.decision {
        Resolution::AllowOnce => Choice::Once,
        Resolution::AllowAlways => Choice::Always,
        Resolution::Deny => Choice::Refuse { reason: resolve.reason },
    };
    let request =
        blocking(&gateway, move |gateway| Ok(gateway.guard.home().answer(&resolve.approval_id, choice)?))
            .await?;
    Ok(Json(Resolved {
        status: "ok".to_owned(),
        approval_id: request.code,
        held: request.held_until.is_some(),
    }))
}

/// The standing approvals in the person's policy.
#[utoipa::path(
    get, path = "/approvals/always",
    responses((status = 200, body = AlwaysAllowed), (status = "default", body = Failure))
)]
pub(crate) async fn always_allowed(State(gateway): State<Shared>) -> Answer<AlwaysAllowed> {
    blocking(&gateway, |gateway| Ok(allow_entries(gateway.guard.home()))).await
}

/// Takes a standing approval back, and lists the rest.
#[utoipa::path(
    post, path = "/approvals/always/revoke", request_body = AlwaysAllow,
    responses((status = 200, body = AlwaysAllowed), (status = "default", body = Failure))
)]
pub(crate) async fn revoke(
    State(gateway): State<Shared>,
    Body(entry): Body<AlwaysAllow>,
) -> Answer<AlwaysAllowed> {
    let AlwaysAllow { rule, target, project } = entry;
    blocking(&gateway, |gateway| {
        let home = gateway.guard.home();
        let was_there = home.revoke(&AllowEntry { rule, target, project })?;
        was_there
            .then(|| allow_entries(home))
            .ok_or_else(|| ApiError::not_found("the policy has no such entry"))
    })
    .await
}

fn allow_entries(home: &Home) -> Json<AlwaysAllowed> {
    Json(AlwaysAllowed { entries: home.allow_entries().into_iter().map(AlwaysAllow::from).collect() })
}

impl From<AllowEntry> for AlwaysAllow {
    fn from(AllowEntry { rule, target, project }: AllowEntry) -> Self {
        Self { rule, target, project }
    }
}

impl From<Request> for Approval {
    fn from(request: Request) -> Self {
        let record = request.record;
        Self {
            approval_id: request.code,
            held_until: request.held_until,
            requested_at: record.time,
            expires_at: request.expires,
            source_framework: record.host,
            session_id: record.session,
            directory: record.directory,
            event_type: record.event_type,
            tool_name: record.tool,
            command: record.command,
            tool_input: record.payload.get("tool_input").cloned(),
            risk_level: record.risk_level,
            rules: record.rules,
            reason: record.reason,
            effects: record.effects.into_iter().map(Into::into).collect(),
            reversible: record.reversible,
            always_allow: request.always_allow.into_iter().map(Into::into).collect(),
        }
    }
}
