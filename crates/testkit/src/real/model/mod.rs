//! A language model that says what a test tells it to, and remembers what it was sent.

mod anthropic;
mod gemini;
mod openai_chat;
mod openai_responses;
mod outage;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;

pub use outage::Outage;
use serde_json::Value;
use tiny_http::{Header, Response, Server};

const APIS: &[&dyn Api] =
    &[&anthropic::Anthropic, &gemini::Gemini, &openai_chat::OpenAiChat, &openai_responses::OpenAiResponses];

/// One step of a script.
#[derive(Debug, Clone)]
pub enum Reply {
    Say(String),
    UseTool { name: &'static str, arguments: Value },
}

/// One vendor's way of talking to a model.
trait Api {
    fn serves(&self, path: &str) -> bool;

    /// False for a CLI's side requests, such as for a title, which must not use up the script.
    fn offers_tools(&self, request: &Value) -> bool {
        items(&request["tools"]).next().is_some()
    }

    /// What tools have returned so far in the request's conversation.
    fn tool_results(&self, request: &Value) -> Vec<String>;

    /// `reply` as a `text/event-stream` body. No two replies have the same `number`.
    fn stream(&self, reply: &Reply, number: usize) -> String;
}

type Improviser = Box<dyn FnMut(&Value) -> Reply + Send>;

#[derive(Default)]
struct Memory {
    script: VecDeque<Reply>,
    improviser: Option<Improviser>,
    requests: Vec<Value>,
    tools: Vec<String>,
    tool_results: Vec<String>,
    outage: Option<Outage>,
    unanswered: Vec<tiny_http::Request>,
}

/// Listens on loopback until dropped. When its script is used up, it says "Done."
pub struct Model {
    server: Arc<Server>,
    memory: Arc<Mutex<Memory>>,
}

impl Model {
    pub fn start() -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").expect("loopback has a free port"));
        let model = Self { server: Arc::clone(&server), memory: Arc::default() };
        let memory = Arc::clone(&model.memory);
        thread::spawn(move || server.incoming_requests().for_each(|request| serve(request, &memory)));
        model
    }

    /// Such as `http://127.0.0.1:40000`.
    pub fn url(&self) -> String {
        format!("http://{}", self.server.server_addr())
    }

    /// Adds to the script.
    pub fn will(&self, reply: Reply) {
        lock(&self.memory).script.push_back(reply);
    }

    /// Once the script is used up, `answer` makes each reply from its request.
    pub fn improvise(&self, answer: impl FnMut(&Value) -> Reply + Send + 'static) {
        lock(&self.memory).improviser = Some(Box::new(answer));
    }

    /// Begins an outage, or with `None` ends it. The script waits meanwhile.
    pub fn suffer(&self, outage: Option<Outage>) {
        lock(&self.memory).outage = outage;
    }

    /// The body of every request so far.
    pub fn requests(&self) -> Vec<Value> {
        lock(&self.memory).requests.clone()
    }

    /// Whether `text` is anywhere in any request.
    pub fn received(&self, text: &str) -> bool {
        lock(&self.memory).requests.iter().any(|request| holds(request, text))
    }

    /// The names of the tools that the latest turn's request offered.
    pub fn tools(&self) -> Vec<String> {
        lock(&self.memory).tools.clone()
    }

    /// What tools returned, as the latest turn's request had it.
    pub fn tool_results(&self) -> Vec<String> {
        lock(&self.memory).tool_results.clone()
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

impl Memory {
    /// Records every request, so that nothing reaches the model unseen, and answers those it can.
    fn answer(&mut self, path: &str, request: Value) -> Option<String> {
        let stream = APIS.iter().find(|api| api.serves(path)).map(|api| {
            let mut reply = None;
            if api.offers_tools(&request) {
                self.tools = request.get("tools").into_iter().flat_map(items).flat_map(tool_names).collect();
                self.tool_results = api.tool_results(&request);
                reply = self
                    .script
                    .pop_front()
                    .or_else(|| self.improviser.as_mut().map(|answer| answer(&request)));
            }
            api.stream(&reply.unwrap_or_else(|| Reply::Say("Done.".into())), self.requests.len())
        });
        self.requests.push(request);
        stream
    }
}

fn serve(mut request: tiny_http::Request, memory: &Mutex<Memory>) {
    let body = serde_json::from_reader(request.as_reader()).unwrap_or(Value::Null);
    let outage = lock(memory).outage;
    if let Some(outage) = outage {
        lock(memory).requests.push(body);
        let unanswered = outage.meet(request);
        return lock(memory).unanswered.extend(unanswered);
    }
    let path = request.url().split('?').next().unwrap_or_default();
    let response = match lock(memory).answer(path, body) {
        Some(stream) => Response::from_string(stream)
            .with_header(Header::from_bytes("Content-Type", "text/event-stream").expect("it is ASCII")),
        None => Response::from_string("the scripted model has no such API").with_status_code(404),
    };
    // A CLI that was ended in mid-request is no fault of the model's.
    request.respond(response).ok();
}

fn lock(memory: &Mutex<Memory>) -> MutexGuard<'_, Memory> {
    memory.lock().expect("nothing panics while it holds the memory")
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// One entry in a request's tools, in any vendor's form. It may be a group, or a tool of the vendor's own.
fn tool_names(tool: &Value) -> Vec<String> {
    let members: Vec<_> = items(&tool["functionDeclarations"]).chain(items(&tool["tools"])).collect();
    if !members.is_empty() {
        return members.into_iter().flat_map(tool_names).collect();
    }
    let name =
        ["/function/name", "/name", "/type"].into_iter().find_map(|place| tool.pointer(place)?.as_str());
    vec![name.map_or_else(|| tool.to_string(), str::to_owned)]
}

/// A string, or the text in a list of parts.
fn text_of(content: &Value) -> String {
    content.as_str().into_iter().chain(items(content).filter_map(|part| part["text"].as_str())).collect()
}

/// Server-sent events, each named after its `type`.
fn events(events: &[Value]) -> String {
    let event = |data: &Value| format!("event: {}\ndata: {data}\n\n", text_of(&data["type"]));
    events.iter().map(event).collect()
}

fn holds(value: &Value, text: &str) -> bool {
    match value {
        Value::String(string) => string.contains(text),
        Value::Array(items) => items.iter().any(|item| holds(item, text)),
        Value::Object(fields) => fields.values().any(|field| holds(field, text)),
        Value::Null | Value::Bool(_) | Value::Number(_) => false,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_turn_uses_up_the_script_but_every_request_is_recorded() {
        let mut memory = Memory { script: [Reply::Say("Scripted.".into())].into(), ..Memory::default() };
        let turn = json!({ "tools": [{}], "messages": [{ "role": "tool", "content": "a result" }] });

        assert_eq!(memory.answer("/v1/other", json!(["a \"leak\""])), None);
        assert!(memory.answer("/v1/chat/completions", json!({})).unwrap().contains("Done."));
        assert!(memory.answer("/v1/chat/completions", turn).unwrap().contains("Scripted."));

        assert!(holds(&memory.requests[0], "\"leak\""));
        assert_eq!(memory.tool_results, ["a result"]);
    }
}
