//! What an agent's standing instructions say of its skills.

use std::fmt::Write as _;
use std::path::Path;

use kingsentry_protocol::Engine;

use super::install::folder_for;
use super::skill::Skill;
use super::snapshot::hash_of;

/// The most that the format of skills allows.
const MAX_DESCRIPTION_CHARACTERS: usize = 1024;
const MAX_LIST_BYTES: usize = 16_000;

/// An engine reads its skills as it starts, and is started anew when its instructions change. So these
/// name the set.
#[derive(Debug)]
pub(crate) struct Briefing {
    sha256: String,
    list: String,
}

impl Briefing {
    pub(super) fn of(skills: &[Skill]) -> Self {
        let mut list = String::new();
        for Skill { name, description, .. } in skills {
            if list.len() > MAX_LIST_BYTES {
                list.push_str("- and more; list the folder.\n");
                break;
            }
            let description: String = description.chars().take(MAX_DESCRIPTION_CHARACTERS).collect();
            let _ = writeln!(list, "- {name}: {description}");
        }
        Self { sha256: hash_of(skills), list }
    }

    pub(crate) fn text(&self, engine: Engine, home: &Path) -> String {
        if self.list.is_empty() {
            return String::new();
        }
        let (folder, Self { sha256, list }) = (home.join(folder_for(engine)), self);
        let start = format!("Your skills are in {} (set {sha256:.16}).", folder.display());
        match engine {
            Engine::Claude => format!("{start}\n"),
            // They look for skills only in the workspace and in the person's home.
            _ => {
                format!(
                    "{start} To use one, read NAME/SKILL.md there. That folder now holds only these:\n{list}"
                )
            }
        }
    }
}
