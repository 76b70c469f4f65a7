//! Host commands that need the server.
//!
//! A person and an agent send the same [`HostAction`] by different calls. A person says which role they act
//! in. An agent cannot: the server takes the role from the run's token.

mod decision;
mod permission;
mod workflow;

pub use decision::{DecisionAdvice, DecisionAnswer, HeldCommand, HumanDecision};
use jiff::Timestamp;
pub use permission::{Permission, RolePermissions};
use serde::{Deserialize, Serialize};
use serde_json::Value;
pub use workflow::{ItemChange, ItemFilter, ItemId, ItemKind, ItemStatus, Items, NewItem};

use crate::{AgentId, ConversationId, Engine, Location, RequestId, call};

/// The longest goal of a run request. A person may have to read all of it on a card.
pub const MAX_GOAL_BYTES: usize = 32 << 10;
/// The most run requests that have not ended.
pub const MAX_OPEN_RUNS: usize = 500;

/// Who the server takes the holder of a run token for.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct GetTurnRole {}
call!(GetTurnRole, "/api/turn/host/role", TurnRole);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct TurnRole {
    pub agent: AgentId,
    pub permissions: RolePermissions,
    /// The conversation's folder.
    pub workspace: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Act {
    pub id: RequestId,
    /// Without one, nothing is checked.
    pub permissions: Option<RolePermissions>,
    /// Chooses the computer of a run, and the task board if the action names none.
    pub location: Option<Location>,
    pub action: HostAction,
}
call!(Act, "/api/host/act", Ruling);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ActInTurn {
    pub id: RequestId,
    pub action: HostAction,
}
call!(ActInTurn, "/api/turn/host/act", Ruling);

/// Each says what [`Ruling::Done`] holds for it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", content = "input", rename_all = "snake_case")]
pub enum HostAction {
    /// Nothing: the caller carries this command out itself, once a person has agreed.
    Local { command: String, needs: Permission, input: Value },
    /// [`RunProgress`]. A request starts once; after that this gets 409.
    Start(Launch),
    /// [`RunProgress`]. A request that has not started, or has ended, stays as it is.
    Stop(RunKey),
    /// [`Items`], with the new one.
    Create(NewItem),
    /// [`Items`], with the changed one.
    Update(ItemChange),
    /// [`Items`]
    List(ItemFilter),
    /// A list of [`Spending`].
    Usage,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Ruling {
    Done {
        value: Value,
        /// The approval that this used up.
        approval: Option<Box<HumanDecision>>,
    },
    Denied {
        role: String,
        permission: Permission,
    },
    Waiting {
        decision: Box<HumanDecision>,
    },
    /// Told once. Asking again raises a new card.
    Refused {
        decision: Box<HumanDecision>,
    },
}

/// Tells a run request from those of the same id in other homes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RunKey {
    pub id: RequestId,
    pub created_at: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Launch {
    #[serde(flatten)]
    pub key: RunKey,
    pub spec: RunSpec,
}

/// What a run request asks for. It is also stored, in `host-runs.ndjson`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct RunSpec {
    pub goal: String,
    /// A folder that the computer must offer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project_dir: Option<String>,
    /// Without `project_dir`, the work happens in the offered folder that this is in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub submitted_in: Option<String>,
    /// The root of the repository that `submitted_in` is in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repository: Option<String>,
    /// Ids or names. The first is given the goal.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub agents: Vec<String>,
    /// What the first agent must run on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub engine: Option<Engine>,
    /// An agent's goal is never posted as a person's words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub submitted_by: Option<AgentId>,
}

/// How far these requests are, in the same order.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Watch {
    pub runs: Vec<RunKey>,
    /// Hold the answer for some seconds while all of them run.
    pub wait: bool,
}
call!(Watch, "/api/host/watch", Vec<RunProgress>);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct WatchInTurn(pub Watch);
call!(WatchInTurn, "/api/turn/host/watch", Vec<RunProgress>);

/// Each run request has a conversation of its own.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunProgress {
    pub conversation: ConversationId,
    /// The folder and the computer, in words. Only a start tells it.
    pub workplace: Option<String>,
    pub stage: RunStage,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum RunStage {
    Unstarted,
    Running,
    /// It goes on once the cause is gone.
    Stalled {
        cause: String,
    },
    Completed {
        reply: String,
    },
    Failed {
        notice: String,
    },
    Cancelled,
}

/// An agent's tokens in this UTC day.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spending {
    pub agent: AgentId,
    pub tokens: u64,
}
