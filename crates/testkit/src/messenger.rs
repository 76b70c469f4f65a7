//! One server on loopback that plays a webhook, Slack, Feishu and Telegram.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tiny_http::{Header, Request, Response, Server};

/// What the addresses have in place of a key.
const KEY: &str = "quincequince";
const PATIENCE: Duration = Duration::from_mins(2);

pub struct Messenger {
    server: Arc<Server>,
    log: Arc<Mutex<Log>>,
}

/// What a service does with a message in place of accepting it.
#[derive(Debug, Clone, Copy)]
pub enum Trouble {
    Fails,
    Hangs,
    Limits,
}

#[derive(Default)]
struct Log {
    troubles: HashMap<String, VecDeque<Trouble>>,
    hanging: Vec<Request>,
    /// The service or Telegram's method, and the fields or the text, of each request that was accepted.
    accepted: Vec<(String, Value)>,
    /// Those that no reader has confirmed.
    updates: Vec<Value>,
    presses: u64,
}

impl Messenger {
    pub const KEY: &str = KEY;
    /// The Telegram user whose private chat [`Self::address`] names.
    pub const USER: u64 = 42;

    pub fn start() -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").expect("a free port"));
        let messenger = Self { server: Arc::clone(&server), log: Arc::default() };
        let log = Arc::clone(&messenger.log);
        thread::spawn(move || {
            for request in server.incoming_requests() {
                log.lock().expect("the log").answer(request);
            }
        });
        messenger
    }

    /// `service` is `webhook`, `slack`, `feishu` or `telegram`.
    pub fn address(&self, service: &str) -> String {
        let path = match service {
            "slack" => format!("services/T1/B1/{KEY}"),
            "feishu" => format!("open-apis/bot/v2/hook/{KEY}#secret={KEY}"),
            "telegram" => format!("bot1:{KEY}/sendMessage?chat_id={}", Self::USER),
            _ => KEY.to_owned(),
        };
        format!("http://{}/{path}", self.server.server_addr())
    }

    pub fn suffer(&self, service: &str, troubles: &[Trouble]) {
        self.log().troubles.entry(service.to_owned()).or_default().extend(troubles);
    }

    /// What `service`, or another of Telegram's methods, has accepted. Each has its `text`.
    pub fn accepted(&self, service: &str) -> Vec<Value> {
        self.log().accepted.iter().filter(|(name, _)| name == service).map(|(_, it)| it.clone()).collect()
    }

    /// Waits for the message with this number, counted from 1.
    pub fn nth(&self, service: &str, number: usize) -> Value {
        self.until(|| self.accepted(service).into_iter().nth(number - 1))
    }

    pub fn wait_until_hanging(&self, count: usize) {
        self.until(|| (self.log().hanging.len() >= count).then_some(()));
    }

    /// Presses a button of a Telegram message, and returns the reply that `user` is shown.
    pub fn press(&self, message: &Value, label: &str, user: u64) -> String {
        let keyboard = message.get("reply_markup").and_then(Value::as_str).expect("the message has buttons");
        let keyboard: Value = serde_json::from_str(keyboard).expect("JSON");
        let mut buttons =
            keyboard.pointer("/inline_keyboard/0").and_then(Value::as_array).into_iter().flatten();
        let button = buttons.find(|button| button["text"] == label).expect("such a button");
        let id = {
            let mut log = self.log();
            log.presses += 1;
            let (id, from) = (log.presses, json!({ "id": user, "first_name": "Mei" }));
            let press = json!({ "id": id.to_string(), "from": from, "data": button["callback_data"] });
            log.updates.push(json!({ "update_id": id, "callback_query": press }));
            json!(id.to_string())
        };
        let reply =
            || self.accepted("answerCallbackQuery").into_iter().find(|it| it["callback_query_id"] == id);
        self.until(|| Some(reply()?.get("text")?.as_str()?.to_owned()))
    }

    fn until<T>(&self, found: impl Fn() -> Option<T>) -> T {
        let start = Instant::now();
        loop {
            if let Some(found) = found() {
                return found;
            }
            assert!(start.elapsed() < PATIENCE, "it did not come; there were {:#?}", self.log().accepted);
            thread::sleep(Duration::from_millis(20));
        }
    }

    fn log(&self) -> MutexGuard<'_, Log> {
        self.log.lock().expect("the log")
    }
}

impl Drop for Messenger {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

impl Log {
    fn answer(&mut self, mut request: Request) {
        let mut body = String::new();
        let _ = request.as_reader().read_to_string(&mut body);
        let json = || serde_json::from_str::<Value>(&body).expect("JSON");
        let form = || form_urlencoded::parse(body.as_bytes()).into_owned().collect::<Value>();
        let (service, fields) = match request.url().split('/').skip(1).collect::<Vec<_>>().as_slice() {
            ["services", ..] => ("slack".to_owned(), json()),
            ["open-apis", ..] => {
                ("feishu".to_owned(), json!({ "text": json().pointer("/content/text"), "body": json() }))
            }
            [_, "sendMessage"] => ("telegram".to_owned(), form()),
            [_, method] => ((*method).to_owned(), form()),
            _ => ("webhook".to_owned(), json!({ "text": body })),
        };
        let (status, reply) = match self.troubles.get_mut(&service).and_then(VecDeque::pop_front) {
            Some(Trouble::Hangs) => return self.hanging.push(request),
            Some(Trouble::Fails) => (500, json!(format!("cannot serve {}", request.url()))),
            Some(Trouble::Limits) => (429, json!("slow down")),
            None if service == "getUpdates" => {
                let offset = fields.get("offset").and_then(|offset| offset.as_str()?.parse().ok());
                self.updates.retain(|update| update["update_id"].as_u64() >= offset);
                (200, json!({ "ok": true, "result": self.updates }))
            }
            None => {
                self.accepted.push((service, fields));
                (200, json!({ "ok": true, "result": { "message_id": self.accepted.len() }, "code": 0 }))
            }
        };
        let mut response = Response::from_string(reply.to_string()).with_status_code(status);
        if status == 429 {
            response.add_header(Header::from_bytes("Retry-After", "1").expect("a header"));
        }
        let _ = request.respond(response);
    }
}
