//! Run requests.
//!
//! The server starts a request at most once and knows how far it is; the queue only follows it. So no
//! process has to stay alive for a request: whichever command next looks at the queue catches up.

use std::path::Path;
use std::slice;

use kingsentry_protocol::RequestId;
use kingsentry_protocol::host::{
    HostAction, Launch, MAX_GOAL_BYTES, Permission, RunProgress, RunSpec, RunStage, Watch, WatchInTurn,
};
use kingsentry_scan::{mask_secrets, redact};
use serde_json::json;

use super::looks::within_limit;
use super::{Link, Session};
use crate::command::Submission;
use crate::fault::{Answer, Fault, Result, exit};
use crate::queue::{State, Status};
use crate::{Clearance, RunRequest};

const NO_SERVER: &str = "its server is not running";

impl<L: Link> Session<'_, L> {
    pub(super) fn submit(&self, submission: Submission) -> Result<Answer> {
        let Submission { goal, project_dir, agents, engine, request_id } = submission;
        let masked = mask_secrets(goal.trim()).into_owned();
        let had_secret = masked != goal.trim();
        if !(1..=MAX_GOAL_BYTES).contains(&masked.len()) {
            return Err(Fault::Usage(format!("a goal is some text of {} KiB at most", MAX_GOAL_BYTES >> 10)));
        }
        let (submitted_in, repository) = match &self.host.location {
            _ if project_dir.is_some() => (None, None),
            _ if self.workspace.is_some() => (self.workspace.clone(), None),
            here => (here.folder.clone(), here.repository.clone()),
        };
        let spec = RunSpec {
            goal: masked,
            submitted_in,
            repository,
            project_dir: project_dir.as_deref().map(folder_at).transpose()?,
            agents: agents.iter().map(|agent| redact(agent).into_owned()).collect(),
            engine,
            submitted_by: self.authority.agent.clone(),
        };
        let request = self.queue.submit(request_id.map_or_else(fresh_id, Ok)?, spec)?;
        let mut answer = shown(&request);
        if had_secret {
            answer.text.push_str("\nA secret in the goal was masked, and the agent will not get it.");
        }
        Ok(answer)
    }

    pub(super) async fn list(&self, limit: Option<usize>, status: Option<Status>) -> Result<Answer> {
        let (limit, mut requests) = (within_limit(limit)?, self.current_requests().await?);
        requests.retain(|request| status.is_none_or(|status| request.state.status == status));
        requests.drain(..requests.len().saturating_sub(limit));
        Ok(Answer::listing(
            requests.iter().map(RunRequest::brief),
            "No run requests.",
            json!({ "requests": requests }),
        ))
    }

    pub(super) async fn show(&self, id: &RequestId) -> Result<Answer> {
        self.current_requests().await?;
        Ok(shown(&self.queue.find(id)?))
    }

    pub(super) async fn execute(
        &mut self,
        id: Option<&RequestId>,
        waiting: impl AsyncFnOnce(&RunRequest),
    ) -> Result<Answer> {
        let oldest = self
            .current_requests()
            .await?
            .into_iter()
            .find(|request| request.state.status == Status::Pending);
        let request = match id {
            Some(id) => self.queue.find(id)?,
            None => oldest.ok_or_else(|| Fault::NotFound("no run request is pending".to_owned()))?,
        };
        if request.state.status != Status::Pending {
            return Err(already(&request));
        }
        let launch = Launch { key: request.key.clone(), spec: request.spec.clone() };
        let progress: RunProgress =
            self.act(HostAction::Start(launch)).await.map_err(|fault| unfit(&request, fault))?;
        self.workplace.clone_from(&progress.workplace);
        let request = self.follow(request, &progress)?;
        if request.state.status == Status::Cancelled {
            // It was cancelled as a pending one, just as it started.
            self.act::<RunProgress>(HostAction::Stop(request.key.clone())).await?;
            return Err(already(&request));
        }
        // The new turn may need the agent or the folder of this one, so an agent never waits for it.
        if self.is_in_turn() {
            return Ok(shown(&request));
        }
        let ended = tokio::select! {
            ended = self.wait_for(request.clone()) => Some(ended?),
            () = waiting(&request) => None,
        };
        let (request, reply) = match ended {
            Some(ended) => ended,
            None => (self.call_off(request, Some("execute-run was told to stop")).await?, None),
        };
        let mut answer = shown(&request);
        if let Some(reply) = reply {
            answer.text = reply;
        } else if request.state.status != Status::Completed {
            answer.exit_code = if request.state.interrupted { exit::UNEXPECTED } else { exit::FAILED };
            answer.error = Some(format!("the run ended as {}", request.state.status));
        }
        Ok(answer)
    }

    pub(super) async fn cancel(&mut self, id: &RequestId, detail: Option<&str>) -> Result<Answer> {
        let request = self.call_off(self.queue.find(id)?, detail).await?;
        if request.state.status == Status::Cancelled { Ok(shown(&request)) } else { Err(already(&request)) }
    }

    /// All requests, after the open ones have been brought up to date.
    pub(super) async fn current_requests(&self) -> Result<Vec<RunRequest>> {
        let mut open = self.queue.requests()?;
        open.retain(RunRequest::is_open);
        if self.link().is_ok() && !open.is_empty() {
            for (progress, request) in self.watch(&open, false).await?.iter().zip(open) {
                self.follow(request, progress)?;
            }
        } else if self.host.local.server_url.is_none() {
            for request in open.iter().filter(|request| request.state.status == Status::Running) {
                self.queue.advance(request, State::interrupted(NO_SERVER))?;
            }
        }
        self.queue.requests()
    }

    /// Returns the request once it no longer runs, with its whole reply.
    async fn wait_for(&self, mut request: RunRequest) -> Result<(RunRequest, Option<String>)> {
        let mut reply = None;
        while request.state.status == Status::Running {
            let progress = match self.watch(slice::from_ref(&request), true).await {
                Ok(mut progress) => {
                    progress.pop().ok_or_else(|| Fault::unexpected("the server gave no answer"))?
                }
                Err(fault) => {
                    return Ok((self.queue.advance(&request, State::interrupted(&fault.to_string()))?, None));
                }
            };
            request = self.follow(request, &progress)?;
            if let RunStage::Completed { reply: text } = progress.stage {
                reply = Some(text).filter(|text| !text.is_empty());
            }
        }
        Ok((request, reply))
    }

    /// Goes round again if another process moves the request on meanwhile.
    async fn call_off(&mut self, mut request: RunRequest, detail: Option<&str>) -> Result<RunRequest> {
        let is_free = self.clearance(&[Permission::ManageQueue]) == Clearance::Allow;
        while request.is_open() {
            let is_pending = request.state.status == Status::Pending;
            let mut state = State::new(Status::Cancelled, detail);
            if !(is_pending && is_free) || self.link().is_ok() {
                let progress: RunProgress = self.act(HostAction::Stop(request.key.clone())).await?;
                if !matches!(progress.stage, RunStage::Unstarted | RunStage::Cancelled) {
                    state = request.state_at(&progress).unwrap_or(state);
                }
            }
            request = self.queue.advance(&request, state)?;
        }
        Ok(request)
    }

    async fn watch(&self, requests: &[RunRequest], wait: bool) -> Result<Vec<RunProgress>> {
        let watch = Watch { runs: requests.iter().map(|request| request.key.clone()).collect(), wait };
        if self.is_in_turn() {
            self.link()?.call(&WatchInTurn(watch)).await
        } else {
            self.link()?.call(&watch).await
        }
    }

    fn follow(&self, request: RunRequest, progress: &RunProgress) -> Result<RunRequest> {
        match request.state_at(progress) {
            Some(state) => self.queue.advance(&request, state),
            None => Ok(request),
        }
    }
}

fn shown(request: &RunRequest) -> Answer {
    Answer::new(request.to_string(), json!(request))
}

fn already(request: &RunRequest) -> Fault {
    Fault::Conflict(format!(
        "the run request {} already has the status {}",
        request.id(),
        request.state.status
    ))
}

/// A script that empties the queue takes 66 for its end, so a missing agent must not end with that.
fn unfit(request: &RunRequest, fault: Fault) -> Fault {
    match fault {
        Fault::Usage(cause) | Fault::NotFound(cause) => Fault::Conflict(format!(
            "the run request {0} cannot start: {cause}. It stays pending; `king-ai host cancel-run {0}` drops it",
            request.id()
        )),
        other => other,
    }
}

fn fresh_id() -> Result<RequestId> {
    let random = RequestId::random().map_err(Fault::unexpected)?;
    format!("run-{random:.10}").parse().map_err(Fault::unexpected)
}

fn folder_at(path: &str) -> Result<String> {
    let folder = Path::new(path).canonicalize().ok().filter(|folder| folder.is_dir());
    Ok(folder.ok_or_else(|| Fault::NotFound(format!("there is no folder {path}")))?.display().to_string())
}
