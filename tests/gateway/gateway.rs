//! A gateway on a free port, and requests to it.

use std::io::{BufRead as _, BufReader, Lines, Write as _};
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use ureq::{Agent, BodyReader};

use crate::rig::{Rig, refusal, start};

/// Dropping it is `kill -9`.
pub(crate) struct Gateway {
    process: Child,
    pub(crate) url: String,
    pub(crate) token: String,
}

pub(crate) struct Stream(Lines<BufReader<BodyReader<'static>>>);

/// A hook that has been given its call, and may not have answered yet.
pub(crate) struct Call(pub(crate) Child);

impl Gateway {
    pub(crate) fn start(rig: &Rig) -> Self {
        Self::of(&mut rig.command(&["gateway", "--port", "0"]))
    }

    pub(crate) fn of(command: &mut Command) -> Self {
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(process.stdout.take().unwrap()).lines();
        let (url, token) = lines.find_map(|line| login_link(&line.unwrap())).unwrap();
        Self { process, url, token }
    }

    pub(crate) fn get(&self, path: &str) -> Value {
        let (status, body) = self.send("GET", path, &[], "");
        assert_eq!(status, 200, "{path}: {body}");
        serde_json::from_str(&body).unwrap()
    }

    pub(crate) fn post(&self, path: &str, body: &Value) -> (u16, Value) {
        let (status, body) = self.send("POST", path, &[], &body.to_string());
        (status, serde_json::from_str(&body).unwrap())
    }

    /// With the token, unless `headers` has another.
    pub(crate) fn send(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: &str,
    ) -> (u16, String) {
        let mut request = ureq::http::Request::builder().method(method).uri(self.url.clone() + path);
        for (name, value) in headers {
            request = request.header(*name, *value);
        }
        if headers.iter().all(|(name, _)| *name != "authorization") {
            request = request.header("authorization", format!("Bearer {}", self.token));
        }
        let mut response = agent().run(request.body(body).unwrap()).unwrap();
        (response.status().as_u16(), response.body_mut().read_to_string().unwrap())
    }

    pub(crate) fn stream(&self, query: &str) -> Stream {
        let response = agent().get(format!("{}/report/stream?token={}&{query}", self.url, self.token)).call();
        let mut lines = BufReader::new(response.unwrap().into_body().into_reader()).lines();
        assert_eq!(lines.next().unwrap().unwrap(), ": connected");
        Stream(lines)
    }
}

impl Drop for Gateway {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

impl Stream {
    /// The next event, with its id as a member.
    pub(crate) fn next(&mut self) -> Value {
        let mut field = |name: &str| {
            let mut lines = self.0.by_ref().map(Result::unwrap);
            lines.find_map(|line| line.strip_prefix(name).map(str::to_owned)).unwrap()
        };
        let (id, name) = (field("id: "), field("event: "));
        let mut event: Value = serde_json::from_str(&field("data: ")).unwrap();
        assert_eq!(event["type"], name);
        event["id"] = id.parse::<i64>().unwrap().into();
        event
    }

    pub(crate) fn next_of(&mut self, kind: &str) -> Value {
        std::iter::repeat_with(|| self.next()).find(|event| event["type"] == kind).unwrap()
    }
}

impl Call {
    pub(crate) fn begin(hook: &mut Command, event: &Value) -> Self {
        let mut hook = start(hook);
        hook.stdin.take().unwrap().write_all(event.to_string().as_bytes()).unwrap();
        Self(hook)
    }

    pub(crate) fn refusal(self) -> Option<String> {
        refusal(&self.0.wait_with_output().unwrap())
    }
}

/// With the hook entries of set-up, whose timeout leaves room for a hold.
pub(crate) fn guarded() -> Rig {
    let rig = Rig::new();
    rig.run(&["init", "kimi-cli", "--setup"]);
    rig
}

pub(crate) fn agent() -> Agent {
    let settings = Agent::config_builder().proxy(None).max_redirects(0).http_status_as_error(false);
    settings.timeout_global(Some(std::time::Duration::from_mins(1))).build().into()
}

/// The address and the token.
pub(crate) fn login_link(line: &str) -> Option<(String, String)> {
    let (url, token) = line.strip_prefix("Dashboard: ")?.split_once("/ui?token=")?;
    Some((url.to_owned(), token.to_owned()))
}
