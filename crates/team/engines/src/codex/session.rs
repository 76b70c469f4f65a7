//! `codex app-server`: JSON-RPC, with one thread to a process.

use std::collections::VecDeque;
use std::io;
use std::process::Command;

use kingsentry_protocol::FailureCategory;
use serde_json::{Value, json};

use super::decode::{ATTACHED_HOOKS, Decoder};
use super::sandbox;
use crate::adapter::{Dialogue, Request, Start};
use crate::failure::Fault;
use crate::json::Lenient;
use crate::role;
use crate::transcript::Transcript;

/// Requests go one at a time, each with its method for an id.
pub(super) struct AppServer {
    pending: VecDeque<(&'static str, Value)>,
    thread: Option<String>,
    /// Whether `thread/start` carries the instructions.
    is_new: bool,
    decoder: Decoder,
}

pub(super) fn initialize() -> Value {
    json!({ "id": "initialize", "method": "initialize", "params": client() })
}

fn client() -> Value {
    json!({ "clientInfo": { "name": "king-ai", "version": env!("CARGO_PKG_VERSION") } })
}

impl AppServer {
    pub(super) fn launch(start: &Start<'_>, command: &mut Command) -> Self {
        command.arg("app-server");
        let (launch, directory) = (start.launch, start.launch.directory().to_string_lossy());
        // A new thread starts where the process is. If it were told so, Codex would record that folder as
        // trusted in the person's settings.
        let servers = Some(&launch.trusted().mcp_servers).filter(|servers| !servers.is_empty());
        let servers = servers.map(|servers| ("mcp_servers", json!(servers)));
        let thread = json!({
            "cwd": start.resume.map(|_| &directory),
            "config": sandbox::settings(launch).into_iter().chain(servers).collect::<Value>(),
            "model": launch.model(),
            "developerInstructions": launch.role,
        });
        let open = match start.resume {
            Some(id) => ("thread/resume", with(with(thread, "threadId", id), "excludeTurns", true)),
            None => ("thread/start", thread),
        };
        Self {
            pending: [("initialize", client()), ("hooks/list", json!({ "cwds": [directory] })), open].into(),
            thread: None,
            is_new: start.resume.is_none(),
            decoder: Decoder::default(),
        }
    }

    fn send_next(&mut self, transcript: &mut Transcript) {
        if let Some((method, mut params)) = self.pending.pop_front() {
            if let Some(thread) = &self.thread {
                params = with(params, "threadId", thread.as_str());
            }
            transcript.send(&json!({ "id": method, "method": method, "params": params }));
        }
    }

    fn answered(&mut self, method: &str, result: &Value, transcript: &mut Transcript) {
        match method {
            "initialize" => transcript.send(&json!({ "method": "initialized" })),
            "hooks/list" if !guards_tools(result) => return transcript.fail(Fault::guard_is_off()),
            "thread/start" | "thread/resume" => {
                transcript.session(self.thread.insert(result.text("/thread/id").to_owned()));
            }
            "turn/start" => self.decoder.begin(result.text("/turn/id")),
            _ => {}
        }
        self.send_next(transcript);
    }
}

impl Dialogue for AppServer {
    fn is_persistent(&self) -> bool {
        true
    }

    fn ask(
        &mut self,
        Request { prompt, untold }: Request<'_>,
        transcript: &mut Transcript,
    ) -> io::Result<()> {
        if let Some(instructions) = untold.filter(|_| !self.is_new) {
            let content = [json!({ "type": "input_text", "text": role::restated(instructions) })];
            let message = json!({ "type": "message", "role": "developer", "content": content });
            self.pending.push_back(("thread/inject_items", json!({ "items": [message] })));
        }
        let mut input = vec![json!({ "type": "text", "text": prompt.text })];
        let images = prompt.images.iter().map(|image| image.path.to_string_lossy());
        input.extend(images.map(|path| json!({ "type": "localImage", "path": path })));
        let schema = prompt.schema.as_ref().map(crate::Schema::source);
        let turn = json!({ "input": input, "outputSchema": schema });
        self.pending.push_back(("turn/start", turn));
        self.send_next(transcript);
        Ok(())
    }

    fn hear(&mut self, line: &Value, transcript: &mut Transcript) {
        match (line.get("id"), line.text("/method")) {
            (None, method) => {
                let params = line.at("/params");
                if self.thread.as_deref() == Some(params.text("/threadId")) {
                    self.decoder.decode(method, params, transcript);
                } else {
                    self.decoder.decode_subagent(method, params, transcript);
                }
            }
            (Some(id), "") if line.has("/error") => {
                let mut fault = Fault::from_words(line.text("/error/message"));
                if id == "thread/resume" && fault.category == FailureCategory::Unknown {
                    fault.category = FailureCategory::Session;
                }
                transcript.fail(fault);
            }
            (Some(_), "") => self.answered(line.text("/id"), line.at("/result"), transcript),
            // Unanswered, its question would hang the turn.
            (Some(id), _) => {
                let error = json!({ "code": -32601, "message": "Nobody is here to answer." });
                transcript.send(&json!({ "id": id, "error": error }));
            }
        }
    }
}

/// Codex skips a hook that it does not trust without a word.
fn guards_tools(listing: &Value) -> bool {
    listing.list("/data/0/hooks").iter().any(|hook| {
        hook.text("/key").starts_with(ATTACHED_HOOKS)
            && hook.text("/eventName") == "preToolUse"
            && hook.text("/trustStatus") == "trusted"
            && hook.is("/enabled")
    })
}

fn with(mut object: Value, key: &str, value: impl Into<Value>) -> Value {
    object.as_object_mut().map(|members| members.insert(key.to_owned(), value.into()));
    object
}
