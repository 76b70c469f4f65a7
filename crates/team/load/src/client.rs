//! Someone with a token, who sends again as the protocol allows.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Context as _, Result, bail};
use kingsentry_protocol::{Attachment, AttachmentId, Call, Token, VERSION, VERSION_HEADER};
use reqwest::{Method, RequestBuilder, Response, StatusCode};
use tokio::time::{sleep, timeout};

/// For anything that should happen at once, on a machine that is crowded and whose database restarts.
pub(crate) const PATIENCE: Duration = Duration::from_mins(3);
pub(crate) const PAUSE: Duration = Duration::from_millis(200);

#[derive(Clone)]
pub(crate) struct Client {
    http: reqwest::Client,
    server: SocketAddr,
    token: Token,
}

impl Client {
    /// With connections of its own.
    pub(crate) fn new(server: SocketAddr, token: Token) -> Result<Self> {
        let http = reqwest::Client::builder().no_proxy().tls_built_in_root_certs(false).build()?;
        Ok(Self { http, server, token })
    }

    pub(crate) fn with(&self, token: Token) -> Result<Self> {
        Self::new(self.server, token)
    }

    pub(crate) fn at(&self, server: SocketAddr) -> Self {
        Self { server, ..self.clone() }
    }

    pub(crate) fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.http.request(method, format!("http://{}{path}", self.server));
        request.bearer_auth(self.token.reveal()).header(VERSION_HEADER, VERSION)
    }

    pub(crate) fn post<C: Call>(&self, call: &C) -> RequestBuilder {
        self.request(Method::POST, C::PATH).json(call)
    }

    pub(crate) async fn call<C: Call>(&self, call: &C) -> Result<C::Reply> {
        Ok(serde_json::from_slice(&insist(|| self.post(call)).await.context(C::PATH)?)?)
    }

    pub(crate) async fn upload(&self, id: &AttachmentId, content: &str) -> Result<Attachment> {
        let query = [("id", id.as_str()), ("name", "notes.txt")];
        let upload = || self.request(Method::POST, "/api/attachments").query(&query).body(content.to_owned());
        Ok(serde_json::from_slice(&insist(upload).await.context("an upload")?)?)
    }

    pub(crate) async fn download(&self, attachment: &Attachment) -> Result<Vec<u8>> {
        insist(|| self.request(Method::GET, &attachment.path())).await.context("a download")
    }
}

/// `None` if the connection broke, or the server asks for another try. Status 500 is an error.
pub(crate) async fn attempt(request: RequestBuilder) -> Result<Option<Response>> {
    let Ok(response) = request.send().await else { return Ok(None) };
    match response.status() {
        StatusCode::OK => Ok(Some(response)),
        StatusCode::SERVICE_UNAVAILABLE => Ok(None),
        status => bail!("{status}: {}", response.text().await.unwrap_or_default()),
    }
}

async fn insist(request: impl Fn() -> RequestBuilder) -> Result<Vec<u8>> {
    let until_answered = async {
        loop {
            if let Some(response) = attempt(request()).await?
                && let Ok(body) = response.bytes().await
            {
                return Ok(body.into());
            }
            sleep(PAUSE).await;
        }
    };
    timeout(PATIENCE, until_answered).await.context("no server answered")?
}
