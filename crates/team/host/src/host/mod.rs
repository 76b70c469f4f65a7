//! One host command, from its name to its line in the log.

mod looks;
mod runs;
mod workflow;

use std::path::{Path, PathBuf};
use std::time::Instant;

use kingsentry_messages::{Message, team_cli as say};
use kingsentry_protocol::host::{
    Act, ActInTurn, GetTurnRole, HostAction, Permission, RolePermissions, Ruling,
};
use kingsentry_protocol::{AgentId, Call, Engine, Location, RequestId};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::command::{self, Command};
use crate::events::{self, Authority, Event};
use crate::fault::{Answer, Fault, Outcome, Result};
use crate::log::Log;
use crate::queue::Queue;
use crate::{Clearance, Policy, RunRequest, role_named};

/// A server, and a token for it.
pub trait Link {
    fn call<C: Call>(&self, call: &C) -> impl Future<Output = Result<C::Reply>>;
}

/// Who runs the command, and the link that their token gives them, if there is a server to use it on.
#[derive(Debug)]
pub enum Caller<L> {
    Person(Option<L>),
    /// It has no link once its turn is over, or if it has left its seat.
    Agent(Option<L>),
}

/// What runs in the home.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LocalStatus {
    pub home: PathBuf,
    /// The one that runs here, or else the one elsewhere that the home is paired with.
    pub server_url: Option<String>,
    pub daemon_pid: Option<u32>,
    pub engines: Vec<Engine>,
    pub at_work: Vec<AgentId>,
}

/// What a person is told in a home that runs no server, and may be paired with one `elsewhere`.
pub fn no_server(home: &Path, elsewhere: Option<&str>) -> Message {
    let home = home.display();
    match elsewhere {
        Some(url) => say::served_elsewhere(home, url),
        None => say::not_serving(home),
    }
}

#[derive(Debug)]
pub struct Host<L> {
    pub local: LocalStatus,
    pub caller: Caller<L>,
    /// Those that the caller names, the first counting. An agent may name only its own.
    pub roles: Vec<String>,
    /// Where the command runs.
    pub location: Location,
}

impl<L: Link> Host<L> {
    /// `input` is a JSON object, or blank. `waiting` is polled while `execute-run` waits for a turn, which
    /// is cancelled if that ends first.
    pub async fn run(&self, name: &str, input: &str, waiting: impl AsyncFnOnce(&RunRequest)) -> Outcome {
        let (began, name) = (Instant::now(), command::name_of(name));
        let log = Log(self.local.home.join(events::FILE));
        // What cannot be recorded is not done.
        if let Err(fault) = log.pen() {
            return Outcome::failed(&name, fault);
        }
        let mut session = Session {
            host: self,
            queue: Queue::of(&self.local.home),
            authority: Authority::default(),
            workplace: None,
            permissions: None,
            workspace: None,
        };
        let answer = session.run(&name, input, waiting).await;
        let mut outcome = Outcome::new(&name, answer.unwrap_or_else(Answer::from));
        outcome.workplace = session.workplace;
        let event = Event::new(&outcome, session.authority, began.elapsed());
        if let Err(fault) = log.pen().and_then(|pen| pen.append(&event)) {
            let error = format!("the command ended with {}, but is not recorded: {fault}", outcome.exit_code);
            outcome = Outcome { ok: false, exit_code: fault.exit_code(), error: Some(error), ..outcome };
        }
        outcome
    }
}

struct Session<'a, L> {
    host: &'a Host<L>,
    queue: Queue,
    authority: Authority,
    permissions: Option<RolePermissions>,
    /// Where the server has put the work, in words.
    workplace: Option<String>,
    /// That of an agent's conversation.
    workspace: Option<String>,
}

impl<'a, L: Link> Session<'a, L> {
    async fn run(
        &mut self,
        name: &str,
        input: &str,
        waiting: impl AsyncFnOnce(&RunRequest),
    ) -> Result<Answer> {
        self.identify().await?;
        let input = command::object_in(input)?;
        let command = Command::parse(name, input.clone())?;
        match (self.clearance(&command.needs()), &command) {
            (Clearance::Deny(permission), _) => {
                return Err(Fault::Denied {
                    role: self.authority.role.clone().unwrap_or_default(),
                    permission,
                });
            }
            // All others reach the server anyway, which holds them back itself.
            (Clearance::HumanDecision(needs), Command::Timeline { .. } | Command::SubmitRun(_)) => {
                self.act::<()>(HostAction::Local {
                    command: name.to_owned(),
                    needs,
                    input: Value::Object(input),
                })
                .await?;
            }
            _ => {}
        }
        match command {
            Command::Status {} => self.status().await,
            Command::Commands {} => self.commands(),
            Command::Policy { command: None, .. } => self.table(),
            Command::Policy { command: Some(name), input } => self.policy(&name, input),
            Command::Timeline { limit } => self.timeline(limit),
            Command::Usage {} => self.usage().await,
            Command::SubmitRun(submission) => self.submit(submission),
            Command::RunRequests { limit, status } => self.list(limit, status).await,
            Command::RunRequest { id } => self.show(&id).await,
            Command::ExecuteRun { id } => self.execute(id.as_ref(), waiting).await,
            Command::CancelRun { id, detail } => self.cancel(&id, detail.as_deref()).await,
            Command::WorkflowList(filter) => self.workflow(HostAction::List(filter)).await,
            Command::WorkflowCreate(item) => self.workflow(HostAction::Create(item)).await,
            Command::WorkflowUpdate(change) => self.workflow(HostAction::Update(change)).await,
        }
    }

    async fn identify(&mut self) -> Result<()> {
        let mut named = self.host.roles.iter().map(|role| role_named(role)).filter(|role| !role.is_empty());
        if !self.is_in_turn() {
            self.authority.role = named.next();
            let policy = Policy::from_environment()?;
            self.permissions = self.authority.role.as_ref().map(|role| policy.permissions(role));
            return Ok(());
        }
        let in_turn = self.link()?.call(&GetTurnRole {}).await?;
        let own = in_turn.permissions.role.clone();
        (self.authority.agent, self.authority.role) = (Some(in_turn.agent), Some(own.clone()));
        (self.permissions, self.workspace) = (Some(in_turn.permissions), in_turn.workspace);
        match named.find(|role| *role != own) {
            Some(other) => Err(Fault::Forbidden(format!(
                "in this turn your role is {own}, and you cannot act as {other}"
            ))),
            None => Ok(()),
        }
    }

    fn is_in_turn(&self) -> bool {
        matches!(self.host.caller, Caller::Agent(_))
    }

    fn clearance(&self, needs: &[Permission]) -> Clearance {
        Clearance::of(self.permissions.as_ref(), needs)
    }

    fn link(&self) -> Result<&'a L> {
        match &self.host.caller {
            Caller::Person(Some(link)) | Caller::Agent(Some(link)) => Ok(link),
            Caller::Person(None) => {
                let LocalStatus { home, server_url, .. } = &self.host.local;
                Err(Fault::Unexpected(no_server(home, server_url.as_deref()).to_string()))
            }
            Caller::Agent(None) => Err(Fault::Forbidden(
                "an agent can run host commands only during its turn, with KING_AI_SEAT as it was given"
                    .to_owned(),
            )),
        }
    }

    /// Has the server judge an action and carry it out.
    async fn act<T: DeserializeOwned>(&mut self, action: HostAction) -> Result<T> {
        let (link, id) = (self.link()?, RequestId::random().map_err(Fault::unexpected)?);
        let ruling = if self.is_in_turn() {
            link.call(&ActInTurn { id, action }).await?
        } else {
            let location = Some(self.host.location.clone());
            link.call(&Act { id, permissions: self.permissions.clone(), location, action }).await?
        };
        match ruling {
            Ruling::Done { value, approval } => {
                if let Some(approval) = approval {
                    self.authority.approval = Some(*approval);
                }
                serde_json::from_value(value).map_err(Fault::unexpected)
            }
            Ruling::Denied { role, permission } => Err(Fault::Denied { role, permission }),
            Ruling::Waiting { decision } => Err(Fault::Waiting(decision)),
            Ruling::Refused { decision } => Err(Fault::Refused(decision)),
        }
    }
}
