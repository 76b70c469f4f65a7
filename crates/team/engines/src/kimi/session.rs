//! `kimi acp`: JSON-RPC, with one session to a process.

use std::collections::VecDeque;
use std::io;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use kingsentry_hosts::Host;
use kingsentry_protocol::FailureCategory;
use serde_json::{Value, json};

use super::decode::Decoder;
use super::record::Record;
use crate::adapter::{Dialogue, Request, Start};
use crate::failure::Fault;
use crate::inert;
use crate::json::Lenient;
use crate::role::with_instructions;
use crate::transcript::Transcript;

/// How long its record may lag behind its answer.
const RECORD_LAG: Duration = Duration::from_secs(3);

/// Requests go one at a time, each with its method for an id.
pub(super) struct Acp {
    pending: VecDeque<(&'static str, Value)>,
    settings_folder: PathBuf,
    id: Option<String>,
    decoder: Decoder,
    record: Option<Record>,
    answered_at: Option<Instant>,
}

pub(super) fn request(method: &str, params: &Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": method, "method": method, "params": params })
}

pub(super) fn client() -> Value {
    json!({ "protocolVersion": 1, "clientCapabilities": {} })
}

impl Acp {
    pub(super) fn new(start: &Start<'_>) -> Self {
        let launch = start.launch;
        let (directory, home) = (launch.directory().to_string_lossy(), launch.home.to_string_lossy());
        let servers = launch.trusted().listed_servers(&launch.environment);
        let place = json!({ "cwd": directory, "mcpServers": servers, "additionalDirectories": [home] });
        let mut pending = VecDeque::from([
            ("initialize", client()),
            (if start.resume.is_some() { "session/resume" } else { "session/new" }, place),
            ("session/set_mode", json!({ "modeId": "auto" })),
        ]);
        pending.extend(launch.model().map(|model| ("session/set_model", json!({ "modelId": model }))));
        let settings_folder = Host::KimiCode.folder(&launch.environment.home());
        Self {
            pending,
            settings_folder,
            id: start.resume.map(Into::into),
            decoder: Decoder::default(),
            record: None,
            answered_at: None,
        }
    }

    fn send_next(&mut self, transcript: &mut Transcript) {
        let Some((method, mut params)) = self.pending.pop_front() else { return };
        if let Some((id, members)) = self.id.as_deref().zip(params.as_object_mut()) {
            members.insert("sessionId".into(), id.into());
            if method == "session/prompt" {
                self.record = Some(Record::from_now(&self.settings_folder, id));
            }
        }
        transcript.send(&request(method, &params));
    }

    fn answered(&mut self, method: &str, result: &Value, transcript: &mut Transcript) {
        match method {
            "session/new" => transcript.session(self.id.insert(result.text("/sessionId").to_owned())),
            "session/prompt" => {
                self.answered_at = Some(Instant::now());
                self.poll(transcript);
            }
            _ => {}
        }
        self.send_next(transcript);
    }
}

impl Dialogue for Acp {
    fn is_persistent(&self) -> bool {
        true
    }

    fn ask(
        &mut self,
        Request { prompt, untold }: Request<'_>,
        transcript: &mut Transcript,
    ) -> io::Result<()> {
        // It has no other way in for instructions or a schema.
        let mut text = inert::without_command(&with_instructions(untold, &prompt.text));
        text.extend(
            prompt
                .schema
                .iter()
                .map(|schema| format!("\n\nReply only with JSON that fits this schema: {schema}")),
        );
        let mut blocks = vec![json!({ "type": "text", "text": text })];
        for image in &prompt.images {
            blocks.push(json!({ "type": "image", "mimeType": image.mime, "data": image.base64()? }));
        }
        (self.record, self.answered_at) = (None, None);
        self.pending.push_back(("session/prompt", json!({ "prompt": blocks })));
        self.send_next(transcript);
        Ok(())
    }

    fn hear(&mut self, line: &Value, transcript: &mut Transcript) {
        match (line.get("id"), line.text("/method")) {
            (None, _) if self.record.is_some() => self.decoder.decode(line.at("/params/update"), transcript),
            (None, _) => {}
            (Some(_), "") if line.has("/error") => {
                transcript.fail(Fault::from_words(
                    &[line.text("/error/message"), line.text("/error/data/details")].join("\n"),
                ));
            }
            (Some(_), "") => self.answered(line.text("/id"), line.at("/result"), transcript),
            // Unanswered, its question would hang the turn.
            (Some(id), _) => {
                let result = json!({ "outcome": { "outcome": "cancelled" } });
                transcript.send(&json!({ "jsonrpc": "2.0", "id": id, "result": result }));
            }
        }
    }

    fn interruption(&self) -> Option<Value> {
        let cancel =
            json!({ "jsonrpc": "2.0", "method": "session/cancel", "params": { "sessionId": self.id } });
        self.record.is_some().then_some(cancel)
    }

    /// The answer to a prompt is the same for a reply, a failure and a refusal. The record tells which.
    fn poll(&mut self, transcript: &mut Transcript) {
        let Some(record) = &mut self.record else { return };
        record.catch_up(transcript);
        let Some(answered_at) = self.answered_at else { return };
        match record.ending.take() {
            Some(ending) => transcript.ending = Some(ending),
            None if answered_at.elapsed() < RECORD_LAG => {}
            None if transcript.text.is_empty() => {
                transcript.fail(Fault::new(
                    FailureCategory::Guard,
                    "It gave no reply. The message may have been refused.",
                ));
            }
            None => transcript.finish(),
        }
    }
}
