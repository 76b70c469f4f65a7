//! What an engine is started with.

use std::path::PathBuf;

use kingsentry_protocol::Engine;

use crate::{Environment, Guard, Limits};

/// All that is fixed for the life of a [`Session`](crate::Session). To change any of it, close the
/// session and resume its id in a new one. Paths are absolute.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Launch {
    pub engine: Engine,
    pub mode: Mode,
    /// The agent's home, which holds its skills, and the engine's working directory.
    pub home: PathBuf,
    /// A further directory to work in. Its own hooks and settings are not loaded.
    pub workspace: Option<PathBuf>,
    /// A lasting folder for this crate's files, outside the home and the workspace. Sessions may
    /// share it.
    pub scratch: PathBuf,
    /// Standing instructions. A resumed session is told when they have changed.
    pub role: String,
    pub model: Option<String>,
    /// Only Grok uses it. On another engine, each turn warns that it is ignored.
    pub reasoning_effort: Option<String>,
    pub guard: Guard,
    pub environment: Environment,
    pub limits: Limits,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// The engine stays running between turns, where it can.
    Conversation,
    /// The engine ends with each turn.
    OneShot,
    /// One-shot, with every tool refused: for text that nobody vouches for. Kimi Code cannot do it.
    WithoutTools,
}

impl Launch {
    /// The role, and where to work: not every engine has a flag for a further directory.
    pub(crate) fn instructions(&self) -> String {
        let Some(workspace) = &self.workspace else { return self.role.clone() };
        format!("{}\n\nYour workspace is {}", self.role, workspace.display())
    }

    pub(crate) fn model(&self) -> Option<&str> {
        given(self.model.as_deref())
    }

    pub(crate) fn reasoning_effort(&self) -> Option<&str> {
        given(self.reasoning_effort.as_deref())
    }
}

fn given(setting: Option<&str>) -> Option<&str> {
    setting.map(str::trim).filter(|setting| !setting.is_empty())
}
