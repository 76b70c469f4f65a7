//! The events that a record stands for. They follow from the index alone, so a stream can resume anywhere.

use kingsentry_index::{Indexed, raises_alert};
use kingsentry_journal::{ApprovalStep, Decision, EventType, Record, Stage};
use kingsentry_messages::Language;
use serde_json::Value;

use super::alerts;
use crate::api::{Entry, SessionStanding, StreamEvent};

/// An event's id is its record's number times this, plus its place among the record's events.
const IDS_PER_RECORD: i64 = 8;

pub(super) fn last_id_of(number: i64) -> i64 {
    (number + 1) * IDS_PER_RECORD - 1
}

/// The first record that has an event after `id`.
pub(super) fn record_after(id: i64) -> i64 {
    id.saturating_add(1) / IDS_PER_RECORD
}

pub(super) fn of(indexed: Indexed, language: Language) -> impl Iterator<Item = (i64, StreamEvent)> {
    let (number, record) = (indexed.number, &indexed.record);
    let alert = raises_alert(record).then(|| StreamEvent::Alert {
        alert: Box::new(alerts::describe(record.clone(), None, language)),
        timestamp: record.time,
    });
    let leading = [session_change(&indexed), finding(record), alert, approval(record)];
    let decision = (last_id_of(number), StreamEvent::Decision(Box::new(Entry::of(indexed, language))));
    (number * IDS_PER_RECORD..).zip(leading).filter_map(|(id, event)| Some((id, event?))).chain([decision])
}

fn session_change(Indexed { record, prior_risk, .. }: &Indexed) -> Option<StreamEvent> {
    let (session_id, timestamp) = (Some(record.session.clone()).filter(|id| !id.is_empty())?, record.time);
    match (record.event_type, *prior_risk) {
        (EventType::Guard, _) => {
            (record.event == "Release").then_some(StreamEvent::SessionEnforcementChange {
                session_id,
                state: SessionStanding::Normal,
                timestamp,
            })
        }
        (_, None) => {
            Some(StreamEvent::SessionStart { session_id, source_framework: record.host.clone(), timestamp })
        }
        (_, Some(previous_risk)) => {
            (record.risk_level > previous_risk).then(|| StreamEvent::SessionRiskChange {
                session_id,
                previous_risk,
                current_risk: record.risk_level,
                trigger_event: record.id.clone(),
                timestamp,
            })
        }
    }
}

fn finding(record: &Record) -> Option<StreamEvent> {
    (record.event_type == EventType::PostAction && raises_alert(record)).then(|| {
        StreamEvent::PostActionFinding {
            event_id: record.id.clone(),
            session_id: record.session.clone(),
            source_framework: record.host.clone(),
            patterns_matched: record.rules.clone(),
            timestamp: record.time,
        }
    })
}

fn approval(record: &Record) -> Option<StreamEvent> {
    let ApprovalStep { code: approval_id, stage } = record.approval.clone()?;
    let (session_id, timestamp) = (record.session.clone(), record.time);
    let (state, resolved_decision) = match stage {
        Stage::Held | Stage::Offered => {
            return Some(StreamEvent::DeferPending {
                approval_id,
                session_id,
                held: stage == Stage::Held,
                tool_name: record.tool.clone(),
                command: record.command.clone(),
                reason: record.reason.clone(),
                timeout_s: record
                    .payload
                    .get("timeout_s")
                    .and_then(Value::as_u64)
                    .filter(|_| stage == Stage::Held),
                timestamp,
            });
        }
        Stage::Approved => ("resolved", Decision::Allow),
        Stage::Refused => ("resolved", Decision::Block),
        Stage::Lapsed => ("timeout", Decision::Block),
        Stage::Used | Stage::Stopped => return None,
    };
    Some(StreamEvent::DeferResolved {
        approval_id,
        session_id,
        approval_state: state.to_owned(),
        resolved_decision,
        resolved_reason: record.reason.clone(),
        timestamp,
    })
}
