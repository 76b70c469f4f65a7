//! The gateway dialect: `ahp/sync_decision`.

use std::ops::RangeInclusive;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::exchange::{Exchange, Ruling};
use crate::rpc::{self, Error, Object, RPC_VERSION};

const DEADLINE_MS: RangeInclusive<u64> = 1..=900_000;
const TIERS: [&str; 3] = ["L1", "L2", "L3"];
const EVENT_TYPES: [&str; 6] =
    ["pre_action", "post_action", "pre_prompt", "post_response", "error", "session"];
const EVENT_TEXTS: [&str; 6] =
    ["event_id", "trace_id", "session_id", "agent_id", "source_framework", "occurred_at"];
/// The most that is kept back from a deadline, to record the decision and send it.
const MAX_RESERVE: Duration = Duration::from_millis(500);

pub(crate) fn answer(exchange: &Exchange<'_>, params: Value) -> Result<Value, Error> {
    let mut params = rpc::members(params, "params")?;
    if let Some(version) = params.shift_remove("rpc_version").filter(|version| version != RPC_VERSION) {
        return Err(Error::Version(version.to_string()));
    }
    let request_id = text(&params, "request_id")?.to_owned();
    one_of(&params, "decision_tier", &TIERS)?;
    let deadline_ms = params.get("deadline_ms").and_then(Value::as_u64).filter(|ms| DEADLINE_MS.contains(ms));
    let deadline_ms = deadline_ms
        .ok_or_else(|| Error::Params(format!("`deadline_ms` must be a whole number in {DEADLINE_MS:?}")))?;
    let event = rpc::members(params.shift_remove("event").unwrap_or_default(), "event")?;
    one_of(&event, "event_type", &EVENT_TYPES)?;
    for name in EVENT_TEXTS {
        text(&event, name)?;
    }

    let deadline = Duration::from_millis(deadline_ms);
    let ruling = exchange.decide(event, deadline.saturating_sub(MAX_RESERVE.min(deadline / 5)));
    let (elapsed, is_late) = (exchange.elapsed(), ruling.ran_out_of_time);
    let decision = decision(ruling, elapsed);
    if is_late || elapsed > deadline {
        return Err(Error::Deadline { deadline_ms, fallback: Box::new(decision) });
    }
    Ok(rpc::object([
        ("rpc_version", RPC_VERSION.into()),
        ("request_id", request_id.into()),
        ("rpc_status", "ok".into()),
        ("decision", decision),
        ("actual_tier", "L1".into()),
        ("l3_available", false.into()),
        ("l3_requested", params.get("decision_tier").is_some_and(|tier| tier == "L3").into()),
        ("l3_state", Value::Null),
        ("l3_reason", Value::Null),
        ("l3_reason_code", Value::Null),
        ("served_at", format!("{:.6}", Timestamp::now()).replace('Z', "+00:00").into()),
    ]))
}

fn decision(ruling: Ruling, elapsed: Duration) -> Value {
    rpc::object([
        ("decision", ruling.decision.to_string().into()),
        ("reason", ruling.reason.into()),
        ("policy_id", ruling.policy_id.into()),
        ("risk_level", json!(ruling.risk)),
        ("decision_source", ruling.source.into()),
        ("policy_version", "1.0".into()),
        ("decision_latency_ms", ((elapsed.as_secs_f64() * 1e5).round() / 100.0).into()),
        ("modified_payload", ruling.modified_payload.into()),
        ("decision_effects", Value::Null),
        ("scope_evaluation", Value::Null),
        ("retry_after_ms", Value::Null),
        ("failure_class", "none".into()),
        ("final", true.into()),
    ])
}

fn text<'a>(members: &'a Object, name: &str) -> Result<&'a str, Error> {
    let text = members.get(name).and_then(Value::as_str).filter(|text| !text.is_empty());
    text.ok_or_else(|| Error::Params(format!("`{name}` must be a string that is not empty")))
}

fn one_of(members: &Object, name: &str, choices: &[&str]) -> Result<(), Error> {
    if choices.contains(&text(members, name)?) {
        Ok(())
    } else {
        Err(Error::Params(format!("`{name}` must be one of {}", choices.join(", "))))
    }
}
