//! Grok's streaming-json output.

use kingsentry_protocol::FailureCategory;
use serde_json::Value;

use crate::failure::Fault;
use crate::json::Lenient;
use crate::transcript::{Transcript, anthropic_usage, skip};

pub(super) fn decode(line: &Value, transcript: &mut Transcript) {
    let call = line.text("/toolCallId");
    match line.text("/type") {
        "text" => transcript.say(line.text("/data")),
        "thought" => transcript.think(line.text("/data")),
        "tool_call" => transcript.tool_call(call, line.text("/toolName"), line.at("/rawInput")),
        "tool_call_update" => {
            if let status @ ("completed" | "failed") = line.text("/status") {
                let is_error =
                    status == "failed" || line.at("/rawOutput/exit_code").as_i64().unwrap_or(0) != 0;
                transcript.tool_result(call, &line.lines("/content", "/content/text"), is_error);
            }
        }
        "usage" => transcript.used(anthropic_usage(line.at("/usage"))),
        "end" => end(line, transcript),
        "error" => transcript.fail(Fault::from_words(line.text("/message"))),
        "available_commands" => {}
        other => skip("grok", other),
    }
}

fn end(line: &Value, transcript: &mut Transcript) {
    transcript.session(line.text("/sessionId"));
    transcript.used_in_all(anthropic_usage(line.at("/usage")));
    transcript.structured = line.has("/structuredOutput").then(|| line.at("/structuredOutput").clone());
    match line.text("/stopReason") {
        // That is all that it says when a hook refuses the prompt.
        "cancelled" if !line.has("/usage") => transcript.fail(Fault::prompt_refused("")),
        "cancelled" => transcript.fail(Fault::new(FailureCategory::Unknown, "It cancelled the turn.")),
        _ => transcript.finish(),
    }
}
