//! `host-runs.ndjson`: a line for each run request, and one for each later change of it.

use std::collections::HashMap;
use std::fmt;
use std::path::Path;

use jiff::Timestamp;
use kingsentry_protocol::host::{MAX_OPEN_RUNS, RunKey, RunProgress, RunSpec, RunStage};
use kingsentry_protocol::{ConversationId, Engine, RequestId};
use kingsentry_scan::seal_text;
use serde::{Deserialize, Serialize};

use crate::events::preview;
use crate::fault::{Fault, Result, exit};
use crate::log::Log;

const FILE: &str = "host-runs.ndjson";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Status {
    Pending,
    Running,
    Completed,
    Failed,
    Cancelled,
}

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RunRequest {
    #[serde(flatten)]
    pub(crate) key: RunKey,
    #[serde(flatten)]
    pub(crate) state: State,
    pub(crate) spec: RunSpec,
    #[serde(default)]
    ready: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    effective_engine: Option<Engine>,
    #[serde(default)]
    summary: String,
}

/// What a later line replaces.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct State {
    pub(crate) status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    updated_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) conversation: Option<ConversationId>,
    /// It counts as failed for now, but its server will take it up again.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) interrupted: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) detail: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<RunResult>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct RunResult {
    command: String,
    ok: bool,
    exit_code: u8,
    #[serde(skip_serializing_if = "Option::is_none")]
    text_preview: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Line {
    First(Box<RunRequest>),
    Later {
        id: RequestId,
        #[serde(flatten)]
        state: Box<State>,
    },
}

impl State {
    pub(crate) fn new(status: Status, detail: Option<&str>) -> Self {
        let detail = detail.map(|detail| seal_text(detail.to_owned()));
        Self { status, updated_at: None, conversation: None, interrupted: false, detail, result: None }
    }

    pub(crate) fn interrupted(cause: &str) -> Self {
        let detail =
            format!("Interrupted: {cause}. It goes on when that is put right, unless you cancel it.");
        Self { interrupted: true, ..Self::new(Status::Failed, Some(&detail)) }
    }

    fn ended(reply: Option<&str>, failure: Option<&str>) -> Self {
        let ok = failure.is_none();
        let result = RunResult {
            command: "execute-run".to_owned(),
            ok,
            exit_code: if ok { 0 } else { exit::FAILED },
            text_preview: reply.and_then(preview),
            error: failure.and_then(preview),
        };
        Self {
            result: Some(result),
            ..Self::new(if ok { Status::Completed } else { Status::Failed }, failure)
        }
    }
}

impl RunRequest {
    pub fn id(&self) -> &RequestId {
        &self.key.id
    }

    pub fn conversation(&self) -> Option<&ConversationId> {
        self.state.conversation.as_ref()
    }

    pub(crate) fn is_open(&self) -> bool {
        self.state.interrupted || matches!(self.state.status, Status::Pending | Status::Running)
    }

    /// The state that the server's word puts it in, if that is another.
    pub(crate) fn state_at(&self, progress: &RunProgress) -> Option<State> {
        let state = match &progress.stage {
            RunStage::Unstarted if self.state.status == Status::Pending => return None,
            RunStage::Running if self.state.status == Status::Running => return None,
            RunStage::Stalled { .. } if self.state.interrupted => return None,
            RunStage::Unstarted => State::ended(None, Some("The server has no record of this run.")),
            RunStage::Running => State::new(Status::Running, None),
            RunStage::Stalled { cause } => State::interrupted(cause),
            RunStage::Completed { reply } => State::ended(Some(reply), None),
            RunStage::Failed { notice } => State::ended(None, Some(notice)),
            RunStage::Cancelled => State::new(Status::Cancelled, None),
        };
        Some(State { conversation: Some(progress.conversation.clone()), ..state })
    }

    /// On one line.
    pub(crate) fn brief(&self) -> String {
        format!("{:.0}  {:9}  {:14}  {}", self.key.created_at, self.state.status, self.id(), self.summary)
    }
}

impl fmt::Display for RunRequest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { spec, state, .. } = self;
        write!(formatter, "Run request {}: {}", self.id(), state.status)?;
        let fields = [
            ("goal", Some(spec.goal.clone())),
            ("project", spec.project_dir.clone()),
            ("agents", (!spec.agents.is_empty()).then(|| spec.agents.join(", "))),
            ("from", spec.submitted_by.as_ref().map(|agent| format!("@{agent}"))),
            ("conversation", state.conversation.as_ref().map(ToString::to_string)),
            ("detail", state.detail.clone()),
            ("reply", state.result.as_ref().and_then(|result| result.text_preview.clone())),
        ];
        let mut given = fields.into_iter().filter_map(|(name, value)| Some((name, value?)));
        given.try_for_each(|(name, value)| write!(formatter, "\n  {name}: {value}"))
    }
}

pub(crate) struct Queue(Log);

impl Queue {
    pub(crate) fn of(home: &Path) -> Self {
        Self(Log(home.join(FILE)))
    }

    /// The oldest first.
    pub(crate) fn requests(&self) -> Result<Vec<RunRequest>> {
        let (mut requests, mut places) = (Vec::<RunRequest>::new(), HashMap::new());
        self.0.replay(|line| match line {
            Line::First(request) => {
                places.entry(request.key.id.clone()).or_insert_with(|| {
                    requests.push(*request);
                    requests.len() - 1
                });
            }
            Line::Later { id, state } => {
                if let Some(request) = places.get(&id).and_then(|place| requests.get_mut(*place)) {
                    request.state = *state;
                }
            }
        })?;
        Ok(requests)
    }

    pub(crate) fn find(&self, id: &RequestId) -> Result<RunRequest> {
        let found = self.requests()?.into_iter().find(|request| request.id() == id);
        found.ok_or_else(|| Fault::NotFound(format!("there is no run request `{id}`")))
    }

    /// The same request under the same id is there once, so a script can submit it again.
    pub(crate) fn submit(&self, id: RequestId, spec: RunSpec) -> Result<RunRequest> {
        let pen = self.0.pen()?;
        let requests = self.requests()?;
        match requests.iter().find(|request| *request.id() == id) {
            Some(same) if same.spec == spec => return Ok(same.clone()),
            Some(_) => return Err(Fault::Conflict(format!("another run request has the id `{id}`"))),
            None if requests.iter().filter(|request| request.is_open()).count() >= MAX_OPEN_RUNS => {
                return Err(Fault::Conflict(format!(
                    "{MAX_OPEN_RUNS} run requests are open; execute or cancel some"
                )));
            }
            None => {}
        }
        let request = RunRequest {
            key: RunKey { id, created_at: Timestamp::now() },
            state: State::new(Status::Pending, None),
            ready: true,
            effective_engine: spec.engine,
            summary: preview(&spec.goal).unwrap_or_default(),
            spec,
        };
        pen.append(&request)?;
        Ok(request)
    }

    /// Moves a request on, unless another process has since it was `seen`. Returns it as it is now.
    pub(crate) fn advance(&self, seen: &RunRequest, state: State) -> Result<RunRequest> {
        let pen = self.0.pen()?;
        let mut request = self.find(seen.id())?;
        if request.state == seen.state && request.is_open() {
            let conversation = state.conversation.or(request.state.conversation);
            request.state = State { updated_at: Some(Timestamp::now()), conversation, ..state };
            pen.append(&Line::Later { id: request.id().clone(), state: Box::new(request.state.clone()) })?;
        }
        Ok(request)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use tempfile::TempDir;

    use super::*;

    #[test]
    fn a_change_that_rests_on_an_old_look_is_dropped() {
        let home = TempDir::new().unwrap();
        let queue = Queue::of(home.path());
        let seen = queue.submit("one".parse().unwrap(), RunSpec::default()).unwrap();

        let running = queue.advance(&seen, State::new(Status::Running, None)).unwrap();
        let late = queue.advance(&seen, State::new(Status::Cancelled, None)).unwrap();
        assert_eq!(late.state.status, Status::Running);

        let ended = queue.advance(&running, State::ended(Some("Done."), None)).unwrap();
        let revived = queue.advance(&ended, State::new(Status::Running, None)).unwrap();
        assert_eq!(revived.state.status, Status::Completed);
    }

    #[test]
    fn the_original_tools_lines_are_read() {
        let home = TempDir::new().unwrap();
        let lines = [
            r#"{"id":"host-run-1","status":"pending","createdAt":"2026-01-02T03:04:05.678Z","spec":{"goal":"Tidy","options":{}},"ready":true,"summary":"Tidy","executor":{"kind":"host-command"}}"#,
            r#"{"id":"host-run-1","status":"failed","updatedAt":"2026-01-02T03:05:00.000Z","result":{"command":"status","ok":false,"exitCode":70}}"#,
        ];
        fs::write(home.path().join(FILE), lines.join("\n")).unwrap();

        let [request] = Queue::of(home.path()).requests().unwrap().try_into().unwrap();
        assert_eq!((request.state.status, request.spec.goal.as_str()), (Status::Failed, "Tidy"));
    }
}
