//! The Chat Completions API, streaming.

use serde_json::{Value, json};

use super::{Api, Reply};

pub(super) struct OpenAiChat;

impl Api for OpenAiChat {
    fn serves(&self, path: &str) -> bool {
        path.ends_with("/chat/completions")
    }

    fn offers_tools(&self, request: &Value) -> bool {
        items(&request["tools"]).next().is_some()
    }

    fn tool_results(&self, request: &Value) -> Vec<String> {
        items(&request["messages"])
            .filter(|message| message["role"] == "tool")
            .map(|message| match &message["content"] {
                Value::String(text) => text.clone(),
                parts => items(parts).filter_map(|part| part["text"].as_str()).collect(),
            })
            .collect()
    }

    fn stream(&self, reply: &Reply, number: usize) -> String {
        let (delta, finish_reason) = match reply {
            Reply::Say(text) => (json!({ "role": "assistant", "content": text }), "stop"),
            Reply::UseTool { name, arguments } => {
                let call = json!({
                    "index": 0,
                    "id": format!("call_{number}"),
                    "type": "function",
                    "function": { "name": name, "arguments": arguments.to_string() },
                });
                (json!({ "role": "assistant", "tool_calls": [call] }), "tool_calls")
            }
        };
        let chunk = json!({
            "id": format!("reply_{number}"),
            "choices": [{ "index": 0, "delta": delta, "finish_reason": finish_reason }],
        });
        format!("data: {chunk}\n\ndata: [DONE]\n\n")
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
