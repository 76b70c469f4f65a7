//! Kimi Code's session updates, and the entries of its record.

use std::collections::HashMap;
use std::time::Duration;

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
        ("turn.step.retrying", _) => {
            let delay = entry.at("/delayMs").as_u64().map(Duration::from_millis);
            transcript.retrying(Fault::from_words(entry.text("/errorMessage")), delay);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_is_told_with_its_first_title_and_its_final_arguments() {
        let lines = r#"
            {"sessionUpdate":"tool_call","toolCallId":"0:c1","title":"Bash","status":"pending"}
            {"sessionUpdate":"tool_call_update","toolCallId":"0:c1","title":"Running: ls","status":"in_progress","rawInput":{"command":"ls"}}
            {"sessionUpdate":"tool_call_update","toolCallId":"0:c1","status":"failed","content":[{"content":{"text":"No."}}]}
            {"sessionUpdate":"usage_update","used":103,"size":200000}
            {"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"Refused."}}"#;
        let mut decoder = Decoder::default();
        let told = Transcript::replay(lines, |line, transcript| decoder.decode(line, transcript));
        assert_eq!(told, ["call c1 Bash: ls", "error c1: No.", "text Refused."]);
    }

    #[test]
    fn the_record_has_usage_and_the_cause_of_a_failure() {
        let lines = r#"
            {"type":"usage.record","usage":{"inputOther":11,"output":7,"inputCacheRead":3,"inputCacheCreation":1}}
            {"type":"turn.ended","reason":"failed","error":{"code":"provider.api_error","message":"429 You exceeded your current quota"}}"#;
        let told = Transcript::replay(lines, |line, transcript| transcript.ending = entry(line, transcript));
        assert_eq!(told, ["used 12 + 3 cached + 7", "Quota"]);
    }
}
