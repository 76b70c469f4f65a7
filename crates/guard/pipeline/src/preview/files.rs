//! The files in a preview: their kinds, their order, and the lines that would go.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use kingsentry_git::folders;
use kingsentry_judge::{Action, Judgement, Policy, Probe as _, Worth};
use kingsentry_messages::{Message, approval as say};
use kingsentry_preview::{ITEMS_SHOWN, LostItem, LostLines};
use kingsentry_probe::SystemProbe;
use similar::{ChangeTag, TextDiff};

use super::excerpt::clipped;
use crate::{Guard, ProjectSecrets};

const DATABASE_ENDINGS: [&str; 12] =
    ["sqlite", "sqlite3", "db", "db3", "duckdb", "rdb", "aof", "mdb", "accdb", "realm", "ibd", "dbf"];
const MAX_QUOTED_BYTES: usize = 1 << 20;
const MAX_QUOTED_LINES: usize = 200;
/// After this a diff is still right, but may be longer than it need be.
const DIFF_PATIENCE: Duration = Duration::from_millis(50);

/// The hardest to make anew comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum FileKind {
    Database,
    Secret,
    Outside,
    Edited,
    Ignored,
    Untracked,
    NotInGit,
}

impl FileKind {
    /// `None` for a loss that takes a sentence to tell.
    pub(super) fn of_worth(worth: Worth) -> Option<Self> {
        match worth {
            Worth::Edits | Worth::HiddenEdits => Some(Self::Edited),
            Worth::Ignored => Some(Self::Ignored),
            Worth::Untracked => Some(Self::Untracked),
            Worth::NotInGit => Some(Self::NotInGit),
            _ => None,
        }
    }

    pub(super) fn of_name(file: &Path, judgement: &Judgement) -> Option<Self> {
        let ending = file.extension().unwrap_or_default();
        if DATABASE_ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known)) {
            Some(Self::Database)
        } else {
            judgement.is_named_like_secret(file, kingsentry_hosts::footprints()).then_some(Self::Secret)
        }
    }

    pub(super) fn title(self) -> Message {
        match self {
            Self::Database => say::databases(),
            Self::Secret => say::secret_files(),
            Self::Outside => say::outside(),
            Self::Edited => say::edits(),
            Self::Ignored => say::ignored(),
            Self::Untracked => say::untracked(),
            Self::NotInGit => say::not_in_git(),
        }
    }

    /// Of how many files the lines are shown.
    pub(super) fn quoted_files(self) -> usize {
        match self {
            Self::Database | Self::Secret | Self::Outside => 0,
            Self::Edited => 4 * ITEMS_SHOWN,
            Self::Ignored | Self::Untracked | Self::NotInGit => ITEMS_SHOWN,
        }
    }
}

impl Guard {
    /// As in the journal, such a file is withheld whether or not its lines look like secrets.
    pub fn is_secret(&self, file: &Path, project: &Path, policy: &Policy) -> bool {
        let read = vec![Action::Read { path: file.to_string_lossy().into_owned() }];
        self.explain(read, project, policy).map_or(true, |judgement| judgement.reads_secret_file)
    }
}

/// Starts the list with one file of each folder and ending, the rarest first. The rest go by name.
pub(super) fn put_unlike_first(items: &mut [(LostItem, Option<PathBuf>)]) {
    let sort_of = |item: &LostItem| {
        let path = Path::new(item.path.as_deref().unwrap_or_default());
        let folder = path.parent().and_then(|folder| folder.iter().next());
        (folder.map(ToOwned::to_owned), path.extension().map(ToOwned::to_owned))
    };
    items.sort_by(|(one, _), (other, _)| one.path.cmp(&other.path));
    let mut counts = HashMap::<_, usize>::new();
    for (item, _) in &*items {
        *counts.entry(sort_of(item)).or_default() += 1;
    }
    let mut firsts: Vec<_> = items
        .iter()
        .filter_map(|(item, _)| Some((counts.remove(&sort_of(item))?, item.path.clone())))
        .collect();
    firsts.sort();
    firsts.truncate(ITEMS_SHOWN);
    items.sort_by_cached_key(|(item, _)| {
        firsts.iter().position(|(_, path)| *path == item.path).unwrap_or(usize::MAX)
    });
}

/// `None` for a file that is large or is not text.
pub(super) fn lost_lines(file: &Path, kind: FileKind, secrets: &ProjectSecrets) -> Option<LostLines> {
    let probe = SystemProbe::start();
    let text_of = |bytes: Vec<u8>| {
        let is_text = bytes.len() <= MAX_QUOTED_BYTES && !bytes.contains(&0);
        // Redacted whole, since one line of a private key does not look like a secret.
        is_text
            .then(|| kingsentry_scan::redact(&secrets.masked(String::from_utf8_lossy(&bytes))).into_owned())
    };
    let now = text_of(probe.read(file, MAX_QUOTED_BYTES + 1).filter(|_| !file.is_symlink())?)?;
    let committed = || {
        let repository = folders::checkout_around(file.parent()?)?;
        probe.committed(repository, file.strip_prefix(repository).ok()?)
    };
    let before = text_of((kind == FileKind::Edited).then(committed).flatten().unwrap_or_default())?;
    // git may keep other line endings than the working copy has.
    let [before, now] = [&before, &now].map(|text| text.lines().collect::<Vec<_>>());
    let diff = TextDiff::configure().timeout(DIFF_PATIENCE).diff_slices(&before, &now);
    let changes: Vec<_> = diff.iter_all_changes().filter(|change| change.tag() != ChangeTag::Equal).collect();
    let first =
        changes.iter().take(MAX_QUOTED_LINES).map(|it| format!("{}{}", it.tag(), clipped(it.value(), 0)));
    (!changes.is_empty()).then(|| LostLines { count: changes.len(), first: first.collect() })
}
