//! OpenCode, over the Agent Client Protocol.
//!
//! There it tells only the usage of a turn's last request, and nothing of its retries. A plug-in of ours
//! keeps a record of both.

use std::fs::OpenOptions;
use std::io::{self, Write as _};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use jiff::Timestamp;
use kingsentry_hosts::Host;
use kingsentry_protocol::{FailureCategory, Usage};
use serde_json::{Value, json};
use uuid::Uuid;

use crate::acp::{self, Acp, Agent, Record};
use crate::adapter::{Adapter, Dialogue, LoginProbe, Start};
use crate::deny_rules::OF_OPENCODE;
use crate::failure::Fault;
use crate::json::Lenient;
use crate::transcript::Transcript;
use crate::{project_code, settings_file};

const PLUGIN: &str = include_str!("team.ts");
/// Left to itself, it would go on trying.
const MAX_ATTEMPTS: u64 = 3;

pub(crate) struct OpenCode;

impl Adapter for OpenCode {
    fn host(&self) -> Host {
        Host::OpenCode
    }

    fn can_change_directory(&self) -> bool {
        false
    }

    fn login_command(&self) -> &'static str {
        "opencode auth login"
    }

    /// It lists the models that it can use, each as `PROVIDER/MODEL`. Some need no login.
    fn login_probe(&self) -> LoginProbe {
        LoginProbe {
            arguments: &["models"],
            input: Vec::new(),
            verdict: |line| line.contains('/').then_some(true),
        }
    }

    /// `models` exits with a lock held there, for which the next start would wait a minute.
    fn probe_state_variable(&self) -> Option<&'static str> {
        Some("XDG_STATE_HOME")
    }

    fn launch(&self, start: &Start<'_>, command: &mut Command) -> Result<Box<dyn Dialogue>, Fault> {
        project_code::refuse(start.launch, plugin_in)?;
        let record = start.folder.join("record.jsonl");
        extend_plugin(start, &record)?;
        command.arg("acp").env("OPENCODE_DISABLE_AUTOUPDATE", "1");
        // It would run a project's tools and servers without asking for trust.
        command.env("OPENCODE_DISABLE_PROJECT_CONFIG", "1");
        // It also serves HTTP on loopback, through which any local program could run commands.
        command.env("OPENCODE_SERVER_PASSWORD", Uuid::new_v4().to_string());
        let agent = OpenCodeAgent { record: Record::from_now(record), ..OpenCodeAgent::default() };
        Ok(Box::new(Acp::new(agent, start)))
    }
}

/// It loads these even when it is told to leave a project's settings alone.
fn plugin_in(folder: &Path) -> Option<PathBuf> {
    let file_in = |name| project_code::file_in(&folder.join(name), &["js", "ts"]);
    let names_one = |file: &PathBuf| {
        settings_file::read(file)
            .is_ok_and(|settings| ["/plugin", "/plugins"].iter().any(|key| !settings.list(key).is_empty()))
    };
    let file = [".opencode/plugin", ".opencode/plugins"].into_iter().find_map(file_in);
    file.or_else(|| OF_OPENCODE.into_iter().map(|name| folder.join(name)).find(names_one))
}

fn extend_plugin(start: &Start<'_>, record: &Path) -> io::Result<()> {
    let (file, _) = start.attachment.and_then(|guard| guard.files.first()).ok_or(io::ErrorKind::NotFound)?;
    let denied = start.launch.deny_rules().filter_map(|rule| rule.strip_suffix(')')?.split_once('('));
    let settings = json!({ "record": record.to_string_lossy(), "denied": denied.collect::<Vec<_>>() });
    let source = PLUGIN.lines().filter(|line| !line.starts_with("declare const TEAM")).collect::<Vec<_>>();
    writeln!(OpenOptions::new().append(true).open(file)?, "const TEAM = {settings};\n{}", source.join("\n"))
}

#[derive(Default)]
struct OpenCodeAgent {
    record: Record,
    session: String,
    /// Of this turn: `busy`, `retry` or `idle`, and empty until it has begun.
    status: String,
    failure: Option<Fault>,
}

impl OpenCodeAgent {
    fn entry(&mut self, entry: &Value, transcript: &mut Transcript) {
        let (step, status) = (entry.at("/part"), entry.at("/status"));
        // A subagent's requests cost as much as any.
        if !step.is_null() {
            let count = |pointer| step.at("/tokens").number(pointer);
            transcript.used(Usage {
                input_tokens: count("/input").saturating_add(count("/cache/write")),
                cached_tokens: count("/cache/read"),
                output_tokens: count("/output").saturating_add(count("/reasoning")),
            });
            transcript.cost(step.at("/cost").as_f64().unwrap_or_default());
        } else if status.text("/type") == "retry" {
            retry(status, transcript);
        } else if entry.text("/sessionID") != self.session {
            // A subagent's failure is only a tool's result.
        } else if entry.has("/error") {
            self.failure = Some(fault(entry.at("/error")));
        } else if !self.status.is_empty() || status.text("/type") == "busy" {
            status.text("/type").clone_into(&mut self.status);
            transcript.news.is_calling_model = true;
        }
    }
}

impl Agent for OpenCodeAgent {
    const ALWAYS_ASKS: bool = true;

    fn begin_turn(&mut self, session: &str) {
        (self.session, self.status, self.failure) = (session.to_owned(), String::new(), None);
    }

    fn has_arguments(update: &Value) -> bool {
        update.text("/status") == "in_progress"
    }

    fn catch_up(&mut self, transcript: &mut Transcript) {
        self.record.news().iter().for_each(|entry| self.entry(entry, transcript));
    }

    fn ending(&mut self, answer: &Value, _transcript: &mut Transcript) -> Option<Result<(), Fault>> {
        match (acp::fault_in(answer), self.status.as_str()) {
            // A plug-in that refuses a prompt is a "service failure" to it.
            (Some(_), "") => Some(Err(self.failure.take().unwrap_or_else(acp::no_reply))),
            (Some(fault), "idle") => Some(Err(self.failure.take().unwrap_or(fault))),
            (None, "idle") => Some(Ok(())),
            _ => None,
        }
    }
}

fn fault(error: &Value) -> Fault {
    let status = error.at("/data/statusCode").as_u64().map(|status| format!(", status {status}"));
    let words =
        format!("{} ({}{})", error.text("/data/message"), error.text("/name"), status.unwrap_or_default());
    match error.text("/name") {
        "ContextOverflowError" => Fault::new(FailureCategory::Context, &words),
        "ProviderAuthError" => Fault::new(FailureCategory::Auth, &words),
        _ => Fault::from_words(&words),
    }
}

/// It gives the provider's words without their status, and tries again only what may pass.
fn retry(status: &Value, transcript: &mut Transcript) {
    let fault = match Fault::from_words(status.text("/message")) {
        Fault { category: FailureCategory::Unknown, detail, .. } => {
            Fault::new(FailureCategory::RateLimit, &detail)
        }
        known => known,
    };
    let next = status.at("/next").as_i64().and_then(|next| Timestamp::from_millisecond(next).ok());
    let delay = next.and_then(|next| Duration::try_from(next.duration_since(Timestamp::now())).ok());
    transcript.retrying(fault.clone(), delay);
    if status.number("/attempt") >= MAX_ATTEMPTS || fault.category == FailureCategory::Quota {
        transcript.fail(fault);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_record_has_a_subagents_cost_and_a_wait_that_is_too_long() {
        let lines = r#"
            {"sessionID":"child","part":{"cost":0.002,"tokens":{"input":5,"output":2,"reasoning":1,"cache":{"read":9,"write":3}}}}
            {"sessionID":"own","status":{"type":"retry","attempt":1,"message":"Slow down.","next":99999999999999}}"#;
        let mut agent = OpenCodeAgent::default();
        agent.begin_turn("own");
        let told = Transcript::replay(lines, |line, transcript| agent.entry(line, transcript));
        assert_eq!(told, ["used 8 + 9 cached + 3", "Cost { micro_usd: 2000 }", "RateLimit"]);
    }
}
