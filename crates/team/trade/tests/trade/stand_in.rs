//! One server on loopback that plays all four services. It answers only the exact requests that it was told of.

use std::collections::{HashMap, VecDeque};
use std::future;
use std::sync::{Arc, Mutex, MutexGuard};

use axum::Router;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri};
use reqwest::Url;
use serde_json::{Value, json};
use tokio::net::TcpListener;

#[derive(Debug, Clone)]
pub(crate) enum Reply {
    Says(u16, String),
    Hangs,
}

impl Reply {
    pub(crate) fn json(value: &Value) -> Self {
        Self::Says(200, value.to_string())
    }

    pub(crate) fn page(status: u16) -> Self {
        Self::Says(status, "<html>Try again later</html>".into())
    }

    pub(crate) fn refusal(code: u16, description: &str, parameters: &Value) -> Self {
        let body =
            json!({ "ok": false, "error_code": code, "description": description, "parameters": parameters });
        Self::Says(code, body.to_string())
    }
}

#[derive(Default)]
pub(crate) struct Script {
    /// By path and query.
    pub(crate) replies: HashMap<String, Reply>,
    pub(crate) requests: Vec<String>,
    /// Telegram's next answers. After them it accepts.
    pub(crate) telegram: VecDeque<Reply>,
    /// The fields of every send, and whether it was accepted.
    pub(crate) sends: Vec<(HashMap<String, String>, bool)>,
}

pub(crate) struct StandIn {
    pub(crate) url: String,
    script: Arc<Mutex<Script>>,
}

impl StandIn {
    pub(crate) async fn start() -> Self {
        let (listener, script) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), Arc::default());
        let url = format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(
            axum::serve(listener, Router::new().fallback(answer).with_state(Arc::clone(&script)))
                .into_future(),
        );
        Self { url, script }
    }

    pub(crate) fn script(&self) -> MutexGuard<'_, Script> {
        self.script.lock().unwrap()
    }

    pub(crate) fn will(&self, request: &str, reply: Reply) {
        self.script().replies.insert(request.to_owned(), reply);
    }

    pub(crate) fn asked(&self, part: &str) -> usize {
        self.script().requests.iter().filter(|request| request.contains(part)).count()
    }

    pub(crate) fn accepted(&self) -> Vec<String> {
        self.script()
            .sends
            .iter()
            .filter(|(_, accepted)| *accepted)
            .map(|(send, _)| send["text"].clone())
            .collect()
    }
}

async fn answer(
    State(script): State<Arc<Mutex<Script>>>,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> (StatusCode, String) {
    let reply = script.lock().unwrap().reply(&uri, &headers, &body);
    match reply {
        Reply::Says(status, body) => (StatusCode::from_u16(status).unwrap(), body),
        Reply::Hangs => future::pending().await,
    }
}

impl Script {
    fn reply(&mut self, uri: &Uri, headers: &HeaderMap, body: &[u8]) -> Reply {
        self.requests.push(uri.to_string());
        if uri.path().ends_with("/sendMessage") {
            let form = Url::parse(&format!("form:?{}", String::from_utf8_lossy(body))).unwrap();
            let scripted = self.telegram.pop_front();
            self.sends.push((form.query_pairs().into_owned().collect(), scripted.is_none()));
            return scripted
                .unwrap_or_else(|| Reply::json(&json!({ "ok": true, "result": { "message_id": 1 } })));
        }
        let needed = if uri.path() == "/articles" { "pa-accept-language" } else { "user-agent" };
        let known = self.replies.get(&uri.to_string()).filter(|_| headers.contains_key(needed));
        known.cloned().unwrap_or_else(|| Reply::page(404))
    }
}
