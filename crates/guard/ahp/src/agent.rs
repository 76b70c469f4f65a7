//! The agent dialect: handshake, event and batch.

use std::time::Duration;

use kingsentry_hosts::AhpClient;
use serde_json::{Value, json};

use crate::exchange::{Exchange, Ruling};
use crate::rpc::{self, Error, MAX_BATCH, Object};

pub(crate) const EVENT: &str = "ahp/event";

/// The client gives up after ten seconds, and then runs the tool.
pub(crate) const TIME_LIMIT: Duration = Duration::from_millis(8500);

#[rustfmt::skip]
const CAPABILITIES: [&str; 21] = [
    "pre_action", "post_action", "pre_prompt", "post_response", "idle", "heartbeat", "success", "rate_limit",
    "confirmation", "context_perception", "memory_recall", "planning", "reasoning", "intent_detection",
    "session", "error", "run_lifecycle", "task_list", "verification", "batch", "query",
];

pub(crate) fn handshake() -> Value {
    json!({
        "protocol_version": "2.0",
        "harness_info": {
            "name": "a3s-gateway-harness",
            "version": env!("CARGO_PKG_VERSION"),
            "capabilities": CAPABILITIES,
            "enforcement_capabilities": ["clawsentry.command_rewrite.v1", "a3s.command_rewrite.modified_payload.v1"],
        },
    })
}

pub(crate) fn event(exchange: &Exchange<'_>, params: Value) -> Result<Value, Error> {
    Ok(result(exchange.decide(checked(params, "params")?, TIME_LIMIT)))
}

pub(crate) fn batch(exchange: &Exchange<'_>, params: Value) -> Result<Value, Error> {
    let Some(Value::Array(events)) = rpc::members(params, "params")?.shift_remove("events") else {
        return Err(Error::Params("`events` must be a list".to_owned()));
    };
    if events.len() > MAX_BATCH {
        return Err(Error::TooMany);
    }
    let events: Vec<_> =
        events.into_iter().map(|event| checked(event, "events[]")).collect::<Result<_, _>>()?;
    let decisions = events.into_iter().map(|event| result(exchange.decide(event, TIME_LIMIT)));
    Ok(rpc::object([("decisions", decisions.collect())]))
}

pub(crate) fn unreadable(exchange: &Exchange<'_>, start: &str, cause: String) -> Value {
    result(exchange.rule_on(AhpClient::unreadable(start, cause), None, TIME_LIMIT))
}

fn checked(event: Value, name: &str) -> Result<Object, Error> {
    let event = rpc::members(event, name)?;
    if event.contains_key("event_type") || event.contains_key("payload") {
        Ok(event)
    } else {
        Err(Error::Params(format!("`{name}` has no `event_type`")))
    }
}

fn result(ruling: Ruling) -> Value {
    let decision = ruling.decision.to_string();
    let mut result = json!({
        "action": if decision == "allow" { "continue" } else { &decision },
        "decision": decision,
        "reason": ruling.reason,
        "metadata": {
            "source": "clawsentry-gateway-harness",
            "policy_id": ruling.policy_id,
            "risk_level": ruling.risk,
            "decision_source": ruling.source,
            "final": true,
        },
    });
    if let (Some(result), Some(payload)) = (result.as_object_mut(), ruling.modified_payload) {
        result.insert("modified_payload".to_owned(), payload);
    }
    result
}
