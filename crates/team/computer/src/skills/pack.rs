//! Finds the folders that hold the skills of a checked-out pack.

use std::io;
use std::path::{Path, PathBuf};

use kingsentry_messages::computer as say;

use super::catalogue::is_skill;
use super::document::{self, DOCUMENT};
use super::{entries, name_of};
use crate::variables::{SEPARATORS, SHARED_SKILLS};

/// How far below the pack a folder of skills may be.
const MAX_DEPTH: usize = 4;
const MAX_FOLDERS: usize = 20_000;
const NOT_THE_PACKS: [&str; 4] = [".git", ".venv", "node_modules", "target"];

#[derive(Debug, thiserror::Error)]
pub enum PackError {
    #[error("{}", say::cannot_read(.path.display(), source))]
    Read { path: PathBuf, source: io::Error },
    #[error("{}", say::empty_pack(.0.display(), DOCUMENT, MAX_DEPTH))]
    NoSkills(PathBuf),
    #[error("{}", say::single_skill(.0.display()))]
    OneSkill(PathBuf),
    #[error("{}", say::too_many_folders(.0.display(), MAX_FOLDERS))]
    TooLarge(PathBuf),
    #[error("{}", say::unusable_path(SHARED_SKILLS, .0.display()))]
    Unnameable(PathBuf),
}

/// The folders to list in the variable. Those under a `skills` folder are preferred to templates and
/// examples elsewhere, and any of them to hidden ones, which the pack's own authors work with.
pub fn roots_in_pack(pack: &Path) -> Result<Vec<String>, PackError> {
    let pack = pack.canonicalize().map_err(|source| PackError::Read { path: pack.to_owned(), source })?;
    let roots = all_roots(&pack)?;
    let rank = |root: &PathBuf| {
        let names = || root.strip_prefix(&pack).unwrap_or(root).iter();
        (names().any(|name| name.as_encoded_bytes().starts_with(b".")), names().all(|name| name != "skills"))
    };
    match roots.iter().map(rank).min() {
        Some(best) => roots.iter().filter(|root| rank(root) == best).map(|root| nameable(root)).collect(),
        None if document::find(&pack).is_some() => Err(PackError::OneSkill(pack)),
        None => Err(PackError::NoSkills(pack)),
    }
}

fn all_roots(pack: &Path) -> Result<Vec<PathBuf>, PackError> {
    let (mut roots, mut level, mut seen) = (Vec::new(), vec![pack.to_owned()], 0);
    for _ in 0..=MAX_DEPTH {
        for folder in std::mem::take(&mut level) {
            let inside = entries(&folder).unwrap_or_default().into_iter().filter(|entry| entry.is_dir());
            let (skills, others): (Vec<_>, Vec<_>) = inside.partition(|entry| is_skill(entry));
            seen += skills.len() + others.len();
            if seen > MAX_FOLDERS {
                return Err(PackError::TooLarge(pack.to_owned()));
            }
            let is_the_packs =
                |entry: &PathBuf| !entry.is_symlink() && !NOT_THE_PACKS.contains(&&*name_of(entry));
            level.extend(others.into_iter().filter(is_the_packs));
            roots.extend((!skills.is_empty()).then_some(folder));
        }
    }
    Ok(roots)
}

fn nameable(root: &Path) -> Result<String, PackError> {
    let survives =
        |text: &&str| !text.contains(SEPARATORS) && !text.contains(char::is_control) && text.trim() == *text;
    root.to_str().filter(survives).map(str::to_owned).ok_or_else(|| PackError::Unnameable(root.to_owned()))
}
