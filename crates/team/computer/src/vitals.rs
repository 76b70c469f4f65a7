//! `running.json` and `heartbeat.json`: what other programs can read of the daemon.

use std::path::PathBuf;
use std::{fs, process};

use jiff::Timestamp;
use kingsentry_journal::seal_text;
use kingsentry_messages::Message;
use kingsentry_protocol::{AgentId, ComputerStatus, EngineStatus, RunId, Translations};
use serde::Deserialize;
use serde_json::{Value, json};
use tracing::warn;

use crate::stored::StoreError;
use crate::{Home, Pairing, VERSION, stored};

const RUNNING: &str = "running.json";
const HEARTBEAT: &str = "heartbeat.json";

/// `running.json` as it is read back. A killed daemon leaves its last one behind.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Pulse {
    pub version: String,
    pub pid: u32,
    pub started_at: Timestamp,
    pub last_heartbeat_at: Timestamp,
    pub server_url: String,
    pub capabilities: Capabilities,
    pub engines: Vec<EngineStatus>,
    pub agents: Vec<AgentAtWork>,
    pub token_budget: Option<u64>,
    #[serde(default)]
    pub warnings: Vec<String>,
    #[serde(default)]
    pub zh: Translations,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Capabilities {
    pub workspaces: Vec<PathBuf>,
    pub agent_workspace_root: Option<PathBuf>,
}

#[derive(Debug, Deserialize)]
pub struct AgentAtWork {
    pub id: AgentId,
}

impl Pulse {
    pub fn read(home: &Home) -> Result<Option<Self>, StoreError> {
        stored::load(&home.join(RUNNING))
    }
}

/// Dropping it removes both files.
#[derive(Debug)]
pub(crate) struct Vitals {
    home: Home,
    identity: Value,
    beats: u64,
}

impl Vitals {
    pub(crate) fn new(home: &Home, pairing: &Pairing) -> Self {
        let identity = json!({
            "version": VERSION,
            "pid": process::id(),
            "startedAt": Timestamp::now(),
            "serverUrl": pairing.server_url,
            "computerId": pairing.computer_id,
        });
        Self { home: home.clone(), identity, beats: 0 }
    }

    pub(crate) fn beat(&mut self, status: &ComputerStatus, working: &[(AgentId, RunId)]) {
        self.beats += 1;
        let mut zh = Translations::default();
        let sealed = |warning: &String| {
            Message::in_each(|language| seal_text(status.zh.message(warning).render(language)))
        };
        let warnings: Vec<_> = status.warnings.iter().map(|warning| zh.add(&sealed(warning))).collect();
        let now = Timestamp::now();
        let workspaces: Vec<_> = status.workspaces.iter().map(|workspace| &workspace.path).collect();
        let agents: Vec<_> =
            working.iter().map(|(id, run)| json!({ "id": id, "status": "running", "runId": run })).collect();
        self.write(HEARTBEAT, json!({ "lastTick": now, "loopCount": self.beats }));
        self.write(
            RUNNING,
            json!({
                "lastHeartbeatAt": now,
                "capabilities": { "workspaces": workspaces, "agentWorkspaceRoot": status.agent_workspace_root },
                "engines": status.engines,
                "agents": agents,
                "tokenBudget": status.token_budget,
                "warnings": warnings,
                "zh": zh,
            }),
        );
    }

    fn write(&self, name: &str, news: Value) {
        let members =
            [self.identity.clone(), news].into_iter().filter_map(|part| part.as_object().cloned()).flatten();
        if let Err(error) = stored::jot(&self.home.join(name), &members.collect::<Value>()) {
            warn!("{error}");
        }
    }
}

impl Drop for Vitals {
    fn drop(&mut self) {
        for name in [RUNNING, HEARTBEAT] {
            let _ = fs::remove_file(self.home.join(name));
        }
    }
}
