//! The Messages API, streaming.

use serde_json::{Value, json};

use super::{Api, Reply, events, items, text_of};

pub(super) struct Anthropic;

impl Api for Anthropic {
    fn serves(&self, path: &str) -> bool {
        path.ends_with("/v1/messages")
    }

    fn tool_results(&self, request: &Value) -> Vec<String> {
        items(&request["messages"])
            .flat_map(|message| items(&message["content"]))
            .filter(|block| block["type"] == "tool_result")
            .map(|block| text_of(&block["content"]))
            .collect()
    }

    fn stream(&self, reply: &Reply, number: usize) -> String {
        let (block, delta, stop_reason) = match reply {
            Reply::Say(text) => (
                json!({ "type": "text", "text": "" }),
                json!({ "type": "text_delta", "text": text }),
                "end_turn",
            ),
            Reply::UseTool { name, arguments } => (
                json!({ "type": "tool_use", "id": format!("toolu_{number}"), "name": name, "input": {} }),
                json!({ "type": "input_json_delta", "partial_json": arguments.to_string() }),
                "tool_use",
            ),
        };
        let usage = json!({ "input_tokens": 1, "output_tokens": 1 });
        let message = json!({
            "id": format!("msg_{number}"), "type": "message", "role": "assistant", "model": "scripted",
            "content": [], "usage": usage,
        });
        events(&[
            json!({ "type": "message_start", "message": message }),
            json!({ "type": "content_block_start", "index": 0, "content_block": block }),
            json!({ "type": "content_block_delta", "index": 0, "delta": delta }),
            json!({ "type": "content_block_stop", "index": 0 }),
            json!({ "type": "message_delta", "delta": { "stop_reason": stop_reason }, "usage": usage }),
            json!({ "type": "message_stop" }),
        ])
    }
}
