//! Requests to a gateway.

use std::io::{self, BufRead as _, BufReader};
use std::time::Duration;

use anyhow::{Context as _, Result, bail, ensure};
use kingsentry_gateway::Running;
use kingsentry_gateway::api::{Failure, StreamEvent};
use kingsentry_messages::{Language, guard_cli as say};
use kingsentry_pipeline::Home;
use serde::Serialize;
use serde::de::DeserializeOwned;
use ureq::http::{Response, Uri};
use ureq::{Agent, Body};

use super::serve::parse_host;

const PATIENCE: Duration = Duration::from_secs(10);

pub(super) struct Client {
    agent: Agent,
    pub(super) url: String,
    authorization: String,
    language: Language,
}

impl Client {
    pub(super) fn of(running: &Running) -> Self {
        Self::new(running.url(), &running.token)
    }

    /// Our own token goes only to our own gateway, since an agent may run `watch` with any address.
    pub(super) fn find(home: &Home, url: Option<&str>, token: Option<&str>) -> Result<Self> {
        let own = Running::find(home).filter(|running| url.is_none_or(|url| leads_to(url, running)));
        match (own, url, token) {
            (Some(running), _, token) => Ok(Self::new(running.url(), token.unwrap_or(&running.token))),
            (None, Some(url), Some(token)) => {
                ensure!(url.starts_with("http://"), say::not_http(url));
                Ok(Self::new(url.trim_end_matches('/').to_owned(), token))
            }
            (None, Some(url), None) => {
                bail!(say::not_own_gateway(url))
            }
            (None, None, _) => bail!(say::start_gateway()),
        }
    }

    pub(super) fn speaking(self, language: Language) -> Self {
        Self { language, ..self }
    }

    pub(super) fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        Ok(serde_json::from_reader(BufReader::new(self.fetch(path)?.into_reader()))?)
    }

    pub(super) fn post<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> Result<T> {
        let request = self.agent.post(self.url.clone() + path).header("authorization", &self.authorization);
        let response = request
            .header("accept-language", self.language.tag())
            .content_type("application/json")
            .send(serde_json::to_vec(body)?);
        Ok(serde_json::from_reader(self.accept(response)?.into_reader())?)
    }

    /// The events of the stream with their ids, until it ends.
    pub(super) fn events(&self, query: &str) -> Result<impl Iterator<Item = (String, StreamEvent)> + use<>> {
        let lines = BufReader::new(self.fetch(&format!("/report/stream?{query}"))?.into_reader()).lines();
        let mut id = String::new();
        Ok(lines.map_while(io::Result::ok).filter_map(move |line| match line.split_once(": ")? {
            ("id", value) => {
                value.clone_into(&mut id);
                None
            }
            ("data", json) => Some((id.clone(), serde_json::from_str(json).ok()?)),
            _ => None,
        }))
    }

    fn new(url: String, token: &str) -> Self {
        let settings = Agent::config_builder().proxy(None).max_redirects(0).http_status_as_error(false);
        let agent = settings.timeout_connect(Some(PATIENCE)).build().into();
        Self { agent, url, authorization: format!("Bearer {token}"), language: Language::English }
    }

    fn fetch(&self, path: &str) -> Result<Body> {
        self.accept(
            self.agent
                .get(self.url.clone() + path)
                .header("authorization", &self.authorization)
                .header("accept-language", self.language.tag())
                .call(),
        )
    }

    fn accept(&self, response: Result<Response<Body>, ureq::Error>) -> Result<Body> {
        let (head, mut body) = response.with_context(|| say::cannot_reach(&self.url))?.into_parts();
        if head.status.is_success() {
            return Ok(body);
        }
        match serde_json::from_slice(&body.read_to_vec()?) {
            Ok(Failure { error }) => bail!(error),
            Err(_) => bail!(say::answered(&self.url, &head.status)),
        }
    }
}

fn leads_to(url: &str, running: &Running) -> bool {
    url.parse::<Uri>().is_ok_and(|uri| {
        uri.port_u16() == Some(running.address.port())
            && uri.host().map(parse_host) == Some(Ok(running.address.ip()))
    })
}
