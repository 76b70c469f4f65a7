//! One attempt at a turn, in no engine's words.

use std::collections::HashMap;
use std::mem;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use kingsentry_protocol::{Translations, TurnEvent, Usage};
use serde_json::Value;

use crate::failure::Fault;
use crate::json::Lenient;
use crate::{Event, Prompt};

const MAX_INPUT_CHARACTERS: usize = 8_000;
const MAX_OUTPUT_CHARACTERS: usize = 4_000;
/// An engine that would wait longer is ended, so that its slot is free and a fall-back engine can work.
const LONGEST_RETRY_DELAY: Duration = Duration::from_mins(1);
/// The arguments that say most about a call.
const TELLING_ARGUMENTS: [&str; 7] =
    ["/command", "/file_path", "/filePath", "/target_file", "/url", "/pattern", "/path"];

#[derive(Debug, Default)]
pub(crate) struct Transcript {
    pub(crate) news: News,
    /// What the agent has said since its last tool call.
    pub(crate) text: String,
    pub(crate) structured: Option<Value>,
    pub(crate) usage: Usage,
    /// Why the engine last tried a request again. That is not progress.
    pub(crate) last_retry: Option<Fault>,
    pub(crate) ending: Option<Result<(), Fault>>,
    pub(crate) has_used_tools: bool,
    /// What the agent says and thinks is a draft of JSON, which is not told.
    is_structured: bool,
    running_tools: HashMap<String, Instant>,
}

/// What has happened since the transcript was last looked at.
#[derive(Debug, Default)]
pub(crate) struct News {
    pub(crate) events: Vec<Event>,
    /// Lines for the engine's input.
    pub(crate) input: Vec<String>,
    /// The turn has got further, so the prompt has been past the hooks.
    pub(crate) has_progressed: bool,
    /// The engine is about to call the model, which also comes after the hooks.
    pub(crate) is_calling_model: bool,
}

impl Transcript {
    pub(crate) fn of(prompt: &Prompt) -> Self {
        Self { is_structured: prompt.schema.is_some(), ..Self::default() }
    }

    pub(crate) fn take_news(&mut self) -> News {
        mem::take(&mut self.news)
    }

    pub(crate) fn is_tool_running(&self) -> bool {
        !self.running_tools.is_empty()
    }

    pub(crate) fn send(&mut self, line: &Value) {
        self.news.input.push(line.to_string());
    }

    pub(crate) fn session(&mut self, id: &str) {
        self.news.events.push(Event::Session(id.to_owned()));
    }

    pub(crate) fn progress(&mut self) {
        self.news.has_progressed = true;
        self.last_retry = None;
    }

    pub(crate) fn say(&mut self, delta: &str) {
        if !delta.is_empty() {
            self.text.push_str(delta);
            self.tell(TurnEvent::Text { delta: delta.to_owned() });
        }
    }

    /// Keeps a new message apart from the one before.
    pub(crate) fn new_paragraph(&mut self) {
        if !self.text.is_empty() {
            self.say("\n\n");
        }
    }

    pub(crate) fn think(&mut self, delta: &str) {
        if !delta.is_empty() {
            self.tell(TurnEvent::Thinking { delta: delta.to_owned() });
        }
    }

    /// A call that is already running is not told again.
    pub(crate) fn tool_call(&mut self, call: &str, tool: &str, arguments: &Value) {
        if self.running_tools.contains_key(call) {
            return;
        }
        self.running_tools.insert(call.to_owned(), Instant::now());
        self.has_used_tools = true;
        self.text.clear();
        let telling = TELLING_ARGUMENTS.iter().find_map(|name| arguments.at(name).as_str());
        let input = match telling.or(arguments.as_str()) {
            Some(text) => cut(text, MAX_INPUT_CHARACTERS),
            None => cut(&arguments.to_string(), MAX_INPUT_CHARACTERS),
        };
        self.tell(TurnEvent::ToolCall { call: call.to_owned(), tool: tool.to_owned(), input });
    }

    /// The result of a call that was never told is dropped.
    pub(crate) fn tool_result(&mut self, call: &str, output: &str, is_error: bool) {
        let Some(start) = self.running_tools.remove(call) else { return };
        self.tell(TurnEvent::ToolResult {
            call: call.to_owned(),
            output: cut(output, MAX_OUTPUT_CHARACTERS),
            is_error,
            verdict: None,
            reason: None,
            zh: Translations::default(),
            duration_ms: start.elapsed().as_millis().try_into().ok(),
        });
    }

    pub(crate) fn abandon_tools(&mut self) {
        for call in self.running_tools.keys().cloned().collect::<Vec<_>>() {
            self.tool_result(&call, "It was still running at the end of the turn, and was ended.", true);
        }
    }

    pub(crate) fn used(&mut self, usage: Usage) {
        if usage != Usage::default() {
            self.usage += usage;
            self.tell(TurnEvent::Usage { usage });
        }
    }

    /// Tells whatever part of the attempt's `total` has not been told.
    pub(crate) fn used_in_all(&mut self, total: Usage) {
        self.used(beyond(total, self.usage));
    }

    pub(crate) fn cost(&mut self, dollars: f64) {
        #[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "the cast saturates")]
        let micro_usd = (dollars * 1e6).round() as u64;
        if micro_usd > 0 {
            self.tell(TurnEvent::Cost { micro_usd });
        }
    }

    /// The engine will send a request again, after `delay` if it says so.
    pub(crate) fn retrying(&mut self, fault: Fault, delay: Option<Duration>) {
        if let Some(delay) = delay.filter(|delay| *delay > LONGEST_RETRY_DELAY) {
            self.fail(Fault { retry_at: Timestamp::now().checked_add(delay).ok(), ..fault.clone() });
        }
        self.last_retry = Some(fault);
    }

    pub(crate) fn finish(&mut self) {
        self.ending.get_or_insert(Ok(()));
    }

    /// The first ending stands.
    pub(crate) fn fail(&mut self, fault: Fault) {
        self.ending.get_or_insert(Err(fault));
    }

    fn tell(&mut self, event: TurnEvent) {
        self.progress();
        if !(self.is_structured && matches!(event, TurnEvent::Text { .. } | TurnEvent::Thinking { .. })) {
            self.news.events.push(Event::Turn(event));
        }
    }
}

/// Logs a line by its kind only: the rest may hold anything that the agent has read.
pub(crate) fn skip(engine: &str, kind: &str) {
    tracing::debug!(engine, kind = ?cut(kind, 80), "skipped a line of an unknown kind");
}

/// How much more `total` is than `earlier`.
pub(crate) fn beyond(total: Usage, earlier: Usage) -> Usage {
    Usage {
        input_tokens: total.input_tokens.saturating_sub(earlier.input_tokens),
        cached_tokens: total.cached_tokens.saturating_sub(earlier.cached_tokens),
        output_tokens: total.output_tokens.saturating_sub(earlier.output_tokens),
    }
}

/// Usage as Anthropic's API counts it, and Grok too.
pub(crate) fn anthropic_usage(usage: &Value) -> Usage {
    Usage {
        input_tokens: usage
            .number("/input_tokens")
            .saturating_add(usage.number("/cache_creation_input_tokens")),
        cached_tokens: usage.number("/cache_read_input_tokens"),
        output_tokens: usage.number("/output_tokens"),
    }
}

/// Secrets go first, since half of one could no longer be recognised.
pub(crate) fn cut(text: &str, characters: usize) -> String {
    let margin = text.get(..text.floor_char_boundary(8 * characters)).unwrap_or(text);
    let redacted = kingsentry_scan::redact(margin);
    let mut start: String = redacted.chars().take(characters).collect();
    if start.len() < redacted.len() || margin.len() < text.len() {
        start.push('…');
    }
    start
}

#[cfg(test)]
impl Transcript {
    /// What `decode` makes of `lines`: a line for each event, and one for the ending.
    pub(crate) fn replay(lines: &str, mut decode: impl FnMut(&Value, &mut Self)) -> Vec<String> {
        let mut transcript = Self::default();
        for line in lines.trim().lines() {
            decode(&serde_json::from_str(line).unwrap(), &mut transcript);
        }
        let events = transcript.news.events.iter().map(|event| match event {
            Event::Session(id) => format!("session {id}"),
            Event::Turn(TurnEvent::Text { delta }) => format!("text {delta}"),
            Event::Turn(TurnEvent::Thinking { delta }) => format!("thinking {delta}"),
            Event::Turn(TurnEvent::ToolCall { call, tool, input }) => format!("call {call} {tool}: {input}"),
            Event::Turn(TurnEvent::ToolResult { call, output, is_error, .. }) => {
                format!("{} {call}: {output}", if *is_error { "error" } else { "result" })
            }
            Event::Turn(TurnEvent::Usage { usage }) => {
                format!(
                    "used {} + {} cached + {}",
                    usage.input_tokens, usage.cached_tokens, usage.output_tokens
                )
            }
            Event::Turn(other) => format!("{other:?}"),
        });
        let ending = transcript.ending.map(|ending| match ending {
            Ok(()) => format!("reply {}", transcript.text),
            Err(fault) => format!("{:?}", fault.category),
        });
        events.chain(ending).collect()
    }
}
