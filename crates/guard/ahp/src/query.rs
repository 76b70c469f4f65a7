//! `ahp/query`: would the guard let this through?

use kingsentry_hosts::{AhpClient, EventKind};
use kingsentry_judge::{Action, Verdict};
use serde_json::{Value, json};

use crate::agent::TIME_LIMIT;
use crate::exchange::Exchange;
use crate::rpc::{self, Error, Object};

const UNANSWERED: &str = "The guard answers a query whose payload has a `tool` with its `arguments` or a \
    `command`, and `should_delete` with a `path`.";

/// The answer grants nothing: the call itself is judged again, with its session's history.
pub(crate) fn answer(exchange: &Exchange<'_>, params: Value) -> Result<Value, Error> {
    let mut query = rpc::members(params, "params")?;
    let Some(Value::String(query_type)) = query.shift_remove("query_type") else {
        return Err(Error::Params("`query_type` must be a string".to_owned()));
    };
    let payload = query.get("payload").unwrap_or(&Value::Null);
    let text = |name| payload.get(name).and_then(Value::as_str).map(str::to_owned);
    let doomed = text("path").or_else(|| text("file_path")).filter(|_| query_type == "should_delete");
    if payload.get("command").is_some() {
        query.insert("tool_name".to_owned(), "bash".into());
    }
    query.insert("event_type".to_owned(), "pre_action".into());

    let mut event = AhpClient::event(query);
    let is_answerable = event.tool.is_some() || doomed.is_some();
    if let Some(path) = doomed {
        event.actions = vec![Action::Delete { path }];
    }
    exchange.place(&mut event);
    let judgement = is_answerable.then(|| exchange.foresee(&event, TIME_LIMIT));

    // Nothing was called, so the record keeps the question and not its arguments.
    (event.kind, event.name, event.actions) = (EventKind::Lifecycle, "query".to_owned(), Vec::new());
    event.payload = Object::from_iter([("query_type".to_owned(), query_type.into())]).into();
    exchange.rule_on(event, None, TIME_LIMIT);

    Ok(match judgement {
        None => json!({ "answer": null, "reason": UNANSWERED }),
        Some(Err(fault)) => json!({ "answer": false, "reason": kingsentry_pipeline::fault_refusal(&fault) }),
        Some(Ok(judgement)) => json!({
            "answer": judgement.verdict() == Verdict::Allow && judgement.rewrite.is_none(),
            "reason": judgement.reason().map(kingsentry_journal::seal_text),
            "alternatives": judgement.rewrite.map(|rewrite| [rewrite.command]),
        }),
    })
}
