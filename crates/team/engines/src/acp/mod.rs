//! The Agent Client Protocol: JSON-RPC, with one session to a process.
//!
//! The protocol has no words for a retry, for the usage of one request or for the cause of a failure.
//! Each engine therefore also has a [`Record`] of its own, which its [`Agent`] reads.

mod record;
mod updates;

use std::collections::VecDeque;
use std::io;
use std::time::{Duration, Instant};

use kingsentry_messages::turn as say;
use kingsentry_protocol::FailureCategory;
use serde_json::{Value, json};

pub(crate) use self::record::Record;
use self::updates::Updates;
use crate::adapter::{Dialogue, LoginProbe, Request, Start};
use crate::failure::Fault;
use crate::inert;
use crate::json::Lenient;
use crate::role::with_instructions;
use crate::transcript::Transcript;

const PROMPT: &str = "session/prompt";
/// How long a record may lag behind the answer to a prompt.
const RECORD_LAG: Duration = Duration::from_secs(3);

/// What differs between the engines that speak the protocol.
pub(crate) trait Agent: Send + 'static {
    /// The method that opens an earlier session.
    const RESUME: &'static str = "session/resume";
    /// The mode in which it asks for no permission, if that takes a mode.
    const MODE: Option<&'static str> = None;
    /// Whether it has no way to stop asking for permission, so that each request has to be granted.
    const ALWAYS_ASKS: bool = false;

    /// Called just before the prompt is sent.
    fn begin_turn(&mut self, session: &str);

    /// Sees each update first, and returns false to keep it out of the transcript.
    fn admits(&mut self, _update: &Value, _transcript: &mut Transcript) -> bool {
        true
    }

    /// The name of the tool, from the update that announces its call.
    fn tool(announcement: &Value) -> &str {
        announcement.text("/title")
    }

    /// Whether a call's arguments have all arrived.
    fn has_arguments(update: &Value) -> bool {
        update.has("/rawInput")
    }

    /// The id by which the engine's hooks know a call.
    fn call_id(id: &str) -> &str {
        id
    }

    /// Reads on in the record.
    fn catch_up(&mut self, transcript: &mut Transcript);

    /// How the turn ended, given the answer to its prompt. `None` waits for the record.
    fn ending(&mut self, answer: &Value, transcript: &mut Transcript) -> Option<Result<(), Fault>>;

    /// Called once the record is overdue, just before the answer alone decides.
    fn give_up_waiting(&mut self, _transcript: &mut Transcript) {}
}

/// Requests go one at a time, each with its method for an id.
pub(crate) struct Acp<A> {
    agent: A,
    pending: VecDeque<(&'static str, Value)>,
    id: Option<String>,
    /// `None` until the turn's prompt is sent. An engine may replay the whole session before that.
    updates: Option<Updates>,
    answer: Option<(Value, Instant)>,
}

/// Starts the engine's server with `arguments`, and asks it to `authenticate`.
pub(crate) fn login_probe(arguments: &'static [&'static str], method: &str) -> LoginProbe {
    LoginProbe {
        arguments,
        input: vec![
            request("initialize", &client()),
            request("authenticate", &json!({ "methodId": method })),
        ],
        verdict: |line| {
            let line: Value = serde_json::from_str(line).ok()?;
            (line.text("/id") == "authenticate").then(|| !line.has("/error"))
        },
    }
}

/// The fault in an answer that is an error.
pub(crate) fn fault_in(answer: &Value) -> Option<Fault> {
    let words = || [answer.text("/error/message"), answer.text("/error/data/details")].join("\n");
    answer.has("/error").then(|| Fault::from_words(&words()))
}

pub(crate) fn no_reply() -> Fault {
    Fault::new(FailureCategory::Guard, &say::no_reply())
}

fn request(method: &str, params: &Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": method, "method": method, "params": params })
}

fn client() -> Value {
    json!({ "protocolVersion": 1, "clientCapabilities": {} })
}

impl<A: Agent> Acp<A> {
    pub(crate) fn new(agent: A, start: &Start<'_>) -> Self {
        let launch = start.launch;
        let (directory, home) = (launch.directory().to_string_lossy(), launch.home.to_string_lossy());
        let servers = launch.trusted().listed_servers(&launch.environment);
        let place = json!({ "cwd": directory, "mcpServers": servers, "additionalDirectories": [home] });
        let open = if start.resume.is_some() { A::RESUME } else { "session/new" };
        let mut pending = VecDeque::from([("initialize", client()), (open, place)]);
        pending.extend(A::MODE.map(|mode| ("session/set_mode", json!({ "modeId": mode }))));
        pending.extend(launch.model().map(|model| ("session/set_model", json!({ "modelId": model }))));
        Self { agent, pending, id: start.resume.map(Into::into), updates: None, answer: None }
    }

    fn send_next(&mut self, transcript: &mut Transcript) {
        let Some((method, mut params)) = self.pending.pop_front() else { return };
        if let Some((id, members)) = self.id.as_deref().zip(params.as_object_mut()) {
            members.insert("sessionId".into(), id.into());
            if method == PROMPT {
                self.agent.begin_turn(id);
                self.updates = Some(Updates::default());
            }
        }
        transcript.send(&request(method, &params));
    }

    fn answered(&mut self, answer: &Value, transcript: &mut Transcript) {
        match (answer.text("/id"), fault_in(answer)) {
            (PROMPT, _) => {
                self.answer = Some((answer.clone(), Instant::now()));
                self.poll(transcript);
            }
            // Each engine words a lost or damaged session in its own way.
            (method, Some(fault)) if method == A::RESUME && fault.category == FailureCategory::Unknown => {
                transcript.fail(Fault::new(FailureCategory::Session, &fault.detail));
            }
            (_, Some(fault)) => transcript.fail(fault),
            (method, None) => {
                if method == "session/new" {
                    transcript.session(self.id.insert(answer.text("/result/sessionId").to_owned()));
                }
                self.send_next(transcript);
            }
        }
    }
}

impl<A: Agent> Dialogue for Acp<A> {
    fn is_persistent(&self) -> bool {
        true
    }

    fn ask(
        &mut self,
        Request { prompt, untold }: Request<'_>,
        transcript: &mut Transcript,
    ) -> io::Result<()> {
        // The protocol has no other way in for instructions or a schema.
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
        (self.updates, self.answer) = (None, None);
        self.pending.push_back((PROMPT, json!({ "prompt": blocks })));
        self.send_next(transcript);
        Ok(())
    }

    fn hear(&mut self, line: &Value, transcript: &mut Transcript) {
        match (line.get("id"), line.text("/method")) {
            (None, _) => {
                let update = line.at("/params/update");
                if let Some(updates) = &mut self.updates
                    && self.agent.admits(update, transcript)
                {
                    updates.decode::<A>(update, transcript);
                }
            }
            (Some(_), "") => self.answered(line, transcript),
            // Unanswered, its question would hang the turn.
            (Some(id), _) => {
                let mut options = line.list("/params/options").iter();
                let outcome =
                    match options.find(|option| A::ALWAYS_ASKS && option.text("/kind") == "allow_once") {
                        Some(option) => json!({ "outcome": "selected", "optionId": option.at("/optionId") }),
                        None => json!({ "outcome": "cancelled" }),
                    };
                transcript.send(&json!({ "jsonrpc": "2.0", "id": id, "result": { "outcome": outcome } }));
            }
        }
    }

    fn interruption(&self) -> Option<Value> {
        let cancel =
            json!({ "jsonrpc": "2.0", "method": "session/cancel", "params": { "sessionId": self.id } });
        self.updates.is_some().then_some(cancel)
    }

    fn poll(&mut self, transcript: &mut Transcript) {
        if self.updates.is_none() {
            return;
        }
        self.agent.catch_up(transcript);
        let Some((answer, answered_at)) = &self.answer else { return };
        match self.agent.ending(answer, transcript) {
            Some(Ok(())) => transcript.finish(),
            Some(Err(fault)) => transcript.fail(fault),
            None if answered_at.elapsed() < RECORD_LAG => {}
            None => {
                self.agent.give_up_waiting(transcript);
                match fault_in(answer).or_else(|| transcript.text.is_empty().then(no_reply)) {
                    Some(fault) => transcript.fail(fault),
                    None => transcript.finish(),
                }
            }
        }
    }
}
