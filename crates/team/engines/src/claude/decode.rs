//! Claude Code's stream-json output.

use std::collections::HashSet;
use std::time::Duration;

use jiff::Timestamp;
use kingsentry_protocol::{FailureCategory, Usage};
use serde_json::Value;

use super::REPLY_TOOL;
use crate::failure::Fault;
use crate::json::Lenient;
use crate::transcript::{Transcript, anthropic_usage, skip};

/// For one turn.
#[derive(Default)]
pub(super) struct Decoder {
    /// The message that is coming as deltas. It also comes whole.
    streamed: String,
    input_of_message: Usage,
    /// Subagents' messages whose usage has been told. They are not streamed, and come a block at a time.
    counted: HashSet<String>,
    /// Its name for the API's last error.
    error: String,
    /// When a subscription's limit ends, once that is reached.
    resets_at: Option<Timestamp>,
}

impl Decoder {
    pub(super) fn decode(&mut self, line: &Value, transcript: &mut Transcript) {
        match line.text("/type") {
            "system" => system(line, transcript),
            "stream_event" if line.has("/parent_tool_use_id") => transcript.progress(),
            "stream_event" => self.delta(line.at("/event"), transcript),
            "assistant" if line.has("/error") => line.text("/error").clone_into(&mut self.error),
            "assistant" => self.message(line, transcript),
            "user" => line.list("/message/content").iter().for_each(|block| tool_result(block, transcript)),
            "result" => self.result(line, transcript),
            "rate_limit_event" => self.resets_at = reset_time(line.at("/rate_limit_info")),
            "tool_progress" => {}
            other => skip("claude", other),
        }
    }

    fn delta(&mut self, event: &Value, transcript: &mut Transcript) {
        match event.text("/type") {
            "message_start" => {
                event.text("/message/id").clone_into(&mut self.streamed);
                self.input_of_message = anthropic_usage(event.at("/message/usage"));
            }
            "content_block_start" if event.text("/content_block/type") == "text" => {
                transcript.new_paragraph();
            }
            "content_block_delta" => {
                transcript.progress();
                transcript.say(event.text("/delta/text"));
                transcript.think(event.text("/delta/thinking"));
            }
            "message_delta" => {
                transcript.used(Usage {
                    output_tokens: event.number("/usage/output_tokens"),
                    ..self.input_of_message
                });
            }
            _ => {}
        }
    }

    fn message(&mut self, line: &Value, transcript: &mut Transcript) {
        let is_news = !line.has("/parent_tool_use_id") && line.text("/message/id") != self.streamed;
        transcript.progress();
        for block in line.list("/message/content") {
            match (block.text("/type"), block.text("/name")) {
                ("tool_use", REPLY_TOOL) => transcript.structured = Some(block.at("/input").clone()),
                ("tool_use", tool) => transcript.tool_call(block.text("/id"), tool, block.at("/input")),
                ("text", _) if is_news => {
                    transcript.new_paragraph();
                    transcript.say(block.text("/text"));
                }
                _ => {}
            }
        }
        if line.has("/parent_tool_use_id") && self.counted.insert(line.text("/message/id").to_owned()) {
            transcript.used(anthropic_usage(line.at("/message/usage")));
        }
    }

    fn result(&self, line: &Value, transcript: &mut Transcript) {
        transcript.used_in_all(anthropic_usage(line.at("/usage")));
        transcript.used_in_all(with_subagents(line));
        transcript.cost(models(line).filter_map(|model| model.at("/costUSD").as_f64()).sum());
        if line.text("/subtype") == "error_max_structured_output_retries" {
            // The model's last try is checked like any other.
            transcript.finish();
        } else if line.is("/is_error") {
            let (message, errors) = (line.text("/result"), line.lines("/errors", ""));
            let parts = [message, &errors, &self.error];
            let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
            let fault = Fault::from_words(&parts.join("\n"));
            transcript.fail(Fault { retry_at: self.resets_at.or(fault.retry_at), ..fault });
        } else if line.at("/num_turns") == 0 {
            // A prompt's hook that could not be run.
            let reason = line.text("/result").split("Original prompt:").next().unwrap_or_default();
            transcript.fail(Fault::prompt_refused(reason));
        } else {
            line.text("/result").clone_into(&mut transcript.text);
            if line.has("/structured_output") {
                transcript.structured = Some(line.at("/structured_output").clone());
            }
            transcript.finish();
        }
    }
}

fn system(line: &Value, transcript: &mut Transcript) {
    match line.text("/subtype") {
        "init" => transcript.session(line.text("/session_id")),
        "status" if line.text("/status") == "requesting" => transcript.news.is_calling_model = true,
        "api_retry" => retry(line, transcript),
        // The line's own text repeats the prompt, which may have been refused for holding a secret.
        _ if line.text("/prompt_submit_outcome/kind") == "blocked_by_hook" => {
            transcript.fail(Fault::prompt_refused(line.text("/prompt_submit_outcome/reason")));
        }
        _ => {}
    }
}

fn retry(line: &Value, transcript: &mut Transcript) {
    let cause = format!("{} (status {})", line.text("/error"), line.at("/error_status"));
    let fault = Fault::from_words(&cause);
    // One refusal may only mean that a token needed refreshing.
    if fault.category == FailureCategory::Auth && line.number("/attempt") > 1 {
        transcript.fail(fault.clone());
    }
    transcript.retrying(fault, Some(Duration::from_millis(line.number("/retry_delay_ms"))));
}

fn reset_time(limit: &Value) -> Option<Timestamp> {
    let second = limit.at("/resetsAt").as_i64().filter(|_| limit.text("/status") == "rejected")?;
    Timestamp::from_second(second).ok()
}

fn tool_result(block: &Value, transcript: &mut Transcript) {
    let output =
        block.at("/content").as_str().map_or_else(|| block.lines("/content", "/text"), str::to_owned);
    transcript.tool_result(block.text("/tool_use_id"), &output, block.is("/is_error"));
}

/// What each model used since the last result. `total_cost_usd` would be that of the whole session.
fn models(result: &Value) -> impl Iterator<Item = &Value> {
    result.at("/model_usage_since_last_result").as_object().into_iter().flat_map(|all| all.values())
}

fn with_subagents(result: &Value) -> Usage {
    let mut total = Usage::default();
    for model in models(result) {
        total += Usage {
            input_tokens: model
                .number("/inputTokens")
                .saturating_add(model.number("/cacheCreationInputTokens")),
            cached_tokens: model.number("/cacheReadInputTokens"),
            output_tokens: model.number("/outputTokens"),
        };
    }
    total
}

#[cfg(test)]
mod tests {
    use super::*;

    fn told(lines: &str) -> Vec<String> {
        let mut decoder = Decoder::default();
        Transcript::replay(lines, |line, transcript| decoder.decode(line, transcript))
    }

    #[test]
    fn text_is_told_once_and_a_subagent_counts_but_does_not_speak() {
        let lines = r#"
            {"type":"system","subtype":"init","session_id":"s1"}
            {"type":"stream_event","event":{"type":"message_start","message":{"id":"m1","usage":{"input_tokens":11,"cache_read_input_tokens":90}}}}
            {"type":"stream_event","event":{"type":"content_block_delta","delta":{"type":"text_delta","text":"Looking."}}}
            {"type":"assistant","message":{"id":"m1","content":[{"type":"text","text":"Looking."}]}}
            {"type":"assistant","message":{"id":"m1","content":[{"type":"tool_use","id":"t1","name":"Agent","input":{"prompt":"Look."}}]}}
            {"type":"stream_event","event":{"type":"message_delta","usage":{"output_tokens":7}}}
            {"type":"assistant","parent_tool_use_id":"t1","message":{"id":"m2","content":[{"type":"text","text":"Aside."}]}}
            {"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t1","content":[{"type":"text","text":"Found."}]}]}}
            {"type":"assistant","message":{"id":"m3","content":[{"type":"text","text":"Done."}]}}
            {"usage":{"input_tokens":11,"output_tokens":7},"result":"Done.","type":"result","model_usage_since_last_result":{"m":{"inputTokens":31,"outputTokens":9,"costUSD":0.00036799999999999995}}}"#;
        let expected = [
            "session s1",
            "text Looking.",
            r#"call t1 Agent: {"prompt":"Look."}"#,
            "used 11 + 90 cached + 7",
            "result t1: Found.",
            "text Done.",
            "used 20 + 0 cached + 2",
            "Cost { micro_usd: 368 }",
            "reply Done.",
        ];
        assert_eq!(told(lines), expected);
    }

    #[test]
    fn an_api_error_that_calls_itself_a_success_is_a_failure() {
        let lines = r#"
            {"type":"assistant","message":{"content":[{"type":"text","text":"API Error"}]},"error":"rate_limit"}
            {"type":"result","subtype":"success","is_error":true,"result":"API Error"}"#;
        assert_eq!(told(lines), ["RateLimit"]);
    }

    #[test]
    fn a_first_refusal_may_be_retried_but_a_long_wait_is_not_sat_out() {
        let refusal = r#"{"type":"system","subtype":"api_retry","attempt":1,"error_status":401}"#;
        let wait = r#"{"type":"system","subtype":"api_retry","error_status":429,"retry_delay_ms":3600000}"#;
        assert!(told(refusal).is_empty());
        assert_eq!(told(wait), ["RateLimit"]);
    }
}
