//! Skills: folders of instructions that an engine loads from its agent's home.
//!
//! Before each turn the shared skills and the agent's own are read once. What was read goes into a
//! snapshot and into each engine's folder, so the snapshot is exactly what the turn had.

mod briefing;
mod catalogue;
mod document;
mod install;
mod learned;
mod pack;
mod skill;
mod snapshot;
#[cfg(test)]
mod tests;

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use briefing::Briefing;
use catalogue::Catalogue;
use kingsentry_messages::{Message, computer as say};
use kingsentry_protocol::{AgentId, SkillSnapshot};
pub use learned::{Learned, LearnedError, SkillName};
pub use pack::{PackError, roots_in_pack};
use snapshot::Snapshots;

use crate::agent_home::AgentHome;
use crate::offer::Offer;
use crate::settings::{list, number};
use crate::variables::{self, text};
use crate::{Home, SettingsError, blocking, home};

const DEFAULT_MAX_LEARNED: u64 = 24;
const SNAPSHOTS_IN_HOME: &str = ".king-ai/skill-snapshots";

#[derive(Debug, Clone)]
pub(crate) struct SkillSettings {
    roots: Vec<PathBuf>,
    snapshots: Option<PathBuf>,
    max_learned: usize,
}

/// The skills that an agent has for one turn.
#[derive(Debug)]
pub(crate) struct Given {
    pub(crate) snapshot: Option<SkillSnapshot>,
    pub(crate) briefing: Briefing,
}

/// What came of giving an agent its skills.
#[derive(Debug)]
struct Activation {
    given: Given,
    /// What is wrong with the shared skills, for every agent alike.
    shared_problems: Vec<Message>,
    own_problems: Vec<Message>,
}

impl SkillSettings {
    pub(crate) fn from_environment() -> Result<Self, SettingsError> {
        Ok(Self {
            roots: list(variables::SHARED_SKILLS).iter().map(|root| home::expand(root)).collect(),
            snapshots: text(variables::SKILL_SNAPSHOTS).as_deref().map(home::expand),
            max_learned: max_learned()?,
        })
    }

    /// Reports what is wrong with the shared skills.
    pub(crate) async fn check(&self, offer: &Offer) {
        let roots = self.roots.clone();
        offer.warn_of_skills(None, blocking(move || Catalogue::of(&roots).take_problems()).await);
    }

    /// Brings the agent's skills up to date, and reports what is wrong with them.
    pub(crate) async fn give(&self, home: &Home, agent: &AgentHome, offer: &Offer) -> Given {
        let (settings, home, own_home) = (self.clone(), home.clone(), agent.clone());
        let activation = blocking(move || settings.activate(&home, &own_home)).await;
        offer.warn_of_skills(None, activation.shared_problems);
        offer.warn_of_skills(Some(agent.id()), activation.own_problems);
        activation.given
    }

    fn activate(&self, home: &Home, agent: &AgentHome) -> Activation {
        let mut catalogue = Catalogue::of(&self.roots);
        let shared_problems = catalogue.take_problems();
        catalogue.add_learned(&Learned::within(home, agent.id(), self.max_learned));
        let mut problems = catalogue.take_problems();
        let skills = catalogue.into_skills();

        problems.extend(install::bring_up_to_date(agent, &skills));
        let record = || {
            let folder =
                self.snapshots.clone().map_or_else(|| agent.folder(SNAPSHOTS_IN_HOME.as_ref()), Ok)?;
            Snapshots::at(folder).record(&skills)
        };
        let snapshot = (!skills.is_empty()).then(record).transpose().unwrap_or_else(|error| {
            problems.push(say::no_snapshot(&error));
            None
        });
        let own_problems = problems.iter().map(|problem| say::of_agent(agent.id(), problem)).collect();
        Activation {
            given: Given { snapshot, briefing: Briefing::of(&skills) },
            shared_problems,
            own_problems,
        }
    }
}

impl Learned {
    /// The skills that `agent` has saved in `home`.
    pub fn of(home: &Home, agent: &AgentId) -> Result<Self, SettingsError> {
        Ok(Self::within(home, agent, max_learned()?))
    }
}

fn max_learned() -> Result<usize, SettingsError> {
    let most = number(variables::MAX_LEARNED_SKILLS, "skills")?.unwrap_or(DEFAULT_MAX_LEARNED);
    Ok(most.try_into().unwrap_or(usize::MAX))
}

/// What is in `folder`, by name.
fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

fn entries_if_any(folder: &Path) -> io::Result<Vec<PathBuf>> {
    entries(folder)
        .or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(Vec::new()) } else { Err(error) })
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Takes `folder` away in one step, so that a crash leaves no half of it under its name.
fn discard(folder: &Path, scratch: &Path) -> io::Result<()> {
    let bin = tempfile::tempdir_in(scratch)?;
    fs::rename(folder, bin.path().join("discarded"))?;
    bin.close()
}
