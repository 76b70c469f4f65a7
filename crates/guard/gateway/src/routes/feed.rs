//! Pages of records.

use axum::Json;
use axum::extract::{Path, State};
use jiff::Timestamp;
use kingsentry_index::{Filter, Index, Indexed, raises_alert};
use kingsentry_journal::Stage;
use kingsentry_judge::Risk;
use kingsentry_messages::Language;

use super::{Answer, events};
use crate::api::{
    Effect, Entry, Failure, Feed, FeedQuery, Replay, ReplayDecision, ReplayEvent, ReplayMeta, ReplayQuery,
    ReplayRecord, RiskSnapshot,
};
use crate::error::ApiError;
use crate::request::{Params, Speaks, names, page_size, search, window_start};
use crate::server::Shared;
use crate::store::query;

/// Records, filtered and searched.
#[utoipa::path(
    get, path = "/report/feed", params(FeedQuery),
    responses((status = 200, body = Feed), (status = "default", body = Failure))
)]
pub(crate) async fn feed(
    State(gateway): State<Shared>,
    Speaks(language): Speaks,
    Params(asked): Params<FeedQuery>,
) -> Answer<Feed> {
    let given = |text: Option<String>| text.filter(|text| !text.is_empty());
    let risks = [Risk::Low, Risk::Medium, Risk::High, Risk::Critical];
    let filter = Filter {
        session: given(asked.session_id),
        since: window_start(asked.window_seconds).max(asked.since),
        until: asked.until,
        directory: given(asked.directory),
        outcomes: names(asked.outcome.as_deref())?,
        decisions: names(asked.decision.as_deref())?,
        waived: asked.waived,
        risks: risks.into_iter().filter(|risk| Some(*risk) >= asked.min_risk).collect(),
        event_types: names(asked.event_type.as_deref())?,
        host: given(asked.source_framework),
        tool: given(asked.tool_name),
        rule: given(asked.rule),
    };
    let words = search(asked.q)?;
    query(&gateway, move |index, _| {
        let last = index.last_number()?;
        let before = asked.before.unwrap_or(last + 1);
        let (entries, next_before) = page(index, &filter, &words, Some(before), asked.limit, language)?;
        Ok(Json(Feed { entries, next_before, last_event_id: events::last_id_of(last) }))
    })
    .await
}

/// A session's records. `/report/session/{id}/page` is the same.
#[utoipa::path(
    get, path = "/report/session/{id}", params(("id" = String, Path), ReplayQuery),
    responses((status = 200, body = Replay), (status = "default", body = Failure))
)]
pub(crate) async fn replay(
    State(gateway): State<Shared>,
    Path(session_id): Path<String>,
    Params(asked): Params<ReplayQuery>,
) -> Answer<Replay> {
    let ReplayQuery { window_seconds, before, limit } = asked;
    let filter = Filter {
        session: Some(session_id.clone()),
        since: window_start(window_seconds),
        ..Filter::default()
    };
    let (entries, next_before) =
        query(&gateway, move |index, _| page(index, &filter, "", before, limit, Language::English)).await?;
    Ok(Json(Replay {
        session_id,
        record_count: entries.len(),
        records: entries.into_iter().rev().map(ReplayRecord::from).collect(),
        next_before,
        generated_at: Timestamp::now(),
        window_seconds,
    }))
}

/// The newest first, and where the next page starts if there is one.
pub(super) fn page(
    index: &Index,
    filter: &Filter,
    words: &str,
    before: Option<i64>,
    limit: Option<usize>,
    language: Language,
) -> Result<(Vec<Entry>, Option<i64>), ApiError> {
    let size = page_size(limit);
    let mut numbers = index.find(filter, words, before.unwrap_or(i64::MAX), size + 1)?;
    let has_more = numbers.len() > size;
    numbers.truncate(size);
    let next_before = numbers.last().copied().filter(|_| has_more);
    Ok((index.read(numbers)?.into_iter().map(|found| Entry::of(found, language)).collect(), next_before))
}

impl Entry {
    pub(super) fn of(Indexed { number, record, .. }: Indexed, language: Language) -> Self {
        let (alert_id, reason) =
            (raises_alert(&record).then(|| record.id.clone()), record.reason_in(language));
        let (approval_id, approval_stage) = record.approval.map(|step| (step.code, step.stage)).unzip();
        Self {
            record_id: number,
            event_id: record.id,
            timestamp: record.time,
            source_framework: record.host,
            session_id: record.session,
            directory: record.directory,
            event_type: record.event_type,
            event_subtype: record.event,
            tool_name: record.tool,
            command: record.command,
            decision: record.decision,
            degraded: record.degraded,
            waived: record.waived,
            approval_id,
            approval_stage,
            risk_level: record.risk_level,
            rules: record.rules,
            reason,
            effects: Effect::list(&record.effects, language),
            alert_id,
            problems: record.problems,
            payload: record.payload,
        }
    }
}

impl From<Entry> for ReplayRecord {
    fn from(entry: Entry) -> Self {
        let is_answered = matches!(
            entry.approval_stage,
            Some(Stage::Approved | Stage::Refused | Stage::Used | Stage::Stopped)
        );
        Self {
            record_id: entry.record_id,
            recorded_at: entry.timestamp,
            event: ReplayEvent {
                schema_version: "ahp.1.0",
                event_id: entry.event_id,
                event_type: entry.event_type,
                event_subtype: entry.event_subtype,
                session_id: entry.session_id,
                source_framework: entry.source_framework,
                occurred_at: entry.timestamp,
                tool_name: entry.tool_name,
                approval_id: entry.approval_id,
                payload: entry.payload,
            },
            decision: ReplayDecision {
                decision: entry.decision,
                reason: entry.reason.unwrap_or_default(),
                policy_id: entry.rules.first().cloned(),
                risk_level: entry.risk_level,
                decision_source: if is_answered { "operator" } else { "policy" },
            },
            risk_snapshot: RiskSnapshot {
                risk_level: entry.risk_level,
                rule_hits: entry.rules,
                effects: entry.effects,
            },
            meta: ReplayMeta { degraded: entry.degraded, waived: entry.waived, problems: entry.problems },
        }
    }
}
