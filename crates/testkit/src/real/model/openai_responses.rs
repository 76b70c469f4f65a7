//! The Responses API, streaming.

use serde_json::{Value, json};

use super::{Api, Reply, events, items, text_of};

pub(super) struct OpenAiResponses;

impl Api for OpenAiResponses {
    fn serves(&self, path: &str) -> bool {
        path.ends_with("/responses")
    }

    /// Grok asks for a title by forcing a tool.
    fn offers_tools(&self, request: &Value) -> bool {
        items(&request["tools"]).next().is_some() && !request["tool_choice"].is_object()
    }

    fn tool_results(&self, request: &Value) -> Vec<String> {
        items(&request["input"])
            .filter(|item| item["type"].as_str().is_some_and(|kind| kind.ends_with("_call_output")))
            .map(|item| text_of(&item["output"]))
            .collect()
    }

    /// A tool whose arguments are one string is a custom tool.
    fn stream(&self, reply: &Reply, number: usize) -> String {
        let call_id = format!("call_{number}");
        let item = match reply {
            Reply::Say(text) => json!({
                "type": "message", "id": format!("msg_{number}"), "role": "assistant",
                "content": [{ "type": "output_text", "text": text }],
            }),
            Reply::UseTool { name, arguments: Value::String(input) } => {
                json!({ "type": "custom_tool_call", "call_id": call_id, "name": name, "input": input })
            }
            Reply::UseTool { name, arguments } => json!({
                "type": "function_call", "call_id": call_id, "name": name, "arguments": arguments.to_string(),
            }),
        };
        let id = format!("response_{number}");
        let usage = json!({ "input_tokens": 1, "output_tokens": 1, "total_tokens": 2 });
        events(&[
            json!({ "type": "response.created", "response": { "id": id } }),
            json!({ "type": "response.output_item.done", "item": item }),
            json!({ "type": "response.completed", "response": { "id": id, "usage": usage } }),
        ])
    }
}
