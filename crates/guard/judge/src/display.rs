//! Makes paths and texts from a call fit to be shown.

use std::path::{Path, PathBuf};

use kingsentry_shell::Hole;

use crate::bytes;

use crate::{Fact, FileChange, Region};

const MAX_SHOWN_CHARS: usize = 160;

/// A text is cut from this much of it, which is far more than any secret at its start.
const MAX_REDACTED_BYTES: usize = 32 << 10;

/// The folders that say how a path is shown. All are free of links.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Roots {
    pub(crate) home: PathBuf,
    pub(crate) project: PathBuf,
    pub(crate) persons_checkout: Option<PathBuf>,
}

impl Roots {
    pub(crate) fn is_in_project(&self, path: &Path) -> bool {
        path.starts_with(&self.project) && !self.home.starts_with(&self.project)
    }

    /// Whether the fact changes the checkout that an agent in a worktree is to leave alone.
    pub(crate) fn changes_persons_checkout(&self, fact: &Fact) -> bool {
        let (Fact::Change(FileChange { path, .. }) | Fact::ChangeRepository { root: path }) = fact else {
            return false;
        };
        let Some(checkout) = self.persons_checkout.as_ref().filter(|checkout| path.starts_with(checkout))
        else {
            return false;
        };
        // The checkout may hold the worktree, or the whole home.
        let is_inside = |folder: &Path| folder.starts_with(checkout) && path.starts_with(folder);
        let is_scratch = matches!(fact, Fact::Change(FileChange { region: Region::Scratch, .. }));
        !(is_inside(&self.project) || (is_scratch && is_inside(&self.home)))
    }

    /// A path as a person in the project would write it.
    pub(crate) fn show(&self, path: &Path) -> String {
        let shown = match (path.strip_prefix(&self.project), path.strip_prefix(&self.home)) {
            (Ok(relative), _) if !relative.as_os_str().is_empty() && self.project.parent().is_some() => {
                relative.into()
            }
            (_, Ok(relative)) => Path::new("~").join(relative).components().collect(),
            _ => path.to_owned(),
        };
        shown.to_string_lossy().into_owned()
    }
}

/// One short line. Secrets go before the text is cut, because half of one could not be recognised later.
pub(crate) fn shorten(text: &str) -> String {
    let redacted = kingsentry_scan::redact(text.split_at(text.floor_char_boundary(MAX_REDACTED_BYTES)).0);
    let mut characters = redacted.chars().map(|character| match character {
        _ if character.is_control() => ' ',
        _ if bytes::is_stray_byte(character) => char::REPLACEMENT_CHARACTER,
        _ => character,
    });
    let start: String = characters.by_ref().take(MAX_SHOWN_CHARS).collect();
    Hole::display(&start) + if characters.next().is_some() { "…" } else { "" }
}
