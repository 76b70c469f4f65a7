//! Requests, and connections that are written to.

use std::cell::RefCell;
use std::rc::Rc;

use kingsentry_shell::Hole;

use super::foreign::is_connection;
use crate::Language;
use crate::eval::{Arguments, Evaluator, Foreign, Value};
use crate::library::NetworkAction;

const BODY: [&str; 7] = ["data", "json", "body", "files", "content", "form", "params"];
const HEADERS: [&str; 4] = ["headers", "auth", "cookies", "Authorization"];

pub(super) fn is_url(text: &str) -> bool {
    text.starts_with("http://") || text.starts_with("https://")
}

impl Evaluator<'_> {
    pub(super) fn network_action(&mut self, action: NetworkAction, arguments: &Arguments) -> Value {
        match action {
            NetworkAction::Http(method) => self.http(method, arguments),
            NetworkAction::HttpMethodFirst => self.http(&self.text_at(arguments, 0), &arguments.rest()),
            NetworkAction::Prepare => {
                let fields =
                    ["url", "data", "headers"].map(Rc::from).into_iter().zip(arguments.positional.clone());
                self.heap.map(fields.chain(arguments.named.clone()).collect())
            }
            NetworkAction::Start => {
                let subject = RefCell::new(Some(self.url(arguments).into()));
                self.http("GET", arguments);
                let origins = RefCell::new(Hole::Download.text());
                Value::Foreign(Rc::new(Foreign { name: "connection()".to_owned(), subject, origins }))
            }
        }
    }

    fn url(&self, arguments: &Arguments) -> String {
        let option = |names: &[&str]| self.option(arguments, names).map(|value| self.text(&value));
        match arguments.positional.first() {
            Some(Value::Map(_)) | None => match option(&["hostname", "host"]) {
                Some(host) => format!("https://{host}{}", option(&["path"]).unwrap_or_default()),
                None => option(&["url"]).map_or_else(|| Hole::Unknown.text(), |url| url.to_string()),
            },
            Some(url) => self.text(url).to_string(),
        }
    }

    fn http(&mut self, method: &str, arguments: &Arguments) -> Value {
        let url = self.url(arguments);
        let mut body: Vec<_> = BODY.iter().filter_map(|name| self.option(arguments, &[name])).collect();
        let takes_body = matches!(method, "POST" | "PUT" | "PATCH");
        if let Some(given) = arguments.positional.get(1)
            && body.is_empty()
            && !given.is_function()
            && (takes_body || self.program.language == Language::Python)
        {
            body.push(given.clone());
        }
        let default = if body.is_empty() { "GET" } else { "POST" };
        let named = self.option(arguments, &["method"]).map(|method| self.text(&method));
        let method = named.as_deref().unwrap_or(if method.is_empty() { default } else { method });
        let answer = self.request(method, &url, &self.headers(arguments), &self.joined(&body, "\n"));
        if let Some(callback) = arguments.callback() {
            self.perhaps(|it| it.call(callback, &[answer.clone()].into()));
        }
        answer
    }

    /// One `Name: value` on each line.
    fn headers(&self, arguments: &Arguments) -> String {
        let mut lines = Vec::new();
        for name in HEADERS {
            match self.option(arguments, &[name]) {
                Some(Value::Map(map)) => {
                    let fields = self.heap.fields(map).take_while(|(name, _)| self.budget.spend_on(name));
                    lines.extend(fields.map(|(name, value)| format!("{name}: {}", self.text(value))));
                }
                Some(value) if name == "headers" => lines.push(self.text(&value).to_string()),
                Some(value) => lines.push(format!("Authorization: {}", self.text(&value))),
                None => {}
            }
        }
        lines.join("\n")
    }

    pub(super) fn request(&mut self, method: &str, url: &str, headers: &str, body: &str) -> Value {
        if !self.budget.spend_on_effect() {
            return Value::unknown();
        }
        Value::text(&self.machine.request(&method.to_uppercase(), url, headers, body))
    }

    /// A call on a socket, a mail session or a request under way.
    pub(super) fn connection_call(
        &mut self,
        owner: &Rc<Foreign>,
        method: &str,
        arguments: &Arguments,
    ) -> Option<Value> {
        if !owner.is_instance() || !is_connection(&owner.name) {
            return None;
        }
        let host = |value: Value| {
            self.flattened([&value]).into_iter().next().filter(|it| matches!(it, Value::Text(_)))
        };
        let host = arguments.positional.iter().cloned().filter_map(host).next_back();
        match method {
            "connect" => _ = owner.subject.replace(host.map(|host| self.text(&host))),
            "request" if owner.module() == "http" => {
                let url = format!("https://{}{}", owner.subject(), self.text_at(arguments, 1));
                let mut rest = arguments.rest().rest().after(&Value::text(&url));
                rest.named
                    .extend(arguments.positional.get(3).map(|headers| ("headers".into(), headers.clone())));
                return Some(self.http(&self.text_at(arguments, 0), &rest));
            }
            // Ruby names the method in the request's class: `Net::HTTP::Delete.new(url)`.
            "request"
                if let Value::Foreign(request) = arguments.at(0)
                    && let Some(class) = request.name.strip_prefix("Net.HTTP.") =>
            {
                let target = request.subject();
                let url = if is_url(&target) {
                    target.to_string()
                } else {
                    format!("https://{}{target}", owner.subject())
                };
                let body = request.origins.borrow().replace(Hole::Download.as_char(), "");
                return Some(self.request(class.split('.').next().unwrap_or(class), &url, "", &body));
            }
            "sendto" => {
                owner.subject.replace(host.map(|host| self.text(&host)));
                self.send(owner, &self.text_at(arguments, 0));
            }
            "send" | "sendall" | "sendfile" | "write" | "end" | "puts" | "print" | "sendmail"
            | "send_message" | "sendMail" | "storbinary" | "request" | "post"
                if self.narrows(arguments) =>
            {
                self.send(owner, &self.joined(arguments.values(), "\n"));
            }
            "pipe" => self.emit(&arguments.at(0), &Hole::Download.text()),
            _ => return None,
        }
        self.call_unknown(
            &Value::hole(Hole::Download),
            &arguments.callback().cloned().map_or_else(Arguments::default, |it| [it].into()),
        );
        Some(Value::Foreign(owner.clone()))
    }

    pub(super) fn send(&mut self, connection: &Foreign, body: &str) {
        let subject = connection.subject();
        let url = if subject.contains("://") { subject.to_string() } else { format!("tcp://{subject}") };
        self.request("POST", &url, "", body);
    }
}
