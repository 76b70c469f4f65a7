//! What the person has set for each project on this computer.
//!
//! It is kept in the home and not in the repository, so neither an agent nor a branch can change it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use kingsentry_engines::{Environment, ProjectSettings};
use kingsentry_files::lock;
use kingsentry_messages::{Message, review as say};
use kingsentry_protocol::Engine;
use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest as _, Sha256};

use crate::Home;
use crate::stored::{self, StoreError};

const FILE: &str = "projects.json";
const LOCK: &str = "projects.lock";

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Project {
    /// A shell command for each new worktree, unless its conversation has its own.
    pub set_up: Option<String>,
    /// Patterns, from the project's top, of untracked files that each new worktree gets a copy of.
    pub copy: Vec<String>,
    /// A shell command that a job's work must pass, unless the job has its own.
    pub check: Option<String>,
    /// For each engine, a digest of the MCP servers, hooks and variables that the person has trusted.
    pub trusted: Option<BTreeMap<String, String>>,
}

#[derive(Default, Serialize, Deserialize)]
struct Projects {
    projects: BTreeMap<PathBuf, Project>,
}

impl Project {
    /// The settings of the project that holds the person's `folder`.
    pub fn of(home: &Home, folder: &Path) -> Result<Self, StoreError> {
        Ok(Projects::load(home)?.projects.remove(Self::top(folder)).unwrap_or_default())
    }

    /// Returns the settings as they are afterwards.
    pub fn update(home: &Home, folder: &Path, change: impl FnOnce(&mut Self)) -> Result<Self, StoreError> {
        let _alone = lock::acquire(&home.join(LOCK)).map_err(StoreError::at(&home.join(LOCK)))?;
        let mut all = Projects::load(home)?;
        let project = all.projects.entry(Self::top(folder).to_owned()).or_default();
        change(project);
        let project = project.clone();
        all.projects.retain(|_, project| *project != Self::default());
        stored::save(&home.join(FILE), &all).map(|()| project)
    }

    /// What [`Project::trusted`] must hold for the project's settings as they are now.
    pub fn trust(settings: &[(Engine, ProjectSettings)]) -> BTreeMap<String, String> {
        settings.iter().map(|(engine, settings)| (engine.to_string(), digest(settings))).collect()
    }

    pub fn trusts(&self, engine: Engine, settings: &ProjectSettings) -> bool {
        self.trusted.as_ref().and_then(|digests| digests.get(engine.name())) == Some(&digest(settings))
    }

    /// The MCP servers, hooks and variables in the person's checkout, for each engine that has any.
    pub fn settings_in(
        folder: &Path,
        environment: &Environment,
    ) -> Result<Vec<(Engine, ProjectSettings)>, Message> {
        let mut all = Vec::new();
        for engine in Engine::ALL {
            let settings = ProjectSettings::read(engine, Self::top(folder), environment);
            all.push((engine, settings.map_err(say::unreadable_settings)?));
        }
        all.retain(|(_, settings)| !settings.is_empty());
        Ok(all)
    }

    /// Those of the project's settings that `engine` may have. They come from the person's own `folder`,
    /// and count only while they are as they were trusted, since a merge or a pull can change them.
    pub(crate) fn trusted_settings(
        &self,
        engine: Engine,
        folder: &Path,
        environment: &Environment,
    ) -> Result<ProjectSettings, Message> {
        if self.trusted.is_none() {
            return Ok(ProjectSettings::default());
        }
        let settings = ProjectSettings::read(engine, Self::top(folder), environment)
            .map_err(say::unreadable_settings)?;
        if settings.is_empty() || self.trusts(engine, &settings) {
            Ok(settings)
        } else {
            Err(say::trust_is_outdated())
        }
    }

    /// A project is a git checkout, or a folder that is in none.
    pub fn top(folder: &Path) -> &Path {
        folder.ancestors().find(|above| above.join(".git").exists()).unwrap_or(folder)
    }
}

impl Projects {
    fn load(home: &Home) -> Result<Self, StoreError> {
        Ok(stored::load(&home.join(FILE))?.unwrap_or_default())
    }
}

fn digest(settings: &ProjectSettings) -> String {
    format!("{:x}", Sha256::digest(json!(settings).to_string()))
}
