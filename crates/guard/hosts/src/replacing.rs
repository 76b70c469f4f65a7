//! Giving the model another result than the one that a tool returned.

use serde_json::{Value, json};

use crate::Event;
use crate::dialect::{output, reply};

/// How a host lets a hook do that.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Replacing {
    /// It takes the result back in the form that it gave.
    InPlace,
    /// It takes this decision for a refusal of the result, and shows the model the reason instead.
    AsRefusal(&'static str),
    /// The same, for a host that also wants to be told not to continue, and then continues with the reason.
    /// Without the refusal, Qwen Code 0.35 would keep the result and end the turn.
    AsStop,
    /// Copilot CLI's own form.
    AsModifiedResult,
}

impl Replacing {
    pub(crate) fn reply(self, event: &Event, result: &Value, notice: &str) -> String {
        let reason = || {
            format!("{notice} The tool did run, and this is its result:\n{}", output::text_of(result, false))
        };
        match (self, result) {
            // Kimi Code, whose results are all text, shows no context beside one.
            (Self::InPlace, Value::String(text)) => {
                reply::specific(event, [("updatedToolOutput", format!("{text}\n{notice}"))])
            }
            (Self::InPlace, _) => reply::specific(
                event,
                [("updatedToolOutput", result.clone()), ("additionalContext", notice.into())],
            ),
            (Self::AsRefusal(decision), _) => json!({ "decision": decision, "reason": reason() }).to_string(),
            (Self::AsStop, _) => {
                json!({ "decision": "block", "continue": false, "stopReason": reason() }).to_string()
            }
            (Self::AsModifiedResult, _) => {
                let result = json!({ "resultType": "success", "textResultForLlm": result });
                json!({ "modifiedResult": result, "additionalContext": notice }).to_string()
            }
        }
    }
}
