//! What has changed in a workspace since its conversation began, or was last merged.

use kingsentry_git::Git;
use kingsentry_protocol::{Diff, FileChange, FileDiff};

use super::{Mode, Workspace, WorkspaceError, aside};

/// More than anyone reads in a page.
const MAX_PATCH_BYTES: usize = 1 << 20;
/// Room to read past a few huge files, whose patches are left out.
const MAX_READ_BYTES: usize = 32 << 20;
const MAX_FILE_PATCH_BYTES: usize = 200 << 10;
const MAX_FILES: usize = 10_000;
const HEADER: &str = "diff --git ";
const DIFF: [&str; 5] = ["diff-tree", "-r", "--find-renames", "--no-ext-diff", "--no-textconv"];

impl Workspace {
    pub fn diff(&self) -> Result<Diff, WorkspaceError> {
        let origin = self.origin_git()?;
        let (git, from, to) = match &self.record.mode {
            Mode::Plain { cause } => return Err(WorkspaceError::NoSnapshot(cause.clone())),
            Mode::InPlace { first_tree } => {
                let git = aside(&origin, &self.state)?;
                let now = git.snapshot(None)?.tree;
                (git, first_tree, now)
            }
            Mode::Worktree(worktree) if worktree.root.exists() => {
                let git = aside(&Git::open(&worktree.root)?, &self.state)?;
                let now = git.snapshot(Some(&origin))?.tree;
                (git, &worktree.base, now)
            }
            Mode::Worktree(worktree) => (origin, &worktree.base, format!("refs/heads/{}", worktree.branch)),
        };
        let listing = git.run(&[&DIFF[..], &["-z", "--raw", "--numstat", from, &to]].concat(), &[])?;
        let (patch, is_cut) = git.head(&[&DIFF[..], &["--patch", from, &to]].concat(), MAX_READ_BYTES)?;
        let mut files = parse_listing(&String::from_utf8_lossy(&listing));
        if files.len() > MAX_FILES {
            return Err(WorkspaceError::TooManyChanges(files.len()));
        }
        add_patches(&mut files, &String::from_utf8_lossy(&patch), is_cut);
        let target = self.worktree().and_then(|worktree| worktree.target.clone());
        Ok(Diff { branch: self.branch().map(str::to_owned), target, files })
    }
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
        files.push(FileDiff { path, old_path, change, additions: 0, deletions: 0, patch: None });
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
    for (file, group) in files.iter_mut().zip(groups) {
        let hunks = group.iter().filter_map(|section| section.split_once("\n@@"));
        let hunks =
            hunks.flat_map(|(_, hunks)| ["@@", hunks.trim_end_matches('\n'), "\n"]).collect::<String>();
        if (1..=room.min(MAX_FILE_PATCH_BYTES)).contains(&hunks.len()) {
            room -= hunks.len();
            file.patch = Some(hunks);
        }
    }
}
