//! Which skills an agent gets. Of two with one name the first wins, and its own come last.

use std::collections::{BTreeMap, HashSet};
use std::mem;
use std::path::{Path, PathBuf};

use kingsentry_messages::{Message, computer as say};

use super::document::{self, DOCUMENT};
use super::skill::Skill;
use super::{Learned, entries, name_of};
use crate::variables::SHARED_SKILLS;
use crate::workspace::list;

const MAX_SKILLS: usize = 500;
const MAX_BYTES: u64 = 100 << 20;

#[derive(Debug, Default)]
pub(super) struct Catalogue {
    /// By their names in lower case: some file systems tell no difference.
    skills: BTreeMap<String, Skill>,
    /// Who has taken each folder's name and each declared one, in lower case too.
    sources: BTreeMap<String, PathBuf>,
    bytes: u64,
    is_full: bool,
    problems: Vec<Message>,
}

impl Catalogue {
    pub(super) fn of(roots: &[PathBuf]) -> Self {
        let (mut catalogue, mut seen) = (Self::default(), HashSet::new());
        for root in
            roots.iter().filter(|root| seen.insert(root.canonicalize().unwrap_or_else(|_| root.into())))
        {
            catalogue.add_root(root);
        }
        catalogue
    }

    pub(super) fn add_learned(&mut self, learned: &Learned) {
        let folders = learned.folders().unwrap_or_else(|error| {
            self.problems.push(say::own_skills_unreadable(&error));
            Vec::new()
        });
        if folders.len() > learned.most {
            self.problems.push(say::first_skills_only(learned.most));
        }
        for folder in folders.iter().take(learned.most) {
            self.add(folder, true);
        }
    }

    pub(super) fn take_problems(&mut self) -> Vec<Message> {
        mem::take(&mut self.problems)
    }

    pub(super) fn into_skills(self) -> Vec<Skill> {
        self.skills.into_values().collect()
    }

    fn add_root(&mut self, root: &Path) {
        let cause = match entries(root) {
            Ok(mut folders) => {
                folders.retain(|folder| is_skill(folder));
                for folder in &folders {
                    self.add(folder, false);
                }
                if !folders.is_empty() {
                    return;
                }
                say::holds_no_skill(DOCUMENT)
            }
            Err(error) => say::is_unreadable(&error),
        };
        self.problems.push(say::bad_skill_root(SHARED_SKILLS, root.display(), &cause));
    }

    fn add(&mut self, folder: &Path, is_learned: bool) {
        if self.is_full {
            return;
        }
        let skill = Skill::read(folder).map_err(|error| Message::of(&error));
        if let Err(cause) = skill.and_then(|skill| self.admit(Skill { is_learned, ..skill })) {
            self.problems.push(say::skill_left_out(folder.display(), &cause));
        }
    }

    fn admit(&mut self, skill: Skill) -> Result<(), Message> {
        let names = [&skill.name, &skill.declared_name].map(|name| name.to_lowercase());
        if let Some(first) = names.iter().find_map(|name| self.sources.get(name)) {
            return Err(say::name_clashes(first.display()));
        }
        if self.skills.len() == MAX_SKILLS || self.bytes + skill.bytes() > MAX_BYTES {
            self.is_full = true;
            return Err(say::too_many_skills(MAX_SKILLS, MAX_BYTES >> 20));
        }
        if !skill.left_out.is_empty() {
            self.problems.push(say::installed_without(&skill.name, list(&skill.left_out)));
        }
        self.bytes += skill.bytes();
        self.sources.extend(names.map(|name| (name, skill.source.clone())));
        self.skills.insert(skill.name.to_lowercase(), skill);
        Ok(())
    }
}

pub(super) fn is_skill(folder: &Path) -> bool {
    !name_of(folder).starts_with('.') && document::find(folder).is_some()
}
