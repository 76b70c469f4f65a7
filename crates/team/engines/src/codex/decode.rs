//! Codex's output. The app-server and `exec` tell of the same items, in different spellings.

use std::collections::HashMap;

use kingsentry_protocol::{FailureCategory, Usage};
use serde_json::Value;

use crate::failure::Fault;
use crate::json::Lenient;
use crate::transcript::{Transcript, beyond, skip};

/// The source of the hooks that come from its arguments.
pub(super) const ATTACHED_HOOKS: &str = "/<session-flags>/";

/// For the app-server's notifications.
#[derive(Default)]
pub(super) struct Decoder {
    turn: String,
    /// The message that is coming as deltas. It also comes whole.
    streamed: String,
    /// Each thread's usage so far.
    totals: HashMap<String, Usage>,
}

impl Decoder {
    pub(super) fn begin(&mut self, turn: &str) {
        turn.clone_into(&mut self.turn);
    }

    pub(super) fn decode(&mut self, method: &str, params: &Value, transcript: &mut Transcript) {
        let item = params.at("/item");
        match method {
            "turn/started" => self.begin(params.text("/turn/id")),
            // A resumed thread repeats the usage of its last turn.
            _ if ![params.text("/turnId"), params.text("/turn/id")].contains(&self.turn.as_str()) => {}
            _ if self.turn.is_empty() => {}
            "item/agentMessage/delta" => {
                if self.streamed != params.text("/itemId") {
                    params.text("/itemId").clone_into(&mut self.streamed);
                    transcript.new_paragraph();
                }
                transcript.say(params.text("/delta"));
            }
            "item/reasoning/summaryTextDelta" | "item/reasoning/textDelta" => {
                transcript.think(params.text("/delta"));
            }
            "item/completed" if item.text("/type") == "agentMessage" => {
                message(
                    item.text("/text"),
                    std::mem::take(&mut self.streamed) == item.text("/id"),
                    transcript,
                );
            }
            "item/started" => tool(item, false, transcript),
            "item/completed" => tool(item, true, transcript),
            "hook/completed" => hook(params.at("/run"), transcript),
            "thread/tokenUsage/updated" => self.usage(params, transcript),
            "error" if params.is("/willRetry") => retry(fault(params.at("/error")), transcript),
            "turn/completed" => {
                self.turn.clear();
                match params.text("/turn/status") {
                    "completed" => transcript.finish(),
                    _ => transcript.fail(fault(params.at("/turn/error"))),
                }
            }
            "error" | "hook/started" | "item/commandExecution/outputDelta" | "turn/diff/updated" => {}
            other => skip("codex", other),
        }
    }

    pub(super) fn decode_subagent(&mut self, method: &str, params: &Value, transcript: &mut Transcript) {
        match method {
            "thread/tokenUsage/updated" if !self.turn.is_empty() => self.usage(params, transcript),
            "item/completed" if !self.turn.is_empty() => transcript.progress(),
            _ => {}
        }
    }

    /// It may tell of one request twice, so only a change in the total counts.
    fn usage(&mut self, params: &Value, transcript: &mut Transcript) {
        let read =
            |pointer| usage(params.at(pointer), ["/inputTokens", "/cachedInputTokens", "/outputTokens"]);
        let total = read("/tokenUsage/total");
        let before = self.totals.insert(params.text("/threadId").to_owned(), total);
        transcript.used(before.map_or_else(|| read("/tokenUsage/last"), |before| beyond(total, before)));
    }
}

/// For the lines of `exec --json`.
pub(super) struct ExecDecoder {
    used_before: Usage,
}

impl ExecDecoder {
    pub(super) fn after(used_before: Usage) -> Self {
        Self { used_before }
    }

    pub(super) fn decode(&self, line: &Value, transcript: &mut Transcript) {
        let item = line.at("/item");
        match (line.text("/type"), item.text("/type")) {
            ("thread.started", _) => transcript.session(line.text("/thread_id")),
            ("item.completed", "agent_message") => message(item.text("/text"), false, transcript),
            ("item.completed", "reasoning") => transcript.think(item.text("/text")),
            ("item.started", _) => tool(item, false, transcript),
            ("item.completed", _) => tool(item, true, transcript),
            ("error", _) => retry(Fault::from_words(line.text("/message")), transcript),
            ("turn.failed", _) => transcript.fail(fault(line.at("/error"))),
            ("turn.completed", _) => {
                let total =
                    usage(line.at("/usage"), ["/input_tokens", "/cached_input_tokens", "/output_tokens"]);
                transcript.used(beyond(total, self.used_before));
                // A refused prompt looks like a turn in which nothing happened.
                if transcript.usage == Usage::default() && transcript.text.is_empty() {
                    transcript.fail(Fault::prompt_refused(""));
                }
                transcript.finish();
            }
            ("turn.started" | "item.updated", _) => {}
            (other, _) => skip("codex", other),
        }
    }
}

fn message(text: &str, was_streamed: bool, transcript: &mut Transcript) {
    if !was_streamed {
        transcript.new_paragraph();
        transcript.say(text);
    }
    text.clone_into(&mut transcript.text);
}

fn tool(item: &Value, is_over: bool, transcript: &mut Transcript) {
    let (name, arguments, output) = match item.text("/type") {
        "commandExecution" | "command_execution" => {
            let output = [item.text("/aggregatedOutput"), item.text("/aggregated_output")].concat();
            ("Bash".to_owned(), unwrapped(item.text("/command")).into(), output)
        }
        "fileChange" | "file_change" => (
            "apply_patch".to_owned(),
            item.lines("/changes", "/path").into(),
            item.lines("/changes", "/diff"),
        ),
        "mcpToolCall" | "mcp_tool_call" => (
            format!("mcp__{}__{}", item.text("/server"), item.text("/tool")),
            item.at("/arguments").clone(),
            item.lines("/result/content", "/text") + item.text("/error/message"),
        ),
        "webSearch" | "web_search" => ("web_search".to_owned(), item.text("/query").into(), String::new()),
        "imageView" => ("view_image".to_owned(), item.text("/path").into(), String::new()),
        "collabAgentToolCall" | "collab_tool_call" => {
            (item.text("/tool").to_owned(), item.text("/prompt").into(), String::new())
        }
        "reasoning" => return transcript.progress(),
        _ => return,
    };
    let call = item.text("/id");
    // Some items only ever come completed.
    transcript.tool_call(call, &name, &arguments);
    if is_over {
        transcript.tool_result(call, &output, matches!(item.text("/status"), "failed" | "declined"));
    }
}

/// The command that the model wrote, without the shell that Codex runs it in.
fn unwrapped(command: &str) -> String {
    match shlex::split(command).as_deref() {
        Some([_shell, flag, script]) if flag == "-lc" || flag == "-c" => script.clone(),
        _ => command.to_owned(),
    }
}

/// What a hook refuses leaves no item behind.
fn hook(run: &Value, transcript: &mut Transcript) {
    let reason = run.lines("/entries", "/text");
    match (run.text("/status"), run.text("/eventName")) {
        ("blocked", "userPromptSubmit") => transcript.fail(Fault::prompt_refused(&reason)),
        ("blocked", "preToolUse") => {
            let call = run.text("/id").rsplit(':').next().unwrap_or_default();
            transcript.tool_call(call, "tool", &"".into());
            transcript.tool_result(call, &reason, true);
        }
        _ => {}
    }
}

fn retry(fault: Fault, transcript: &mut Transcript) {
    // One refusal may only mean that a token needed refreshing.
    if transcript.last_retry.is_some() && fault.category == FailureCategory::Auth {
        transcript.fail(fault.clone());
    }
    transcript.retrying(fault, None);
}

fn fault(error: &Value) -> Fault {
    let message = [error.text("/message"), error.text("/additionalDetails")].join("\n");
    let category = match error.text("/codexErrorInfo") {
        "contextWindowExceeded" => FailureCategory::Context,
        "rateLimitExceeded" | "serverOverloaded" => FailureCategory::RateLimit,
        "internalServerError" => FailureCategory::Outage,
        "unauthorized" => FailureCategory::Auth,
        code if code.ends_with("LimitExceeded") => FailureCategory::Quota,
        _ => return Fault::from_words(&message),
    };
    Fault::new(category, &message)
}

/// Its count of input includes what came from the cache.
fn usage(counts: &Value, pointers: [&str; 3]) -> Usage {
    let [input, cached_tokens, output_tokens] = pointers.map(|pointer| counts.number(pointer));
    Usage { input_tokens: input.saturating_sub(cached_tokens), cached_tokens, output_tokens }
}
