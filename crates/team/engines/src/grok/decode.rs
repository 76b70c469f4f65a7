//! Grok's streaming-json output.

use kingsentry_messages::turn as say;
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
        "available_commands" => {}
        other => skip("grok", other),
    }
}

/// `has_session` says whether it got as far as opening one.
pub(super) fn fault(line: &Value, has_session: bool) -> Fault {
    let message = line.text("/message");
    let category = match Fault::from_words(message).category {
        FailureCategory::Unknown if message.starts_with("Couldn't create session") => {
            FailureCategory::Session
        }
        // It passes on the body of a 429 with no status. Any other answer of a provider gets this heading.
        FailureCategory::Unknown if has_session && !message.starts_with("Internal error") => {
            FailureCategory::RateLimit
        }
        category => category,
    };
    Fault::new(category, message)
}

fn end(line: &Value, transcript: &mut Transcript) {
    transcript.session(line.text("/sessionId"));
    transcript.used_in_all(anthropic_usage(line.at("/usage")));
    transcript.structured = line.has("/structuredOutput").then(|| line.at("/structuredOutput").clone());
    match line.text("/stopReason") {
        // That is all that it says when a hook refuses the prompt.
        "cancelled" if !line.has("/usage") => transcript.fail(Fault::prompt_refused("")),
        "cancelled" => transcript.fail(Fault::new(FailureCategory::Unknown, &say::cancelled())),
        _ => transcript.finish(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_bare_answer_of_the_provider_is_a_rate_limit() {
        for (message, has_session, category) in [
            ("Slow down.", true, FailureCategory::RateLimit),
            ("Internal error: API error (status 500)", true, FailureCategory::Outage),
            ("Internal error: API error (status 400)", true, FailureCategory::Unknown),
            ("--reasoning-effort: unknown effort level", false, FailureCategory::Unknown),
        ] {
            assert_eq!(fault(&serde_json::json!({ "message": message }), has_session).category, category);
        }
    }

    #[test]
    fn the_reply_follows_the_last_call_and_the_total_is_not_counted_again() {
        let lines = r#"
            {"type":"thought","data":"Hm."}
            {"type":"text","data":"Trying."}
            {"type":"usage","usage":{"input_tokens":11,"output_tokens":7}}
            {"type":"tool_call","toolCallId":"c1","toolName":"run_terminal_command","rawInput":{"command":"false"}}
            {"type":"tool_call_update","toolCallId":"c1","status":"in_progress"}
            {"type":"tool_call_update","toolCallId":"c1","status":"completed","content":[{"content":{"text":"No."}}],"rawOutput":{"exit_code":1}}
            {"type":"text","data":"It failed."}
            {"type":"end","stopReason":"end_turn","sessionId":"s1","usage":{"input_tokens":11,"output_tokens":7}}"#;
        let expected = [
            "thinking Hm.",
            "text Trying.",
            "used 11 + 0 cached + 7",
            "call c1 run_terminal_command: false",
            "error c1: No.",
            "text It failed.",
            "session s1",
            "reply It failed.",
        ];
        assert_eq!(Transcript::replay(lines, decode), expected);
    }
}
