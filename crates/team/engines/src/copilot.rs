//! GitHub Copilot CLI, over the Agent Client Protocol.

use std::path::PathBuf;
use std::process::Command;

use kingsentry_hosts::Host;
use kingsentry_messages::turn as say;
use kingsentry_protocol::{FailureCategory, Usage};
use serde_json::Value;

use crate::acp::{self, Acp, Agent, Record};
use crate::adapter::{Adapter, Dialogue, LoginProbe, Start};
use crate::failure::Fault;
use crate::json::Lenient;
use crate::project_code;
use crate::transcript::{Transcript, beyond};

/// Left to itself, it would go on for minutes.
const MAX_SILENT_ATTEMPTS: u32 = 3;
const RETRY: &str = "Info: Request failed";
const INFO: &str = "Info: ";
const ERROR: &str = "Error: ";
const WARNING: &str = "Warning: ";

pub(crate) struct Copilot;

impl Adapter for Copilot {
    fn host(&self) -> Host {
        Host::CopilotCli
    }

    fn can_change_directory(&self) -> bool {
        false
    }

    fn login_command(&self) -> &'static str {
        "copilot login"
    }

    fn login_probe(&self) -> LoginProbe {
        acp::login_probe(&["--acp", "--no-auto-update"], "copilot-login")
    }

    fn launch(&self, start: &Start<'_>, command: &mut Command) -> Result<Box<dyn Dialogue>, Fault> {
        // Under this protocol it runs these hooks without asking for trust.
        project_code::refuse(start.launch, |folder| {
            project_code::file_in(&folder.join(".github/hooks"), &["json"])
        })?;
        command.args(["--acp", "--allow-all", "--no-ask-user", "--no-auto-update"]);
        // Unlike the flag, this would also trust the project, and so run its hooks and servers.
        command.env_remove("COPILOT_ALLOW_ALL");
        let sessions = Host::CopilotCli.folder(&start.launch.environment.home()).join("session-state");
        Ok(Box::new(Acp::new(CopilotAgent { sessions, ..CopilotAgent::default() }, start)))
    }
}

/// It sends its own errors and warnings as if the model had said them. Its record tells them apart.
#[derive(Default)]
struct CopilotAgent {
    sessions: PathBuf,
    record: Option<Record>,
    /// What this process has used: by its record, as far as it has been told, and before this turn.
    recorded: Usage,
    told: Usage,
    earlier: Usage,
    has_called_model: bool,
    /// From a tool call to the next request, no text is the model's.
    is_between_requests: bool,
    /// The size of the last request, and how often it has been sent since anything else was heard.
    request: Option<(u64, u32)>,
    /// The last piece of text, if it may be an error or a warning of its own.
    doubtful: Option<String>,
    failure: Option<Fault>,
}

impl CopilotAgent {
    fn tell_usage(&mut self, total: Usage, transcript: &mut Transcript) {
        transcript.used_in_all(beyond(total, self.earlier));
        self.told = self.earlier;
        self.told += transcript.usage;
    }

    /// It announces each request, but of all retries it tells only of those that no rate limit has caused.
    fn note_request(&mut self, size: u64, transcript: &mut Transcript) {
        (self.has_called_model, transcript.news.is_calling_model) = (true, true);
        let attempt = self.request.filter(|(last, _)| *last == size).map_or(1, |(_, attempts)| attempts + 1);
        self.request = Some((size, attempt));
        if attempt >= MAX_SILENT_ATTEMPTS {
            transcript.fail(Fault::new(FailureCategory::RateLimit, &say::keeps_limiting()));
        }
    }

    fn release(&mut self, transcript: &mut Transcript) {
        transcript.say(&self.doubtful.take().unwrap_or_default());
    }
}

impl Agent for CopilotAgent {
    const RESUME: &'static str = "session/load";

    fn begin_turn(&mut self, session: &str) {
        self.record.get_or_insert_with(|| Record::from_now(self.sessions.join(session).join("events.jsonl")));
        self.request = None;
        (self.earlier, self.has_called_model, self.doubtful, self.failure) = (self.told, false, None, None);
    }

    fn admits(&mut self, update: &Value, transcript: &mut Transcript) -> bool {
        let text = update.text("/content/text");
        let kind = update.text("/sessionUpdate");
        self.request.take_if(|_| kind != "usage_update");
        self.is_between_requests =
            kind == "tool_call" || (self.is_between_requests && kind != "usage_update");
        match kind {
            "usage_update" => self.note_request(update.number("/used"), transcript),
            "agent_message_chunk" if text.starts_with(RETRY) => {
                transcript.retrying(Fault::from_words(text), None);
                return false;
            }
            "agent_message_chunk" if text.starts_with(INFO) && self.is_between_requests => return false,
            "agent_message_chunk" if text.starts_with(ERROR) || text.starts_with(WARNING) => {
                self.release(transcript);
                self.doubtful = Some(text.to_owned());
                return false;
            }
            "agent_message_chunk" | "tool_call" => self.release(transcript),
            _ => {}
        }
        true
    }

    /// Its titles are descriptions.
    fn tool(announcement: &Value) -> &str {
        match announcement.text("/kind") {
            "execute" => "bash",
            kind => kind,
        }
    }

    fn catch_up(&mut self, transcript: &mut Transcript) {
        for entry in self.record.iter_mut().flat_map(Record::news) {
            let data = entry.at("/data");
            match entry.text("/type") {
                "session.usage_record" => self.recorded += usage(data.at("/usage"), "/cacheReadTokens"),
                // A subagent's failure is only a tool's result.
                "session.error" if !entry.has("/agentId") => self.failure = Some(fault(data)),
                _ => {}
            }
        }
        self.tell_usage(self.recorded, transcript);
    }

    fn ending(&mut self, answer: &Value, transcript: &mut Transcript) -> Option<Result<(), Fault>> {
        self.tell_usage(usage(answer.at("/result/usage"), "/cachedReadTokens"), transcript);
        match (acp::fault_in(answer), self.doubtful.as_deref()) {
            (Some(fault), _) => Some(Err(fault)),
            (None, Some(text)) if text.starts_with(ERROR) => self.failure.take().map(Err),
            (None, Some(text)) if !self.has_called_model => {
                Some(Err(Fault::prompt_refused(text.trim_start_matches(WARNING))))
            }
            (None, _) => {
                self.release(transcript);
                Some(Ok(()))
            }
        }
    }

    fn give_up_waiting(&mut self, transcript: &mut Transcript) {
        self.release(transcript);
    }
}

fn fault(error: &Value) -> Fault {
    let status =
        error.at("/statusCode").as_u64().map(|status| format!(", status {status}")).unwrap_or_default();
    Fault::from_words(&format!("{} ({}{status})", error.text("/message"), error.text("/errorType")))
}

/// Its count of input includes what was `cached`.
fn usage(counts: &Value, cached: &str) -> Usage {
    let cached_tokens = counts.number(cached);
    let input_tokens = counts.number("/inputTokens").saturating_sub(cached_tokens);
    Usage { input_tokens, cached_tokens, output_tokens: counts.number("/outputTokens") }
}
