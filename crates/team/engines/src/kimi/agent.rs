//! Kimi Code answers a prompt alike after a reply, a failure and a refusal. The file in which it records a
//! session tells which, and has the usage.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use kingsentry_protocol::Usage;
use serde_json::Value;

use crate::acp::{self, Agent, Record};
use crate::failure::Fault;
use crate::json::Lenient;
use crate::transcript::Transcript;

/// Version 2.11 tells of a retry as if the model had said so, and no longer in its record.
const RETRY: &str = "\n\nModel request failed; retrying (attempt ";

pub(crate) struct KimiAgent {
    settings_folder: PathBuf,
    record: Record,
    ending: Option<Result<(), Fault>>,
}

impl KimiAgent {
    pub(super) fn new(settings_folder: PathBuf) -> Self {
        Self { settings_folder, record: Record::default(), ending: None }
    }
}

impl Agent for KimiAgent {
    const MODE: Option<&'static str> = Some("auto");

    fn begin_turn(&mut self, session: &str) {
        let directories = fs::read_dir(self.settings_folder.join("sessions")).into_iter().flatten().flatten();
        let folder =
            directories.map(|directory| directory.path().join(session)).find(|folder| folder.is_dir());
        self.record =
            folder.map(|folder| Record::from_now(folder.join("agents/main/wire.jsonl"))).unwrap_or_default();
        self.ending = None;
    }

    fn admits(&mut self, update: &Value, transcript: &mut Transcript) -> bool {
        let Some(notice) = update.text("/content/text").strip_prefix(RETRY) else { return true };
        // Such as `2) · in 3600s · rate_limit · 429 · Slow down.`
        let mut parts = notice.trim_end().splitn(3, " · ").skip(1);
        let seconds = parts.next().and_then(|wait| wait.strip_prefix("in ")?.strip_suffix('s')?.parse().ok());
        let fault = Fault::from_words(parts.next().unwrap_or_default());
        transcript.retrying(fault, seconds.map(Duration::from_secs));
        false
    }

    /// It puts the turn's number first.
    fn call_id(id: &str) -> &str {
        id.split_once(':').map_or(id, |(_, id)| id)
    }

    fn catch_up(&mut self, transcript: &mut Transcript) {
        for line in self.record.news() {
            self.ending = entry(&line, transcript).or(self.ending.take());
        }
    }

    fn ending(&mut self, answer: &Value, _transcript: &mut Transcript) -> Option<Result<(), Fault>> {
        // The answer has only the provider's words, and the record also has the kind of failure.
        Some(self.ending.take()?.and_then(|()| acp::fault_in(answer).map_or(Ok(()), Err)))
    }
}

/// Returns how the turn ended, if this entry says.
fn entry(entry: &Value, transcript: &mut Transcript) -> Option<Result<(), Fault>> {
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
            let status = entry.at("/error/details/statusCode").as_u64();
            let status = status.map(|status| format!(" (HTTP {status})")).unwrap_or_default();
            Some(Err(Fault::from_words(&format!("{code}: {message}{status}"))))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_record_has_usage_and_the_cause_of_a_failure() {
        let lines = r#"
            {"type":"usage.record","usage":{"inputOther":11,"output":7,"inputCacheRead":3,"inputCacheCreation":1}}
            {"type":"turn.ended","reason":"failed","error":{"code":"provider.api_error","message":"429 You exceeded your current quota"}}"#;
        let told = Transcript::replay(lines, |line, transcript| transcript.ending = entry(line, transcript));
        assert_eq!(told, ["used 12 + 3 cached + 7", "Quota"]);
    }

    #[test]
    fn a_retry_is_no_part_of_the_reply_and_a_long_wait_ends_the_turn() {
        for (wait, expected) in [("immediately", &[][..]), ("in 2s", &[]), ("in 3600s", &["RateLimit"])] {
            let text = format!("{RETRY}2) · {wait} · rate_limit · 429 · Slow down.\n\n");
            let update = serde_json::json!({ "content": { "text": text } }).to_string();
            let told = Transcript::replay(&update, |update, transcript| {
                assert!(!KimiAgent::new(PathBuf::new()).admits(update, transcript));
            });
            assert_eq!(told, expected);
        }
    }
}
