//! Claude Code's stream-json output.

use kingsentry_protocol::{FailureCategory, Usage};
use serde_json::Value;

use crate::failure::Fault;
use crate::json::Lenient;
use crate::transcript::{Transcript, anthropic_usage, skip};

/// How the model hands in a structured reply.
const REPLY_TOOL: &str = "StructuredOutput";
const LONGEST_RETRY_DELAY_MS: u64 = 60_000;

/// For one turn.
#[derive(Default)]
pub(super) struct Decoder {
    /// The message that is coming as deltas. It also comes whole.
    streamed: String,
    input_of_message: Usage,
    /// Its name for the API's last error.
    error: String,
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
            "tool_progress" | "rate_limit_event" => {}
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

    fn message(&self, line: &Value, transcript: &mut Transcript) {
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
    }

    fn result(&self, line: &Value, transcript: &mut Transcript) {
        transcript.used_in_all(anthropic_usage(line.at("/usage")));
        transcript.used_in_all(with_subagents(line));
        if line.text("/subtype") == "error_max_structured_output_retries" {
            // The model's last try is checked like any other.
            transcript.finish();
        } else if line.is("/is_error") {
            let (message, errors) = (line.text("/result"), line.lines("/errors", ""));
            let parts = [message, &errors, &self.error];
            let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
            transcript.fail(Fault::from_words(&parts.join("\n")));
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
    let is_refused = fault.category == FailureCategory::Auth && line.number("/attempt") > 1;
    if is_refused || line.number("/retry_delay_ms") > LONGEST_RETRY_DELAY_MS {
        transcript.fail(fault);
    }
    transcript.last_retry = Some(cause);
}

fn tool_result(block: &Value, transcript: &mut Transcript) {
    let output =
        block.at("/content").as_str().map_or_else(|| block.lines("/content", "/text"), str::to_owned);
    transcript.tool_result(block.text("/tool_use_id"), &output, block.is("/is_error"));
}

fn with_subagents(result: &Value) -> Usage {
    let mut total = Usage::default();
    for model in
        result.at("/model_usage_since_last_result").as_object().into_iter().flat_map(|all| all.values())
    {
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
