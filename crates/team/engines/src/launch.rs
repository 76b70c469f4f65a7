//! What an engine is started with.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use kingsentry_protocol::Engine;

use crate::{Environment, Guard, Limits, ProjectSettings};

/// All that is fixed for the life of a [`Session`](crate::Session). To change any of it, close the
/// session and resume its id in a new one. Paths are absolute.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Launch {
    pub engine: Engine,
    pub mode: Mode,
    /// The agent's home, which holds its memory and skills.
    pub home: PathBuf,
    /// Without one, the engine works in the agent's home.
    pub workspace: Option<Workspace>,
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

/// A project that an engine works in.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Workspace {
    pub folder: PathBuf,
    /// From [`deny_rules`](crate::deny_rules).
    pub deny_rules: BTreeSet<String>,
    /// The folders outside it in which git keeps a worktree's commits. An engine's sandbox has to admit them.
    pub git_folders: Vec<PathBuf>,
    /// The `core.excludesFile` for each git that the engine runs.
    pub git_excludes: Option<PathBuf>,
    /// Empty unless the person has trusted them.
    pub trusted: ProjectSettings,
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
    /// Where the engine and each of its commands start.
    pub(crate) fn directory(&self) -> &Path {
        self.workspace.as_ref().map_or(&self.home, |workspace| &workspace.folder)
    }

    pub(crate) fn deny_rules(&self) -> impl Iterator<Item = &String> {
        self.workspace.iter().flat_map(|workspace| &workspace.deny_rules)
    }

    pub(crate) fn trusted(&self) -> &ProjectSettings {
        static NONE: LazyLock<ProjectSettings> = LazyLock::new(ProjectSettings::default);
        self.workspace.as_ref().map_or(&NONE, |workspace| &workspace.trusted)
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
