//! Alerts, and acknowledging them.

use axum::Json;
use axum::extract::{Path, State};
use jiff::Timestamp;
use kingsentry_index::{Acknowledgement, AlertFilter};
use kingsentry_journal::{EventType, Record, seal_text};
use kingsentry_messages::Language;

use super::Answer;
use crate::api::{
    Acknowledge, Acknowledged, Alert, AlertCause, AlertDetails, AlertQuery, Alerts, Effect, Failure,
};
use crate::error::ApiError;
use crate::request::{Body, Params, Speaks, page_size, search, window_start};
use crate::server::Shared;
use crate::store::query;

/// Every denied call and every finding raises an alert.
#[utoipa::path(
    get, path = "/report/alerts", params(AlertQuery),
    responses((status = 200, body = Alerts), (status = "default", body = Failure))
)]
pub(crate) async fn alerts(
    State(gateway): State<Shared>,
    Speaks(language): Speaks,
    Params(asked): Params<AlertQuery>,
) -> Answer<Alerts> {
    let AlertQuery { q, alert_id, severity, acknowledged, window_seconds, before, limit } = asked;
    let (filter, size) = (
        AlertFilter {
            severity,
            acknowledged,
            since: window_start(window_seconds),
            id: alert_id,
            search: search(q)?,
        },
        page_size(limit),
    );
    query(&gateway, move |index, _| {
        let mut alerts = index.alerts(&filter, before.unwrap_or(i64::MAX), size + 1)?;
        let has_more = alerts.len() > size;
        alerts.truncate(size);
        Ok(Json(Alerts {
            next_before: alerts.last().map(|alert| alert.number).filter(|_| has_more),
            alerts: alerts
                .into_iter()
                .map(|alert| describe(alert.record, alert.acknowledged, language))
                .collect(),
            total_unacknowledged: index.open_alerts()?,
            generated_at: Timestamp::now(),
            window_seconds,
        }))
    })
    .await
}

/// Acknowledges one alert.
#[utoipa::path(
    post, path = "/report/alerts/{id}/acknowledge", params(("id" = String, Path)), request_body = Acknowledge,
    responses((status = 200, body = Acknowledged), (status = "default", body = Failure))
)]
pub(crate) async fn acknowledge(
    State(gateway): State<Shared>,
    Path(id): Path<String>,
    Body(body): Body<Acknowledge>,
) -> Answer<Acknowledged> {
    record(&gateway, Acknowledge { through: Some(id), ..body }, false).await
}

/// Acknowledges every alert, or those up to one.
#[utoipa::path(
    post, path = "/report/alerts/all/acknowledge", request_body = Acknowledge,
    responses((status = 200, body = Acknowledged), (status = "default", body = Failure))
)]
pub(crate) async fn acknowledge_all(
    State(gateway): State<Shared>,
    Body(body): Body<Acknowledge>,
) -> Answer<Acknowledged> {
    record(&gateway, body, true).await
}

async fn record(gateway: &Shared, body: Acknowledge, and_all_before: bool) -> Answer<Acknowledged> {
    let by = seal_text(body.acknowledged_by.unwrap_or_else(|| "operator".to_owned()));
    query(gateway, move |index, gateway| {
        let alert = match &body.through {
            Some(id) => Some(index.alert(id)?.ok_or_else(|| ApiError::not_found("there is no such alert"))?),
            None => index.alerts(&AlertFilter::default(), i64::MAX, 1)?.pop(),
        };
        if let Some(alert) = alert.as_ref().filter(|alert| and_all_before || alert.acknowledged.is_none()) {
            let acknowledgement =
                Acknowledgement { alert: alert.record.id.clone(), and_all_before, by: by.clone() };
            gateway.guard.home().journal().append(&acknowledgement.to_record().seal())?;
            index.catch_up()?;
        }
        Ok(Json(Acknowledged {
            alert_id: alert.map(|alert| alert.record.id),
            acknowledged: true,
            acknowledged_by: by,
            acknowledged_at: Timestamp::now(),
            total_unacknowledged: index.open_alerts()?,
        }))
    })
    .await
}

pub(super) fn describe(
    record: Record,
    acknowledged: Option<(String, Timestamp)>,
    language: Language,
) -> Alert {
    let (acknowledged_by, acknowledged_at) = acknowledged.unzip();
    Alert {
        alert_id: record.id.clone(),
        severity: record.risk_level,
        metric: match record.event_type {
            EventType::PreAction => AlertCause::CallDenied,
            EventType::PrePrompt => AlertCause::PromptRefused,
            EventType::Guard => AlertCause::WorkLost,
            _ => AlertCause::PostActionFinding,
        },
        message: record.reason_in(language).unwrap_or_default(),
        session_id: record.session,
        details: AlertDetails {
            trigger_event_id: record.id,
            source_framework: record.host,
            directory: record.directory,
            tool_name: record.tool,
            command: record.command,
            rules: record.rules,
            effects: Effect::list(&record.effects, language),
            waived: record.waived,
        },
        triggered_at: record.time,
        acknowledged: acknowledged_at.is_some(),
        acknowledged_by,
        acknowledged_at,
    }
}
