//! The Chat Completions API, streaming.

use serde_json::{Value, json};

use super::{Api, Reply, items, text_of};

pub(super) struct OpenAiChat;

impl Api for OpenAiChat {
    fn serves(&self, path: &str) -> bool {
        path.ends_with("/chat/completions")
    }

    fn tool_results(&self, request: &Value) -> Vec<String> {
        items(&request["messages"])
            .filter(|message| message["role"] == "tool")
            .map(|message| text_of(&message["content"]))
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
            "object": "chat.completion.chunk",
            "created": 1,
            "model": "scripted",
            "choices": [{ "index": 0, "delta": delta, "finish_reason": finish_reason }],
            "usage": { "prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2 },
        });
        format!("data: {chunk}\n\ndata: [DONE]\n\n")
    }
}
