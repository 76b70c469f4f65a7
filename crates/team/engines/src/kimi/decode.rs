//! Kimi Code's session updates, and the entries of its record.

use std::collections::HashMap;

use kingsentry_protocol::Usage;
use serde_json::Value;

use crate::failure::Fault;
use crate::json::Lenient;
use crate::transcript::{Transcript, skip};

#[derive(Default)]
pub(super) struct Decoder {
    /// The tool of each call whose arguments are still arriving. Later titles are descriptions.
    announced: HashMap<String, String>,
}

impl Decoder {
    pub(super) fn decode(&mut self, update: &Value, transcript: &mut Transcript) {
        match update.text("/sessionUpdate") {
            "agent_message_chunk" => transcript.say(update.text("/content/text")),
            "agent_thought_chunk" => transcript.think(update.text("/content/text")),
            "tool_call" | "tool_call_update" => self.tool(update, transcript),
            "available_commands_update" | "session_info_update" | "usage_update" => {}
            other => skip("kimi", other),
        }
    }

    fn tool(&mut self, update: &Value, transcript: &mut Transcript) {
        // It puts the turn's number before the id that its hooks see.
        let call = update.text("/toolCallId");
        let call = call.split_once(':').map_or(call, |(_, id)| id);
        if update.text("/sessionUpdate") == "tool_call" {
            self.announced.insert(call.to_owned(), update.text("/title").to_owned());
        }
        let status = update.text("/status");
        let is_over = matches!(status, "completed" | "failed");
        if self.announced.contains_key(call) {
            transcript.progress();
        }
        if (is_over || update.has("/rawInput"))
            && let Some(tool) = self.announced.remove(call)
        {
            transcript.tool_call(call, &tool, update.at("/rawInput"));
        }
        if is_over {
            transcript.tool_result(call, &update.lines("/content", "/content/text"), status == "failed");
        }
    }
}

/// Returns how the turn ended, if this entry says.
pub(super) fn entry(entry: &Value, transcript: &mut Transcript) -> Option<Result<(), Fault>> {
    match (entry.text("/type"), entry.text("/reason")) {
        ("usage.record", _) => {
            let count = |pointer| entry.at("/usage").number(pointer);
            transcript.used(Usage {
                input_tokens: count("/inputOther").saturating_add(count("/inputCacheCreation")),
                cached_tokens: count("/inputCacheRead"),
                output_tokens: count("/output"),
            });
            None
        }
        ("turn.ended", "completed") => Some(Ok(())),
        ("turn.ended" | "prompt.completed", "blocked") => Some(Err(Fault::prompt_refused(""))),
        ("turn.ended", _) => {
            let (code, message) = (entry.text("/error/code"), entry.text("/error/message"));
            Some(Err(Fault::from_words(&format!("{code}: {message}"))))
        }
        _ => None,
    }
}
