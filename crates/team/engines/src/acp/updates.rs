//! The session updates of one turn.

use std::collections::HashMap;

use serde_json::Value;

use super::Agent;
use crate::json::Lenient;
use crate::transcript::{Transcript, skip};

#[derive(Default)]
pub(super) struct Updates {
    /// The tool of each call whose arguments are still arriving. Later titles are descriptions.
    announced: HashMap<String, String>,
}

impl Updates {
    pub(super) fn decode<A: Agent>(&mut self, update: &Value, transcript: &mut Transcript) {
        match update.text("/sessionUpdate") {
            "agent_message_chunk" => transcript.say(update.text("/content/text")),
            "agent_thought_chunk" => transcript.think(update.text("/content/text")),
            "tool_call" | "tool_call_update" => self.tool::<A>(update, transcript),
            "available_commands_update" | "config_option_update" | "session_info_update" | "usage_update" => {
            }
            other => skip("acp", other),
        }
    }

    fn tool<A: Agent>(&mut self, update: &Value, transcript: &mut Transcript) {
        let call = A::call_id(update.text("/toolCallId"));
        if update.text("/sessionUpdate") == "tool_call" {
            self.announced.insert(call.to_owned(), A::tool(update).to_owned());
        }
        let status = update.text("/status");
        let is_over = matches!(status, "completed" | "failed");
        if self.announced.contains_key(call) {
            transcript.progress();
        }
        if (is_over || A::has_arguments(update))
            && let Some(tool) = self.announced.remove(call)
        {
            transcript.tool_call(call, &tool, update.at("/rawInput"));
        }
        if is_over {
            let content = update.lines("/content", "/content/text");
            let output = if content.is_empty() { update.text("/rawOutput/message") } else { &content };
            transcript.tool_result(call, output, status == "failed");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kimi::KimiAgent;

    #[test]
    fn a_call_is_told_with_its_first_title_and_its_final_arguments() {
        let lines = r#"
            {"sessionUpdate":"tool_call","toolCallId":"0:c1","title":"Bash","status":"pending"}
            {"sessionUpdate":"tool_call_update","toolCallId":"0:c1","title":"Running: ls","status":"in_progress","rawInput":{"command":"ls"}}
            {"sessionUpdate":"tool_call_update","toolCallId":"0:c1","status":"failed","content":[{"content":{"text":"No."}}]}
            {"sessionUpdate":"usage_update","used":103,"size":200000}
            {"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"Refused."}}"#;
        let mut updates = Updates::default();
        let told =
            Transcript::replay(lines, |line, transcript| updates.decode::<KimiAgent>(line, transcript));
        assert_eq!(told, ["call c1 Bash: ls", "error c1: No.", "text Refused."]);
    }
}
