//! `agents/<id>/`: an agent's memory, notes, skills and attachments.
//!
//! The agent can put links here, and the daemon is not under the guard, so it follows none that lead out.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read as _};
use std::path::{Path, PathBuf};

use kingsentry_files::{private, replace};
use kingsentry_protocol::{AgentId, Attachment, MAX_TEXT_BYTES, Memory, Turn};
use serde::{Deserialize, Serialize};
use tracing::warn;

use crate::offer::Offer;
use crate::worktrees::Worktrees;
use crate::{Home, Settings, blocking, stored};

pub(crate) const MEMORY: &str = "memory/MEMORY.md";

#[derive(Debug, Clone)]
pub(crate) struct AgentHome {
    id: AgentId,
    root: PathBuf,
    synced: PathBuf,
}

/// The memory as the server last gave it.
#[derive(Serialize, Deserialize)]
struct Synced {
    memory: Memory,
}

impl AgentHome {
    pub(crate) fn create(home: &Home, agent: &AgentId) -> io::Result<Self> {
        let root = home.agent(agent);
        for folder in ["memory", "notes"] {
            private::create_folder(&root.join(folder))?;
        }
        let synced = home.join("sessions").join(format!("{agent}.memory.json"));
        Ok(Self { id: agent.clone(), root, synced })
    }

    /// Gives a renamed agent its home and its own workspace, which may still go by an earlier id.
    pub(crate) fn follow_rename(home: &Home, workspace_root: Option<&Path>, turn: &Turn) -> io::Result<()> {
        for parent in [home.join("agents").as_path()].into_iter().chain(workspace_root) {
            let own = parent.join(turn.agent.id.as_str());
            let Some(former) = turn
                .former_ids
                .iter()
                .rev()
                .map(|id| parent.join(id.as_str()))
                .find(|folder| folder.is_dir())
            else {
                continue;
            };
            // A folder of the new name is its own already, or what a removed agent left. Neither is replaced.
            if !own.exists() {
                fs::rename(former, own)?;
            }
        }
        Ok(())
    }

    pub(crate) fn id(&self) -> &AgentId {
        &self.id
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    pub(crate) fn memory(&self) -> Option<String> {
        read_within(&self.root, MEMORY)
    }

    /// Takes the server's memory if that is new. What the server has never seen is kept in a note, or
    /// stays in the file if the agent has another turn running, which may just have written it.
    pub(crate) fn sync_memory(&self, memory: &Memory, is_alone: bool) -> io::Result<()> {
        let known = stored::load(&self.synced).ok().flatten().map(|synced: Synced| synced.memory);
        let local = self.memory();
        if known.as_ref() == Some(memory) && local.is_some() {
            return Ok(());
        }
        let is_same = local.as_ref() == Some(&memory.text);
        match local.filter(|local| known.as_ref().is_none_or(|known| known.text != *local)) {
            _ if is_same => {}
            Some(local) if !is_alone => {
                let old = known.iter().flat_map(|known| known.text.lines());
                let seen: HashSet<_> = memory.text.lines().chain(old).collect();
                let lines = memory.text.lines().chain(local.lines().filter(|line| !seen.contains(line)));
                self.write(
                    MEMORY.as_ref(),
                    lines.flat_map(|line| [line, "\n"]).collect::<String>().as_bytes(),
                )?;
            }
            // A server that is new to this agent has nothing to put in its place.
            Some(_) if memory.revision == 0 && memory.text.is_empty() => {}
            unseen => {
                if let Some(text) = unseen {
                    self.write(
                        format!("notes/memory-before-{}.md", memory.revision).as_ref(),
                        text.as_bytes(),
                    )?;
                }
                self.write(MEMORY.as_ref(), memory.text.as_bytes())?;
            }
        }
        stored::jot(&self.synced, &Synced { memory: memory.clone() }).map_err(io::Error::other)
    }

    pub(crate) fn attachment_path(attachment: &Attachment) -> PathBuf {
        let name = Path::new(&attachment.name).file_name().unwrap_or("file".as_ref());
        Path::new("media").join(attachment.id.as_str()).join(name)
    }

    pub(crate) fn write(&self, name: &Path, bytes: &[u8]) -> io::Result<()> {
        self.folder(name.parent().unwrap_or("".as_ref()))?;
        replace::unsynced(&self.root.join(name), bytes)
    }

    /// A folder in the home, which is made if need be.
    pub(crate) fn folder(&self, name: &Path) -> io::Result<PathBuf> {
        let folder = self.unlinked(name)?;
        private::create_folder(&folder)?;
        Ok(folder)
    }

    /// The path of `name`, if no link lies on the way to it.
    pub(crate) fn unlinked(&self, name: &Path) -> io::Result<PathBuf> {
        let path = self.root.join(name);
        if let Some(link) =
            path.ancestors().take_while(|step| *step != self.root).find(|step| step.is_symlink())
        {
            return Err(io::Error::other(format!("{} is a link", link.display())));
        }
        Ok(path)
    }
}

/// At the daemon's start: the skills, and the worktrees if they are wanted, of each agent with a home.
pub(crate) async fn furnish_all(home: &Home, settings: &Settings, offer: &Offer) {
    let agents = home.agents();
    settings.skills.check(offer).await;
    for agent in &agents {
        match AgentHome::create(home, agent) {
            Ok(own_home) => drop(settings.skills.give(home, &own_home, offer).await),
            Err(error) => warn!("the home of {agent} cannot be used: {error}"),
        }
    }
    if settings.prepares_worktrees {
        let worktrees = Worktrees::new(home, settings);
        blocking(move || worktrees.prepare_and_log(&agents)).await;
    }
}

/// The text of a Markdown file that is really inside `folder`, cut to the length of a message.
fn read_within(folder: &Path, name: &str) -> Option<String> {
    let file = folder.join(name).canonicalize().ok()?;
    let is_document = file.extension().is_some_and(|end| end.eq_ignore_ascii_case("md"));
    if !(is_document && file.starts_with(folder) && file.is_file()) {
        return None;
    }
    let mut bytes = Vec::new();
    File::open(file).ok()?.take(MAX_TEXT_BYTES as u64).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned())
}
