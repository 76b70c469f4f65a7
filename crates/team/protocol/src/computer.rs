//! What a computer offers, and how it gets its work.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{ComputerId, Engine, Failure, NumberedOrder, RunId, TenantId, Translations, Turn, call};

/// Sent before the first [`Poll`], and again whenever the status changes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hello {
    pub status: ComputerStatus,
}
call!(Hello, "/api/computer/hello", Welcome);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Welcome {
    pub computer: ComputerId,
    pub tenant: TenantId,
    /// The server's release.
    pub version: String,
    /// How long a turn stays this computer's without a [`Poll`] that names it. The server holds a
    /// poll for a third of this at most, so a poll that takes this long is dead.
    pub lease_ms: u64,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ComputerStatus {
    pub host_name: String,
    /// The daemon's release.
    pub version: String,
    /// Every engine that it knows, installed or not.
    pub engines: Vec<EngineStatus>,
    /// For agents that name none. Absent if none is installed.
    pub default_engine: Option<Engine>,
    /// The first is the default.
    pub workspaces: Vec<Workspace>,
    /// Settings that were ignored, skills that clash and the like.
    pub warnings: Vec<String>,
    #[serde(default, skip_serializing_if = "Translations::is_empty")]
    pub zh: Translations,
    /// `KING_AI_TOKEN_BUDGET`: tokens a day for each agent without a budget of its own.
    pub token_budget: Option<u64>,
    /// `KING_AI_ENGINE_BACKOFF_MS`: the first pause after a failure that waiting may mend. With 0, such a
    /// failure is final.
    #[serde(default)]
    pub backoff_ms: u64,
    /// `KING_AI_AGENT_WORKSPACE_ROOT`: where the agents' own folders are, if not in their homes.
    #[serde(default)]
    pub agent_workspace_root: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct EngineStatus {
    pub engine: Engine,
    pub installed: bool,
    pub version: Option<String>,
    /// What is wrong and what to do: how to install it, or why its last turn failed.
    pub advice: Option<Failure>,
}

/// A folder that a computer offers to conversations.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Workspace {
    pub path: String,
    /// Only a Git repository can have worktrees, a diff and a merge.
    pub is_repository: bool,
}

/// Where a person ran a command, and so where its work goes.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    /// The id or name of a computer that the person chose. It comes before the next two.
    pub computer: Option<String>,
    /// The id in the home's `computer.json`, which may be another server's.
    pub paired_as: Option<ComputerId>,
    /// Finds a daemon that runs on the same machine in another home.
    pub host_name: String,
    /// Without one, the computer's first.
    pub folder: Option<String>,
    /// The root of the repository that `folder` is in. An offered folder above that is another project.
    pub repository: Option<String>,
}

/// Asks for work, and renews leases. The server answers as soon as it has any, and otherwise with
/// none after a while. Keep exactly one open, and send the next at once, also while turns run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Poll {
    /// Every turn that the computer has taken and whose [`Finish`](crate::Finish) the server has not
    /// yet accepted or refused, including results kept on disk from before a restart.
    ///
    /// A turn left out is handed over again if it has reported nothing. Otherwise it counts as lost,
    /// and its messages get one more turn.
    pub running: Vec<RunId>,
    /// The number of the last order taken, or 0 after a start. Later ones are sent until it passes them.
    pub after: u64,
    /// How many turns may run here at once. With 0 the daemon says that it is shutting down: it is
    /// answered at once, and the turns left out go on at its next start, however often that happens.
    pub capacity: u32,
}
call!(Poll, "/api/computer/poll", Work);

impl Poll {
    /// A daemon's [`capacity`](Self::capacity) while it runs.
    pub const USUAL_CAPACITY: u32 = 16;

    pub fn is_last(&self) -> bool {
        self.capacity == 0
    }
}

/// The server never has two turns running in one conversation, or in place in one folder.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Work {
    /// Take these before the orders.
    pub turns: Vec<Turn>,
    pub orders: Vec<NumberedOrder>,
}
