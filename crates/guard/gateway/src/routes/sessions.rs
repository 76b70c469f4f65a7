//! Sessions, and their caution.

use std::collections::{BTreeMap, BTreeSet};

use axum::Json;
use axum::extract::{Path, State};
use jiff::{SignedDuration, Timestamp};
use kingsentry_index::{Filter, SessionFilter, SessionSummary};
use kingsentry_journal::EventType;
use kingsentry_judge::Risk;
use kingsentry_messages::Language;
use kingsentry_pipeline::{Home, now};

use super::{Answer, feed};
use crate::api::{
    Caution, Enforcement, EnforcementAction, EnforcementChange, Failure, Projects, ReplayQuery, RiskPoint,
    Session, SessionOrder, SessionQuery, SessionRisk, SessionStanding, SessionStatus, Sessions,
};
use crate::error::ApiError;
use crate::request::{Body, Params, Speaks, page_size, search, window_start};
use crate::server::Shared;
use crate::store::{blocking, query};

const ACTIVE_FOR: SignedDuration = SignedDuration::from_mins(30);
const MAX_DIRECTORIES: usize = 200;

pub(super) fn active_since() -> Timestamp {
    Timestamp::now() - ACTIVE_FOR
}

/// The sessions that the journal knows of.
#[utoipa::path(
    get, path = "/report/sessions", params(SessionQuery),
    responses((status = 200, body = Sessions), (status = "default", body = Failure))
)]
pub(crate) async fn sessions(
    State(gateway): State<Shared>,
    Speaks(language): Speaks,
    Params(asked): Params<SessionQuery>,
) -> Answer<Sessions> {
    let active = (asked.status == Some(SessionStatus::Active)).then(active_since);
    let filter = SessionFilter {
        since: window_start(asked.window_seconds).max(active),
        min_risk: asked.min_risk.unwrap_or_default(),
        search: search(asked.q)?,
        riskiest_first: asked.sort == Some(SessionOrder::RiskLevel),
        offset: asked.offset.unwrap_or_default(),
        limit: page_size(asked.limit),
    };
    query(&gateway, move |index, gateway| {
        let sessions = index.sessions(&filter)?.into_iter();
        Ok(Json(Sessions {
            sessions: sessions.map(|summary| describe(summary, gateway.guard.home(), language)).collect(),
            total_active: index.sessions_since(active_since())?,
            generated_at: Timestamp::now(),
            window_seconds: asked.window_seconds,
        }))
    })
    .await
}

/// The projects in which agents have lately worked.
#[utoipa::path(
    get, path = "/report/projects",
    responses((status = 200, body = Projects), (status = "default", body = Failure))
)]
pub(crate) async fn projects(State(gateway): State<Shared>) -> Answer<Projects> {
    query(&gateway, |index, gateway| {
        let directories = index.directories(MAX_DIRECTORIES)?.into_iter();
        let roots = directories.map(|it| gateway.guard.home().project(it.as_ref()).display().to_string());
        let mut seen = BTreeSet::new();
        Ok(Json(Projects { projects: roots.filter(|root| seen.insert(root.clone())).collect() }))
    })
    .await
}

/// One session, with the risk of its last steps.
#[utoipa::path(
    get, path = "/report/session/{id}/risk", params(("id" = String, Path), ReplayQuery),
    responses((status = 200, body = SessionRisk), (status = "default", body = Failure))
)]
pub(crate) async fn risk(
    State(gateway): State<Shared>,
    Speaks(language): Speaks,
    Path(id): Path<String>,
    Params(asked): Params<ReplayQuery>,
) -> Answer<SessionRisk> {
    query(&gateway, move |index, gateway| {
        let summary =
            index.session(&id)?.ok_or_else(|| ApiError::not_found("the journal has no such session"))?;
        let filter = Filter {
            session: Some(id),
            since: window_start(asked.window_seconds),
            event_types: vec![EventType::PreAction, EventType::PostAction, EventType::PrePrompt],
            ..Filter::default()
        };
        let (entries, _) = feed::page(index, &filter, "", asked.before, asked.limit, language)?;
        let points = entries.into_iter().rev().map(|entry| RiskPoint {
            event_id: entry.event_id,
            occurred_at: entry.timestamp,
            risk_level: entry.risk_level,
            tool_name: entry.tool_name,
            decision: entry.decision,
        });
        Ok(Json(SessionRisk {
            session: describe(summary, gateway.guard.home(), language),
            risk_timeline: points.collect(),
            generated_at: Timestamp::now(),
        }))
    })
    .await
}

/// Whether a session is under caution.
#[utoipa::path(
    get, path = "/report/session/{id}/enforcement", params(("id" = String, Path)),
    responses((status = 200, body = Enforcement), (status = "default", body = Failure))
)]
pub(crate) async fn enforcement(
    State(gateway): State<Shared>,
    Speaks(language): Speaks,
    Path(id): Path<String>,
) -> Answer<Enforcement> {
    blocking(&gateway, move |gateway| Ok(Json(enforcement_of(id, gateway.guard.home(), language)))).await
}

/// Ends a session's caution.
#[utoipa::path(
    post, path = "/report/session/{id}/enforcement", params(("id" = String, Path)), request_body = EnforcementChange,
    responses((status = 200, body = Enforcement), (status = "default", body = Failure))
)]
pub(crate) async fn release(
    State(gateway): State<Shared>,
    Speaks(language): Speaks,
    Path(id): Path<String>,
    Body(change): Body<EnforcementChange>,
) -> Answer<Enforcement> {
    let EnforcementAction::Release = change.action;
    blocking(&gateway, move |gateway| {
        let home = gateway.guard.home();
        if caution_of(&id, home, language).is_some() {
            home.release(&home.sessions().session(&id), &id)?;
        }
        Ok(Json(enforcement_of(id, home, language)))
    })
    .await
}

fn enforcement_of(session_id: String, home: &Home, language: Language) -> Enforcement {
    let caution = caution_of(&session_id, home, language);
    let state = if caution.is_some() { SessionStanding::Enforced } else { SessionStanding::Normal };
    Enforcement { session_id, state, caution }
}

fn caution_of(id: &str, home: &Home, language: Language) -> Option<Caution> {
    let state = home.sessions().session(id).state();
    let caution = state.memory.caution(now())?;
    Some(Caution {
        until: Timestamp::from_second(caution.until.try_into().ok()?).ok()?,
        cause: caution.reason().render(language),
    })
}

fn describe(summary: SessionSummary, home: &Home, language: Language) -> Session {
    let (mut decision_distribution, mut tools, mut high_risk_event_count) =
        (BTreeMap::new(), BTreeSet::new(), 0);
    for (shape, count) in summary.shapes {
        let shape = shape.counted();
        *decision_distribution.entry(shape.decision.to_string()).or_default() += count;
        high_risk_event_count += if shape.risk >= Risk::High { count } else { 0 };
        tools.extend(shape.tool);
    }
    Session {
        caution: caution_of(&summary.id, home, language),
        session_id: summary.id,
        source_framework: summary.host,
        workspace_root: summary.directory,
        title: summary.title,
        active: summary.last_time >= active_since(),
        current_risk_level: summary.risk,
        event_count: decision_distribution.values().sum(),
        high_risk_event_count,
        decision_distribution,
        tools_used: tools.into_iter().collect(),
        first_event_at: summary.first_time,
        last_event_at: summary.last_time,
    }
}
