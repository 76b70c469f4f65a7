//! Someone with a token.

use kingsentry_protocol::{Call, Refusal, Token, VERSION, VERSION_HEADER};
use kingsentry_server::api::Changes;
use reqwest::{Method, RequestBuilder, Response};
use serde::de::DeserializeOwned;

#[derive(Clone)]
pub(crate) struct Client {
    http: reqwest::Client,
    pub(crate) url: String,
    pub(crate) token: Token,
}

/// A status, and its cause.
pub(crate) type Refused = (u16, String);

impl Client {
    pub(crate) fn new(url: String, token: Token) -> Self {
        let http = reqwest::Client::builder().no_proxy().tls_built_in_root_certs(false).build().unwrap();
        Self { http, url, token }
    }

    pub(crate) fn with(&self, token: &Token) -> Self {
        Self { token: token.clone(), ..self.clone() }
    }

    pub(crate) fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{}{path}", self.url)).bearer_auth(self.token.reveal())
    }

    pub(crate) async fn attempt<C: Call>(&self, call: C) -> Result<C::Reply, Refused> {
        outcome(self.request(Method::POST, C::PATH).header(VERSION_HEADER, VERSION).json(&call)).await
    }

    pub(crate) async fn call<C: Call>(&self, call: C) -> C::Reply {
        self.attempt(call).await.unwrap_or_else(|refused| panic!("{}: {refused:?}", C::PATH))
    }

    pub(crate) async fn refused<C: Call>(&self, call: C) -> Refused {
        self.attempt(call).await.err().unwrap_or_else(|| panic!("{} was not refused", C::PATH))
    }

    pub(crate) async fn stream(&self, cursor: u64) -> Stream {
        let response =
            self.request(Method::GET, &format!("/api/stream?cursor={cursor}")).send().await.unwrap();
        Stream { response: response.error_for_status().unwrap(), unread: Vec::new() }
    }
}

pub(crate) async fn outcome<T: DeserializeOwned>(request: RequestBuilder) -> Result<T, Refused> {
    let response = request.send().await.unwrap();
    match response.status().as_u16() {
        200 => Ok(response.json().await.unwrap()),
        status => Err((status, response.json::<Refusal>().await.unwrap().error)),
    }
}

pub(crate) struct Stream {
    response: Response,
    unread: Vec<u8>,
}

impl Stream {
    /// `None` once the server has ended it.
    pub(crate) async fn next(&mut self) -> Option<Changes> {
        loop {
            while let Some(end) = self.unread.iter().position(|byte| *byte == b'\n') {
                let line: Vec<_> = self.unread.drain(..=end).collect();
                if let Some(data) = line.strip_prefix(b"data:") {
                    return Some(serde_json::from_slice(data).unwrap());
                }
            }
            self.unread.extend(self.response.chunk().await.unwrap()?);
        }
    }
}
