//! Calls to the server.

use std::error::Error;
use std::iter;
use std::time::Duration;

use kingsentry_messages::{Message, computer as say};
use kingsentry_notify::http::is_loopback;
use kingsentry_protocol::{
    Attachment, Call, Refusal, TENANT_HEADER, TenantId, Token, VERSION, VERSION_HEADER,
};
use reqwest::redirect::Policy;
use reqwest::{RequestBuilder, Response, StatusCode, Url};
use serde::{Deserialize, Serialize};

use crate::variables;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Above the longest that the server holds a call open.
const CALL_TIMEOUT: Duration = Duration::from_mins(1);
const DOWNLOAD_TIMEOUT: Duration = Duration::from_mins(5);
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

#[derive(Debug, thiserror::Error)]
pub enum AddressError {
    #[error("{}", say::malformed_address())]
    Malformed,
    #[error("{}", say::unencrypted(.0, variables::ALLOW_HTTP))]
    Unencrypted(String),
    #[error("{}", say::no_http(.0))]
    Client(#[from] reqwest::Error),
}

#[derive(Debug, thiserror::Error)]
pub enum CallError {
    #[error("{}", say::unreachable(server, cause))]
    Unreachable { server: String, cause: String },
    #[error("{message}")]
    Refused { status: StatusCode, message: Message },
    /// Such as a proxy's own page.
    #[error("{}", say::stranger(server, status))]
    Stranger { server: String, status: StatusCode },
    #[error("{}", say::unreadable_answer(.0, env!("CARGO_PKG_VERSION")))]
    Unreadable(String),
}

impl CallError {
    pub fn is_temporary(&self) -> bool {
        match self {
            Self::Unreachable { .. } => true,
            Self::Refused { status, .. } | Self::Stranger { status, .. } => {
                status.is_server_error() || *status == StatusCode::TOO_MANY_REQUESTS
            }
            Self::Unreadable(_) => false,
        }
    }

    /// Sending the same again cannot help. Whatever answers in the server's place while it is away,
    /// with whatever status, has no say in that; only a proxy's limit on size has.
    pub(crate) fn is_final(&self) -> bool {
        match self {
            Self::Refused { .. } => !self.is_temporary(),
            Self::Stranger { status, .. } => *status == StatusCode::PAYLOAD_TOO_LARGE,
            Self::Unreachable { .. } | Self::Unreadable(_) => false,
        }
    }

    /// The server has no such turn running.
    pub(crate) fn ends_turn(&self) -> bool {
        self.is_about_caller()
            || matches!(self, Self::Refused { status: StatusCode::CONFLICT | StatusCode::NOT_FOUND, .. })
    }

    /// The token is unknown or revoked.
    pub fn is_unauthorized(&self) -> bool {
        matches!(self, Self::Refused { status: StatusCode::UNAUTHORIZED, .. })
    }

    /// The refusal is about who calls, and says nothing of what was sent.
    pub(crate) fn is_about_caller(&self) -> bool {
        self.is_unauthorized() || matches!(self, Self::Refused { status: StatusCode::UPGRADE_REQUIRED, .. })
    }
}

/// A server and a token for it, as one process leaves them for another.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Login {
    pub server_url: String,
    pub token: Token,
}

impl Login {
    /// Whoever left the login has already accepted its address.
    pub fn client(self) -> Result<Client, AddressError> {
        Ok(Client::new(&self.server_url, true)?.logged_in(self.token, None))
    }
}

#[derive(Debug, Clone)]
pub struct Client {
    http: reqwest::Client,
    /// Without a slash at the end.
    server: String,
    token: Option<Token>,
    tenant: Option<TenantId>,
}

impl Client {
    pub fn new(server: &str, allows_http: bool) -> Result<Self, AddressError> {
        let url = Url::parse(server.trim()).map_err(|_| AddressError::Malformed)?;
        let is_bare = url.username().is_empty() && url.password().is_none() && url.query().is_none();
        if !is_bare || !matches!(url.scheme(), "http" | "https") {
            return Err(AddressError::Malformed);
        }
        let server = url.as_str().trim_end_matches('/').to_owned();
        let (is_encrypted, is_local) = (url.scheme() == "https", is_loopback(&server));
        if !(is_encrypted || is_local || allows_http) {
            return Err(AddressError::Unencrypted(server));
        }
        let http = reqwest::Client::builder()
            .redirect(Policy::none())
            .connect_timeout(CONNECT_TIMEOUT)
            .tls_built_in_root_certs(is_encrypted);
        let http = if is_local { http.no_proxy() } else { http };
        Ok(Self { http: http.build()?, server, token: None, tenant: None })
    }

    #[must_use]
    pub fn logged_in(self, token: Token, tenant: Option<TenantId>) -> Self {
        Self { token: Some(token), tenant, ..self }
    }

    #[must_use]
    pub(crate) fn in_tenant(self, tenant: Option<TenantId>) -> Self {
        Self { tenant, ..self }
    }

    pub fn server(&self) -> &str {
        &self.server
    }

    pub async fn call<C: Call>(&self, call: &C) -> Result<C::Reply, CallError> {
        self.call_within(call, CALL_TIMEOUT).await
    }

    pub async fn call_within<C: Call>(&self, call: &C, limit: Duration) -> Result<C::Reply, CallError> {
        let request = self.http.post(format!("{}{}", self.server, C::PATH)).json(call).timeout(limit);
        let body = self.send(request).await?.bytes().await.map_err(|error| self.unreachable(&error))?;
        serde_json::from_slice(&body).map_err(|_| CallError::Unreadable(self.server.clone()))
    }

    /// Sends `call` again after each temporary failure, until `patience` has run out.
    pub async fn insist<C: Call>(&self, call: &C, patience: Duration) -> Result<C::Reply, CallError> {
        let mut backoff = Backoff::default();
        loop {
            match self.call(call).await {
                Err(error) if error.is_temporary() && backoff.waited < patience => backoff.wait().await,
                outcome => return outcome,
            }
        }
    }

    /// Sends `call` until the server itself has taken or refused it.
    pub(crate) async fn deliver<C: Call>(&self, call: &C) -> Result<C::Reply, CallError> {
        let mut backoff = Backoff::default();
        loop {
            match self.call(call).await {
                Err(error) if !error.is_final() => backoff.wait().await,
                outcome => return outcome,
            }
        }
    }

    /// Stops reading once there is more than the attachment should have.
    pub(crate) async fn download(&self, attachment: &Attachment) -> Result<Vec<u8>, CallError> {
        let request =
            self.http.get(format!("{}{}", self.server, attachment.path())).timeout(DOWNLOAD_TIMEOUT);
        let mut response = self.send(request).await?;
        let mut bytes = Vec::new();
        while bytes.len() <= Attachment::MAX_BYTES
            && let Some(chunk) = response.chunk().await.map_err(|error| self.unreachable(&error))?
        {
            bytes.extend_from_slice(&chunk);
        }
        Ok(bytes)
    }

    async fn send(&self, mut request: RequestBuilder) -> Result<Response, CallError> {
        if let Some(token) = &self.token {
            request = request.bearer_auth(token.reveal());
        }
        if let Some(tenant) = &self.tenant {
            request = request.header(TENANT_HEADER, tenant.as_str());
        }
        let response =
            request.header(VERSION_HEADER, VERSION).send().await.map_err(|error| self.unreachable(&error))?;
        let status = response.status();
        if status == StatusCode::OK {
            return Ok(response);
        }
        Err(match response.json::<Refusal>().await {
            Ok(refusal) => CallError::Refused { status, message: refusal.message() },
            Err(_) => CallError::Stranger { server: self.server.clone(), status },
        })
    }

    fn unreachable(&self, error: &reqwest::Error) -> CallError {
        let causes = iter::successors(Some::<&dyn Error>(error), |&error| error.source());
        CallError::Unreachable {
            server: self.server.clone(),
            cause: causes.last().map(ToString::to_string).unwrap_or_default(),
        }
    }
}

/// Pauses that double, up to a few seconds.
#[derive(Debug, Default)]
pub(crate) struct Backoff {
    pub(crate) waited: Duration,
}

impl Backoff {
    pub(crate) async fn wait(&mut self) {
        let pause = self.waited.clamp(FIRST_PAUSE, LONGEST_PAUSE);
        self.waited += pause;
        tokio::time::sleep(pause).await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_http_stays_on_this_machine_unless_allowed() {
        for local in ["http://127.0.0.1:8787/", "http://[::1]:1", " HTTP://LocalHost:1\r\n"] {
            assert!(Client::new(local, false).is_ok(), "{local}");
        }
        for remote in ["http://team.example", "http://localhost.example", "http://192.0.2.1:8787"] {
            assert!(matches!(Client::new(remote, false), Err(AddressError::Unencrypted(_))), "{remote}");
            assert!(Client::new(remote, true).is_ok());
        }
        for malformed in ["localhost:8787", "http://127.0.0.1@team.example", "file:///tmp"] {
            assert!(matches!(Client::new(malformed, true), Err(AddressError::Malformed)), "{malformed}");
        }
    }
}
