//! What a conversation has changed: in a worktree, what Merge would change; in place, all since it began.

use std::path::PathBuf;

use kingsentry_git::Git;
use kingsentry_pipeline::Home as GuardHome;
use kingsentry_protocol::{Diff, FileChange, FileDiff};

use super::commit::Pending;
use super::in_place::{self, Snapshots};
use super::preview::Preview;
use super::secrets::{self, SecretFiles};
use super::{Mode, Workspace, WorkspaceError, Worktree, or_obstacle, repository_of, with_own_objects};

/// More than anyone reads in a page.
const MAX_PATCH_BYTES: usize = 1 << 20;
/// Room to read past a few huge files, whose patches are left out.
const MAX_READ_BYTES: usize = 32 << 20;
const MAX_FILE_PATCH_BYTES: usize = 200 << 10;
const MAX_FILES: usize = 10_000;
const HEADER: &str = "diff --git ";
const DIFF: [&str; 5] = ["diff-tree", "-r", "--find-renames", "--no-ext-diff", "--no-textconv"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Detail {
    Counts,
    Patches,
}

impl Workspace {
    /// Changes nothing in the repository or its checkouts.
    pub(crate) fn diff(&self, guard: &GuardHome, detail: Detail) -> Result<Diff, WorkspaceError> {
        let origin = repository_of(self.origin())?;
        let secret_files = self.secret_files(guard);
        match &self.record.mode {
            Mode::Plain { cause } => Err(WorkspaceError::NoSnapshot(cause.clone())),
            Mode::InPlace { first_tree } => {
                let Snapshots { git, first, now, is_first_lost } =
                    in_place::snapshots(&origin, &self.state, first_tree)?;
                let files = files_between(&git, &first, &now, &secret_files, detail)?;
                Ok(Diff {
                    files,
                    folder: Some(self.shown_path()),
                    is_since_last_commit: is_first_lost,
                    ..Diff::default()
                })
            }
            Mode::Worktree(worktree) => {
                let objects = tempfile::tempdir_in(&self.state)?;
                let worktree = worktree.clone().following_rename(&origin)?;
                let own = worktree.git().map(|git| with_own_objects(&git, objects.path())).transpose()?;
                let origin = with_own_objects(&origin, objects.path())?;
                let diff = of_merge(&origin, own.as_ref(), &worktree, &secret_files, detail)?;
                Ok(Diff { folder: own.map(|_| self.shown_path()), ..diff })
            }
        }
    }
}

/// `own` is the worktree, unless it has been removed. What Merge would first commit there counts too.
fn of_merge(
    origin: &Git,
    own: Option<&Git>,
    worktree: &Worktree,
    secret_files: &SecretFiles,
    detail: Detail,
) -> Result<Diff, WorkspaceError> {
    let mut diff = Diff { branch: Some(worktree.branch.clone()), ..Diff::default() };
    let Some(mut tip) = worktree.tip(origin)? else { return Ok(diff) };
    if let Some(own) = own {
        match or_obstacle(Pending::of(own, worktree, origin, secret_files))? {
            Ok(pending) => (tip, diff.left_out) = (pending.commit(own, None)?, pending.left_out),
            Err(obstacle) => diff.obstacle = Some(obstacle),
        }
    }
    let preview = Preview::of(origin, worktree, &tip)?;
    if diff.obstacle.is_none() {
        diff.obstacle = or_obstacle(preview.check(origin, own.unwrap_or(origin), worktree, &tip))?.err();
    }
    let files = files_between(origin, &preview.from, &preview.tree, secret_files, detail)?;
    Ok(Diff { target: preview.into, files, is_checked: worktree.is_checked_at(origin, &tip)?, ..diff })
}

fn files_between(
    git: &Git,
    from: &str,
    to: &str,
    secret_files: &SecretFiles,
    detail: Detail,
) -> Result<Vec<FileDiff>, WorkspaceError> {
    let mut files = listing(git, from, to)?;
    if detail == Detail::Counts {
        return Ok(files);
    }
    if files.len() > MAX_FILES {
        return Err(WorkspaceError::TooManyChanges(files.len()));
    }
    let paths =
        |file: &FileDiff| file.old_path.iter().chain([&file.path]).map(PathBuf::from).collect::<Vec<_>>();
    let secret = secret_files.among(&files.iter().flat_map(paths).collect::<Vec<_>>());
    for file in &mut files {
        file.is_secret = paths(file).iter().any(|path| secret.contains(path));
        (file.path, file.old_path) =
            (secrets::mask_name(&file.path), file.old_path.as_deref().map(secrets::mask_name));
    }
    let (patch, is_cut) = git.head(&[&DIFF[..], &["--patch", from, to]].concat(), MAX_READ_BYTES)?;
    add_patches(&mut files, &String::from_utf8_lossy(&patch), is_cut);
    Ok(files)
}

/// The files, without their patches.
pub(super) fn listing(git: &Git, from: &str, to: &str) -> Result<Vec<FileDiff>, WorkspaceError> {
    let listing = git.run(&[&DIFF[..], &["-z", "--raw", "--numstat", from, to]].concat(), &[])?;
    Ok(parse_listing(&String::from_utf8_lossy(&listing)))
}

/// Git lists every file's status, and then every file's counts in the same order.
fn parse_listing(listing: &str) -> Vec<FileDiff> {
    let mut fields = listing.split('\0').peekable();
    let mut files = Vec::new();
    while let Some(header) = fields.next_if(|field| field.starts_with(':')) {
        let change = match header.rsplit(' ').next().and_then(|status| status.chars().next()) {
            Some('A') => FileChange::Added,
            Some('D') => FileChange::Deleted,
            Some('R') => FileChange::Renamed,
            _ => FileChange::Modified,
        };
        let old_path = if change == FileChange::Renamed { fields.next().map(str::to_owned) } else { None };
        let path = fields.next().unwrap_or_default().to_owned();
        files.push(FileDiff {
            path,
            old_path,
            change,
            additions: 0,
            deletions: 0,
            patch: None,
            is_secret: false,
        });
    }
    for file in &mut files {
        let mut counts =
            fields.next().unwrap_or_default().split('\t').map(|count| count.parse().unwrap_or(0));
        (file.additions, file.deletions) = counts.next().zip(counts.next()).unwrap_or_default();
        if file.old_path.is_some() {
            fields.nth(1);
        }
    }
    files
}

fn add_patches(files: &mut [FileDiff], patch: &str, is_cut: bool) {
    let mut sections: Vec<_> = patch.trim_start_matches(HEADER).split(&format!("\n{HEADER}")).collect();
    if is_cut {
        sections.pop();
    }
    // A file that became a link, or the other way round, has two sections under one header.
    let groups = sections.chunk_by(|one, next| one.lines().next() == next.lines().next());
    let mut room = MAX_PATCH_BYTES;
    for (file, group) in files.iter_mut().zip(groups).filter(|(file, _)| !file.is_secret) {
        let hunks = group.iter().filter_map(|section| section.split_once("\n@@"));
        let hunks =
            hunks.flat_map(|(_, hunks)| ["@@", hunks.trim_end_matches('\n'), "\n"]).collect::<String>();
        if (1..=room.min(MAX_FILE_PATCH_BYTES)).contains(&hunks.len()) {
            room -= hunks.len();
            file.patch = Some(secrets::mask_patch(&hunks));
        }
    }
}
