//! The Gemini API, streaming.

use serde_json::{Value, json};

use super::{Api, Reply, items};

pub(super) struct Gemini;

impl Api for Gemini {
    fn serves(&self, path: &str) -> bool {
        path.ends_with(":streamGenerateContent")
    }

    fn tool_results(&self, request: &Value) -> Vec<String> {
        items(&request["contents"])
            .flat_map(|content| items(&content["parts"]))
            .filter_map(|part| part.pointer("/functionResponse/response")?.as_object())
            .map(|response| response.values().filter_map(Value::as_str).collect())
            .collect()
    }

    fn stream(&self, reply: &Reply, _number: usize) -> String {
        let part = match reply {
            Reply::Say(text) => json!({ "text": text }),
            Reply::UseTool { name, arguments } => {
                json!({ "functionCall": { "name": name, "args": arguments } })
            }
        };
        let candidate = json!({ "content": { "role": "model", "parts": [part] }, "finishReason": "STOP" });
        format!("data: {}\n\n", json!({ "candidates": [candidate] }))
    }
}
