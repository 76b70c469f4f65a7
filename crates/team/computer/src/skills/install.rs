//! Keeps the engines' skill folders in an agent's home in step with the agent's skills.
//!
//! Each folder that is installed holds a receipt. One without its own is never changed or removed.

use std::path::Path;
use std::{fs, io};

use kingsentry_messages::{Message, computer as say};
use kingsentry_protocol::{AgentId, Engine};
use serde::{Deserialize, Serialize};

use super::skill::{RECEIPT, Skill};
use super::{discard, entries_if_any, name_of};
use crate::agent_home::AgentHome;
use crate::stored;

/// No engine looks for skills there.
const SCRATCH: &str = ".king-ai/drafts";

/// It names its place, so that a copy that someone has made of the folder is theirs.
#[derive(Serialize, Deserialize)]
struct Receipt {
    agent: AgentId,
    folder: String,
    sha256: String,
}

/// Where `engine` looks for skills in the agent's home.
pub(super) fn folder_for(engine: Engine) -> &'static str {
    match engine {
        Engine::Claude => ".claude/skills",
        Engine::Codex => ".codex/skills",
        Engine::Grok => ".grok/skills",
        Engine::Kimi => ".kimi-code/skills",
        Engine::Copilot => ".copilot/skills",
        Engine::OpenCode => ".opencode/skills",
    }
}

/// Returns what could not be done.
pub(super) fn bring_up_to_date(home: &AgentHome, skills: &[Skill]) -> Vec<Message> {
    let mut problems = Vec::new();
    for engine in Engine::ALL {
        let shelf = Shelf { home, name: folder_for(engine) };
        if let Err(error) = shelf.withdraw_all_but(skills) {
            problems.push(say::skills_not_removed(shelf.name, &error));
        }
        for skill in skills {
            if let Err(error) = shelf.install(skill) {
                problems.push(say::skill_not_installed(&skill.name, shelf.name, &error));
            }
        }
    }
    // Also what a crash has left there.
    let _ = home.unlinked(SCRATCH.as_ref()).and_then(fs::remove_dir_all);
    problems
}

/// One engine's folder of skills.
struct Shelf<'a> {
    home: &'a AgentHome,
    name: &'static str,
}

impl Shelf<'_> {
    fn withdraw_all_but(&self, skills: &[Skill]) -> io::Result<()> {
        // Nothing was ever installed behind a link.
        let Ok(shelf) = self.home.unlinked(self.name.as_ref()) else { return Ok(()) };
        for folder in entries_if_any(&shelf)? {
            let name = name_of(&folder);
            if skills.iter().all(|skill| skill.name != name) && self.receipt(&folder).is_some() {
                discard(&folder, &self.home.folder(SCRATCH.as_ref())?)?;
            }
        }
        Ok(())
    }

    fn install(&self, skill: &Skill) -> io::Result<()> {
        let folder = self.home.folder(self.name.as_ref())?.join(&skill.name);
        let installed = self.receipt(&folder);
        match &installed {
            Some(receipt) if receipt.sha256 == skill.sha256 && skill.is_intact_in(&folder) => return Ok(()),
            None if folder.symlink_metadata().is_ok() => {
                return Err(io::Error::other(say::foreign_folder()));
            }
            _ => {}
        }
        let scratch = self.home.folder(SCRATCH.as_ref())?;
        let draft = tempfile::tempdir_in(&scratch)?;
        skill.copy_to(draft.path())?;
        let receipt = Receipt {
            agent: self.home.id().clone(),
            folder: self.place_of(&folder),
            sha256: skill.sha256.clone(),
        };
        stored::jot(&draft.path().join(RECEIPT), &receipt).map_err(io::Error::other)?;
        if installed.is_some() {
            discard(&folder, &scratch)?;
        }
        fs::rename(draft.keep(), folder)
    }

    fn receipt(&self, folder: &Path) -> Option<Receipt> {
        let receipt: Receipt = stored::load(&folder.join(RECEIPT)).ok()??;
        let is_its_own = receipt.agent == *self.home.id() && receipt.folder == self.place_of(folder);
        (is_its_own && !folder.is_symlink()).then_some(receipt)
    }

    fn place_of(&self, folder: &Path) -> String {
        format!("{}/{}", self.name, name_of(folder))
    }
}
